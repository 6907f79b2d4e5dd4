"""The times to cut on: the main pulse with its bars, or onsets where the music has no clear beat."""

from dataclasses import dataclass

import numpy as np

from cutgraph.perception.music.bars import count_bars
from cutgraph.perception.music.main_pulse import is_double_time, stronger_half
from cutgraph.perception.music.pulse import onset_salience, pulse_confidence, track_ticks
from cutgraph.perception.music.series import neighbours
from cutgraph.perception.music.spectrum import FRAME_RATE_HZ, Spectrum, strength_at
from cutgraph.perception.music.tempo import follow_tempo
from cutgraph.perception.music.timing import find_attacks, time_precisely

FEWEST_BEATS = 4
CLEAR_CONFIDENCE = 0.3
STRUCK_SALIENCE = 0.07
LONGEST_RING_OUT_S = 12.0
ONSET_REACH_S = 0.35
LONGEST_GAP_S = 2.0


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
    beats_s = track_ticks(salience, tempo.period / halvings)
    if len(beats_s) < FEWEST_BEATS * 2**halvings:
        return _on_onsets(samples, salience)
    for _ in range(halvings):
        beats_s = beats_s[stronger_half(beats_s, spectrum)]
    beats_s = _without_ring_out(beats_s, salience)
    confidence = pulse_confidence(beats_s, salience, tempo)
    if confidence.mean() < CLEAR_CONFIDENCE:
        return _on_onsets(samples, salience)

    beats_s = time_precisely(beats_s, samples)
    beats_per_bar, beat_in_bar = count_bars(beats_s, spectrum)
    if beats_per_bar == 4 and len(beats_s) >= 2 * FEWEST_BEATS:
        strong = stronger_half(beats_s, spectrum)
        if is_double_time(beats_s, strong, spectrum):
            beats_s, confidence = beats_s[strong], confidence[strong]
            beats_per_bar, beat_in_bar = count_bars(beats_s, spectrum)
    return Rhythm(beats_s, beat_in_bar, confidence, beats_per_bar)


def _without_ring_out(beats_s: np.ndarray, salience: np.ndarray) -> np.ndarray:
    """The last chord dying away has no beats. A longer quiet ending keeps them, so that there is something to cut on."""
    last = np.flatnonzero(strength_at(salience, beats_s) > STRUCK_SALIENCE).max(initial=FEWEST_BEATS - 1)
    return beats_s[: last + 1] if beats_s[-1] - beats_s[last] < LONGEST_RING_OUT_S else beats_s


def _on_onsets(samples: np.ndarray, salience: np.ndarray) -> Rhythm:
    """The strongest onsets, with the best moment in each long gap added, counted in fours for want of bars."""
    is_peak = salience >= neighbours(salience, round(ONSET_REACH_S * FRAME_RATE_HZ)).max(axis=1)
    longest = int(0.95 * LONGEST_GAP_S * FRAME_RATE_HZ)
    frames = [0]
    for onset in [*np.flatnonzero(is_peak & (salience > 0.5)), len(salience) - 1]:
        while onset - frames[-1] > longest:
            first, last = frames[-1] + longest // 3, min(frames[-1] + longest, onset - longest // 3)
            frames.append(last - int(salience[last:first:-1].argmax()))
        if onset - frames[-1] >= ONSET_REACH_S * FRAME_RATE_HZ:
            frames.append(int(onset))
    times_s, _ = find_attacks(np.array(frames) / FRAME_RATE_HZ, samples)
    return Rhythm(times_s, np.arange(len(frames)) % 4 + 1, np.zeros(len(frames)), 4, has_clear_beat=False)
