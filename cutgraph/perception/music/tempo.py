"""The tempo at each moment: periodicity of the onsets in sliding windows, joined into one likely path."""

from dataclasses import dataclass

import numpy as np

from cutgraph import stop
from cutgraph.perception.music.series import TINY, before_and_after, moving_mean
from cutgraph.perception.music.spectrum import FRAME_RATE_HZ, Spectrum, standing_out
from cutgraph.perception.viterbi import best_path

TEMPI_BPM = np.geomspace(50, 220, 150)
PERIODS = 60 * FRAME_RATE_HZ / TEMPI_BPM  # in frames
LIKELIEST_BPM = 110
SPREAD_OCTAVES = 0.9
WINDOW = 8 * FRAME_RATE_HZ
STEP = FRAME_RATE_HZ
CONTEXT_STEPS = 120
TRIPLE_DISCOUNT = 0.9  # threes are rarer than twos
STRAIGHT, SWING_LEADS = 1 / 2, (2 / 5, 1 / 3)
AUDIBLE_CORRELATION = 0.025
DRIFT_COST = 3.5  # for each unit of log tempo
JUMP_COST = 1.4  # the most that any change costs


@dataclass(frozen=True)
class TempoCurve:
    """For each frame: the beat's period in frames, and how well the onsets repeat at it (0 to 1)."""

    period: np.ndarray
    clarity: np.ndarray
    has_sixteenths: bool  # a slow beat that is divided in four
    off_beat_lead: float  # how far before a beat its off-beat falls, in beats


def follow_tempo(spectrum: Spectrum) -> TempoCurve:
    correlations = _autocorrelations(_voices(spectrum))
    support = _metrical_support(correlations)
    prior = np.exp(-0.5 * (np.log2(TEMPI_BPM / LIKELIEST_BPM) / SPREAD_OCTAVES) ** 2)
    change = np.abs(np.log(PERIODS[:, None] / PERIODS))
    # The minutes around have a say too, or a passage of dotted rhythms would pass for a new tempo.
    evidence = 0.8 * support + 0.2 * moving_mean(support, CONTEXT_STEPS)
    path = best_path(evidence * prior, np.minimum(DRIFT_COST * change, JUMP_COST))
    frames, steps = np.arange(len(spectrum)), np.arange(len(path))
    periods = _at_one_level(PERIODS[path])

    def repeats_after(*beats: float) -> float:
        return float(np.mean([correlations[steps, np.round(periods * part).astype(int)] for part in beats]))

    swing_lead = max(SWING_LEADS, key=lambda lead: repeats_after(lead, 1 - lead))
    is_swung = repeats_after(swing_lead, 1 - swing_lead) > repeats_after(1 / 2) + 2 * AUDIBLE_CORRELATION
    in_four = not is_swung and min(repeats_after(1 / 2), repeats_after(1 / 4)) > AUDIBLE_CORRELATION
    return TempoCurve(
        period=periods[np.minimum((frames + STEP // 2) // STEP, steps[-1])],
        clarity=np.interp(frames, steps * STEP, support[steps, path]),
        has_sixteenths=in_four and bool(np.median(TEMPI_BPM[path]) < LIKELIEST_BPM),
        off_beat_lead=swing_lead if is_swung else STRAIGHT,
    )


def _voices(spectrum: Spectrum) -> np.ndarray:
    """(frames, voices): onsets in each register, in each pitch class, and in the mix as a whole."""
    registers = standing_out(np.hstack([spectrum.onsets, spectrum.accents]))
    before, after = before_and_after(spectrum.chroma, 5)
    notes = standing_out((after - before).clip(0))
    whole = standing_out(np.column_stack([registers.max(axis=1), spectrum.accents.sum(axis=1)]))
    return np.hstack([registers, 0.7 * notes, 2 * whole], dtype=np.float32)


def _at_one_level(periods: np.ndarray) -> np.ndarray:
    """Undo leaps to half or double time: a chorus that doubles its drumming has the same beat as its verse."""
    octaves = np.log2(periods)
    leaps = np.round(np.unwrap(octaves, discont=0.9, period=1) - octaves)
    level = periods * 2 ** (leaps - np.quantile(leaps, 0.5, method="lower"))
    return np.where((level >= PERIODS.min()) & (level <= PERIODS.max()), level, periods)


def _autocorrelations(onsets: np.ndarray) -> np.ndarray:
    """(steps, lags), summed over the voices, so that a kick is matched with a kick and not with a cymbal."""
    centred = np.pad(onsets - onsets.mean(axis=0), ((WINDOW // 2, WINDOW // 2), (0, 0)))
    taper = np.hanning(WINDOW).astype(np.float32) ** 0.5
    rows = []
    for window in np.lib.stride_tricks.sliding_window_view(centred, WINDOW, axis=0)[::STEP]:
        stop.raise_if_stopped()
        power = np.abs(np.fft.rfft(window * taper, 2 * WINDOW, norm="ortho")) ** 2
        rows.append(np.fft.irfft(power.sum(axis=0))[:WINDOW])
    correlations = np.array(rows)
    # The floor keeps a nearly silent window from sounding as sure as a full one.
    return correlations / (correlations[:, :1] + 0.1 * correlations[:, 0].mean() + TINY)


def _metrical_support(correlations: np.ndarray) -> np.ndarray:
    """(steps, tempi). A true beat also repeats as bars, and divides in two or three; a dotted rhythm does not."""

    def at(beats: float) -> np.ndarray:
        whole, part = (PERIODS * beats).astype(int), PERIODS * beats % 1
        return correlations[:, whole] * (1 - part) + correlations[:, whole + 1] * part

    grouped = np.maximum(at(2) + at(4), TRIPLE_DISCOUNT * (at(3) + (at(2) + at(6)) / 2))
    divided = np.maximum(np.maximum(at(1 / 2), (at(1 / 3) + at(2 / 3)) / 3), 0)
    return (at(1) + grouped + divided / 2) / 3
