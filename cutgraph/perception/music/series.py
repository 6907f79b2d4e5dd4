"""Running statistics along the first axis. SciPy has them, but importing it takes longer than analysing a song."""

import numpy as np

from cutgraph import stop

TINY = 1e-9


def span_means(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The mean of `values[start:end]` for each pair. Spans are clipped to the data and hold at least one row."""
    stop.raise_if_stopped()  # every long step of the analysis passes through here
    totals = np.zeros((len(values) + 1, *values.shape[1:]))
    np.cumsum(values, axis=0, dtype=np.float64, out=totals[1:])
    starts = np.clip(starts, 0, len(values) - 1)
    ends = np.clip(ends, starts + 1, len(values))
    return ((totals[ends] - totals[starts]).T / (ends - starts)).T


def moving_mean(values: np.ndarray, reach: int) -> np.ndarray:
    rows = np.arange(len(values))
    return span_means(values, rows - reach, rows + reach + 1)


def neighbours(values: np.ndarray, reach: int) -> np.ndarray:
    """Each value with `reach` on either side of it, zero past the ends: a view of shape (n, 2 × reach + 1)."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(values, reach), 2 * reach + 1)


def before_and_after(values: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the mean of the `reach` rows before it, and of the `reach` rows that it begins."""
    rows = np.arange(len(values))
    return span_means(values, rows - reach, rows), span_means(values, rows, rows + reach)


def unit_rows(values: np.ndarray) -> np.ndarray:
    return values / (np.linalg.norm(values, axis=-1, keepdims=True) + TINY)


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + TINY)


def above_neighbours(values: np.ndarray, reach: int) -> np.ndarray:
    """How far each value exceeds those around it, in deviations, with outliers held to three."""
    excess = values - moving_mean(values, reach)
    # The floor quietens a series that hardly varies, whose excess is only noise.
    return np.clip(excess / (excess.std() + 0.05 * values.mean() + TINY), -3, 3)


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """0 at `low` and beyond it, 1 at `high` and beyond it."""
    return np.clip((values - low) / (high - low), 0, 1)
