"""Metre and bar lines, from where the harmony and texture change and how kick and snare take turns."""

import numpy as np

from cutgraph.perception.music.series import (
    above_neighbours,
    before_and_after,
    moving_mean,
    standardised,
    unit_rows,
)
from cutgraph.perception.music.spectrum import BASS, MIDDLE, TREBLE, Spectrum, change_across, means_between, strength_at
from cutgraph.perception.viterbi import best_path

# How strongly each beat of the bar is expected to show (a change of harmony or texture, a kick rather than a snare).
PATTERNS = {
    3: np.array([[1, 1], [-0.5, -0.5], [-0.5, -0.5]]),
    4: np.array([[1, 0.6], [-0.5, -0.5], [0, 0.4], [-0.5, -0.5]]),
}
ODD_BAR_COST = 10.0
WALTZ_MARGIN = 0.02  # most music is in four, so three must be clearly better


def count_bars(beats_s: np.ndarray, spectrum: Spectrum) -> tuple[int, np.ndarray]:
    """The beats in a bar, and each beat's place in its bar from 1."""
    chroma = means_between(spectrum.chroma, beats_s)
    timbre = np.log1p(10 * means_between(spectrum.bands, beats_s))
    cues = np.stack([_newness(chroma, timbre), _kick_over_snare(beats_s, spectrum)], axis=1)
    metre = _metre(np.hstack([standardised(unit_rows(chroma)), standardised(timbre)[:, ::3], 2 * cues]))
    scores = cues @ PATTERNS[metre].T
    scores[0, 0] += 3  # more songs than not begin on a downbeat
    next_beat = np.roll(np.eye(metre), 1, axis=0)
    places = best_path(scores, ODD_BAR_COST * (1 - next_beat))
    return metre, places - places.min() + 1  # even the fewest beats hold a downbeat


def _newness(chroma: np.ndarray, timbre: np.ndarray) -> np.ndarray:
    """For each beat, how much more the harmony and texture change there than at the beats around it."""
    harmony = sum(_against_neighbours(np.sqrt(change_across(chroma, reach))) for reach in (1, 2, 4))
    before, after = before_and_after(timbre, 4)
    texture = _against_neighbours(np.linalg.norm((after - before).clip(0), axis=1))
    return standardised(harmony / 3 + texture / 2).clip(-3, 3)


def _kick_over_snare(beats_s: np.ndarray, spectrum: Spectrum) -> np.ndarray:
    kick, middle, treble = (strength_at(spectrum.accents[:, register], beats_s) for register in (BASS, MIDDLE, TREBLE))
    return (_against_neighbours(kick) - _against_neighbours(middle + treble)).clip(-3, 3) / 2


def _against_neighbours(values: np.ndarray) -> np.ndarray:
    values = np.append(np.median(values), values[1:])  # the first beat has nothing before it to differ from
    return above_neighbours(values, 2)


def _metre(features: np.ndarray) -> int:
    """Three if beats resemble those 3, 6 and 9 beats on more than those 4, 8 and 16 beats on."""
    rows = unit_rows(features - moving_mean(features, 6))

    def likeness(*lags: int) -> float:
        return float(np.mean([(rows[lag:] * rows[:-lag]).sum() / len(rows) for lag in lags]))

    return 3 if likeness(3, 6, 9) > likeness(2, 4, 8) + WALTZ_MARGIN else 4
