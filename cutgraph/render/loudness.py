"""Measuring and levelling sound. Samples are float32 of shape (2, n) at `RATE_HZ`."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import cast

import av
import numpy as np

from cutgraph.stop import raise_if_stopped

RATE_HZ = 48_000
BLOCK = 48
"""The limiter works on milliseconds."""
OVERSAMPLING = 4
ATTACK_DB_PER_BLOCK, RELEASE_DB_PER_BLOCK = 1.5, 0.12
MOST_LIMITING_DB = 24.0
"""Extra gain to make up for the limiter, at most."""


def amplitude(decibels: float) -> float:
    return 10 ** (decibels / 20)


def audio_frames(samples: np.ndarray) -> Iterator[av.AudioFrame]:
    for start in range(0, samples.shape[1], RATE_HZ):
        raise_if_stopped()
        second = np.ascontiguousarray(samples[:, start : start + RATE_HZ], np.float32)
        frame = av.AudioFrame.from_ndarray(second, "fltp", "stereo")
        frame.sample_rate, frame.pts, frame.time_base = RATE_HZ, start, Fraction(1, RATE_HZ)
        yield frame


def filtered(samples: np.ndarray, *filters: tuple[str, str]) -> Iterator[av.AudioFrame]:
    """The samples through a chain of FFmpeg filters, each a name and its arguments."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=RATE_HZ, format="fltp", layout="stereo", time_base=Fraction(1, RATE_HZ))
    steps = [graph.add(*step) for step in (*filters, ("aformat", "fltp"))]
    graph.link_nodes(source, *steps, graph.add("abuffersink")).configure()
    for frame in chain(audio_frames(samples), [None]):
        graph.push(frame)
        with suppress(BlockingIOError, EOFError):
            while True:
                yield cast(av.AudioFrame, graph.pull())


def loudness_lufs(samples: np.ndarray) -> float:
    """Integrated loudness by ITU-R BS.1770. Sound too short for its 400 ms window is measured as a loop."""
    if samples.shape[1] < RATE_HZ:
        samples = np.pad(samples, [(0, 0), (0, RATE_HZ - samples.shape[1])], "wrap")
    readings = [frame.metadata.get("lavfi.r128.I") for frame in filtered(samples, ("ebur128", "metadata=1"))]
    return float([reading for reading in readings if reading][-1])


def true_peaks_db(samples: np.ndarray) -> np.ndarray:
    """The highest level in each block, counting what lies between the samples."""
    step = BLOCK * OVERSAMPLING
    oversampled = filtered(samples, ("aresample", f"{RATE_HZ * OVERSAMPLING}"), ("asetnsamples", f"{step * 250}"))
    peaks = [np.abs(frame.to_ndarray()).reshape(2, -1, step).max(axis=(0, 2)) for frame in oversampled]
    return 20 * np.log10(np.maximum(np.concatenate(peaks), 1e-9))


def gain_to(samples: np.ndarray, target_lufs: float) -> float:
    """In decibels; zero for silence."""
    peak = float(np.abs(samples).max())
    if peak < 1e-5:
        return 0.0
    # Measured at full scale, since the gate would take a very quiet song for silence.
    return target_lufs - loudness_lufs(samples / peak) - 20 * math.log10(peak)


def mastered(samples: np.ndarray, target_lufs: float, ceiling_db: float) -> np.ndarray:
    """One gain for the whole length, and a look-ahead limiter on only the peaks that then pass the ceiling."""
    peaks_db = true_peaks_db(samples)
    gain_db = gain_to(samples, target_lufs)
    if peaks_db.max() + gain_db <= ceiling_db:
        return samples * amplitude(gain_db)
    # Limiting takes loudness away, so search for the gain that makes it up.
    too_low_db, too_high_db = gain_db, gain_db + MOST_LIMITING_DB
    for attempt in range(10):
        limited = samples * _limiter_gains(peaks_db, gain_db, ceiling_db, samples.shape[1])
        shortfall_db = target_lufs - loudness_lufs(limited)
        if abs(shortfall_db) < 0.15:
            break
        too_low_db, too_high_db = (gain_db, too_high_db) if shortfall_db > 0 else (too_low_db, gain_db)
        gain_db += 1.3 * shortfall_db  # usually enough; if it is not, halve what is left
        if attempt >= 2 or not too_low_db < gain_db < too_high_db:
            gain_db = (too_low_db + too_high_db) / 2
    return limited


def _limiter_gains(peaks_db: np.ndarray, gain_db: float, ceiling_db: float, sample_count: int) -> np.ndarray:
    """A gain for each sample, which falls before a peak and recovers after it at fixed slopes."""
    excess_db = np.maximum(0, np.pad(peaks_db, 1, "edge") + gain_db - ceiling_db)
    excess_db = np.max([excess_db[:-2], excess_db[1:-1], excess_db[2:]], axis=0)
    cut_db = _decay(_decay(excess_db, RELEASE_DB_PER_BLOCK)[::-1], ATTACK_DB_PER_BLOCK)[::-1]
    gains = (10 ** ((gain_db - cut_db) / 20)).astype(np.float32)
    slide = np.arange(BLOCK, dtype=np.float32) / BLOCK
    return (gains[:, None] + np.diff(gains, append=gains[-1:])[:, None] * slide).ravel()[:sample_count]


def _decay(values: np.ndarray, per_step: float) -> np.ndarray:
    """The lowest curve over `values` that falls no faster than `per_step`."""
    slope = per_step * np.arange(len(values))
    return np.maximum.accumulate(values + slope) - slope
