"""The tempo at each moment: periodicity of the onsets in sliding windows, joined into one likely path."""

from dataclasses import dataclass

import numpy as np

from cutgraph import stop
from cutgraph.perception.music.series import TINY, best_path
from cutgraph.perception.music.spectrum import FRAME_RATE_HZ, Spectrum, standing_out

TEMPI_BPM = np.geomspace(50, 220, 150)
PERIODS = 60 * FRAME_RATE_HZ / TEMPI_BPM  # in frames
LIKELIEST_BPM = 110
SPREAD_OCTAVES = 0.9
WINDOW = 8 * FRAME_RATE_HZ
STEP = FRAME_RATE_HZ
DRIFT_COST = 3.0  # for each unit of log tempo
JUMP_COST = 1.2  # the most that any change costs


@dataclass(frozen=True)
class TempoCurve:
    """For each frame: the beat's period in frames, and how well the onsets repeat at it (0 to 1)."""

    period: np.ndarray
    clarity: np.ndarray
    has_sixteenths: bool  # a slow beat that is divided in four


def follow_tempo(spectrum: Spectrum) -> TempoCurve:
    registers = np.hstack([standing_out(spectrum.onsets), standing_out(spectrum.accents)])
    correlations = _autocorrelations(np.column_stack([registers, 2 * standing_out(registers.max(axis=1))]))
    support = _metrical_support(correlations)
    prior = np.exp(-0.5 * (np.log2(TEMPI_BPM / LIKELIEST_BPM) / SPREAD_OCTAVES) ** 2)
    change = np.abs(np.log(PERIODS[:, None] / PERIODS))
    path = best_path(support * prior, np.minimum(DRIFT_COST * change, JUMP_COST))
    frames, steps = np.arange(len(spectrum)), np.arange(len(path))
    sixteenths = _at_lags(correlations, PERIODS / 4)[steps, path].mean()
    eighths = _at_lags(correlations, PERIODS / 2)[steps, path].mean()
    return TempoCurve(
        has_sixteenths=bool(np.median(TEMPI_BPM[path]) < 105 and min(sixteenths, eighths) > 0.04),
        period=PERIODS[path][np.minimum((frames + STEP // 2) // STEP, steps[-1])],
        clarity=np.interp(frames, steps * STEP, support[steps, path]),
    )


def _autocorrelations(onsets: np.ndarray) -> np.ndarray:
    """(steps, lags), summed over the registers, so that a kick is matched with a kick and not with a cymbal."""
    centred = np.pad(onsets - onsets.mean(axis=0), ((WINDOW // 2, WINDOW // 2), (0, 0))).astype(np.float32)
    taper = np.hanning(WINDOW).astype(np.float32) ** 0.5
    rows = []
    for window in np.lib.stride_tricks.sliding_window_view(centred, WINDOW, axis=0)[::STEP]:
        stop.raise_if_stopped()
        power = np.abs(np.fft.rfft(window * taper, 2 * WINDOW, norm="ortho")) ** 2
        rows.append(np.fft.irfft(power.sum(axis=0))[:WINDOW])
    correlations = np.array(rows)
    # The floor keeps a nearly silent window from sounding as sure as a full one.
    return correlations / (correlations[:, :1] + 0.1 * correlations[:, 0].mean() + TINY)


def _at_lags(correlations: np.ndarray, lags: np.ndarray) -> np.ndarray:
    whole, part = lags.astype(int), lags % 1
    return correlations[:, whole] * (1 - part) + correlations[:, whole + 1] * part


def _metrical_support(correlations: np.ndarray) -> np.ndarray:
    """(steps, tempi). A true beat also repeats as bars, and divides in two or three; a dotted rhythm does not."""

    def at(beats: float) -> np.ndarray:
        return _at_lags(correlations, PERIODS * beats)

    grouped = np.maximum(at(2) + at(4), at(3) + (at(2) + at(6)) / 2)
    divided = np.maximum(np.maximum(at(1 / 2), (at(1 / 3) + at(2 / 3)) / 2), 0)
    return (at(1) + grouped + divided / 2) / 3
