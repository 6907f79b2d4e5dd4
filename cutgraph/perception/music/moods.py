"""A few English words for how a stretch of music feels: its loudness, its colour and its movement."""

import numpy as np

from cutgraph.perception.music.sections import Bars
from cutgraph.perception.music.series import TINY
from cutgraph.perception.music.spectrum import BAND_CENTRES_HZ, FRAME_RATE_HZ, Spectrum, to_frames

LOUDNESS_WORDS, LOUDNESS_STEPS = ("quiet", "moderate", "loud"), (0.4, 0.7)
COLOUR_WORDS, COLOUR_STEPS_HZ = ("dark", "warm", "bright"), (500, 950)
MOVEMENT_WORDS, MOVEMENT_STEPS = ("sparse", "flowing", "steady", "driving"), (6, 10, 14)
TREND = 0.25  # the change of energy, first third to last, that is heard as building or fading


def describe_mood(spectrum: Spectrum, bars: Bars, section: range, *, has_clear_beat: bool) -> str:
    """For example "quiet, dark and sparse"."""
    start, end = to_frames(bars.edges_s[[section.start, section.stop]]).clip(0, len(spectrum) - 1)
    frames, energies = slice(start, end + 1), bars.energy[section]
    levels = spectrum.bands[frames].mean(axis=0)
    centre_hz = np.exp(np.average(np.log(BAND_CENTRES_HZ), weights=levels + TINY))
    third = max(1, len(energies) // 3)
    trend = energies[-third:].mean() - energies[:third].mean()
    if abs(trend) > TREND:
        movement = "building" if trend > 0 else "fading"
    else:
        activity = spectrum.onsets[frames].mean() * FRAME_RATE_HZ
        movement = MOVEMENT_WORDS[min(int(np.searchsorted(MOVEMENT_STEPS, activity)), 3 if has_clear_beat else 1)]
    loudness = LOUDNESS_WORDS[np.searchsorted(LOUDNESS_STEPS, energies.mean())]
    return f"{loudness}, {COLOUR_WORDS[np.searchsorted(COLOUR_STEPS_HZ, centre_hz)]} and {movement}"
