"""Photos, endings, reframing and the other choices about what gets posted."""

from pathlib import Path

import pillow_heif
import pytest
from PIL import Image

from cutgraph.graph import graph
from cutgraph.media.probe import probe
from cutgraph.media.reader import FrameReader
from cutgraph.timeline import ShotPlan
from tests.editing.looking import assert_whole_and_on_the_beat, record
from tests.media.clockwork import write_clock


def plan_of(request):
    return ShotPlan.load(Path(graph.invoke(request | {"until": "plan"})["shot_plan"]))


def test_photos_alone_make_a_montage_and_each_is_shown_once(small, tmp_path):
    pillow_heif.register_heif_opener()
    with FrameReader(Path(small["videos"][0])) as reader:
        for number, frame in enumerate(reader.frames_at([0.5, 2, 4, 6.5, 9])):
            Image.fromarray(frame.rgb(640, 272)).save(tmp_path / f"{number}.{['jpg', 'png', 'HEIC'][number % 3]}")
    result = graph.invoke(small | {"videos": [tmp_path]})
    sources = [clip["source"] for clip in result["clips"]]
    assert len(set(sources)) == len(sources) >= 3
    assert probe(Path(result["output"])).duration_s == pytest.approx(8, abs=1.1)


def test_an_ending_plays_whole_inside_the_asked_length(small, tmp_path):
    ending = write_clock(tmp_path / "outro.mp4", 1.8)
    result = graph.invoke(small | {"ending": ending})
    last = result["clips"][-1]
    assert (last["source"], last["role"], last["source_end"]) == (str(ending), "ending", pytest.approx(1.8, abs=0.05))
    assert last["end"] == pytest.approx(8, abs=1)
    assert_whole_and_on_the_beat(result)


def test_a_vertical_montage_follows_its_subjects(small):
    result = graph.invoke(small | {"aspect": "9x16"})
    info = probe(Path(result["output"]))
    assert (info.width, info.height) == (144, 256)
    assert sum(bool(clip.crop.follow) for clip in record(result).clips) > len(result["clips"]) / 2


def test_slow_motion_uses_the_frames_that_were_filmed(small, media):
    fast = str(media / "footage" / "big_buck_bunny_1080p_090-110s.mp4")
    edit = record(graph.invoke(small | {"videos": [fast], "instruction": "in slow motion", "until": "review"}))
    assert edit.canvas.fps == "30"
    assert all(clip.source_length_s == pytest.approx(clip.length_s / 2) for clip in edit.clips)


def test_without_speech_there_is_no_hook_and_it_says_so(small):
    plan = plan_of(small | {"hook": True})
    assert not plan.clips
    assert any("no hook" in warning for warning in plan.warnings)


def test_music_start_and_a_beats_file_are_obeyed(small, tmp_path):
    (tmp_path / "mine.txt").write_text("".join(f"{0.1 + 0.7 * n:.2f}\n" for n in range(55)))
    plan = plan_of(small | {"beats": tmp_path / "mine.txt", "music_start": "0:14"})
    assert plan.song.start_s == pytest.approx(14.1)
    assert all(abs(slot.start / 0.7 - round(slot.start / 0.7)) < 0.01 for slot in plan.slots)


def test_a_folder_of_every_device_makes_one_montage(small, media):
    result = graph.invoke(small | {"videos": [media / "devices"], "instruction": "a quick montage", "duration": 10})
    assert len({clip["source"] for clip in result["clips"]}) >= 4
    assert_whole_and_on_the_beat(result)
