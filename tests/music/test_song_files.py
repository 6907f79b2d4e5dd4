"""One song in the forms that people have it, files that are no song, and real recordings."""

import subprocess
import sys
from itertools import pairwise

import av
import numpy as np
import pytest

from benchmarks.beats import cutgraph_beats, mean_score, reference_beats, referenced_songs, score
from cutgraph import stop
from cutgraph.errors import InputError, StoppedError
from cutgraph.perception.music.analysis import analyse_music
from examples.song import RATE_HZ
from tests.music.performances import samples_of


def encode(path, samples, codec="pcm_s16le", layout="mono"):
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], format="flt", layout="mono")
    frame.sample_rate, frame.pts = RATE_HZ, 0
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=48000 if codec == "libopus" else RATE_HZ, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("name", "codec", "gain", "silence_s"),
    [
        ("song.mp3", "libmp3lame", 1, 0),
        ("song.m4a", "aac", 1, 0),
        ("song.flac", "flac", 1, 0),
        ("song.opus", "libopus", 1, 0),
        ("quiet.wav", "pcm_s16le", 0.003, 0),
        ("late.wav", "pcm_s16le", 1, 3.217),
    ],
)
def test_every_form_of_a_song_has_the_same_beats(song, heard, tmp_path, name, codec, gain, silence_s):
    samples = gain * np.pad(samples_of(song), (round(silence_s * RATE_HZ), 0))
    music = analyse_music(encode(tmp_path / name, samples, codec, "stereo"))
    assert np.array(music.beats_s) - silence_s == pytest.approx(heard.beats_s, abs=0.005)
    assert music.beat_in_bar == heard.beat_in_bar
    assert music.audible_s[0] == pytest.approx(silence_s, abs=0.02)


@pytest.mark.parametrize("seconds", [1.1, 2, 3, 5])
@pytest.mark.parametrize("sound", ["song", "noise", "tone"])
def test_a_few_seconds_of_anything_give_a_whole_result(song, tmp_path, sound, seconds):
    length = round(seconds * RATE_HZ)
    samples = {
        "song": samples_of(song)[:length],
        "noise": np.random.default_rng(0).normal(0, 0.1, length),
        "tone": 0.5 * np.sin(np.arange(length) / 16),
    }[sound]
    with np.errstate(divide="raise", invalid="raise"):
        music = analyse_music(encode(tmp_path / "short.wav", samples))
    assert len(music.beats_s) == len(music.beat_in_bar) == len(music.beat_energy) == len(music.beat_confidence) >= 2
    assert all(0 <= earlier_s < later_s <= music.duration_s for earlier_s, later_s in pairwise(music.beats_s))
    assert (music.sections[0].start_s, music.sections[-1].end_s) == (0, music.duration_s)
    assert music.phrase_starts_s


@pytest.mark.parametrize(("level", "seconds", "cause"), [(0, 3, "is silent"), (0.5, 0.3, "at least 1 s")])
def test_silence_and_a_blip_are_refused(tmp_path, level, seconds, cause):
    path = encode(tmp_path / "nothing.wav", level * np.sin(np.arange(seconds * RATE_HZ) / 16))
    with pytest.raises(InputError, match=rf"nothing\.wav: .*{cause}"):
        analyse_music(path)


def test_analysis_can_be_stopped(song):
    token = stop.StopToken()
    token.set()
    with stop.watching(token), pytest.raises(StoppedError):
        analyse_music(song)


def test_analysis_imports_nothing_slow(song):
    code = (
        "import pathlib, sys; from cutgraph.perception.music.analysis import analyse_music;"
        "analyse_music(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    imported = subprocess.run([sys.executable, "-c", code, song], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "scipy", "cv2"} & set(imported.split())


def test_real_songs_match_their_references(media):
    scores = [score(cutgraph_beats(song), reference_beats(song)) for song in referenced_songs(media / "music")]
    assert min(result.on_beat for result in scores) > 0.9
    assert mean_score(scores).beat_f > 0.95
    assert mean_score(scores).downbeat_f > 0.8
    assert abs(mean_score(scores).lateness_ms) < 10


def test_a_real_waltz_is_in_three(media):
    assert analyse_music(media / "music" / "sweet_waltz.ogg").beats_per_bar == 3
