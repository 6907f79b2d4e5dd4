"""The times to cut on: the main pulse with its bars, or onsets where the music has no clear beat."""

from dataclasses import dataclass

import numpy as np

from cutgraph.perception.music.bars import count_bars
from cutgraph.perception.music.bridges import bridge_doubts
from cutgraph.perception.music.main_pulse import is_double_time, stronger_half
from cutgraph.perception.music.pulse import onset_salience, pulse_confidence, track_ticks
from cutgraph.perception.music.series import neighbours
from cutgraph.perception.music.spectrum import FRAME_RATE_HZ, Spectrum, change_across, strength_at
from cutgraph.perception.music.tempo import follow_tempo
from cutgraph.perception.music.timing import find_attacks, time_precisely

FEWEST_BEATS = 4
CLEAR_CONFIDENCE = 0.3
STRUCK_SALIENCE = 0.07
LONGEST_RING_OUT_S = 12.0
ONSET_SALIENCE = 0.5
CLOSEST_ONSETS_S = 0.35
LONGEST_GAP_S = 1.9


@dataclass(frozen=True)
class Rhythm:
    beats_s: np.ndarray
    beat_in_bar: np.ndarray
    confidence: np.ndarray
    beats_per_bar: int
    has_clear_beat: bool = True

    @property
    def tempo_bpm(self) -> float:
        intervals_s = np.diff(self.beats_s)
        typical_s = np.quantile(intervals_s, 0.5, method="lower")
        return float(60 / intervals_s[np.abs(intervals_s / typical_s - 1) < 0.1].mean())


def hear_rhythm(samples: np.ndarray, spectrum: Spectrum) -> Rhythm:
    salience, tempo = onset_salience(spectrum), follow_tempo(spectrum)
    # The ticks are as fine as the music's own, or the chain could settle on the notes between them.
    halvings = 2 if tempo.has_sixteenths else 1
    beats_s = track_ticks(salience, tempo.period / halvings, tempo.off_beat_lead)
    if len(beats_s) < FEWEST_BEATS * 2**halvings:
        return _on_onsets(samples, spectrum, salience)
    for _ in range(halvings):
        beats_s = beats_s[stronger_half(beats_s, spectrum)]
    beats_s = _without_ring_out(beats_s, salience)
    confidence = pulse_confidence(beats_s, salience, tempo)
    if confidence.mean() < CLEAR_CONFIDENCE:
        return _on_onsets(samples, spectrum, salience)

    beats_s, confidence = bridge_doubts(time_precisely(beats_s, samples), confidence)
    beats_per_bar, beat_in_bar = count_bars(beats_s, spectrum)
    if beats_per_bar == 4 and len(beats_s) >= 2 * FEWEST_BEATS:
        strong = stronger_half(beats_s, spectrum)
        if is_double_time(beats_s, strong, spectrum):
            beats_s, confidence = beats_s[strong], confidence[strong]
            beats_per_bar, beat_in_bar = count_bars(beats_s, spectrum)
    return Rhythm(beats_s, beat_in_bar, confidence, beats_per_bar)


def _without_ring_out(beats_s: np.ndarray, salience: np.ndarray) -> np.ndarray:
    """The last chord dying away has no beats. A longer quiet ending keeps them, to have something to cut on."""
    last = np.flatnonzero(strength_at(salience, beats_s) > STRUCK_SALIENCE).max(initial=FEWEST_BEATS - 1)
    return beats_s[: last + 1] if beats_s[-1] - beats_s[last] < LONGEST_RING_OUT_S else beats_s


def _on_onsets(samples: np.ndarray, spectrum: Spectrum, salience: np.ndarray) -> Rhythm:
    """The strongest onsets, and in long gaps the moments of most change, counted in fours for want of bars."""
    closest, longest = int(CLOSEST_ONSETS_S * FRAME_RATE_HZ), int(LONGEST_GAP_S * FRAME_RATE_HZ)
    is_onset = (salience >= neighbours(salience, closest).max(axis=1)) & (salience > ONSET_SALIENCE)
    turning = salience + np.sqrt(change_across(spectrum.bands, FRAME_RATE_HZ // 2))
    frames = [int(salience[:closest].argmax())]
    while len(frames) < 2 or frames[-1] + longest < len(salience) or is_onset[frames[-1] + closest :].any():
        ahead = slice(frames[-1] + closest, frames[-1] + longest)
        frames.append(ahead.start + int((is_onset if is_onset[ahead].any() else turning)[ahead].argmax()))
    times_s, _ = find_attacks(np.array(frames) / FRAME_RATE_HZ, samples)
    return Rhythm(times_s, np.arange(len(frames)) % 4 + 1, np.zeros(len(frames)), 4, has_clear_beat=False)
