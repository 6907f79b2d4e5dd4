"""The reader gives the frame that is on screen at a time, whatever the container and codec do with time."""

import re
from fractions import Fraction

import av
import numpy as np
import pytest

from cutgraph import stop
from cutgraph.errors import StoppedError
from cutgraph.media import reader as reader_module
from cutgraph.media.decoder import Decoder
from cutgraph.media.probe import probe
from cutgraph.media.rates import standard_rate
from cutgraph.media.reader import FrameReader
from tests.media.clockwork import read_clock, write_clock

STEADY = np.arange(350) / 25
UNSTEADY = np.concatenate([[0], np.cumsum(np.random.default_rng(1).choice([17, 33, 50, 120], 250))]) / 1000
OPEN_GOP = {"preset": "veryfast", "x264-params": "keyint=24:scenecut=0:bframes=3:b-adapt=0:open-gop=1"}
HEVC = {"preset": "ultrafast", "x265-params": "keyint=24:open-gop=1:log-level=none:pools=none"}
VP9 = {"deadline": "realtime", "cpu-used": "8", "g": "40"}
MPEG2 = {"bf": "2", "g": "15", "b": "800k"}
KINDS = {
    "plain.mp4": {},
    "no b-frames.mp4": {"options": {"preset": "ultrafast", "g": "30"}},
    "one keyframe.mp4": {"options": {"preset": "veryfast", "x264-params": "keyint=999:scenecut=0"}},
    "fragmented.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "late start.mp4": {"start_s": 7},
    "open gop.mp4": {"options": OPEN_GOP},
    "open gop.mkv": {"options": OPEN_GOP, "start_s": 3},
    "open gop.ts": {"options": OPEN_GOP, "start_s": 100, "sound": "aac"},
    "clock wraps.ts": {"start_s": 2**33 // 90_000 - 5},
    "hevc.mov": {"codec": "libx265", "options": HEVC},
    "variable.mp4": {"times_s": UNSTEADY},
    "declares 1000 fps.mkv": {"times_s": UNSTEADY, "fps": 1000},
    "no duration.webm": {"codec": "libvpx-vp9", "options": VP9, "container_options": {"live": "1"}},
    "dvd.mpg": {"codec": "mpeg2video", "options": MPEG2},
    "b-frames.avi": {},
    "xvid.avi": {"codec": "mpeg4", "options": MPEG2},
    "stream.flv": {},
}


@pytest.fixture(scope="module", params=KINDS)
def clock(request, tmp_path_factory):
    recipe = {"times_s": STEADY} | KINDS[request.param]
    return write_clock(tmp_path_factory.mktemp("clock") / request.param, **recipe), recipe["times_s"]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return write_clock(tmp_path_factory.mktemp("clock") / "plain.mp4", 14, sound="aac")


@pytest.fixture
def decoded(monkeypatch):
    """Every picture that a decoder gives out, whether or not it is wanted."""
    pictures = []
    passes_on = Decoder._progressive
    monkeypatch.setattr(Decoder, "_progressive", lambda *call: pictures.append(call[1]) or passes_on(*call))
    return pictures


def shown(frames):
    """The time drawn in each frame, once it is known to agree with the time that the reader gives."""
    pairs = np.array([(read_clock(frame.rgb(160, 96)), frame.time_s) for frame in frames])
    assert pairs[:, 1] == pytest.approx(pairs[:, 0], abs=0.0011)
    return pairs[:, 0]


def on_screen(times_s, moments_s):
    return times_s[np.searchsorted(times_s, np.add(moments_s, 0.0006)) - 1]


def test_probe_measures_length_and_rate(clock):
    path, times_s = clock
    info = probe(path)
    assert (info.kind, info.width, info.height) == ("video", 160, 96)
    assert times_s[-1] < info.duration_s < times_s[-1] + 0.13
    assert info.fps == pytest.approx((len(times_s) - 1) / times_s[-1], rel=0.011)


def test_a_range_gives_every_frame_that_shows_in_it(clock):
    path, times_s = clock
    with FrameReader(path) as reader:
        for start_s, end_s in [(11.5, 12.5), (0, 0.5), (2.83, 3.1), (0.9, 2.0), (13, 99), (5.01, 5.02)]:
            expected = times_s[(times_s >= on_screen(times_s, start_s)) & (times_s < end_s - 0.0006)]
            assert shown(reader.frames(start_s, end_s)) == pytest.approx(expected)


@pytest.mark.parametrize("count", [1, 4, 30, 500])
def test_each_moment_gives_the_frame_on_screen(clock, count):
    path, times_s = clock
    moments_s = np.sort(np.random.default_rng(count).integers(0, 1500, count)) / 100 + 0.0025
    with FrameReader(path) as reader:
        assert shown(reader.frames_at(moments_s)) == pytest.approx(on_screen(times_s, moments_s))


def test_packets_list_every_frame_and_keyframes_can_be_fetched(clock):
    path, times_s = clock
    with FrameReader(path) as reader:
        table = reader.packets()
        assert table.times_s == pytest.approx(times_s, abs=0.0011)
        assert table.is_key[0] and table.sizes.min() > 0
        assert shown(reader.frames_at(table.times_s[table.is_key], draft=True)) == pytest.approx(times_s[table.is_key])


def test_a_keyframe_costs_one_picture(plain, decoded):
    with FrameReader(plain) as reader:
        assert shown(reader.frames_at([1, 2, 9], draft=True)) == pytest.approx([1, 2, 9])
    assert len(decoded) == 3


def test_rolling_up_to_a_frame_skips_those_that_nothing_refers_to(plain, decoded):
    with FrameReader(plain) as reader:
        assert shown(reader.frames_at([9.96])) == pytest.approx([9.96])
    assert len(decoded) <= 13  # of the 25 since its keyframe


def test_an_edit_list_hides_the_frames_before_it(tmp_path):
    trimmed = write_clock(tmp_path / "trimmed.mp4", 3, start_s=-0.6)
    assert probe(trimmed).duration_s == pytest.approx(2.4)
    with FrameReader(trimmed) as reader:
        assert len(reader.packets().times_s) == 60
        for moments_s in ([0, 1], [2], [0]):
            drawn = [read_clock(frame.rgb(160, 96)) for frame in reader.frames_at(moments_s)]
            assert drawn == pytest.approx(np.add(moments_s, 0.6))


def test_a_recording_that_begins_between_keyframes_starts_at_its_first_picture(tmp_path):
    whole = write_clock(tmp_path / "whole.ts", 6, options=OPEN_GOP).read_bytes()
    joined = tmp_path / "joined late.ts"
    joined.write_bytes(whole[len(whole) // 188 // 4 * 188 :])
    with FrameReader(joined) as reader:
        frames = [*reader.frames(0, 1), *reader.frames_at([0, 2.5])]
    lateness = {round(read_clock(frame.rgb(160, 96)) - frame.time_s, 3) for frame in frames}
    assert frames[0].time_s == 0 and lateness == {1.92}


def test_the_size_may_change_in_the_middle(tmp_path):
    small = write_clock(tmp_path / "a.ts", times_s=STEADY[:50], start_s=1)
    large = write_clock(tmp_path / "b.ts", times_s=STEADY[50:100], start_s=1, size=(320, 192))
    both = tmp_path / "both.ts"
    both.write_bytes(small.read_bytes() + large.read_bytes())
    with FrameReader(both) as reader:
        assert shown(reader.frames(1.5, 2.5)) == pytest.approx(STEADY[37:63])
        assert {frame.yuv(80, 48).width for frame in reader.frames_at([1, 3])} == {80}


def test_damage_in_the_middle_costs_only_its_own_frames(plain, tmp_path):
    with av.open(plain) as container:
        entry = container.streams.video[0].index_entries[110]
        position, size = entry.pos, entry.size
    data = bytearray(plain.read_bytes())
    data[position : position + size] = b"\xff" * size
    damaged = tmp_path / "damaged.mp4"
    damaged.write_bytes(data)
    with FrameReader(damaged) as reader:
        assert len(list(reader.frames_at(STEADY))) == len(STEADY)
        assert shown(list(reader.frames(4, 7))[-50:]) == pytest.approx(STEADY[125:175])


def test_a_single_frame_is_a_video(tmp_path):
    path = write_clock(tmp_path / "blink.mp4", times_s=STEADY[:1])
    assert probe(path).duration_s == pytest.approx(0.04)
    with FrameReader(path) as reader:
        assert list(shown(reader.frames_at([0, 5]))) == [0, 0]


def test_a_hardware_decoder_that_does_not_open_gives_way_to_the_cpu(plain, monkeypatch):
    monkeypatch.setattr(reader_module, "hardware_device", lambda: "drm")  # FFmpeg has no H.264 decoder for it
    with FrameReader(plain) as reader:
        assert shown(reader.frames_at([1, 6])) == pytest.approx([1, 6])


def test_decoding_stops_when_asked(plain):
    token = stop.StopToken()
    with stop.watching(token), FrameReader(plain) as reader, pytest.raises(StoppedError):
        for _ in reader.frames(0, 14):
            token.set()


@pytest.mark.parametrize(
    ("fps", "rate"), [(23.98, "24000/1001"), (27.4, "25"), (29.99, "30"), (5, "24000/1001"), (1000, "60")]
)
def test_standard_rate(fps, rate):
    assert standard_rate(fps) == Fraction(rate)


def test_a_seek_decodes_as_reading_from_the_start_does_in_an_old_encoders_stream(tmp_path):
    noise = np.random.default_rng(0).integers(90, 130, (96, 160, 3), dtype=np.uint8)
    path = write_clock(tmp_path / "old.mp4", 3, pixel_format="yuv444p", draw=lambda _: noise)
    path.write_bytes(re.sub(rb"x264 - core \d{3}", b"x264 - core 142", path.read_bytes()))
    with FrameReader(path) as reading, FrameReader(path) as seeking:
        *_, read = reading.frames(0, 2.01)
        assert np.array_equal(read.rgb(160, 96), next(seeking.frames_at([2.0])).rgb(160, 96))
