"""Files as real phones, cameras and browsers wrote them."""

import numpy as np
import pytest

from cutgraph.media.audio import read_audio
from cutgraph.media.probe import probe
from cutgraph.media.reader import FrameReader
from cutgraph.media.subtitles import embedded_subtitles

# Upright size, seconds, frames shown, and whether there is sound.
DEVICES = {
    "android14_hlg10.mp4": ((1920, 1080), 0.3, 9, True),
    "android_hevc_data_track_first.mp4": ((1080, 1920), 0.1, 3, True),
    "firefox53_mediarecorder_no_duration.webm": ((640, 480), 10.0, 250, True),
    "gopro_hero5_karma.mp4": ((854, 480), 12.08, 362, True),
    "hdr10_in_sdr_container.mp4": ((1920, 1080), 1.02, 28, True),
    "iphone_dolbyvision_editlist_rot90.mp4": ((1080, 1920), 2.55, 77, True),
    "mkv_pgs.mkv": ((1080, 720), 0.05, 30, True),
    "mkv_srt.mkv": ((1080, 720), 1.0, 30, True),
    "pixel7_rot180.mp4": ((1920, 1080), 1.2, 36, False),
    "pixel_motion_photo_2_video_tracks.mp4": ((768, 1024), 2.13, 58, False),
    "samsung_slow_motion.mp4": ((320, 240), 2.1, 63, True),
}


@pytest.mark.parametrize("name", DEVICES)
def test_the_right_streams_are_read_to_the_end(media, name):
    size, duration_s, frame_count, has_audio = DEVICES[name]
    path = media / "devices" / name
    info = probe(path)
    assert ((info.width, info.height), info.has_audio) == (size, has_audio)
    assert info.duration_s == pytest.approx(duration_s, abs=0.02)
    assert info.fps == pytest.approx(frame_count / duration_s, rel=0.03)
    assert read_audio(path, rate_hz=8000, channels=1).any() == has_audio
    with FrameReader(path) as reader:
        times_s = reader.packets().times_s
        assert len(times_s) == frame_count
        assert [frame.time_s for frame in reader.frames(times_s[-3], 99, draft=True)] == pytest.approx(times_s[-3:])


def test_the_sky_is_blue_in_hdr10(media):
    with FrameReader(media / "devices" / "hdr10_in_sdr_container.mp4") as reader:
        red, green, blue = np.median(next(reader.frames_at([0])).rgb(64, 36)[:8], axis=(0, 1))
    assert red + 40 < green < blue


@pytest.mark.parametrize("name", ["android14_hlg10.mp4", "hdr10_in_sdr_container.mp4"])
def test_hdr_looks_the_same_to_analysis_and_to_the_render(media, name):
    with FrameReader(media / "devices" / name) as reader:
        frame = next(reader.frames_at([0]))
    rendered = frame.yuv(1920, 1080).to_ndarray(format="rgb24")
    assert np.abs(rendered.astype(int) - frame.rgb(1920, 1080)).mean() < 3


def test_a_camera_gives_its_time_and_timecode(media):
    info = probe(media / "devices" / "gopro_hero5_karma.mp4")
    assert (info.recorded_at, info.timecode) == ("2017-04-17T19:27:57+00:00", "19:26:48:04")


def test_text_subtitles_are_read_and_bitmaps_give_way(media):
    (line,) = embedded_subtitles(media / "devices" / "mkv_srt.mkv")
    assert (line.start_s, line.end_s, line.text) == (0, 1.234, "This is the first subtitle.")
    assert embedded_subtitles(media / "devices" / "mkv_pgs.mkv") is None
