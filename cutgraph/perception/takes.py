"""Correcting what the packets suggested, now that each shot's picture can be compared with its neighbours'."""

from typing import NamedTuple

import numpy as np

from cutgraph.perception.shots import PlannedShot

# A change is the grey levels by which the typical part of the picture moved, times the cosine distance. A pan moves
# only the first and a figure that enters only the second, but a cut moves both.
_SAME_TAKE_CHANGE = 0.25
_OTHER_TAKE_CHANGE = 3.0
_LEAST_DISTANCE = 0.03  # two shots of one subject can be all but equal in meaning
_LEVELS_AT_FULL_MOTION = 20


class SettledShot(NamedTuple):
    start_s: float
    end_s: float
    starts_take: bool
    motion: float


def settle_shots(
    plan: list[PlannedShot], samples_s: np.ndarray, vectors: np.ndarray, layouts: np.ndarray
) -> list[SettledShot]:
    """One for each planned shot. `layouts` holds each sample as a few RGB cells, shaped (shots, cells, 3)."""
    moved_levels = np.abs(np.diff(layouts.astype(np.int16), axis=0)).mean(axis=2)
    distances = np.maximum(1 - (vectors[1:] * vectors[:-1]).sum(axis=1), _LEAST_DISTANCE)
    changes = np.median(moved_levels, axis=1) * distances
    starts_s, starts_take = [0.0], [True]
    for number, shot in enumerate(plan[1:], 1):
        is_cut = bool(changes[number - 1] > (_SAME_TAKE_CHANGE if shot.after_cut else _OTHER_TAKE_CHANGE))
        hidden_s = shot.hidden_cut_s
        fits = hidden_s is not None and samples_s[number - 1] < hidden_s <= samples_s[number]
        starts_s.append(hidden_s if hidden_s and fits and is_cut else shot.start_s)
        starts_take.append(is_cut)

    # Noise makes packets large, but it leaves the layout alone: a take that looks the same later on is still.
    stirred = np.where(starts_take[1:], np.nan, np.sqrt(moved_levels.mean(axis=1) / _LEVELS_AT_FULL_MOTION))
    padded = np.pad(stirred, 1, constant_values=np.nan)
    motions = np.fmin([shot.motion for shot in plan], np.fmax(padded[:-1], padded[1:])).round(3).tolist()
    return list(map(SettledShot, starts_s, [*starts_s[1:], plan[-1].end_s], starts_take, motions))
