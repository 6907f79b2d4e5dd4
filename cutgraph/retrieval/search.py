"""Finding moments in the footage from a few words."""

from typing import Any

from cutgraph.errors import InputError
from cutgraph.perception.image_text import image_text_model
from cutgraph.retrieval.assets import Asset
from cutgraph.retrieval.footage import Shot, open_footage
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings
from cutgraph.stop import WorkerPool

WINDOWS_FOR_EACH_RESULT = 5


def search_footage(store: Store, asset: Asset, settings: Settings, query: str, limit: int = 10) -> list[dict[str, Any]]:
    """The shots that best match `query`, best first. Other takes come before a second window of the same take."""
    if not query.strip():
        raise InputError("The search query is empty.")
    if limit < 1:
        raise InputError(f"The number of results must be at least 1, not {limit}.")
    with WorkerPool(1) as pool:  # on a cold start, the text model loads while Chroma is filled
        embedding = pool.submit(image_text_model(settings.models_dir).embed_texts, [query])
        footage = open_footage(store, asset, settings)
        footage.scene_index.filled()
    hits = footage.nearest(embedding.result()[0], limit * WINDOWS_FOR_EACH_RESULT)

    best_of_take: dict[int, int] = {}
    for shot_id, _ in hits:
        best_of_take.setdefault(footage.shots[shot_id].take, shot_id)
    preferred = set(best_of_take.values())
    kept = set(sorted(hits, key=lambda hit: hit[0] not in preferred)[:limit])
    return [_result(footage.shots[shot_id], score) for shot_id, score in hits if (shot_id, score) in kept]


def _result(shot: Shot, score: float) -> dict[str, Any]:
    return {
        "source": shot.file.path,
        "start": round(shot.start_s, 3),
        "end": round(shot.end_s, 3),
        "score": round(score, 4),
    }
