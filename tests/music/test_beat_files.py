import numpy as np
import pytest

from cutgraph.errors import InputError
from cutgraph.perception.music.analysis import analyse_music
from cutgraph.perception.music.beat_files import MAX_BYTES, GivenBeats, read_beats

TIMES_S, PLACES = [0.5, 1.0, 61.25], [4, 1, 2]
WITH_PLACES = {
    "madmom and beat_this": b"0.500\t4\n1.000\t1\n61.250\t2\n",
    "numpy": b"5.0e-01 4.0e+00\n1.0e+00 1.0e+00\n6.125e+01 2.0e+00\n",
    "excel": '\ufeffTime,Beat\r\n"0.5","4"\r\n1,1\r\n61.25,2\r\n,\r\n'.encode(),
    "utf-16": "0.5\t4\r\n1\t1\r\n61.25\t2\r\n".encode("utf-16"),
    "decimal commas": b"Zeit;Schlag\n0,5;4\n1;1\n61,25;2\n",
    "pandas": b",time,beat\n0,0.5,4\n1,1.0,1\n2,61.25,2\n",
    "audacity": b"0.5\t0.5\t4\n\\\t100\t200\n1.0\t1.0\t1\n61.25\t61.25\t2\n",
    "places first": b"beat,time\n4,0.5\n1,1.0\n2,61.25\n",
    "bars and places first": b"bar,beat,time\n1,4,0.5\n2,1,1.0\n2,2,61.25\n",
    "remarks": b"time,beat,remark\n0.5,4,checked\n1,1,\n61.25,2,the drop\n",
    "full-width digits": "０．５，４\n１，１\n61.25,2\n".encode(),
    "typed": b"My song\n\n# tapped\n1s 1  # the band comes in\n0.5s 4\n1:01.25 2\n1s 1",
}
TIMES_ONLY = {
    "one column": b"0.5\n1\n61.25\n",
    "decimal commas": b"0,5\n1,0\n61,25\n",
    "audacity": b"0.5\t0.5\t\n1.000000\t1.000000\t\n61.25\t61.25\tchorus\n",
}


def written(tmp_path, content):
    (tmp_path / "song.beats").write_bytes(content)
    return tmp_path / "song.beats"


@pytest.mark.parametrize("content", WITH_PLACES.values(), ids=WITH_PLACES)
def test_times_and_places_are_read(tmp_path, content):
    assert read_beats(written(tmp_path, content)) == GivenBeats(TIMES_S, PLACES)


@pytest.mark.parametrize("content", TIMES_ONLY.values(), ids=TIMES_ONLY)
def test_times_alone_are_read(tmp_path, content):
    assert read_beats(written(tmp_path, content)) == GivenBeats(TIMES_S, None)


def test_whole_seconds_before_a_comma_are_not_decimals(tmp_path):
    assert read_beats(written(tmp_path, b"1,1\n2,2\n3,3\n4,1\n")) == GivenBeats([1, 2, 3, 4], [1, 2, 3, 1])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "fewer than two beats"),
        (bytes(range(256)), "fewer than two beats"),
        (b"0.5\n1.o\n1.5\n", "line 2: '1.o' is not a time"),
        (b"0.5\nnan\n1.5\n", "line 2"),
        (b"0.5,1\n,2\n1.5,3\n", "line 2: 2 stands alone"),
        (b"0.5\n0.51\n1.5\n", "too close"),
        (b"500\n1000\n1500\n", "must be in seconds"),
        (b"100\n101\n102\n", "outside the song"),
        pytest.param(b"1" * (MAX_BYTES + 1), "limit of 4 MB", id="huge"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(song, tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"song\.beats: .*{cause}"):
        analyse_music(song, beats_file=written(tmp_path, content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.beats: No such file"):
        read_beats(tmp_path / "gone.beats")


def test_given_beats_and_bars_replace_the_trackers(song, tmp_path):
    lines = "".join(f"{0.1 + 0.4 * index:.1f} {index % 5 + 1}\n" for index in range(40))
    music = analyse_music(song, beats_file=written(tmp_path, lines.encode()))
    assert music.beats_s == pytest.approx(np.arange(0.1, 12, 0.4))
    assert (music.tempo_bpm, music.beats_per_bar, music.beat_in_bar) == (150, 5, [1, 2, 3, 4, 5] * 6)


def test_bar_lines_are_inferred_when_the_file_has_none(song, tmp_path):
    lines = "\n".join(map(str, np.arange(1, 12, 0.5)))
    assert analyse_music(song, beats_file=written(tmp_path, lines.encode())).beat_in_bar[:6] == [3, 4, 1, 2, 3, 4]


def test_two_beats_are_enough(song, tmp_path):
    music = analyse_music(song, beats_file=written(tmp_path, b"3.5\n9\n"))
    assert music.beats_s == [3.5, 9]
    assert 1 in music.beat_in_bar
