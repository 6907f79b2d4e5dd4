"""Real speech comes out as whole, well-timed sentences, and music or wind as nothing."""

import io
import wave
from email import message_from_bytes

import numpy as np
import pytest

from cutgraph import stop
from cutgraph.errors import ModelError, StoppedError
from cutgraph.media.audio import read_audio
from cutgraph.media.subtitles import read_subtitles
from cutgraph.perception import speech_voice
from cutgraph.perception.speech import speech_key, transcribe
from cutgraph.perception.speech_sentences import HeardWord, sentences
from cutgraph.settings import Settings
from tests.loopback import Http, LoopbackServer
from tests.media.clockwork import write_clock, write_song


@pytest.fixture(scope="module")
def trailer(media):
    return media / "footage" / "sintel_trailer_480p.mp4"


@pytest.fixture(scope="module")
def script(trailer):
    return read_subtitles(trailer.with_suffix(".vtt"))


def spoken_ranges(path, start_s=0, end_s=6):
    return [voiced for block in speech_voice.blocks_of_sound(path, start_s, end_s) for voiced in block.voiced]


def test_lines_over_music_come_out_whole_and_on_time(trailer, script):
    progress = []
    lines = transcribe(trailer, Settings(), on_progress=progress.append)
    assert len(lines) == len(script)
    for line, written in zip(lines, script, strict=True):
        assert line.text.split()[:3] == written.text.split()[:3] and line.text[-1] == written.text[-1]
        assert line.start_s == pytest.approx(written.start_s, abs=0.5)
        assert -0.5 < line.end_s - written.end_s < 1.5  # a last word may trail into the music, but is never cut
        assert " ".join(word.text for word in line.words) == line.text
        assert np.diff([time_s for word in line.words for time_s in (word.start_s, word.end_s)]).min() >= 0
    assert progress == sorted(progress) and progress[-1] == 1


def test_a_careful_pass_over_a_range_gets_every_word(trailer, script):
    (line,) = transcribe(trailer, Settings(), start_s=17, end_s=22, careful=True)
    assert (line.text, line.start_s) == (script[1].text, pytest.approx(script[1].start_s, abs=0.5))


def test_music_wind_and_silence_give_no_lines(media, tmp_path):
    gusts = np.convolve(np.random.default_rng(0).normal(size=160_000), np.hanning(40), "same") / 20
    wind = write_song(tmp_path / "wind.wav", gusts[None], "pcm_s16le", rate_hz=16_000, layout="mono")
    for path in (wind, media / "music" / "sugar_plum_fairy.ogg", write_clock(tmp_path / "mute.mp4", 1)):
        assert transcribe(path, Settings(), end_s=60) == []


def test_animal_noises_give_no_lines(media):
    film = media / "footage" / "big_buck_bunny_480p.mp4"
    assert spoken_ranges(film, start_s=135, end_s=195)
    assert transcribe(film, Settings(), start_s=135, end_s=195) == []


def test_a_very_quiet_voice_is_heard(trailer, tmp_path):
    samples = read_audio(trailer, rate_hz=48_000, channels=2, start_s=10, end_s=16) / 30
    assert spoken_ranges(write_song(tmp_path / "quiet.flac", samples, "flac")) == [pytest.approx((2.2, 4.4), abs=0.4)]


def test_a_long_file_is_split_between_utterances(trailer, monkeypatch):
    monkeypatch.setattr(speech_voice, "_BLOCK_S", 13.5)
    assert spoken_ranges(trailer, end_s=16)[-1] == pytest.approx((12.2, 14.4), abs=0.4)


def words(text, step_s=0.3):
    return [HeardWord(n * step_s, (n + 1) * step_s, f" {word}") for n, word in enumerate(text.split())]


def test_sentences_end_at_their_marks_and_not_at_abbreviations():
    said = ["Ask Dr. Lee.", "Why?", "Well... because so do I.", "Fine!"]
    assert [line.text for line in sentences(words(" ".join(said)))] == said


def test_a_run_on_sentence_is_split_at_a_comma():
    assert [len(line.words) for line in sentences(words("on " * 25 + "then, " + "on " * 40))] == [26, 40]


