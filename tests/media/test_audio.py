"""Samples sit at the same times in every format, and on the same clock as the frames."""

import av
import numpy as np
import pytest

from cutgraph.media.audio import read_audio
from cutgraph.media.probe import probe
from tests.media.clockwork import RATE_HZ, clicks, encode_sound, read_clicks, write_clock, write_song

STEREO = np.stack([clicks(6.5)] * 2)
SONGS = {
    "a.wav": "pcm_s16le",
    "a.flac": "flac",
    "a.mp3": "libmp3lame",
    "a.m4a": "aac",
    "a.opus": "libopus",
    "a.mka": "libopus",
}


def click_times(path, start_s=0, end_s=None, rate_hz=22_050):
    samples = read_audio(path, rate_hz=rate_hz, channels=1, start_s=start_s, end_s=end_s)
    assert samples.dtype == np.float32
    return np.add(read_clicks(samples[0], rate_hz), start_s)


def write_tracks(path, tracks, *, start_s=0):
    """A video with an audio track for each (samples, is the default)."""
    with av.open(write_clock(path.with_suffix(".mp4"), 3)) as source, av.open(path, "w") as container:
        video = container.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux() if packet.size]
        for packet in packets:
            packet.stream = video
        streams = [container.add_stream("flac", rate=RATE_HZ, layout="mono") for _ in tracks]
        for stream, (_, is_default) in zip(streams, tracks, strict=True):
            stream.disposition = av.stream.Disposition(int(is_default))
        for stream, (samples, _) in zip(streams, tracks, strict=True):
            packets += encode_sound(stream, samples[None], start_s)
        container.mux(packets)
    return path


@pytest.mark.parametrize("name", SONGS)
def test_the_encoders_delay_moves_no_beat(tmp_path, name):
    song = write_song(tmp_path / name, STEREO, SONGS[name])
    assert (probe(song).kind, probe(song).duration_s) == ("audio", pytest.approx(6.5, abs=0.03))
    assert click_times(song) == pytest.approx([1, 2, 3, 4, 5, 6], abs=1e-4)
    assert click_times(song, 3.7, 5.5, 48_000) == pytest.approx([4, 5], abs=1e-4)


def test_a_long_recording_is_sought_rather_than_decoded_from_its_start(tmp_path):
    song = write_song(tmp_path / "set.flac", clicks(700, 4000)[None], "flac", rate_hz=4000, layout="mono")
    assert click_times(song, 650.5, 652.5) == pytest.approx([651, 652], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "sound", "start_s"),
    [
        ("a.mp4", "aac", 0),
        ("a.mov", "pcm_s16le", 5),
        ("a.mkv", "libopus", 2),
        ("a.ts", "aac", 100),
        ("a.mts", "ac3", 1),
    ],
)
def test_a_videos_sound_is_on_the_clock_of_its_frames(tmp_path, name, sound, start_s):
    video = write_clock(tmp_path / name, 6.5, sound=sound, start_s=start_s)
    assert click_times(video) == pytest.approx([1, 2, 3, 4, 5, 6], abs=1.5e-3)
    assert click_times(video, 3.95, 5.5) == pytest.approx([4, 5], abs=1.5e-3)


def test_an_edit_list_trims_sound_and_picture_alike(tmp_path):
    video = write_clock(tmp_path / "trimmed.mp4", 3.5, sound="aac", start_s=-0.6)
    assert click_times(video) == pytest.approx([0.4, 1.4, 2.4], abs=1e-3)


def test_sound_that_starts_late_is_preceded_by_silence(tmp_path):
    video = write_tracks(tmp_path / "late.mkv", [(clicks(1.5), True)], start_s=0.75)
    assert click_times(video) == pytest.approx([1.75], abs=1e-3)


def test_a_range_past_either_end_is_padded_with_silence(tmp_path):
    song = write_song(tmp_path / "a.wav", STEREO, "pcm_f32le")
    samples = read_audio(song, rate_hz=RATE_HZ, channels=2, start_s=-1, end_s=8)
    assert np.array_equal(samples, np.pad(STEREO, [(0, 0), (RATE_HZ, 72_000)]))


def test_a_video_without_sound_is_silent(tmp_path):
    video = write_clock(tmp_path / "mute.mp4", 2)
    assert not probe(video).has_audio
    assert np.array_equal(read_audio(video, rate_hz=8000, channels=2), np.zeros((2, 16_000)))


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("layout", ["mono", "stereo"])
def test_mono_and_stereo_keep_their_level(tmp_path, layout, channels):
    song = write_song(tmp_path / "a.wav", STEREO[: 1 + (layout == "stereo")], "pcm_s16le", layout=layout)
    assert read_audio(song, rate_hz=RATE_HZ, channels=channels).max(axis=1) == pytest.approx([0.8] * channels, abs=0.01)


def test_surround_keeps_its_dialogue_on_both_sides(tmp_path):
    surround = np.zeros((6, STEREO.shape[1]))
    surround[2] = STEREO[0]
    song = write_song(tmp_path / "a.flac", surround, "flac", layout="5.1")
    assert read_audio(song, rate_hz=RATE_HZ, channels=2).max(axis=1) == pytest.approx([0.57, 0.57], abs=0.02)


def test_the_default_track_is_heard(tmp_path):
    video = write_tracks(tmp_path / "a.mkv", [(clicks(1.5), False), (clicks(2.5), True)])
    assert click_times(video) == pytest.approx([1, 2], abs=1e-3)


@pytest.mark.parametrize(("spoiled_count", "peak"), [(1, 0.8), (2, 0)])
def test_a_track_that_cannot_be_decoded_gives_way(tmp_path, spoiled_count, peak):
    video = write_tracks(tmp_path / "a.mkv", [(clicks(1.5) / 2, True), (clicks(2.5), False)])
    video.write_bytes(video.read_bytes().replace(b"A_FLAC", b"A_WHAT", spoiled_count))
    assert probe(video).has_audio == bool(peak)
    assert read_audio(video, rate_hz=RATE_HZ, channels=1).max() == pytest.approx(peak, abs=0.01)


@pytest.mark.parametrize(("name", "duration_s"), [("jamendo_fantasma.mp3", 166.01), ("vibe_ace.ogg", 61.46)])
def test_cover_art_does_not_make_a_song_a_video(media, name, duration_s):
    info = probe(media / "music" / name)
    assert (info.kind, info.duration_s) == ("audio", pytest.approx(duration_s, abs=0.01))
