"""Conflicts between sections, and the quality gate."""

import pytest

from cutgraph.errors import ReviewError
from cutgraph.graph import build_graph, graph
from cutgraph.graph.assemble import claim_to_footage
from cutgraph.graph.checkers import Verdict
from cutgraph.graph.conflicts import resolve
from cutgraph.timeline import Clip
from tests.editing.looking import assert_whole_and_on_the_beat, changed_copy, with_events


@pytest.fixture
def rival_sections(small_edit, tmp_path):
    """A plan in which every slot is a section of its own and wants the same thing."""

    def set_against_each_other(plan):
        plan["song"]["sections"] = plan["song"]["sections"][:1] * len(plan["slots"])
        for slot in plan["slots"]:
            slot |= {"section": slot["index"], "content": "a rabbit", "scene": None, "pencilled": None, "accent": None}

    return {"from_plan": changed_copy(small_edit["shot_plan"], tmp_path, set_against_each_other), "until": "review"}


def test_sections_that_take_the_same_footage_are_rerun(rival_sections):
    result, events = with_events(rival_sections | {"review": False, "max_reruns": 10})
    assert any("runs again" in event.get("content", "") for event in events)
    assert not any("reruns" in warning for warning in result["warnings"])
    assert_whole_and_on_the_beat(result)


def test_spent_reruns_still_leave_no_hole_or_repeat(rival_sections, small_edit):
    result = graph.invoke(rival_sections | {"review": False, "max_reruns": 0})
    assert any("reruns for conflicts were spent" in warning for warning in result["warnings"])
    assert any("relevance was relaxed" in warning for warning in result["warnings"])
    assert result["clips"][-1]["end"] == small_edit["clips"][-1]["end"]
    assert_whole_and_on_the_beat(result)


def test_a_review_fails_and_then_passes(small, small_edit):
    unwanted = small_edit["clips"][1]

    def not_that_one(submission):
        clip = submission.clips[0]
        is_it = (clip.source, clip.source_start) == (unwanted["source"], unwanted["source_start"])
        return Verdict(not is_it, 1 - is_it, "I have seen it too often")

    result, events = with_events(small | {"until": "review"}, build_graph(checkers={"taste": not_that_one}))
    failures = [event for event in events if event["type"] == "review.fail" and "too often" in event["reason"]]
    assert [failure["willRerun"] for failure in failures] == [True]
    assert unwanted["source_start"] not in [
        c["source_start"] for c in result["clips"] if c["source"] == unwanted["source"]
    ]
    assert not any("too often" in warning for warning in result["warnings"])
    assert_whole_and_on_the_beat(result)


def test_a_slot_that_never_passes_keeps_its_best_attempt_or_ends_the_edit(small, small_edit):
    strict = build_graph(checkers={"never": lambda it: Verdict(it.slot.index != 1, 0.0, "nothing will do")})
    result, events = with_events(small | {"until": "review", "max_reruns": 1}, strict)
    assert [e["willRerun"] for e in events if "nothing will do" in e.get("reason", "")] == [True, False]
    assert any("did not pass the review (nothing will do)" in warning for warning in result["warnings"])
    assert result["clips"][-1]["end"] == small_edit["clips"][-1]["end"]
    with pytest.raises(ReviewError, match="nothing will do"):
        strict.invoke(small | {"until": "review", "on_fail": "abort"})
    assert strict.invoke(small | {"until": "review", "on_fail": "abort", "review": False})["clips"]


def test_resolve_knows_nothing_of_video():
    reruns = resolve([6, 9, 4, 5], conflict=lambda a, b: abs(a - b) == 1, score=lambda n: n, rerun=lambda *lost: lost)
    assert reruns == [(5, [6])]


def test_the_protagonist_outweighs_an_unbroken_piece_and_ties_go_to_relevance_then_order():
    def claim(slot, protagonist, relevance, lengths_s=(2,)):
        scores = {"protagonist": protagonist, "relevance": relevance}
        return claim_to_footage(
            [
                Clip(source="a", source_start=0, source_end=s, slot=slot, start=0, end=s, scores=scores)
                for s in lengths_s
            ]
        )

    assert claim(0, 1, 0, (1, 1))[0] == pytest.approx(0.6 + 0.4 * 0.5)
    assert claim(5, 1, 0, (1, 1)) > claim(4, 0, 0.9) > claim(1, 0, 0.5) > claim(2, 0, 0.5)
