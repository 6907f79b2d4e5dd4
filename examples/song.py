"""Synthesise a little song with known beats: `python examples/song.py song.wav`."""

import sys
import wave
from pathlib import Path

import numpy as np

RATE_HZ = 44100
CHORDS = [(57, 60, 64), (53, 57, 60), (55, 60, 64), (55, 59, 62)]  # A minor, F, C and G, as MIDI notes
PHRASE_BARS = 4


def note(pitch: float, length_s: float, *, decay_s: float, brightness: float = 0.4) -> np.ndarray:
    """A plucked tone, whose every overtone is `brightness` times as strong as the one below."""
    time_s = np.arange(round(length_s * RATE_HZ), dtype=np.float32) / RATE_HZ
    phase = 2 * np.pi * 440 * 2 ** ((pitch - 69) / 12) * time_s
    tone = np.sum([brightness**overtone * np.sin((overtone + 1) * phase) for overtone in range(5)], axis=0)
    edges = np.clip(np.minimum(time_s / 0.004, (length_s - time_s) / 0.03), 0, 1)
    return tone * edges * np.exp(-time_s / decay_s)


def drum_kit() -> dict[str, np.ndarray]:
    time_s = np.arange(RATE_HZ) / RATE_HZ
    noise = np.random.default_rng(0).uniform(-1, 1, RATE_HZ)
    hiss = np.diff(noise, prepend=0) / 2
    kick_turns = 50 * time_s + 2.5 * (1 - np.exp(-time_s / 0.025))
    return {
        "kick": np.sin(2 * np.pi * kick_turns) * np.exp(-time_s / 0.09) + 0.3 * noise * np.exp(-time_s / 0.004),
        "snare": (0.7 * noise + 0.5 * np.sin(2 * np.pi * 190 * time_s)) * np.exp(-time_s / 0.05),
        "hat": hiss * np.exp(-time_s / 0.015),
        "crash": hiss * np.exp(-time_s / 0.25),
    }


def play(mix: np.ndarray, sound: np.ndarray, at_s: float) -> None:
    """Add `sound` to `mix`, cutting off what runs past its end."""
    room = mix[max(0, round(at_s * RATE_HZ)) :][: len(sound)]
    room += sound[: len(room)]


def write_wav(path: Path | str, mix: np.ndarray) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        file.writeframes((mix / np.abs(mix).max() * 0.8 * 32767).astype("<i2").tobytes())


def synthesise_song(path: Path | str, *, seconds: float = 40, bpm: float = 120, beats_per_bar: int = 4) -> list[float]:
    """Write a WAV file and return its beat times. The first beat, at 0 s, starts a bar.

    A quiet verse drops into a loud chorus. Each lasts eight bars (four in a song of under sixteen), then they repeat.
    """
    beat_s = 60 / bpm
    beats_s = np.arange(0, seconds - 0.05, beat_s).tolist()
    section_bars = PHRASE_BARS * (2 if len(beats_s) >= 4 * PHRASE_BARS * beats_per_bar else 1)
    mix, kit = np.zeros(round(seconds * RATE_HZ)), drum_kit()
    for index, at_s in enumerate(beats_s):
        bar, beat = divmod(index, beats_per_bar)
        chord = CHORDS[bar % PHRASE_BARS]
        in_chorus = bar // section_bars % 2 == 1
        is_backbeat = beat % 2 == 1 or beat == beats_per_bar - 1
        if beat == 0:
            for pitch in chord:
                play(mix, (0.12 if in_chorus else 0.05) * note(pitch, beats_per_bar * beat_s, decay_s=1.5), at_s)
        play(mix, 0.08 * note(chord[beat % 3] + 12, beat_s, decay_s=0.25), at_s)
        if not in_chorus:
            play(mix, 0.05 * kit["hat"] if is_backbeat else 0.16 * kit["kick"], at_s)
            continue
        play(mix, 0.55 * kit["snare"] if is_backbeat else 0.8 * kit["kick"], at_s)
        play(mix, 0.3 * note(chord[0] - 24, beat_s, decay_s=0.5, brightness=0.55), at_s)
        play(mix, 0.12 * note(chord[(beat + 1) % 3] + 12, beat_s / 2, decay_s=0.2, brightness=0.7), at_s + beat_s / 2)
        for eighth_s in (at_s, at_s + beat_s / 2):
            play(mix, 0.15 * kit["hat"], eighth_s)
        if beat == 0 and bar % PHRASE_BARS == 0:
            play(mix, 0.35 * kit["crash"], at_s)
    write_wav(path, mix * np.minimum(1, np.arange(len(mix), 0, -1) / (0.05 * RATE_HZ)))
    return beats_s


if __name__ == "__main__":
    synthesise_song(sys.argv[1] if len(sys.argv) > 1 else "song.wav")
