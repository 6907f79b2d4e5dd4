"""Following instructions on real films. The times of what Big Buck Bunny shows are model-labelled."""

import shutil
from pathlib import Path
from statistics import mean

import numpy as np
import pytest
from PIL import Image

from cutgraph.graph import graph
from cutgraph.graph.runner import revise
from cutgraph.media.reader import FrameReader
from cutgraph.timeline import ShotPlan
from tests.editing.looking import assert_whole_and_on_the_beat, frames_of, measured, ranges, record

CREDITS_S = (495, 617)


@pytest.fixture(scope="module")
def revenge(bunny, tmp_path_factory):
    output = tmp_path_factory.mktemp("revenge") / "out.mp4"
    request = {"instruction": "the big rabbit takes revenge on the rodents", "duration": 30, "until": "render"}
    return graph.invoke(bunny | request | {"output": str(output), "resolution": "180p"})


@pytest.fixture(scope="module")
def butterflies(bunny):
    return graph.invoke(bunny | {"instruction": "butterflies and flowers"})


def has_butterflies_or_flowers(time_s):
    return any(first_s < time_s < last_s for first_s, last_s in [(14, 24), (64, 146), (186, 216), (475, 486)])


def starts(result):
    return [clip["source_start"] for clip in result["clips"]]


def test_the_montage_is_on_the_reference_beats_with_no_fault(shared, bunny, revenge):
    report = measured(shared, revenge["output"], bunny["audio"])
    assert report["faults"] == []
    assert report["cuts"] == len(revenge["clips"]) - 1
    assert report["seconds"] == pytest.approx(30, abs=1.8)


def test_it_follows_the_protagonist_and_shows_no_credits(revenge):
    edit = record(revenge)
    assert edit.brief.protagonist.name == "the big rabbit"
    assert mean(clip.scores["protagonist"] for clip in edit.clips) > 0.7
    assert not any(CREDITS_S[0] < start_s < CREDITS_S[1] for start_s in starts(revenge))
    assert edit.clips[-1].length_s > np.median([clip.length_s for clip in edit.clips])


def test_another_instruction_gives_another_montage(revenge, butterflies):
    assert mean(map(has_butterflies_or_flowers, starts(butterflies))) >= 0.9
    assert mean(map(has_butterflies_or_flowers, starts(revenge))) <= 0.6


def test_a_seed_gives_its_own_take_every_time(bunny, butterflies):
    request = bunny | {"instruction": "butterflies and flowers", "seed": 7}
    assert ranges(graph.invoke(request)) == ranges(graph.invoke(request)) != ranges(butterflies)


@pytest.mark.parametrize("instruction", ["first a squirrel, then a butterfly", "先是松鼠，然后是蝴蝶"])
def test_clauses_play_in_the_order_asked(bunny, instruction):
    edit = record(graph.invoke(bunny | {"instruction": instruction}))
    first, last = (clause.text for clause in edit.brief.clauses)
    contents = [slot.content for slot in edit.slots]
    assert contents == sorted(contents, key=[first, last].index)
    assert set(contents) == {first, last}
    assert has_butterflies_or_flowers(edit.clips[-1].source_start)


def test_chronological_order(bunny):
    result = graph.invoke(bunny | {"instruction": "the big rabbit", "order": "chronological", "duration": 16})
    assert starts(result) == sorted(starts(result))
    assert result["clips"][-1]["end"] == pytest.approx(16, abs=1.8)


def test_pace_changes_the_number_of_shots(bunny):
    def slots(**request):
        plan = graph.invoke(bunny | {"until": "plan", "duration": 30} | request)["shot_plan"]
        return len(ShotPlan.load(Path(plan)).slots)

    assert slots(instruction="a slow montage") < slots() < slots(pace="fast") < slots(instruction="frantic")


def test_it_says_what_the_footage_lacks(bunny):
    warnings = graph.invoke(bunny | {"instruction": "a submarine", "protagonist": "an astronaut", "until": "plan"})[
        "warnings"
    ]
    assert any("a submarine" in warning for warning in warnings)
    assert any("an astronaut, was not found" in warning for warning in warnings)


def test_an_exclusion_keeps_people_out(media, song):
    videos = sorted((media / "footage").glob("intel_*.mp4"))
    result = graph.invoke(
        {"videos": videos, "audio": song, "instruction": "no people", "duration": 6, "until": "review"}
    )
    assert any("car" in clip["source"] for clip in result["clips"])
    assert not any(word in clip["reason"] for clip in result["clips"] for word in ("man", "person"))


def test_the_protagonist_can_be_a_photo(bunny, tmp_path):
    with FrameReader(bunny["videos"][0]) as reader:
        Image.fromarray(next(reader.frames_at([399.5])).rgb(640, 360)).save(tmp_path / "squirrel.jpg")
    edit = record(graph.invoke(bunny | {"protagonist": str(tmp_path / "squirrel.jpg"), "duration": 8}))
    assert mean(clip.scores["protagonist"] for clip in edit.clips) > 0.6
    assert all(clip.source_start > 110 for clip in edit.clips if clip.scores["protagonist"] > 0.6)


def test_replacing_a_shot_with_a_description(revenge):
    result = revise(revenge["edit_id"], replace=[{"shot": 12, "description": "a butterfly"}], until="review")
    assert has_butterflies_or_flowers(result["clips"][11]["source_start"])
    assert ranges(result)[:11] + ranges(result)[12:] == ranges(revenge)[:11] + ranges(revenge)[12:]


@pytest.mark.parametrize("with_subtitles", [True, False])
def test_a_hook_opens_on_a_whole_line(media, song, tmp_path, with_subtitles):
    for suffix in (".mp4", ".vtt")[: 1 + with_subtitles]:
        shutil.copy(media / "footage" / f"sintel_trailer_480p{suffix}", tmp_path / f"trailer{suffix}")
    request = {"videos": [tmp_path / "trailer.mp4"], "audio": song, "hook": True, "duration": 12, "resolution": "144p"}
    result = graph.invoke(request)
    edit = record(result)
    assert edit.clips[0].role == "hook"
    assert edit.subtitles[0].text[0].isupper()
    assert edit.subtitles[-1].text[-1] in ".?!"
    assert edit.subtitles[-1].end <= edit.clips[0].end
    assert_whole_and_on_the_beat(result)
    assert frames_of(result["output"])[24:-48].max(axis=(1, 2, 3)).min() >= 20