class TranscriptionServer(LoopbackServer):
    """Answers each request's form with `reply(form)`."""

    def __init__(self, reply):
        super().__init__()
        self.reply, self.forms = reply, []

    def _serve(self, handler):
        """Take the multipart body first, since the base class expects JSON."""
        body = handler.rfile.read(int(handler.headers["Content-Length"]))
        del handler.headers["Content-Length"]
        parts = message_from_bytes(f"Content-Type: {handler.headers['Content-Type']}\n\n".encode() + body).get_payload()
        self.forms.append(
            {one.get_param("name", header="Content-Disposition"): one.get_payload(decode=True) for one in parts}
        )
        super()._serve(handler)

    def respond(self, received):
        return self.reply(self.forms[-1])

    def transcribe(self, path, **range_s):
        settings = Settings(base_url=f"{self.origin}/v1", api_key="main-secret", asr={"model": "ears"})
        return transcribe(path, settings, **({"start_s": 10, "end_s": 17} | range_s))


def test_an_endpoint_gets_the_sound_and_its_times_are_put_on_the_files_clock(trailer):
    reply = {
        "text": "Who goes there? Thanks for watching.",
        "segments": [
            {"start": 2, "end": 4, "text": " Who goes there?"},
            {"start": 6, "end": 7, "text": " Thanks for watching."},
        ],
        "words": [
            {"word": word, "start": at, "end": at + 0.5} for word, at in [("Who", 2.1), ("goes", 2.6), ("there", 3.4)]
        ],
    }
    with TranscriptionServer(lambda form: Http(body=reply)) as server:
        (line,) = server.transcribe(trailer)
        assert server.transcribe(trailer, start_s=26, end_s=32) == []  # music alone is not sent
    assert (line.text, line.start_s, line.end_s) == ("Who goes there?", 12.1, 13.9)
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/audio/transcriptions", "Bearer main-secret")
    assert server.forms[0]["model"] == b"ears"
    with wave.open(io.BytesIO(server.forms[0]["file"])) as sound:
        assert sound.getnframes() / sound.getframerate() == 7


def test_an_endpoint_that_gives_only_text_is_timed_by_the_voice(trailer):
    def reply(form):
        return (
            Http(body={"text": "你是谁？"}) if form["response_format"] == b"json" else Http(400, {"error": "no times"})
        )

    with TranscriptionServer(reply) as server:
        (line,) = server.transcribe(trailer)
    assert line.text == "你是谁？" and (line.start_s, line.end_s) == pytest.approx((12.2, 14.4), abs=0.4)


def test_a_busy_endpoint_is_tried_again(trailer):
    replies = iter([Http(503, {}), Http(body={"text": "Hi.", "segments": [{"start": 2, "end": 3, "text": "Hi."}]})])
    with TranscriptionServer(lambda form: next(replies)) as server:
        assert [line.text for line in server.transcribe(trailer)] == ["Hi."]


def test_a_transcription_that_broke_off_goes_on_from_its_bookmark(trailer, tmp_path, monkeypatch):
    monkeypatch.setattr(speech_voice, "_BLOCK_S", 7)
    one, two = (
        Http(body={"segments": [{"start": 2, "end": 3, "text": text}], "text": text}) for text in ("One.", "Two.")
    )
    replies = iter([one, Http(401, {}), two])
    with TranscriptionServer(lambda form: next(replies)) as server:
        with pytest.raises(ModelError):
            server.transcribe(trailer, end_s=24, bookmark=tmp_path / "heard.json")
        lines = server.transcribe(trailer, end_s=24, bookmark=tmp_path / "heard.json")
    assert [line.text for line in lines] == ["One.", "Two."]
    assert lines[1].start_s > 17


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Http(401, {"error": "bad key main-secret"}), r"401.*bad key \[key\]"),
        (Http(body=b"<html>"), "not a transcript"),
    ],
)
def test_an_endpoints_failure_is_one_line_without_the_key(trailer, reply, cause):
    with TranscriptionServer(lambda form: reply) as server, pytest.raises(ModelError, match=cause):
        server.transcribe(trailer)


def test_waiting_for_an_endpoint_can_be_stopped(trailer):
    token = stop.StopToken()

    def hang(form):
        token.set()
        server.closing.wait()
        return Http(500, {})

    with TranscriptionServer(hang) as server, stop.watching(token), pytest.raises(StoppedError):
        server.transcribe(trailer)


def test_only_a_named_recogniser_changes_the_cache_key():
    local = speech_key(Settings())
    assert speech_key(Settings(model="chat", base_url="http://127.0.0.1:1/v1")) == local
    assert speech_key(Settings(asr={"model": "ears"})) != local
