"""cutgraph as other programs use it: through `graph.invoke`, a LangGraph server, and search in a running process.

`python -m benchmarks.hosts invoke|server|search REQUEST` prints `{"seconds": ...}` for the call alone.
"""

import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.timing import PROGRAMS, REPOSITORY

WARM_QUERIES = ["a red apple", "a squirrel in the sky", "a dragon", "a parked car", "a flower in the grass"]


def seconds_for(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def invoke(request: dict[str, Any]) -> float:
    from cutgraph.graph import graph

    return seconds_for(lambda: graph.invoke(request))


def server(request: dict[str, Any]) -> float:
    from langgraph_sdk import get_sync_client

    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [str(PROGRAMS / "langgraph"), *f"dev --no-browser --no-reload --host 127.0.0.1 --port {port}".split()]
    with tempfile.TemporaryDirectory() as scratch:  # the server keeps its state where it is started
        config = {"dependencies": [str(REPOSITORY)], "graphs": {"montage": "cutgraph.graph:graph"}}
        Path(scratch, "langgraph.json").write_text(json.dumps(config))
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL) as process:
            try:
                _wait_for_port(port, process)
                client = get_sync_client(url=f"http://127.0.0.1:{port}", api_key=None)
                return seconds_for(lambda: client.runs.wait(None, "montage", input=request))
            finally:
                process.terminate()


def _wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except ConnectionError:
            time.sleep(0.2)
    raise RuntimeError("The LangGraph server ended before it listened.")


def search(request: dict[str, Any]) -> float:
    """The median of five new queries, after one that loads the model."""
    from cutgraph.retrieval.assets import register_asset
    from cutgraph.retrieval.search import search_footage
    from cutgraph.retrieval.store import Store
    from cutgraph.settings import Settings

    settings = Settings()
    store = Store(settings.home)
    find = partial(search_footage, store, register_asset(store, list(map(Path, request["videos"])), None), settings)
    find("a rabbit")
    return statistics.median(seconds_for(partial(find, query)) for query in WARM_QUERIES)


if __name__ == "__main__":
    host = {"invoke": invoke, "server": server, "search": search}[sys.argv[1]]
    print(json.dumps({"seconds": host(json.loads(sys.argv[2]))}))
