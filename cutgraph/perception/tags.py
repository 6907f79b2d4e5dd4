"""Zero-shot tags for picture vectors, and a calibrated answer to "is this really in the picture?".

Cosines between pictures and texts are small, about 0.05 for a miss and 0.11 for a match, and they drift from picture
to picture. So each is judged against the same picture's cosines with a bank of other labels.
"""

import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cutgraph.perception import labels
from cutgraph.perception.image_text import DIMENSIONS, MODEL_KEY, ImageTextModel
from cutgraph.perception.model_files import compiled_folder

_MOST_ENTITIES = 4
_CLOSEST_RIVALS = 10
_SLOPE = 140  # log-odds for one unit of cosine


def _photos_of(bank: Sequence[str]) -> list[str]:
    return [f"a photo of {label}." for label in bank]


_PROMPTS: dict[str, Sequence[str]] = {
    "places": _photos_of(labels.PLACES),
    "entities": _photos_of(labels.ENTITIES),
    "actions": _photos_of(labels.ACTIONS),
    "moods": [f"a scene that feels {mood}" for mood in labels.MOODS],
    "times": list(labels.TIMES_OF_DAY.values()),
    "sizes": list(labels.SHOT_SIZES),
    "graphics": labels.GRAPHICS,
    "empty": labels.EMPTY_SCENES,
    "occupied": labels.OCCUPIED_SCENES,
    "faces": labels.FACES,
    "appealing": labels.APPEALING,
    "unappealing": labels.UNAPPEALING,
}
_CONTENT = ("places", "entities", "actions")


class Tags(NamedTuple):
    place: str
    time_of_day: str
    entities: list[str]
    """Most certain first; may be empty."""
    action: str
    """Empty when no person, animal or vehicle is there to act."""
    mood: str
    shot_size: float
    """From 0, extreme wide, to 1, extreme close-up."""
    graphic: float
    """The chance that this is a title, credits, a logo, a text card or a blank screen."""
    empty: float
    """The chance that there is nothing and nobody to look at. A landscape is something."""
    appeal: float


@cache
def label_vectors(model: ImageTextModel) -> dict[str, np.ndarray]:
    """For each bank, a row for each of its labels."""

    def build(folder: Path) -> None:
        for bank, prompts in _PROMPTS.items():
            np.save(folder / f"{bank}.npy", model.embed_texts(prompts))

    digest = hashlib.sha256(repr(_PROMPTS).encode()).hexdigest()[:12]
    folder = compiled_folder(f"{MODEL_KEY}-labels-{digest}", build)
    return {bank: np.load(folder / f"{bank}.npy") for bank in _PROMPTS}


class Tagger:
    """The labels' vectors are cached on disk, so tagging loads neither tower."""

    def __init__(self, model: ImageTextModel) -> None:
        self._model = model

    def tag(self, vectors: np.ndarray) -> list[Tags]:
        cosines = self._cosines(vectors)
        best = {bank: each.max(axis=1) for bank, each in cosines.items()}
        best_content = np.max([best[bank] for bank in (*_CONTENT, "occupied")], axis=0)
        graphic = _chance(best["graphics"] - np.maximum(best_content, best["empty"] - 0.005) - 0.003)
        entity_margins = cosines["entities"] - _match_level(cosines)[:, None]
        actor_margin = _closest_of(labels.ACTORS, entity_margins)
        empty = _chance(2 * (best["empty"] - best_content)) * _chance(2 * (0.012 - actor_margin))
        appeal = _chance((cosines["appealing"].mean(axis=1) - cosines["unappealing"].mean(axis=1) + 0.015) / 2.5)
        size_weights = np.exp(_SLOPE / 2 * cosines["sizes"])
        sizes = size_weights @ list(labels.SHOT_SIZES.values()) / size_weights.sum(axis=1)

        def tags_of(row: int) -> Tags:
            def closest(bank: str, names: Sequence[str]) -> str:
                return names[int(cosines[bank][row].argmax())]

            likeliest = np.argsort(-entity_margins[row])[:_MOST_ENTITIES]
            entities = [labels.ENTITIES[index] for index in likeliest if entity_margins[row, index] > 0]
            return Tags(
                place=closest("places", labels.PLACES),
                time_of_day=closest("times", list(labels.TIMES_OF_DAY)),
                entities=entities,
                action=closest("actions", labels.ACTIONS) if actor_margin[row] > 0 else "",
                mood=closest("moods", labels.MOODS),
                shot_size=float(sizes[row]),
                graphic=float(graphic[row]),
                empty=float(empty[row]),
                appeal=float(appeal[row]),
            )

        return [tags_of(row) for row in range(len(graphic))]

    def presence(self, vectors: np.ndarray, text: str) -> np.ndarray:
        """For each picture, the chance that it shows what `text` names, in English or Chinese."""
        query = self._model.embed_texts([text, *_photos_of([text])]).mean(axis=0)
        cosines = self._cosines(vectors)
        match = np.reshape(vectors, (-1, DIMENSIONS)) @ query
        noun = re.sub(r"^(an?|the|any|some) ", "", text.strip().lower())
        for words, members in labels.KINDS.items():
            if noun in words:  # a dog looks a little like a baby, so a better-fitting actor counts against a member
                member, actor = (_closest_of(each, cosines["entities"]) for each in (members, labels.ACTORS))
                match = np.maximum(match, member - (actor - member) - 0.008)
        return _chance(match - _match_level(cosines))

    def _cosines(self, vectors: np.ndarray) -> dict[str, np.ndarray]:
        rows = np.reshape(vectors, (-1, DIMENSIONS))
        return {bank: rows @ each.T for bank, each in label_vectors(self._model).items()}


def _closest_of(members: Sequence[str], by_entity: np.ndarray) -> np.ndarray:
    return by_entity[:, np.isin(labels.ENTITIES, members)].max(axis=1)


def _match_level(cosines: dict[str, np.ndarray]) -> np.ndarray:
    """For each picture, the cosine at which a text is as likely as not to be true of it: a logistic fit."""
    rivals = np.hstack([cosines[bank] for bank in (*_CONTENT, "graphics", "empty")])
    closest = np.partition(rivals, -_CLOSEST_RIVALS, axis=1)[:, -_CLOSEST_RIVALS:]
    return 0.037 + 0.4 * rivals.mean(axis=1) + 0.27 * closest.mean(axis=1)


def _chance(cosine_margin: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(_SLOPE * cosine_margin / 2)
