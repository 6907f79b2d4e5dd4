"""Music and transcripts are cached by content and by what shaped them."""

import pytest

from cutgraph.retrieval import sound
from cutgraph.retrieval.assets import source_file
from cutgraph.retrieval.sound import load_music, load_transcript
from tests.media.clockwork import clicks, write_song
from tests.retrieval.films import write_film


def write_subtitles(path, text):
    path.write_text(f"1\n00:00:00,200 --> 00:00:01,000\n{text}\n", encoding="utf-8")
    return path


def count_calls(monkeypatch, name):
    calls, real = [], getattr(sound, name)
    monkeypatch.setattr(sound, name, lambda *given, **named: calls.append(given) or real(*given, **named))
    return calls


@pytest.fixture
def video(store, tmp_path):
    return source_file(store, write_film(tmp_path / "talk.mp4", [("red", 2)], sound="aac"))


def test_music_is_analysed_once_for_each_beats_file(store, tmp_path, monkeypatch):
    analyses = count_calls(monkeypatch, "analyse_music")
    song = source_file(store, write_song(tmp_path / "song.flac", clicks(12)[None], "flac", layout="mono"))
    assert load_music(store, song, None) == load_music(store, song, None)
    assert len(analyses) == 1

    for step_s in (0.5, 0.75):
        (tmp_path / "song.beats").write_text("".join(f"{1 + beat * step_s}\n" for beat in range(14)))
        assert load_music(store, song, tmp_path / "song.beats").tempo_bpm == pytest.approx(60 / step_s, rel=0.01)


def test_given_subtitles_beat_those_beside_the_video(store, settings, video, tmp_path):
    def text(subtitles):
        transcript = load_transcript(store, video, settings, subtitles=subtitles, recognise=True)
        return transcript.origin, [line.text for line in transcript.lines]

    write_subtitles(tmp_path / "talk.srt", "Beside.")
    assert text(None) == ("subtitles", ["Beside."])
    assert text(write_subtitles(tmp_path / "other.srt", "Given.")) == ("subtitles", ["Given."])


def test_a_text_track_takes_the_place_of_recognition(store, settings, media):
    transcript = load_transcript(store, source_file(store, media / "devices/mkv_srt.mkv"), settings, recognise=True)
    assert transcript.origin == "subtitles"
    assert transcript.lines


def test_speech_is_recognised_only_when_asked_and_only_once(store, settings, video, monkeypatch):
    passes = count_calls(monkeypatch, "transcribe")
    origins = [load_transcript(store, video, settings, recognise=asked).origin for asked in (False, True, True)]
    assert origins == ["none", "speech", "speech"]
    assert len(passes) == 1
