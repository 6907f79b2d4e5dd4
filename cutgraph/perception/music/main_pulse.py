"""From a grid of even ticks to the main pulse: which ticks are on the beat, and whether to halve them again.

Loudness alone misleads, since ska, disco and fast rock hit the off-beat hardest. So several cues vote over the whole
song, and the choice flips only on lasting evidence or where the grid itself stumbles.
"""

import numpy as np

from cutgraph.perception.music.bars import count_bars
from cutgraph.perception.music.series import (
    TINY,
    above_neighbours,
    before_and_after,
    moving_mean,
    ramp,
    span_means,
)
from cutgraph.perception.music.spectrum import (
    BASS,
    BODY,
    MIDDLE,
    Spectrum,
    change_across,
    means_between,
    strength_at,
    to_frames,
)
from cutgraph.perception.viterbi import best_path

FLIP_COST = 1000.0  # where the grid is steady; a tick's vote is worth about 1
STUMBLE_SHARE = 0.008  # of that cost, where it is not
FASTEST_MAIN_PULSE_BPM = 165
# At each tempo, the weak beats' share of the strong ones' accent under which they are heard as off-beats.
DOUBLE_TIME_BPM = (105, 125, FASTEST_MAIN_PULSE_BPM)
WEAK_SHARES = (0, 0.7, 1)


def stronger_half(ticks_s: np.ndarray, spectrum: Spectrum) -> np.ndarray:
    """A mask of every other tick: those that sound more like the beat."""
    votes = _votes(ticks_s, spectrum)
    steadiness = STUMBLE_SHARE ** _stumbles(ticks_s)
    return best_path(np.stack([-votes, votes], axis=1) / 2, FLIP_COST * np.eye(2), cost_scales=steadiness) == 1


def is_double_time(beats_s: np.ndarray, strong: np.ndarray, spectrum: Spectrum) -> bool:
    """Too fast to tap to, or every other beat is weaker in every register: it has neither kick nor snare."""
    bpm = 60 / np.median(np.diff(beats_s))
    accents = (strength_at(spectrum.accents[:, register], beats_s) for register in (BASS, BODY, MIDDLE))
    weak_share = max(accent[~strong].mean() / (accent[strong].mean() + TINY) for accent in accents)
    return bool(bpm > FASTEST_MAIN_PULSE_BPM or weak_share < np.interp(bpm, DOUBLE_TIME_BPM, WEAK_SHARES))


def _stumbles(ticks_s: np.ndarray) -> np.ndarray:
    """0 to 1: the ticks hurry or drag here, and come out of step with the steady ticks on either side."""
    spacing = np.log(np.gradient(ticks_s))
    lurch = np.abs(moving_mean(spacing, 2) - moving_mean(spacing, 16))
    ticks_lost = 2 * 25 * np.abs(moving_mean(spacing, 12) - moving_mean(spacing, 24))
    return ramp(lurch, 0.02, 0.06) * ramp(ticks_lost, 0.15, 0.4)


def _votes(ticks_s: np.ndarray, spectrum: Spectrum) -> np.ndarray:
    chroma = means_between(spectrum.chroma, ticks_s)
    timbre = np.log1p(10 * means_between(spectrum.bands, ticks_s))
    before, after = before_and_after(timbre, 2)
    metre, place = count_bars(ticks_s, spectrum)
    weighted_cues = [
        (1.0, _variety(ticks_s, spectrum)),
        (0.5, strength_at(spectrum.onsets[:, BASS], ticks_s)),
        (0.5, strength_at(spectrum.accents[:, BASS], ticks_s)),
        (0.3, strength_at(spectrum.accents[:, BODY], ticks_s)),
        (0.2, strength_at(spectrum.onsets[:, MIDDLE], ticks_s)),
        (0.5, change_across(chroma, 1)),
        (0.5, change_across(chroma, 4)),
        (0.5, place % 2 * (metre == 4)),  # a bar line is always on the beat
        (0.5, ((after - before) ** 2).sum(axis=1)),
    ]
    return np.sum([weight * above_neighbours(cue, 1) for weight, cue in weighted_cues], axis=0)


def _variety(ticks_s: np.ndarray, spectrum: Spectrum) -> np.ndarray:
    """How unlike the next-but-one ticks each attack sounds. Beats take turns (kick, snare); off-beats repeat."""
    frames = to_frames(ticks_s)
    rises = span_means(spectrum.bands, frames - 1, frames + 7) - span_means(spectrum.bands, frames - 8, frames - 2)
    attacks = rises.clip(0)
    return np.sum([np.linalg.norm(attacks - np.roll(attacks, lag, axis=0), axis=1) for lag in (-2, 2)], axis=0)
