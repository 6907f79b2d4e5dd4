"""What users point at: odd paths, cluttered folders, broken files, and things that are not local media."""

import os
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cutgraph.errors import InputError
from cutgraph.media import discover
from cutgraph.media.audio import read_audio
from cutgraph.media.discover import find_footage
from cutgraph.media.probe import OUTPUT_MARK, probe
from cutgraph.media.reader import FrameReader
from tests.loopback import Http, LoopbackServer
from tests.media.clockwork import read_clock, write_clock, write_song

NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 200_000))


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clock(tmp_path_factory.mktemp("inputs") / "clip.ts", 1, sound="aac")


def truncate(path, share=0.6):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    return path


def assert_refused_by_every_reader(path, cause):
    for read in (
        probe,
        lambda path: FrameReader(path).packets(),
        lambda path: read_audio(path, rate_hz=8000, channels=1),
    ):
        with pytest.raises(InputError, match=cause):
            read(path)


@pytest.mark.parametrize(
    "name",
    ['a b\'s "c".ts', "100%d %s.ts", "concat:x|y.ts", "[1] (2) {3}*?.TS", "假期 🎬.ts", "-i", os.fsdecode(b"\xe9.ts")],
)
def test_odd_names_work(clip, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy(clip, name)
    for path in (Path(name), Path("~", name)):
        assert [file for file, _ in find_footage([path]).files] == [tmp_path / name]
        with FrameReader(path) as reader:
            assert read_clock(next(reader.frames_at([0.4])).rgb(160, 96)) == 0.4


def test_a_folders_clutter_is_ignored_and_its_broken_file_is_named(clip, tmp_path):
    (tmp_path / "day 2").mkdir()
    (tmp_path / ".Trashes").mkdir()
    for name in ("clip10.MTS", "clip2.ts", "day 2/a.ts", "GL01.LRV", ".Trashes/old.ts"):
        shutil.copy(clip, tmp_path / name)
    for name in (".DS_Store", "._clip2.ts", "notes.txt", "clip2.srt"):
        (tmp_path / name).write_text("clutter")
    for name in ("photo.JPG", "GL01.THM", "out.storyboard.jpg"):
        Image.new("RGB", (32, 32)).save(tmp_path / name, "JPEG")
    write_song(tmp_path / "song.wav", NOISE, "pcm_s16le")
    output = write_clock(
        tmp_path / "out.mp4", 0.2, prepare=lambda video: video.container.metadata.update(comment=OUTPUT_MARK)
    )
    truncate(write_clock(tmp_path / "cut short.mp4"))
    (tmp_path / "loop").symlink_to(tmp_path)

    found = find_footage([tmp_path, tmp_path / "clip2.ts"])
    assert [file.name for file, _ in found.files] == ["clip2.ts", "clip10.MTS", "photo.JPG", "a.ts"]
    assert len(found.warnings) == 1 and "cut short.mp4: truncated" in found.warnings[0]
    assert find_footage([output]).files[0][1].is_cutgraph_output
    with pytest.raises(InputError, match=r"cut short\.mp4: truncated"):
        find_footage([tmp_path, tmp_path / "cut short.mp4"])
    with pytest.raises(InputError, match="sound but no picture"):
        find_footage([tmp_path / "song.wav"])


def test_a_folder_without_footage_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no video or photo"):
        find_footage([tmp_path])


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("a.mp4", None),
        ("a.mp4", {"movflags": "faststart"}),
        ("a.mp4", {"movflags": "frag_keyframe"}),
        ("a.mkv", None),
        ("a.avi", None),
    ],
)
def test_a_truncated_video_is_refused(tmp_path, name, flags):
    video = write_clock(tmp_path / name, 8, container_options=flags)
    assert probe(video).duration_s == pytest.approx(8)
    with pytest.raises(InputError, match="truncated"):
        probe(truncate(video))


@pytest.mark.parametrize(
    ("name", "codec"), [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp3", "libmp3lame"), ("a.m4a", "aac")]
)
def test_a_truncated_song_is_refused(tmp_path, name, codec):
    with pytest.raises(InputError, match="truncated"):
        probe(truncate(write_song(tmp_path / name, NOISE, codec)))


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.heic"])
def test_a_truncated_photo_is_refused(tmp_path, name):
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.effect_noise((128, 128), 60).convert("RGB").save(tmp_path / name)
    with pytest.raises(InputError, match="truncated"):
        probe(truncate(tmp_path / name))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (Path.touch, "empty"),
        (Path.mkdir, "a folder"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.write_text("Not a film.\n" * 200), "not a video"),
        (lambda path: path.write_bytes(np.random.default_rng(0).bytes(50_000)), "not a video"),
    ],
)
@pytest.mark.parametrize("name", ["film.mp4", "song.mp3"])
def test_what_is_not_media_is_named(tmp_path, name, make, cause):
    make(tmp_path / name)
    assert_refused_by_every_reader(tmp_path / name, f"{name}: .*{cause}")


class FilmServer(LoopbackServer):
    def respond(self, received):
        return Http(404)


def test_a_url_or_a_playlist_makes_no_request_and_reads_no_other_file(clip, tmp_path):
    shutil.copy(clip, tmp_path / "other.ts")
    hls = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
    with FilmServer() as server:
        assert_refused_by_every_reader(Path(f"{server.origin}/film.mp4"), "a URL")
        for text in (
            hls.format(f"{server.origin}/a.ts"),
            hls.format("other.ts"),
            "ffconcat version 1.0\nfile other.ts\n",
        ):
            for name in ("dressed.mp4", "list.m3u8"):
                (tmp_path / name).write_text(text)
                assert_refused_by_every_reader(tmp_path / name, "a playlist")
    assert server.requests == []


def test_a_picture_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="past the limit"):
        probe(write_clock(tmp_path / "wide.mov", 0.04, size=(16_400, 8), codec="png", pixel_format="rgb24"))


def test_a_photo_past_the_limit_is_refused_from_its_header(tmp_path):
    Image.new("L", (1, 1)).save(tmp_path / "huge.png")
    data = bytearray((tmp_path / "huge.png").read_bytes())
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    with pytest.raises(InputError, match="past the limit"):
        probe(tmp_path / "huge.png")


def test_a_duration_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="past the limit"):
        probe(write_clock(tmp_path / "days.mkv", times_s=np.array([0, 0.04, 50 * 3600])))


def test_too_many_files_are_refused_before_any_is_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(discover, "MAX_FILES", 3)
    for number in range(4):
        (tmp_path / f"{number}.mp4").touch()
    with pytest.raises(InputError, match="limit of 3 files"):
        find_footage([tmp_path])
