"""Arithmetic on a value for each frame, by time rather than by frame count, so that any frame rate gives the same."""

import numpy as np


def within(times_s: np.ndarray, radius_s: float, shots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, the first and last frame of its own shot that lie within `radius_s`. `shots` numbers them."""
    first = np.maximum(np.searchsorted(times_s, times_s - radius_s - 1e-3), np.searchsorted(shots, shots))
    past = np.searchsorted(times_s, times_s + radius_s + 1e-3)
    return first, np.minimum(past, np.searchsorted(shots, shots, side="right")) - 1


def smoothed(values: np.ndarray, times_s: np.ndarray, radius_s: float, shots: np.ndarray) -> np.ndarray:
    """A moving average that never reaches across a cut."""
    first, last = within(times_s, radius_s, shots)
    totals = np.concatenate([[0], np.cumsum(values, dtype=float)])
    return (totals[last + 1] - totals[first]) / (last + 1 - first)


def runs(flags: np.ndarray) -> list[tuple[int, int]]:
    """The first index of each run of true values, and the index past its end."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))
