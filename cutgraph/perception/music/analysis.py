"""One call that hears a song: `analyse_music`."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from cutgraph.documents import Document
from cutgraph.errors import InputError
from cutgraph.media.audio import read_audio
from cutgraph.perception.music import sections as form
from cutgraph.perception.music.bars import count_bars
from cutgraph.perception.music.beat_files import read_beats
from cutgraph.perception.music.moods import describe_mood
from cutgraph.perception.music.rhythm import Rhythm, hear_rhythm
from cutgraph.perception.music.series import span_means
from cutgraph.perception.music.spectrum import RATE_HZ, Spectrum, measure_spectrum

ANALYSIS_KEY = "music-2"  # change it whenever results change, so that cached ones are not reused
SILENT_PEAK = 1e-4  # -80 dB: about three steps of 16-bit sound
AUDIBLE_SHARE_OF_PEAK = 0.005
SHORTEST_SONG_S = 1.0
LEAD_IN_S = 0.05  # heard before the first sound, so that a beat right on it is an onset like any other


class MusicSection(BaseModel):
    start_s: float
    end_s: float
    label: str = Field(description='"A", "B" and so on; sections that repeat share a letter.')
    repeats: int = Field(description="How many sections have this label, this one included.")
    energy: float
    mood: str


class Music(Document):
    """What a song sounds like over time. Times are seconds from its first decoded sample."""

    duration_s: float
    audible_s: tuple[float, float] = Field(description="The first and the last sound.")
    tempo_bpm: float
    beats_per_bar: int
    has_clear_beat: bool
    beats_s: list[float] = Field(description="The main pulse; with no clear beat, onsets to cut on.")
    beat_in_bar: list[int] = Field(description="1 on a downbeat.")
    beat_energy: list[float] = Field(description="0 to 1, relative to this song, from each beat to the next.")
    beat_confidence: list[float] = Field(description="0 to 1. Under 0.5 the beat is doubtful: rubato, or a break.")
    phrase_starts_s: list[float]
    drops_s: list[float]
    sections: list[MusicSection]


def analyse_music(path: Path, *, beats_file: Path | None = None) -> Music:
    """Find the beats, bars and form of a song. With `beats_file`, its beats are used as they are."""
    samples = read_audio(path, rate_hz=RATE_HZ, channels=1)[0]
    duration_s = len(samples) / RATE_HZ
    first, last = _audible_samples(samples, path)
    # Frames are counted from the first sound, so leading silence cannot change what is heard.
    lead_in = round(LEAD_IN_S * RATE_HZ)
    origin_s, audible_s = (first - lead_in) / RATE_HZ, (first / RATE_HZ, last / RATE_HZ)
    samples = np.pad(samples[first:last], (lead_in, 0))
    spectrum = measure_spectrum(samples)
    rhythm = _given_rhythm(beats_file, spectrum, origin_s, duration_s) if beats_file else hear_rhythm(samples, spectrum)

    beat_edges_s = np.append(rhythm.beats_s, rhythm.beats_s[-1] + 60 / rhythm.tempo_bpm)
    energies = form.beat_energies(rhythm.beats_s, spectrum)
    bar_edges = np.append(np.flatnonzero(rhythm.beat_in_bar == 1), len(energies))
    bars = form.describe_bars(beat_edges_s[bar_edges], spectrum, span_means(energies, bar_edges[:-1], bar_edges[1:]))
    drops = form.find_drops(bars)
    sections = form.split_sections(bars, drops)

    beats_s = np.round(rhythm.beats_s + origin_s, 4).clip(0, duration_s)
    downbeats_s = beats_s[bar_edges[:-1]]
    section_edges_s = [0.0, *(downbeats_s[section.start] for section in sections[1:]), duration_s]
    return Music(
        duration_s=duration_s,
        audible_s=audible_s,
        tempo_bpm=round(rhythm.tempo_bpm, 2),
        beats_per_bar=rhythm.beats_per_bar,
        has_clear_beat=rhythm.has_clear_beat,
        beats_s=beats_s.tolist(),
        beat_in_bar=rhythm.beat_in_bar.tolist(),
        beat_energy=energies.round(3).tolist(),
        beat_confidence=rhythm.confidence.round(3).tolist(),
        phrase_starts_s=downbeats_s[form.phrase_starts(sections)].tolist(),
        drops_s=downbeats_s[drops].tolist(),
        sections=_described(sections, section_edges_s, bars, spectrum, rhythm),
    )


def _audible_samples(samples: np.ndarray, path: Path) -> tuple[int, int]:
    levels = np.abs(samples)
    peak = levels.max(initial=0)
    if peak < SILENT_PEAK:
        raise InputError(f"{path}: the song is silent.")
    audible = levels > AUDIBLE_SHARE_OF_PEAK * peak
    first, last = int(audible.argmax()), len(samples) - int(audible[::-1].argmax())
    if last - first < SHORTEST_SONG_S * RATE_HZ:
        raise InputError(f"{path}: a song needs at least {SHORTEST_SONG_S:g} s of sound.")
    return first, last


def _given_rhythm(beats_file: Path, spectrum: Spectrum, origin_s: float, duration_s: float) -> Rhythm:
    given = read_beats(beats_file)
    times_s = np.array(given.times_s)
    in_song = (times_s >= 0) & (times_s <= duration_s)
    if in_song.sum() < 2:
        raise InputError(f"{beats_file}: its times lie outside the song's {duration_s:.1f} s; they must be seconds.")
    beats_s = times_s[in_song] - origin_s
    beat_in_bar = np.array(given.beat_in_bar)[in_song] if given.beat_in_bar else np.zeros(0)
    bar_lengths = np.diff(np.flatnonzero(beat_in_bar == 1))
    if len(bar_lengths):
        beats_per_bar = int(np.bincount(bar_lengths).argmax())
    else:
        beats_per_bar, beat_in_bar = count_bars(beats_s, spectrum)
    return Rhythm(beats_s, beat_in_bar, np.ones(len(beats_s)), beats_per_bar)


def _described(
    sections: list[range], edges_s: list[float], bars: form.Bars, spectrum: Spectrum, rhythm: Rhythm
) -> list[MusicSection]:
    labels = form.label_sections(bars, sections)
    return [
        MusicSection(
            start_s=edges_s[index],
            end_s=edges_s[index + 1],
            label=labels[index],
            repeats=labels.count(labels[index]),
            energy=round(float(bars.energy[section].mean()), 3),
            mood=describe_mood(spectrum, bars, section, has_clear_beat=rhythm.has_clear_beat),
        )
        for index, section in enumerate(sections)
    ]
