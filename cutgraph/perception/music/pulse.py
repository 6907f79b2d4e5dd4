"""Which frames are beats: the best chain of strong moments whose spacing changes slowly and keeps to the tempo."""

import numpy as np

from cutgraph import stop
from cutgraph.perception.music.series import moving_mean, ramp
from cutgraph.perception.music.spectrum import BASS, BODY, FRAME_RATE_HZ, MIDDLE, Spectrum, standing_out, strength_at
from cutgraph.perception.music.tempo import STRAIGHT, TempoCurve

SWUNG_OFF_BEAT_WEIGHT = 0.7

# Costs are in the units of `onset_salience`, where a clear beat earns about 1.
WOBBLE_COST = 12.0  # for each unit of log ratio between one interval and the next
LURCH_COST = 4.0  # the most that costs: a pause, or a new tempo
STRAY_COST = 30.0  # for each squared unit of log ratio between an interval and the tempo curve
MOST_STRAY_COST = 1.0  # the curve may place a change of tempo a few beats early or late


def onset_salience(spectrum: Spectrum) -> np.ndarray:
    """How strongly something is struck in each frame."""
    accents = spectrum.accents
    cues = np.stack([spectrum.onsets.mean(axis=1), accents[:, BASS], accents[:, BODY], accents[:, MIDDLE:].sum(1)], 1)
    struck = standing_out(cues).mean(axis=1)
    return np.convolve(struck, [0.25, 0.5, 0.25], mode="same") / 3


def track_ticks(salience: np.ndarray, period: np.ndarray, off_beat_lead: float) -> np.ndarray:
    """Ticks at every half beat, in seconds. The search's state is a beat's frame and the interval that led to it.

    A beat and the off-beat before it earn alike, so accents that move between them cannot drag the chain along.
    In swing only the true beat has its off-beat close before it, which settles the phase however loud that is.
    """
    intervals = np.arange(int(0.9 * period.min()), int(1.25 * period.max()) + 1)
    # A steady tempo that is no whole number of frames alternates between two intervals, so that is nearly free.
    steps = np.abs(intervals[:, None] - intervals)
    wobble = np.minimum(WOBBLE_COST * (steps - 0.7).clip(0) / intervals, LURCH_COST).astype(np.float32)
    shortest, longest, columns = intervals[0], intervals[-1], np.arange(len(intervals))
    # Rows are shifted by `longest`, so that a chain may begin anywhere before the first frame.
    onward = np.zeros((longest + len(salience), len(intervals)), dtype=np.float32)
    off_beats = np.pad(salience, (longest, 0)) * (1 if off_beat_lead == STRAIGHT else SWUNG_OFF_BEAT_WEIGHT)
    leads = np.round(intervals * off_beat_lead).astype(int)
    came_by = np.zeros((len(salience), len(intervals)), dtype=np.uint8)
    for first in range(0, len(salience), shortest):
        stop.raise_if_stopped()
        frames = np.arange(first, min(first + shortest, len(salience)))
        stray = np.minimum(STRAY_COST * np.log(intervals / period[frames, None]) ** 2, MOST_STRAY_COST)
        struck = salience[frames, None] + off_beats[longest + frames[:, None] - leads]
        # Weighing by the interval keeps a faster chain from winning merely by having more beats.
        earned = (struck - stray) * intervals / period[frames, None]
        arrived = onward[longest + frames[:, None] - intervals, columns] + earned.astype(np.float32)
        options = arrived[:, None, :] - wobble
        came_by[frames] = options.argmax(axis=2)
        onward[longest + frames] = np.take_along_axis(options, came_by[frames, :, None], axis=2)[..., 0]

    last_frames = np.arange(max(0, len(salience) - longest), len(salience))
    runs_off_the_end = last_frames[:, None] + intervals >= len(salience)
    endings = np.where(runs_off_the_end, onward[longest + last_frames], -np.inf)
    row, column = np.unravel_index(endings.argmax(), endings.shape)
    frame, last_interval, beats = last_frames[row], intervals[column], []
    while frame >= 0:
        beats.append(frame)
        column = came_by[frame, column]
        frame -= intervals[column]
    chain = np.array([frame, *beats[::-1], beats[0] + last_interval])
    ticks = np.interp(np.arange(2 * len(chain) - 1) / 2, np.arange(len(chain)), chain)
    return ticks[(ticks >= 0) & (ticks < len(salience))] / FRAME_RATE_HZ


def pulse_confidence(beats_s: np.ndarray, salience: np.ndarray, tempo: TempoCurve) -> np.ndarray:
    """0 to 1 for each beat: the music is periodic there, the beats are evenly spaced, and they fall on sounds."""
    periodic = ramp(strength_at(tempo.clarity, beats_s), 0.05, 0.16)
    unevenness = np.abs(np.diff(np.log(np.diff(beats_s))))
    even = ramp(moving_mean(np.pad(unevenness, 1, mode="edge"), 2), 0.12, 0.03)
    sounded = ramp(moving_mean(strength_at(salience, beats_s), 1), 0.1, 0.45)
    return periodic * even * sounded
