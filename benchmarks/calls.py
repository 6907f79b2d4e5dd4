"""Count the calls and images of one montage at a scripted server: `python -m benchmarks.calls FOOTAGE... SONG`."""

import argparse
from collections import Counter

from cutgraph.graph.runner import run
from cutgraph.settings import Settings
from tests.chat.scripted_server import ScriptedServer
from tests.model_driven.sensible_model import FAILS_EVERY_REVIEW, sensible

SCRIPTS = {"A sensible model": sensible(), "A model that fails every review": sensible(**FAILS_EVERY_REVIEW)}


def report(title: str, server: ScriptedServer, result: dict) -> None:
    calls = Counter(call.agent for call in server.calls)
    images = Counter(call.agent for call in server.calls for _ in call.images)
    print(f"\n{title}: {len(result['clips'])} shots, {result['clips'][-1]['end']:.1f} s")
    print(f"{'agent':<26}{'calls':>6}{'images':>8}")
    for agent in calls:
        print(f"{agent:<26}{calls[agent]:>6}{images[agent]:>8}")
    print(f"{'total':<26}{len(server.calls):>6}{server.images:>8}")
    for warning in result["warnings"]:
        if "worked locally" in warning:
            print(warning)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", help="files or folders")
    parser.add_argument("audio", help="the song")
    parser.add_argument("--instruction", default="the big rabbit takes revenge")
    parser.add_argument(
        "--protagonist", default="a big rabbit", help="someone in the footage, so that both reviewers run"
    )
    parser.add_argument("--duration", type=float, default=60)
    request = vars(parser.parse_args()) | {"hook": True, "until": "review"}
    for title, script in SCRIPTS.items():
        # Cached answers are kept by model and address, so a new server starts with none.
        with ScriptedServer(script) as server:
            report(title, server, run(request, Settings(**server.settings)))


if __name__ == "__main__":
    main()
