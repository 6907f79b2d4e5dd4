"""Synthesised performances with known beats, in styles that trip beat trackers."""

from itertools import pairwise

import numpy as np

from cutgraph.media.audio import read_audio
from examples.song import CHORDS, RATE_HZ, drum_kit, note, play, write_wav

# For each instrument, {place in the bar in beats: loudness}.
EIGHTHS = dict.fromkeys(np.arange(0, 4, 0.5), 0.2)
OFF_BEATS = (0.5, 1.5, 2.5, 3.5)
STYLES = {
    "rock": {
        "kick": {0: 1, 2: 1, 2.5: 0.7},
        "snare": {1: 0.8, 3: 0.8},
        "hat": EIGHTHS,
        "chord": {0: 0.2},
        "bass": EIGHTHS,
    },
    "house": {
        "kick": dict.fromkeys(range(4), 1),
        "snare": {1: 0.3, 3: 0.3},
        "hat": dict.fromkeys(OFF_BEATS, 0.8),
        "bass": dict.fromkeys(OFF_BEATS, 0.4),
        "chord": {0: 0.1},
    },
    "ska": {
        "kick": {0: 0.8, 2: 0.8},
        "snare": {1: 0.4, 3: 0.4},
        "stab": dict.fromkeys(OFF_BEATS, 0.3),
        "bass": dict.fromkeys(range(4), 0.3),
    },
    "swing": {
        "hat": {0: 0.3, 1: 0.4, 5 / 3: 0.25, 2: 0.3, 3: 0.4, 11 / 3: 0.25},
        "bass": dict.fromkeys(range(4), 0.3),
        "stab": {0: 0.1, 5 / 3: 0.12},
    },
    "boogie": {
        "hat": dict.fromkeys(range(4), 0.15),
        "bass": {beat + late: 0.2 + 0.2 * late for beat in range(4) for late in (0, 2 / 3)},
        "stab": dict.fromkeys(np.arange(4) + 2 / 3, 0.2),
        "chord": {0: 0.15},
    },
    "shuffle": {
        "kick": {0: 1, 5 / 3: 0.6, 2: 1},
        "snare": {1: 0.8, 3: 0.8},
        "hat": dict.fromkeys(np.arange(12) / 3, 0.25),
        "bass": {beat + late: 0.25 for beat in range(4) for late in (0, 2 / 3)},
        "chord": {0: 0.15},
    },
    "reggaeton": {
        "kick": dict.fromkeys(range(4), 1),
        "snare": dict.fromkeys((0.75, 1.5, 2.75, 3.5), 0.7),
        "chord": {0: 0.15},
    },
    "funk": {
        "kick": {0: 1, 0.75: 0.8, 1.5: 0.7, 2.5: 0.9},
        "snare": {1: 0.8, 1.75: 0.2, 3: 0.8},
        "hat": dict.fromkeys(np.arange(0, 4, 0.25), 0.2),
        "bass": {0: 0.4, 0.75: 0.3, 1.5: 0.3, 2.5: 0.3},
        "stab": {0: 0.1, 1.5: 0.1, 2.75: 0.1},
    },
    "ballad": {"kick": {0: 1, 2: 0.8}, "snare": {1: 0.7, 3: 0.7}, "hat": EIGHTHS, "chord": {0: 0.2}, "melody": EIGHTHS},
    "piano": {
        "bass": {0: 0.3, 2: 0.2},
        "chord": {0: 0.12},
        "melody": {place: 0.15 if place % 1 else 0.2 for place in EIGHTHS},
    },
    "waltz": {"bass": {0: 0.5}, "stab": {1: 0.15, 2: 0.15}, "melody": {0: 0.2, 1.5: 0.1, 2: 0.12}},
}


def perform(path, style, bpm, *, seconds=24, wander=0.0, sloppiness_s=0.0, pickup=0, seed=0):
    """Write a WAV and return (beat times, places in the bar).

    `bpm` is a number or a function of time. `wander` drifts the tempo by that share a beat, `sloppiness_s` moves each
    note, and `pickup` is the number of beats before the first downbeat.
    """
    random, kit = np.random.default_rng(seed), drum_kit()
    metre = 3 if style == "waltz" else 4
    beats_s, drift = [0.3], 0.0
    while beats_s[-1] < seconds:
        drift = 0.9 * drift + random.normal(0, wander)
        beats_s.append(beats_s[-1] + 60 / (bpm(beats_s[-1]) if callable(bpm) else bpm) * np.exp(drift))
    mix = random.normal(0, 0.001, round(seconds * RATE_HZ))
    for index, (start_s, end_s) in enumerate(pairwise(beats_s), start=-pickup):
        bar, beat = divmod(index, metre)
        chord, beat_s = CHORDS[bar % len(CHORDS)], end_s - start_s
        for instrument, hits in STYLES[style].items():
            for place in (place for place in hits if int(place) == beat):
                sound = kit[instrument] if instrument in kit else _pitched(instrument, chord, beat_s, metre, random)
                at_s = start_s + place % 1 * beat_s + random.normal(0, sloppiness_s)
                play(mix, sound * hits[place] * random.uniform(0.75, 1), at_s)
    write_wav(path, mix)
    return np.array(beats_s[:-1]), (np.arange(len(beats_s) - 1) - pickup) % metre + 1


def _pitched(instrument, chord, beat_s, metre, random):
    if instrument == "bass":
        return note(chord[0] - 24, beat_s, decay_s=0.25, brightness=0.55)
    if instrument == "melody":
        return note(random.choice(chord) + 12, beat_s, decay_s=0.3)
    if instrument == "stab":
        return sum(note(pitch + 12, beat_s / 2, decay_s=0.08, brightness=0.7) for pitch in chord)
    return sum(note(pitch, metre * beat_s, decay_s=1.5) for pitch in chord)


def drift_without_a_beat(path, *, seconds=24, chimes=0, seed=0):
    """Write slow swells over wind, with chimes at random moments, and return the chimes' times."""
    random = np.random.default_rng(seed)
    mix = np.convolve(random.normal(0, 0.002, round(seconds * RATE_HZ)), np.ones(8), mode="same")
    for at_s in random.uniform(0, seconds, round(seconds / 2)):
        swell = note(random.choice(CHORDS[0]) + 12 * random.integers(-1, 2), 6, decay_s=20)
        play(mix, 0.1 * swell * np.hanning(len(swell)), at_s)
    chimes_s = np.sort(random.uniform(1, seconds - 1, chimes))
    for at_s in chimes_s:
        play(mix, 0.3 * note(random.integers(72, 90), 2, decay_s=0.5), at_s)
    write_wav(path, mix)
    return chimes_s


def samples_of(path):
    return read_audio(path, rate_hz=RATE_HZ, channels=1)[0]
