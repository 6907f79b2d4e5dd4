"""Options for a slot: a guess from the index, or an exact range measured in an opened window."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from cutgraph.perception.tags import Tags
from cutgraph.retrieval.footage import Shot
from cutgraph.timeline import Clip, Crop, Slot, SourceRange
from cutgraph.tools.room import CuttingRoom, Opened

WEIGHTS = {
    "relevance": 1.6,
    "quality": 0.35,
    "motion_fit": 0.55,
    "protagonist": 0.3,
    "peak_on_beat": 0.08,
    "fading": -0.6,
}
EMPTY_COST = 0.4
OFF_SUBJECT_COST = 1.0
SEED_SPREAD = 0.22
PACKET_MOTION = 0.65  # Brings the index's estimate, from packet sizes, to the scale of measured motion.


@dataclass(frozen=True, eq=False)
class Option:
    """One way to fill one slot."""

    slot: Slot
    shot: Shot
    start_s: float
    speed: float
    vector: np.ndarray
    layout: np.ndarray
    shot_size: float
    scores: dict[str, float]
    merit: float
    opened: Opened | None = None
    """None for a guess, which has no measured edges or pixels either."""
    thumbnail: np.ndarray | None = None
    pan: np.ndarray = field(default_factory=lambda: np.zeros((2, 2)))
    """The camera's movement, (x, y), as the range begins and as it ends."""
    eye: np.ndarray = field(default_factory=lambda: np.full((2, 2), 0.5))
    """Where the eye rests, likewise."""

    @property
    def end_s(self) -> float:
        return self.start_s + self.slot.length_s * self.speed

    @property
    def span(self) -> SourceRange:
        return SourceRange(source=self.shot.file.path, source_start=self.start_s, source_end=self.end_s)

    def as_clip(self) -> Clip:
        assert self.opened is not None
        return Clip(
            **self.span.model_dump(),
            slot=self.slot.index,
            start=self.slot.start,
            end=self.slot.end,
            speed=self.speed,
            crop=Crop(area=self.opened.window.area),
            window=(self.opened.span.source_start, self.opened.span.source_end),
            scores={name: round(score, 3) for name, score in self.scores.items()},
        )


def picture_quality(
    brightness: np.ndarray, contrast: np.ndarray, sharpness: np.ndarray, shake: np.ndarray
) -> np.ndarray:
    """From 0 to 1. Anything reasonably exposed, crisp and steady scores near the top."""
    exposure = np.interp(brightness, [0.02, 0.25, 0.75, 0.97], [0, 1, 1, 0])
    return (
        0.35 * exposure + 0.2 * np.minimum(1, contrast * 2.5) + 0.25 * np.minimum(1, sharpness * 2) + 0.2 * (1 - shake)
    )


def motion_fit(motion: np.ndarray, slot: Slot) -> np.ndarray:
    """Still pictures for quiet music and busy ones for loud. The last shot comes to rest whatever plays."""
    energy = {"drop": 1.0, "closing": min(slot.energy, 0.35)}.get(slot.accent or "", slot.energy)
    frozen = np.maximum(0, 1 - motion / 0.1)  # Dull under any but the quietest music.
    return np.maximum(0, 1 - np.abs(motion - 0.75 * energy**1.5) / 0.6 - 0.5 * energy * frozen)


def guesses(room: CuttingRoom, slot: Slot, shots: Sequence[Shot]) -> list[Option]:
    """What the index expects of each shot whose take is long enough."""
    catalogue = room.catalogue
    shots = [shot for shot in shots if _is_long_enough(room, shot, slot)]
    if not shots:
        return []
    ids = [shot.id for shot in shots]
    brightness, contrast, sharpness, motion = np.array(
        [(s.measures.brightness, s.measures.contrast, s.measures.sharpness, PACKET_MOTION * s.motion) for s in shots]
    ).T
    columns = {
        "relevance": room.judge.of_all_shots(slot.content)[ids],
        "quality": picture_quality(brightness, contrast, sharpness, np.full(len(shots), 0.1)),
        "motion": motion,
        "motion_fit": motion_fit(motion, slot),
        "protagonist": room.judge.protagonist_in_shots[ids],
        "peak_on_beat": np.full(len(shots), 0.3),
        "fading": np.zeros(len(shots)),
    }
    options = []
    for row, shot in enumerate(shots):
        scores, tags = {name: float(column[row]) for name, column in columns.items()}, catalogue.tags[shot.id]
        speed = room.speed(shot.file, slot)
        start_s = max(shot.start_s, (shot.start_s + shot.end_s - slot.length_s * speed) / 2)
        shot_merit = merit(room, slot, shot, scores, tags)
        look = catalogue.vectors[shot.id], catalogue.footage.layouts[shot.id]
        options.append(Option(slot, shot, start_s, speed, *look, tags.shot_size, scores, shot_merit))
    return options


def merit(room: CuttingRoom, slot: Slot, shot: Shot, scores: dict[str, float], tags: Tags) -> float:
    """One number for how well footage serves its slot, before its neighbours are considered."""
    total = sum(weight * scores[name] for name, weight in WEIGHTS.items()) - EMPTY_COST * tags.empty
    total -= OFF_SUBJECT_COST * (scores["relevance"] < room.judge.least_relevance(slot.content))
    if slot.features_protagonist:
        total += 0.3 * scores["protagonist"]
    total += 0.8 * _framing_asked_for(slot.content) * (tags.shot_size - 0.5)
    if slot.accent == "opening":
        total += 0.35 * (0.5 - tags.shot_size) + 0.5 * EMPTY_COST * tags.empty
    if slot.accent == "drop":
        # Doubled, so that the drop outbids every other slot for the strongest shot.
        total += scores["relevance"] + 0.35 * scores["quality"] + 0.3 * scores["motion"] - 1.2
    return total + room.plan_preference(slot, shot) + _whim(room.plan.brief.seed, shot)


@lru_cache(maxsize=256)
def _framing_asked_for(content: str) -> int:
    """1 for a close-up, -1 for a wide shot, 0 if the words do not say."""
    close, wide = (
        re.search(words, content, re.IGNORECASE)
        for words in (r"close[- ]?ups?|closer|特写", r"\bwider?\b|establishing|远景|全景")
    )
    return bool(close) - bool(wide)


def _whim(seed: int, shot: Shot) -> float:
    """A seed's own taste: fixed for each shot, and none at all for seed zero."""
    draw = zlib.crc32(f"{shot.file.hash}:{shot.start_s:.2f}".encode())
    return SEED_SPREAD * (np.random.default_rng([seed, draw]).random() - 0.5) if seed else 0.0


def _is_long_enough(room: CuttingRoom, shot: Shot, slot: Slot) -> bool:
    start_s, end_s = room.catalogue.take_spans[shot.take]
    return shot.file.info.kind == "photo" or end_s - start_s >= slot.length_s * room.speed(shot.file, slot)
