from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from cutgraph.errors import InputError, StoppedError
from cutgraph.media.probe import probe
from cutgraph.stop import StopToken, watching
from tests.render.studio import RATE_HZ, Montage, counting_video, edit_of, write_video


@pytest.mark.parametrize(
    ("fps", "suffix"), [("24000/1001", "mp4"), ("25", "mp4"), ("30000/1001", "mkv"), ("60", "mkv")]
)
def test_cuts_fall_on_their_frames_and_every_source_frame_shows_once(tmp_path, song, fps, suffix):
    rate = Fraction(fps)
    source = counting_video(tmp_path / f"source.{suffix}", fps, seconds=3)
    starts = [round(float(40 / rate), 3), float(7.5 / rate), float(20.01 / rate)]
    edit = edit_of(song, *[(source, start, 0.47) for start in starts], (source, 2, 0.4), canvas={"fps": fps})
    montage = Montage(edit, tmp_path)
    numbers = montage.numbers

    assert len(numbers) == round(1.81 * rate)
    for clip, first in zip(edit.clips, [40, 8, 20], strict=False):
        shown = numbers[edit.canvas.frame_at(clip.start) : edit.canvas.frame_at(clip.end)]
        assert shown[:-1] == list(range(first, first + len(shown) - 1))
        assert shown[-1] / rate < clip.source_end
    with av.open(montage.path) as container:
        assert container.streams.video[0].average_rate == rate
        assert [frame.pts * frame.time_base * rate for frame in container.decode(video=0)] == list(range(len(numbers)))
        sound = container.streams.audio[0]
        assert sound.start_time == 0
        assert sound.duration == round(len(numbers) / rate * RATE_HZ)


def test_a_short_range_holds_its_last_frame_rather_than_show_the_next_shot(tmp_path, song, counter):
    edit = edit_of(song, (counter, 0.99, 0.5, {"source_end": 1.3334}), (counter, 4.8, 0.5), (counter, 0, 0.3))
    assert Montage(edit, tmp_path).numbers[:24] == [*range(24, 32), *[31] * 4, *range(116, 120), *[119] * 8]


def test_fast_footage_is_thinned_evenly_or_played_in_true_slow_motion(tmp_path, song):
    source = counting_video(tmp_path / "fast.mp4", "60", seconds=3)
    edit = edit_of(song, (source, 1, 0.5, {"speed": 0.4}), (source, 2, 0.5), (source, 0, 0.3))
    numbers = Montage(edit, tmp_path).numbers
    assert numbers[:12] == list(range(60, 72))
    assert numbers[12:24] == [120 + int(2.5 * step) for step in range(12)]


def test_the_file_streams_is_tagged_and_keeps_nothing_of_its_sources(tmp_path, song, counter):
    montage = Montage(edit_of(song, (counter, 1, 2)), tmp_path)
    content = montage.path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    assert probe(montage.path).is_cutgraph_output
    with av.open(montage.path) as container:
        video = container.streams.video[0].codec_context
        assert (video.name, video.pix_fmt, container.streams.audio[0].name) == ("h264", "yuv420p", "aac")
        assert (video.colorspace, video.color_primaries, video.color_trc, video.color_range) == (1, 1, 1, 1)
        assert not any("location" in key for key in container.metadata)
    peaks = montage.frames.max(axis=(1, 2, 3)).astype(int)
    assert peaks[:30].min() > 200 and peaks[-1] < 25
    assert (np.diff(peaks[-14:]) < 0).all()


