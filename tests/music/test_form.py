"""Sections, phrases, drops and moods of a song that goes verse, chorus, verse, chorus."""

import numpy as np
import pytest

from cutgraph.perception.music.analysis import Music, analyse_music
from examples.song import synthesise_song
from tests.music.performances import perform


@pytest.fixture(scope="module")
def music(tmp_path_factory):
    path = tmp_path_factory.mktemp("form") / "song.wav"
    synthesise_song(path, seconds=64)
    return analyse_music(path)


def test_sections_cover_the_song_and_repeats_share_a_letter(music):
    assert [(section.label, section.repeats) for section in music.sections] == [("A", 2), ("B", 2)] * 2
    assert [section.start_s for section in music.sections] == pytest.approx([0, 16, 32, 48], abs=0.01)
    assert [section.end_s for section in music.sections] == [*(s.start_s for s in music.sections[1:]), music.duration_s]


def test_phrases_and_drops_are_on_their_downbeats(music):
    assert music.phrase_starts_s == pytest.approx(np.arange(0, 64, 8), abs=0.01)
    assert music.drops_s == pytest.approx([16, 48], abs=0.01)
    assert {music.beat_in_bar[music.beats_s.index(time_s)] for time_s in music.phrase_starts_s + music.drops_s} == {1}


def test_the_chorus_is_heard_as_louder_than_the_verse(music):
    verse, chorus = music.sections[:2]
    assert verse.mood == "quiet, dark and sparse"
    assert chorus.mood.startswith("loud, ")
    assert max(music.beat_energy[:32]) < 0.4 < 0.6 < min(music.beat_energy[32:64])


def test_a_loop_is_one_section_with_no_drop(tmp_path):
    perform(tmp_path / "loop.wav", "house", 126, seconds=30)
    music = analyse_music(tmp_path / "loop.wav")
    assert (len(music.sections), music.drops_s) == (1, [])


def test_the_result_survives_being_stored(music, tmp_path):
    assert Music.load(music.save(tmp_path / "music.json")) == music
