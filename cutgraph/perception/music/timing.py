"""Beat times to the millisecond: moved onto the attack in the waveform, then evened out where the tempo is steady."""

import numpy as np

from cutgraph.perception.music.series import TINY, before_and_after, moving_mean, neighbours
from cutgraph.perception.music.spectrum import RATE_HZ

SEARCH_MS = 40
CLICK_MS, THUMP_MS = 8, 20  # how long a rise is measured over: a kick's slow waves need longer
STEADY_REACHES = (2, 4, 8, 16)  # beats on each side that a straight line is fitted to
STEADY_WITHIN_S = 0.006
OUTLIER_S = 0.015


def time_precisely(beats_s: np.ndarray, samples: np.ndarray) -> np.ndarray:
    return _evened(*find_attacks(beats_s, samples))


def find_attacks(times_s: np.ndarray, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The time and sharpness of the attack nearest to each time."""
    reach_ms, per_ms = SEARCH_MS + THUMP_MS, RATE_HZ // 1000
    around = np.round(times_s * RATE_HZ).astype(int)[:, None] + np.arange(-reach_ms * per_ms - 1, reach_ms * per_ms)
    excerpts = np.where(around >= 0, samples.take(around, mode="clip"), 0)
    # Differencing keeps the treble, which times a hit best. Under distorted guitars only a drum's body stands out.
    rises = (_rises(np.diff(excerpts), CLICK_MS) + _rises(excerpts[:, 1:], THUMP_MS))[:, THUMP_MS:-THUMP_MS]
    offsets_ms = np.arange(-SEARCH_MS, SEARCH_MS)
    usual_ms = offsets_ms[moving_mean((rises**2).sum(axis=0), 3).argmax()]
    likely = rises * np.exp(-0.5 * ((offsets_ms - usual_ms) / 15) ** 2) + TINY * (offsets_ms == usual_ms)
    return times_s + offsets_ms[likely.argmax(axis=1)] / 1000, likely.max(axis=1)


def _rises(excerpts: np.ndarray, span_ms: int) -> np.ndarray:
    """At each millisecond of each excerpt, the log of how much more power follows than precedes."""
    power = (excerpts**2).reshape(len(excerpts), -1, RATE_HZ // 1000).mean(axis=2).T
    before, after = before_and_after(power, span_ms)
    floor = 0.3 * power.mean(axis=0) + 0.01 * power.mean() + TINY**2
    return np.log((after + floor) / (before + floor)).clip(0).T


def _evened(attacks_s: np.ndarray, sharpness: np.ndarray) -> np.ndarray:
    """Each beat takes the longest straight line through its neighbours that does not drift from their attacks."""
    weights = sharpness**2 + 0.01
    beats_s = attacks_s
    for reach in STEADY_REACHES:
        rough_s = _local_line(attacks_s, weights, reach)
        trusted = weights / (1 + ((attacks_s - rough_s) / OUTLIER_S) ** 2)
        line_s = _local_line(attacks_s, trusted, reach)
        misses_s = attacks_s - line_s
        drift_s = moving_mean(trusted * misses_s, 2) / moving_mean(trusted, 2)
        steady = (np.abs(drift_s) < STEADY_WITHIN_S) & (np.abs(line_s - beats_s) < 2 * OUTLIER_S)
        beats_s = np.where(steady, line_s, beats_s)
    return beats_s


def _local_line(times_s: np.ndarray, weights: np.ndarray, reach: int) -> np.ndarray:
    """At each beat, the value of a weighted least-squares line through the beats within `reach`."""
    places = np.arange(-reach, reach + 1)
    weight, time_s = neighbours(weights, reach) * (reach + 1 - np.abs(places)), neighbours(times_s, reach)
    weight /= weight.sum(axis=1, keepdims=True)
    mean_place, mean_s = weight @ places, (weight * time_s).sum(axis=1)
    apart = places - mean_place[:, None]
    slope = (weight * apart * (time_s - mean_s[:, None])).sum(axis=1) / ((weight * apart**2).sum(axis=1) + TINY)
    return mean_s - slope * mean_place