def test_colours_survive(tmp_path, song):
    colour = (200, 60, 90)
    source = write_video(tmp_path / "pink.mp4", [np.full((90, 160, 3), colour, np.uint8)] * 24)
    montage = Montage(edit_of(song, (source, 0, 1), canvas={"width": 90, "fit": "pad"}), tmp_path)
    assert montage.frames[0, 45, 45] == pytest.approx(colour, abs=4)
    storyboard = np.asarray(Image.open(montage.result.storyboard))
    assert storyboard[len(storyboard) // 2, 100] == pytest.approx(colour, abs=6)


def test_a_revision_encodes_one_piece_and_leaves_the_other_shots_identical(tmp_path, song, counter):
    before = Montage(edit_of(song, (counter, 0, 0.5), (counter, 1, 0.5), (counter, 2, 0.5)), tmp_path, "a.mp4")
    files = {path: path.stat().st_ino for path in (tmp_path / "pieces").iterdir()}
    revised = edit_of(song, (counter, 0, 0.5), (counter, 4, 0.5), (counter, 2, 0.5))
    after = Montage(revised, tmp_path, "b.mp4")

    assert all(path.stat().st_ino == inode for path, inode in files.items())
    assert sorted(path.suffix for path in {*(tmp_path / "pieces").iterdir()} - {*files}) == [".jpg", ".json", ".mp4"]
    assert (before.frames == after.frames).all(axis=(1, 2, 3)).tolist() == [True] * 12 + [False] * 12 + [True] * 12
    assert Montage(revised, tmp_path / "empty cache", concurrency=2).path.read_bytes() == after.path.read_bytes()


@pytest.mark.parametrize("suffix", [".mp4", ".m4a", ".jpg", ".json"])
def test_damaged_cache_files_are_made_again(tmp_path, song, counter, suffix):
    edit = edit_of(song, (counter, 0, 0.5))
    whole = Montage(edit, tmp_path).path.read_bytes()
    for path in (tmp_path / "pieces").glob(f"*{suffix}"):
        path.write_bytes(path.read_bytes()[:-20] + bytes(20))
    assert Montage(edit, tmp_path).path.read_bytes() == whole


def test_a_preview_is_small_and_has_the_same_cuts(tmp_path, song, counter):
    edit = edit_of(song, (counter, 3, 0.3), (counter, 1, 0.3), canvas={"width": 960, "height": 540})
    full, preview = Montage(edit, tmp_path), Montage(edit, tmp_path, "preview.mp4", preview=True)
    assert preview.frames.shape[1:3] == (360, 640)
    assert preview.numbers == full.numbers
    assert preview.result.storyboard == tmp_path / "preview.storyboard.jpg"


def test_a_stopped_render_leaves_the_earlier_output(tmp_path, song, counter):
    earlier = Montage(edit_of(song, (counter, 0, 0.5)), tmp_path).path.read_bytes()
    token = StopToken()
    with watching(token), pytest.raises(StoppedError):
        Montage(edit_of(song, (counter, 1, 1), (counter, 3, 1)), tmp_path, on_progress=lambda share: token.set())
    assert (tmp_path / "montage.mp4").read_bytes() == earlier
    assert not list(tmp_path.rglob(".partial*"))


def test_a_record_that_cannot_be_rendered_names_the_cause(tmp_path, song, counter):
    with pytest.raises(InputError, match=r"counter\.mp4: has no picture at 9 s"):
        Montage(edit_of(song, (counter, 9, 1)), tmp_path)
    with pytest.raises(InputError, match="may not replace"):
        Montage(edit_of(song, (counter, 0, 1)), counter.parent, counter.name)
    with pytest.raises(InputError, match="limit of 7200 s"):
        Montage(edit_of(song, (counter, 0, 1e9)), tmp_path)
    holed = edit_of(song, (counter, 0, 1), (counter, 2, 1))
    holed.clips[1].start = 1.5
    with pytest.raises(InputError, match=r"Shot 2 starts at 1\.5 s, but must start at 1 s"):
        Montage(holed, tmp_path)
    gone = counting_video(tmp_path / "gone.mp4", seconds=1)
    edit = edit_of(song, (gone, 0, 1))
    gone.unlink()
    with pytest.raises(InputError, match=r"gone\.mp4.*missing"):
        Montage(edit, tmp_path)
