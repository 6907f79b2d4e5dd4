from fractions import Fraction
from xml.etree import ElementTree

import opentimelineio as otio
import pytest
from opentimelineio.opentime import from_timecode
from PIL import Image

from cutgraph.errors import InputError
from cutgraph.render.export import export_edit
from cutgraph.timeline import Subtitle
from tests.render.studio import Montage, counting_video, edit_of

FORMATS = ["otio", "xml", "edl"]
CAMERAS = [
    ("24000/1001", "14:59:59:20"),
    ("25", None),
    ("30000/1001", "01:00:59;15"),
    ("30000/1001", "01:00:59:15"),
    ("60", "10:00:00:45"),
]


def read_back(path, rate):
    if path.suffix == ".edl":
        return otio.adapters.read_from_string(path.read_text(encoding="utf-8"), "cmx_3600", rate=rate)
    return otio.adapters.read_from_file(str(path))


def exported(edit, folder, format):
    losses = export_edit(edit, folder / f"cut.{format}", format)
    return read_back(folder / f"cut.{format}", float(edit.canvas.frame_rate)), " ".join(losses)


@pytest.fixture(scope="module", params=CAMERAS, ids=str)
def shoot(request, tmp_path_factory, song):
    """An edit of one camera's file, the source frame that each rendered frame shows, and the first timecode."""
    fps, timecode = request.param
    folder = tmp_path_factory.mktemp("shoot")
    source = counting_video(folder / "camera.mov", fps, seconds=3, metadata={"timecode": timecode} if timecode else {})
    shots = [(source, start_s, 0.47) for start_s in (2.013, round(float(31 / Fraction(fps)), 3), 0.1, 0.7)]
    edit = edit_of(song, *shots, canvas={"fps": fps}, song_start_s=2.002)
    return edit, Montage(edit, folder).numbers, timecode or "00:00:00:00"


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_reads_back_on_the_frames_that_the_render_shows(tmp_path, shoot, format):
    edit, rendered, timecode = shoot
    rate, frame_at = float(edit.canvas.frame_rate), edit.canvas.frame_at
    timeline, _ = exported(edit, tmp_path, format)
    (picture,), (song,) = timeline.video_tracks(), timeline.audio_tracks()

    for shot, clip in zip(picture, edit.clips, strict=True):
        place = shot.range_in_parent()
        assert place.start_time.value_rescaled_to(rate) == pytest.approx(frame_at(clip.start))
        assert place.end_time_exclusive().value_rescaled_to(rate) == pytest.approx(frame_at(clip.end))
        first = shot.source_range.start_time - from_timecode(timecode, rate)
        assert first.value_rescaled_to(rate) == pytest.approx(rendered[frame_at(clip.start)], abs=1e-3)
    assert song[0].media_reference.target_url.endswith("song.wav")
    assert song[0].source_range.start_time.to_seconds() == pytest.approx(
        2.002, abs=1e-4 if format == "otio" else 0.5 / rate
    )
    assert song.duration().value_rescaled_to(rate) == pytest.approx(len(rendered))
    markers = [marker for item in (timeline.tracks, *picture) for marker in item.markers]
    assert [marker.marked_range.start_time.value for marker in markers] == [frame_at(0.47 * n) for n in range(4)]
    assert [marker.name.lower() for marker in markers] == ["downbeat", "beat", "beat", "beat"]


def test_timecodes_keep_the_cameras_own_labels(tmp_path, shoot):
    edit, _, timecode = shoot
    export_edit(edit, tmp_path / "cut.xml", "xml")
    export_edit(edit, tmp_path / "cut.edl", "edl")
    sequence = ElementTree.parse(tmp_path / "cut.xml").find(".//sequence")
    assert sequence.findtext(".//file/timecode/string") == timecode
    assert [sequence.findtext(f"media/video/format/samplecharacteristics/{side}") for side in ("width", "height")] == [
        "160",
        "90",
    ]
    edl = (tmp_path / "cut.edl").read_text()
    assert (";" in edl) == ("FCM: DROP FRAME" in edl) == (";" in timecode)


@pytest.mark.parametrize("format", FORMATS)
def test_odd_file_names_stay_text(tmp_path, song, format):
    source = counting_video(tmp_path / "a <b> & 100% 雪\n002  BL V C\x01.[1-2].mp4", seconds=1)
    timeline, _ = exported(edit_of(song, (source, 0, 1)), tmp_path, format)
    (shot,) = timeline.video_tracks()[0]
    assert shot.name == "a <b> & 100% 雪 002  BL V C .[1-2].mp4"
    assert shot.media_reference.target_url == source.as_uri()


@pytest.mark.parametrize("format", FORMATS)
def test_slow_motion_is_carried_or_reported_like_all_else(tmp_path, song, format):
    fast = counting_video(tmp_path / "fast.mov", "60", seconds=2, metadata={"timecode": "02:00:00:30"})
    Image.new("RGB", (64, 48)).save(tmp_path / "photo.jpg")
    shots = (fast, 1, 1, {"speed": 0.4}), (tmp_path / "photo.jpg", 0, 1)
    edit = edit_of(song, *shots, subtitles=[Subtitle(start=0, end=1, text="Hello")])
    timeline, losses = exported(edit, tmp_path, format)
    slowed, photo = timeline.video_tracks()[0]
    assert slowed.source_range.start_time.to_seconds() == pytest.approx(7201.5)
    assert [slowed.duration().to_seconds(), photo.duration().to_seconds()] == [1, 1]
    if format == "xml":
        assert "shot 1 at 40%" in losses
    else:
        assert slowed.effects[0].time_scalar == pytest.approx(0.4) and "Speed" not in losses
    assert all(word in losses for word in ("Reframing", "photos", "Subtitles"))


def test_timecode_formats_refuse_an_odd_frame_rate(tmp_path, song, counter):
    edit = edit_of(song, (counter, 0, 1), canvas={"fps": "15"})
    assert exported(edit, tmp_path, "otio")[0].duration().to_seconds() == 1
    with pytest.raises(InputError, match="standard frame rate"):
        export_edit(edit, tmp_path / "cut.edl", "edl")
