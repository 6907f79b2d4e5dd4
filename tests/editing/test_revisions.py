"""Changing an edit: by hand in its files, and with revise."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from cutgraph.errors import InputError
from cutgraph.graph import graph
from cutgraph.graph.runner import revise
from cutgraph.retrieval.inventory import prune
from cutgraph.retrieval.store import Store
from tests.editing.looking import assert_whole_and_on_the_beat, changed_copy, frames_of, ranges, record


def test_a_revision_changes_one_shot_and_no_frame_of_any_other(small_edit):
    result = revise(small_edit["edit_id"], replace=[{"shot": 2}])
    old, new = record(small_edit), record(result)
    assert (new.parent, new.revision) == (old.id, 2)
    assert not new.clips[1].overlaps(old.clips[1])
    differs = (frames_of(result["output"]) != frames_of(small_edit["output"])).any(axis=(1, 2, 3))
    first, last = (old.canvas.frame_at(s) for s in (old.clips[1].start, old.clips[1].end))
    assert np.flatnonzero(differs).tolist() == list(range(first, last))
    again = graph.invoke({"from_edit": old.id})
    assert np.array_equal(frames_of(again["output"]), frames_of(small_edit["output"]))


def test_a_pin_stays_and_a_ban_holds_in_later_revisions(small_edit):
    pinned = revise(
        small_edit["shot_point"], pin=[{"shot": 1, "source": "bigbuckbunny.mp4", "start": "0:01"}], until="review"
    )
    assert (Path(pinned["clips"][0]["source"]).name, pinned["clips"][0]["source_start"]) == ("bigbuckbunny.mp4", 1)
    unwanted = record(pinned).clips[2]
    ban = {"source": unwanted.source, "start": unwanted.source_start, "end": unwanted.source_end}
    edit = record(revise(pinned["edit_id"], ban=[ban], until="review"))
    assert edit.pins == [0]
    assert edit.bans == [unwanted.span]
    assert not any(clip.overlaps(unwanted, margin_s=-0.002) for clip in edit.clips)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"replace": [{"shot": 99}]}, "no shot 99"),
        ({"pin": [{"shot": 1, "source": "bikes.mp4", "start": 60}]}, "bikes.mp4 ends at"),
        ({"ban": [{"source": "stranger.mp4"}]}, "not in this edit's footage"),
    ],
)
def test_an_impossible_revision_names_its_cause(small_edit, change, cause):
    with pytest.raises(InputError, match=cause):
        revise(small_edit["edit_id"], **change)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_changed_in_a_windows_editor_is_snapped_to_beats(small_edit, tmp_path, encoding):
    def change(plan):
        plan["slots"][0]["end"] = 1.13
        plan["slots"][1] |= {"content": "a man in a car", "scene": None, "pencilled": None}

    result = graph.invoke(
        {"from_plan": changed_copy(small_edit["shot_plan"], tmp_path, change, encoding), "until": "review"}
    )
    assert result["clips"][0]["end"] == pytest.approx(1, abs=0.01)
    assert "carphone" in result["clips"][1]["source"]
    assert_whole_and_on_the_beat(result)


@pytest.mark.parametrize(("snap", "length_s"), [(True, 1.0), (False, 0.9)])
def test_a_changed_shot_list_is_a_new_revision(small_edit, tmp_path, snap, length_s):
    def change(edit):
        del edit["clips"][1]
        edit["clips"][0]["source_end"] = edit["clips"][0]["source_start"] + 0.9

    request = {
        "from_edit": changed_copy(small_edit["shot_point"], tmp_path, change),
        "snap_beats": snap,
        "until": "review",
    }
    edit = record(graph.invoke(request))
    assert edit.parent == small_edit["edit_id"]
    assert len(edit.clips) == len(small_edit["clips"]) - 1
    assert edit.clips[1].start == pytest.approx(length_s, abs=0.01)
    assert edit.clips[0].source_length_s == pytest.approx(length_s, abs=0.05)


def test_an_edit_outlives_pruning_and_follows_its_moved_footage(small, tmp_path):
    context = {"home": tmp_path / "store"}
    first = Path(shutil.copy(small["videos"][0], tmp_path / "first.mp4"))
    made = graph.invoke(small | {"videos": [first], "duration": 4, "until": "review"}, context=context)
    prune(Store(context["home"]), 0)
    moved = first.rename(tmp_path / "moved.mp4")
    with pytest.raises(InputError, match=r"first\.mp4: no longer there"):
        graph.invoke({"from_edit": made["edit_id"]}, context=context)
    graph.invoke({"videos": [moved], "until": "deconstruct"}, context=context)
    rendered = graph.invoke({"from_edit": made["edit_id"]}, context=context)
    assert ranges(rendered) == [(str(moved), *times) for _, *times in ranges(made)]


def test_any_shot_can_be_banned_in_a_trailer_that_is_mostly_fades(media):
    request = {"videos": [media / "footage/sintel_trailer_480p.mp4"], "audio": media / "music/mdb_rock.wav"}
    first = graph.invoke(request | {"instruction": "a girl and a dragon", "duration": 4, "until": "assemble"})
    for clip in record(first).clips:
        ban = {"source": clip.source, "start": clip.source_start, "end": clip.source_end}
        edit = record(revise(first["edit_id"], ban=[ban], until="assemble"))
        assert not any(other.overlaps(clip, margin_s=-0.002) for other in edit.clips)
