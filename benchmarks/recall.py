"""How much search finds of what an index of every shot finds: `python -m benchmarks.recall VIDEO ...`.

The reference decodes every frame with scenedetect's adaptive detector and embeds the middle frame of each shot with
the same model. For each query, each of its three best shots counts as found if one of the ten results that
`cutgraph search` gives covers half of that shot or lies mostly inside it. Short shots, which hold no keyframe, are
also counted on their own.

Many shots match a query about equally, so no index finds them all. `control_recall` shows how many: it is the recall
of a second index of every shot, which differs only in taking its frame three tenths of the way in.
"""

import argparse
import json
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scenedetect import AdaptiveDetector, detect

from cutgraph.media.probe import probe
from cutgraph.media.reader import FrameReader
from cutgraph.perception.image_text import image_text_model
from cutgraph.retrieval.assets import register_asset
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.search import search_footage
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings

BEST_OF_REFERENCE, RESULTS = 3, 10
QUERIES = [  # of the shared footage, from which the benchmark's inputs are made
    *("a big white rabbit", "a close-up of an angry rabbit", "a rabbit smelling flowers", "a rabbit's burrow"),
    *("a purple butterfly", "a red apple", "a bird on a branch", "a stream in a meadow", "white flowers"),
    *("a flying squirrel in the sky", "a red squirrel", "a grey chinchilla", "three rodents under a tree"),
    *("an acorn", "a bow and arrow", "sharp wooden stakes", "a skipping rope", "a kite", "a log", "a rock"),
    *("a forest seen from above", "pink clouds", "a title card", "a dark forest", "a tree trunk", "大兔子", "蝴蝶"),
]

Span = tuple[float, float]


def every_shot(video: Path) -> list[Span]:
    cuts_s = [start.seconds for start, _ in detect(str(video), AdaptiveDetector())[1:]]
    return list(pairwise([0.0, *cuts_s, probe(video).duration_s]))


def shows(result: dict[str, Any], shot: Span) -> bool:
    shared_s = min(result["end"], shot[1]) - max(result["start"], shot[0])
    return shared_s >= 0.5 * min(result["end"] - result["start"], shot[1] - shot[0])


def measure_recall(video: Path, settings: Settings, queries: list[str]) -> dict[str, Any]:
    shots, model, info = every_shot(video), image_text_model(settings.models_dir), probe(video)
    with FrameReader(video) as reader:
        packets = reader.packets()
        times_s = [start_s + share * (end_s - start_s) for start_s, end_s in shots for share in (0.3, 0.5)]
        size = 400, round(400 * info.height / info.width)
        vectors = model.embed_images([frame.rgb(*size) for frame in reader.frames_at(times_s, draft=True)], fast=True)
    scores = model.embed_texts(queries) @ vectors.T
    control, wanted = np.argsort(-scores[:, ::2])[:, :RESULTS], np.argsort(-scores[:, 1::2])[:, :BEST_OF_REFERENCE]

    def count_holding(times_s: np.ndarray) -> np.ndarray:
        return np.diff(np.searchsorted(times_s, np.array(shots) - 1e-3), axis=1)[:, 0]

    store = Store(settings.home)
    asset = register_asset(store, [video], None)
    samples_s = np.array([shot.sample_s for shot in open_footage(store, asset, settings).shots])
    is_sampled, is_short = count_holding(samples_s) > 0, count_holding(packets.times_s[packets.is_key]) == 0
    searches = [search_footage(store, asset, settings, query, RESULTS) for query in queries]
    found = np.array(
        [
            [any(shows(result, shots[number]) for result in results) for number in best]
            for best, results in zip(wanted, searches, strict=True)
        ]
    )
    return {
        "video": video.name,
        "shots": len(shots),
        "samples": len(samples_s),
        "shots_sampled": _share(is_sampled),
        "short_shots": int(is_short.sum()),
        "short_shots_sampled": _share(is_sampled[is_short]),
        "recall": _share(found),
        "control_recall": _share((wanted[:, :, None] == control[:, None, :]).any(axis=2)),
        "recall_of_best": _share(found[:, 0]),
        "recall_of_short_shots": _share(found[is_short[wanted]]),
    }


def _share(flags: np.ndarray) -> float | None:
    return round(float(flags.mean()), 3) if flags.size else None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare search with an index of every shot.")
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--query", action="append", help="A query of your own, in place of the built-in ones.")
    parser.add_argument("--home", type=Path, help="A store that may hold the index already.")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for path in asked.videos:
            row = measure_recall(path, Settings(home=asked.home or Path(scratch)), asked.query or QUERIES)
            print(json.dumps(row), flush=True)
