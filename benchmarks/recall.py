"""How much search finds of what an index of every shot finds: `python -m benchmarks.recall VIDEO [COPY ...]`.

Copies hold the same pictures, encoded differently. scenedetect's adaptive detector gives the shots. What there is to
find, for each query, is the three shots whose middle frames match it best. Search finds one if any of its ten results
covers half of that shot or lies mostly inside it. The index of every shot finds one if it is among its own ten best.
That index takes its frame three tenths of the way into each shot, since the middle one is the answer key itself.
"""

import argparse
import json
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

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
    *("a dragon", "a girl with red hair", "an old man with a beard", "a desert", "snowy mountains", "a ruined city"),
    *("a white car", "a red car", "a woman in a room", "a man at a table", "an empty room", "a sword fight"),
    *("a rabbit under a tree", "a sad rabbit", "a rabbit in a dark wood", "a squirrel on a branch", "a tall pine"),
    *("a frightened animal", "tall grass", "a close-up of eyes", "a vine", "leaves on the ground", "blue sky"),
]

Span = tuple[float, float]


def every_shot(video: Path) -> list[Span]:
    cuts_s = [start.seconds for start, _ in detect(str(video), AdaptiveDetector())[1:]]
    return list(pairwise([0.0, *cuts_s, probe(video).duration_s]))


def shows(result: dict[str, Any], shot: Span) -> bool:
    shared_s = min(result["end"], shot[1]) - max(result["start"], shot[0])
    return shared_s >= 0.5 * min(result["end"] - result["start"], shot[1] - shot[0])


class Reference(NamedTuple):
    shots: list[Span]
    wanted: np.ndarray
    """(queries, BEST_OF_REFERENCE) shot numbers."""
    found: np.ndarray
    """Which of those the index of every shot finds."""


def index_every_shot(video: Path, settings: Settings, queries: list[str]) -> Reference:
    shots, model, info = every_shot(video), image_text_model(settings.models_dir), probe(video)
    with FrameReader(video) as reader:
        times_s = [start_s + share * (end_s - start_s) for start_s, end_s in shots for share in (0.3, 0.5)]
        size = 400, round(400 * info.height / info.width)
        vectors = model.embed_images([frame.rgb(*size) for frame in reader.frames_at(times_s, draft=True)], fast=True)
    scores = model.embed_texts(queries) @ vectors.T
    results, wanted = np.argsort(-scores[:, ::2])[:, :RESULTS], np.argsort(-scores[:, 1::2])[:, :BEST_OF_REFERENCE]
    return Reference(shots, wanted, (wanted[:, :, None] == results[:, None, :]).any(axis=2))


def measure_recall(video: Path, reference: Reference, settings: Settings, queries: list[str]) -> dict[str, Any]:
    shots, wanted, store = reference.shots, reference.wanted, Store(settings.home)
    with FrameReader(video) as reader:
        packets = reader.packets()

    def holds_any(times_s: np.ndarray) -> np.ndarray:
        return np.diff(np.searchsorted(times_s, np.array(shots) - 1e-3), axis=1)[:, 0] > 0

    asset = register_asset(store, [video], None)
    samples_s = np.array([shot.sample_s for shot in open_footage(store, asset, settings).shots])
    has_no_keyframe = ~holds_any(packets.times_s[packets.is_key])[wanted]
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
        "shots_sampled": int(holds_any(samples_s).sum()),
        "to_find": found.size,
        "found": int(found.sum()),
        "found_by_every_shot": int(reference.found.sum()),
        "to_find_between_keyframes": int(has_no_keyframe.sum()),
        "found_between_keyframes": int(found[has_no_keyframe].sum()),
        "found_between_keyframes_by_every_shot": int(reference.found[has_no_keyframe].sum()),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare search with an index of every shot.")
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--query", action="append", help="A query of your own, in place of the built-in ones.")
    parser.add_argument("--home", type=Path, help="A store that may hold the index already.")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        chosen, wishes = Settings(home=asked.home or Path(scratch)), asked.query or QUERIES
        answer_key = index_every_shot(asked.videos[0], chosen, wishes)
        for path in asked.videos:
            print(json.dumps(measure_recall(path, answer_key, chosen, wishes)), flush=True)
