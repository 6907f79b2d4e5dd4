"""The quality gate's checkers, and the two questions that the graph can put to a person."""

from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from cutgraph.errors import InputError, ReviewError
from cutgraph.graph import build_graph
from cutgraph.graph.checkers import CHECKERS, Submission, Verdict, register_checker
from cutgraph.timeline import Clip, ShotPlan, Slot
from tests.model_driven.sensible_model import FAILS_EVERY_REVIEW
from tests.model_driven.small_job import full_timeline

THREAD = {"configurable": {"thread_id": "1"}}


def answering(*answers):
    """A person who gives these answers in turn, and the list of what they were asked."""
    waiting, asked = list(answers), []
    return lambda question: asked.append(question) or waiting.pop(0), asked


def never_the_first(submission):
    return Verdict(submission.slot.index != 0, 0.5, "the opening is dull")


@pytest.mark.parametrize(
    ("features", "share", "aesthetic", "source_s", "failing"),
    [
        (True, 0.7, 3, 2, set()),
        (True, 0.69, 3, 2, {"protagonist"}),
        (False, 0, 2.9, 2, {"aesthetic"}),
        (True, None, 5, 1.5, {"duration"}),
    ],
)
def test_the_built_in_checkers(features, share, aesthetic, source_s, failing):
    slot = Slot(index=0, section=0, start=0, end=2, features_protagonist=features)
    clip = Clip(source="a.mp4", source_start=0, source_end=source_s, slot=0, start=0, end=2)
    submission = Submission(slot, [clip], share, aesthetic)
    assert {name for name, checker in CHECKERS.items() if not checker(submission).ok} == failing


def test_a_registered_checker_can_abort_the_edit(edit, request):
    register_checker(never_the_first)
    request.addfinalizer(lambda: CHECKERS.pop("never_the_first"))
    with pytest.raises(ReviewError, match=r"slot 0: .*the opening is dull"):
        edit(None, on_fail="abort")


def test_ask_user_is_an_interrupt_that_offers_reruns_while_they_last(job):
    graph = build_graph(checkers={"opening": never_the_first}, checkpointer=InMemorySaver())

    def question(step):
        (pause,) = graph.invoke(step, THREAD)["__interrupt__"]
        return pause.value

    first = question(job | {"on_fail": "ask-user", "max_reruns": 1})
    assert first["failures"][0] == {"slot": 0, "reason": "the opening is dull"} and "rerun" in first["choices"]
    assert question(Command(resume="perhaps")) == first
    assert question(Command(resume="rerun"))["choices"] == ["accept", "abort"]
    result = graph.invoke(Command(resume="accept"), THREAD)
    full_timeline(result)
    assert any("the opening is dull" in warning for warning in result["warnings"])


def test_a_question_is_no_reason_to_pay_again(serve, edit):
    server, paid = serve(**FAILS_EVERY_REVIEW), []
    edit(server, on_fail="ask-user", ask_user=lambda question: paid.append(len(server.calls)) or "accept")
    assert paid == [len(server.calls)]


def test_a_plan_takes_changes_to_its_slots_and_says_what_it_cannot_take(edit, job):
    mistakes = ["hmm", {"slots": [{"index": 99}]}, {"slots": [{"index": 0, "colour": "red"}]}, {"pace": "warp"}]
    ask_user, asked = answering(*mistakes, '{"slots": [{"index": 0, "content": "a car in a car park"}]}')
    result = edit(None, approve_plan=True, ask_user=ask_user, review=False)
    problems = [question["problem"] for question in asked]
    assert problems[0] is None
    assert all(word in problem for word, problem in zip(["JSON", "index", "colour", "pace"], problems[1:], strict=True))
    assert full_timeline(result).clips[0].source == job["videos"][1]


def test_new_values_are_planned_again_and_put_up_for_approval_again(serve, edit):
    ask_user, asked = answering({"instruction": "a butterfly", "duration": 8}, "approve")
    result = edit(serve(), approve_plan=True, ask_user=ask_user, until="plan")
    assert [round(question["slots"][-1]["end"]) for question in asked] == [6, 8]
    assert {slot.content for slot in ShotPlan.load(Path(result["shot_plan"])).slots} == {"a butterfly"}


def test_an_approval_that_failed_is_not_acted_on_after_a_later_no(job):
    graph = build_graph(checkpointer=InMemorySaver())
    path = Path(graph.invoke(job | {"approve_plan": True}, THREAD)["__interrupt__"][0].value["shot_plan"])
    sound = path.read_text()
    path.write_text(sound[:-20])
    assert path.name in graph.invoke(Command(resume=True), THREAD)["__interrupt__"][0].value["problem"]
    path.write_text(sound)
    with pytest.raises(ReviewError, match="not approved"):
        graph.invoke(Command(resume="abort"), THREAD)


def test_a_question_needs_someone_to_ask(edit):
    with pytest.raises(InputError, match="someone to ask"):
        edit(None, approve_plan=True)
