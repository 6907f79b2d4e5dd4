"""Beats and bars of synthesised performances, whose right answer is known exactly."""

import numpy as np
import pytest

from benchmarks.beats import cutgraph_beats, score
from cutgraph.perception.music.analysis import analyse_music
from examples.song import RATE_HZ, play, synthesise_song, write_wav
from tests.music.performances import drift_without_a_beat, perform, samples_of

PERFORMANCES = {
    "rock": ("rock", 100, {}),
    "speeding up": ("rock", lambda time_s: 90 + 2 * time_s, {}),
    "a sudden new tempo": ("rock", lambda time_s: 100 if time_s < 10 else 132, {}),
    "a live band": ("rock", 120, {"wander": 0.012, "sloppiness_s": 0.01}),
    "house with bass and hats off the beat": ("house", 126, {}),
    "ska": ("ska", 120, {}),
    "swing": ("swing", 140, {"sloppiness_s": 0.008}),
    "boogie whose beats are barely struck": pytest.param(
        "boogie", 130, {}, marks=pytest.mark.xfail(reason="a known limit: tracked on the off-beat", strict=True)
    ),
    "shuffle": ("shuffle", 80, {}),
    "funk": ("funk", 100, {}),
    "a slow ballad is not doubled": ("ballad", 68, {}),
    "piano without drums": ("piano", 110, {"wander": 0.01, "sloppiness_s": 0.01}),
    "a waltz": ("waltz", 100, {}),
    "a quick waltz": ("waltz", 150, {"wander": 0.005}),
}


@pytest.mark.parametrize(("style", "bpm", "manner"), PERFORMANCES.values(), ids=PERFORMANCES)
def test_beats_and_bar_lines_are_found(tmp_path, style, bpm, manner):
    true_s, places = perform(tmp_path / "song.wav", style, bpm, seconds=20, pickup=1, **manner)
    music = analyse_music(tmp_path / "song.wav")
    beats_s = np.array(music.beats_s)
    result = score((beats_s, beats_s[np.array(music.beat_in_bar) == 1]), (true_s, true_s[places == 1]))
    assert music.has_clear_beat
    assert music.beats_per_bar == places.max()
    assert len(beats_s) == pytest.approx(len(true_s), abs=1)
    assert result.on_beat > 0.9
    assert np.abs(beats_s[np.array(music.beat_confidence) >= 0.5, None] - true_s).min(axis=1).max() < 0.05
    assert abs(result.lateness_ms) < 10
    assert result.downbeat_f > 0.9


@pytest.mark.parametrize(("style", "bpm"), [("rock", 176), ("swing", 200)])
def test_very_fast_music_gives_its_strong_beats(tmp_path, style, bpm):
    true_s, places = perform(tmp_path / "song.wav", style, bpm, seconds=16, pickup=1)
    assert cutgraph_beats(tmp_path / "song.wav")[0] == pytest.approx(true_s[places % 2 == 1], abs=0.01)


def test_the_beat_is_counted_through_a_break_and_marked_doubtful(tmp_path):
    true_s, _ = perform(tmp_path / "song.wav", "rock", 112, seconds=28)
    samples = samples_of(tmp_path / "song.wav")
    samples[11 * RATE_HZ : 17 * RATE_HZ] = 0
    write_wav(tmp_path / "song.wav", samples)
    music = analyse_music(tmp_path / "song.wav")
    confidence = np.array(music.beat_confidence)
    assert music.beats_s == pytest.approx(true_s, abs=0.01)
    assert confidence[(true_s > 12) & (true_s < 16)].max() < 0.5
    assert confidence[(true_s < 9) | (true_s > 19)].min() > 0.5


def test_a_last_chord_that_rings_out_has_no_beats(tmp_path):
    true_s = synthesise_song(tmp_path / "song.wav", seconds=12)
    mix = np.pad(samples_of(tmp_path / "song.wav"), (0, 4 * RATE_HZ))
    time_s = np.arange(4 * RATE_HZ) / RATE_HZ
    play(mix, np.sin(2 * np.pi * 220 * time_s) * np.exp(-time_s), 12)
    write_wav(tmp_path / "song.wav", mix)
    assert analyse_music(tmp_path / "song.wav").beats_s == pytest.approx([*true_s, 12], abs=0.01)


@pytest.mark.parametrize("chimes", [0, 10])
def test_music_without_a_beat_gives_onsets_at_cuttable_spacing(tmp_path, chimes):
    chimes_s = drift_without_a_beat(tmp_path / "drift.wav", chimes=chimes, seed=3)
    music = analyse_music(tmp_path / "drift.wav")
    assert not music.has_clear_beat
    assert set(music.beat_confidence) == {0}
    assert np.diff(music.beats_s).min() > 0.25
    assert np.diff([0, *music.beats_s, music.duration_s]).max() <= 2
    assert sum(np.abs(np.array(music.beats_s) - chime_s).min() < 0.02 for chime_s in chimes_s) >= 0.7 * chimes
