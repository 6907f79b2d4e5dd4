"""Whatever a model says, the edit ends in a full timeline on the beat, and the result names who worked locally."""

import json
from itertools import count

import pytest

from cutgraph.settings import Endpoint
from tests.chat.scripted_server import Say, error
from tests.model_driven import sensible_model as model
from tests.model_driven.sensible_model import ANSWERS, COMMIT, OPEN, REVIEW, SEARCH
from tests.model_driven.small_job import fallbacks, full_timeline

EVERY_AGENT = {"hook": True, "protagonist": "a big rabbit", "duration": 8}
WRITERS = ANSWERS.keys() - {"editor"}
IDS = {"shot", "scene", "stretch", "passage", "slot", "window", "frame", "clip"}


def spoilt(spoil, agents=WRITERS):
    """Answers for these agents: `spoil(call, sound answer)`."""
    return {agent: lambda call: spoil(call, ANSWERS[call.agent](call)) for agent in agents}


def with_invented_ids(value):
    if isinstance(value, dict):
        return {key: 9999 if key in IDS else with_invented_ids(inner) for key, inner in value.items()}
    return [with_invented_ids(inner) for inner in value] if isinstance(value, list) else value


def test_fences_thinking_cut_off_replies_and_a_server_without_json_schema_lose_nothing(serve, edit):
    def untidy(call, sound):
        if not call.history:
            return Say(json.dumps(sound)[:12], finish_reason="length")
        return f"<think>Maybe {{this}}?</think>\nHere you are:\n```json\n{json.dumps(sound)}\n```"

    result = edit(serve({"json_schema": False}, **spoilt(untidy)), **EVERY_AGENT)
    full_timeline(result, 8)
    assert not fallbacks(result) and "local" not in result["filled_by"].values()


def test_invented_ids_are_sent_back_twice_and_then_the_agent_works_locally(serve, edit):
    nobody = {"speaker": None, "name": "X", "confidence": 1, "evidence": "", "lines": [9999], "look": None}
    answers = spoilt(lambda call, sound: with_invented_ids(sound))
    result = edit(serve(**answers | {"character_identification": lambda call: {"characters": [nobody]}}), **EVERY_AGENT)
    full_timeline(result, 8)
    assert fallbacks(result).keys() >= WRITERS and all("9999" in fallbacks(result)[agent] for agent in WRITERS)
    assert result["usage"]["by_agent"]["shot_plan"]["calls"] == 3


def test_a_model_that_only_chats_leaves_the_local_edit(serve, edit):
    result = edit(serve(**dict.fromkeys(ANSWERS, lambda call: "What a lovely film!")), **EVERY_AGENT)
    assert fallbacks(result).keys() == ANSWERS.keys() and set(result["filled_by"].values()) == {"local"}
    assert full_timeline(result, 8).clips == full_timeline(edit(None, **EVERY_AGENT), 8).clips


def test_empty_answers_are_no_answers(serve, edit):
    listing = WRITERS - {"character_identification", "audio_segment_selection", "hook_dialogue_selection"}

    def emptied(call, sound):
        return {key: [] if isinstance(value, list) else value for key, value in sound.items()}

    result = edit(serve(**spoilt(emptied, listing)), **EVERY_AGENT)
    full_timeline(result, 8)
    assert fallbacks(result).keys() >= listing


def piece(start, shot=0, slot=0, **more):
    return {"fills": [{"slot": slot, "pieces": [{"shot": shot, "start": start, **more}]}]}


def test_every_mistaken_call_is_explained_to_the_editor_who_can_carry_on(serve, edit):
    mistakes = [
        ("export_film", {}, "not a valid tool"),
        (SEARCH, {"pieces": "many"}, "pieces"),
        (SEARCH, {"slots": [9999]}, "not one of your empty slots"),
        (OPEN, {"ranges": [{"slot": 0, "shot": 9999}]}, "no shot 9999"),
        (OPEN, {"ranges": [{"slot": 0, "shot": 0, "start": 900, "end": 905}]}, "runs from 0"),
        (OPEN, {"ranges": [{"slot": 0, "shot": 0, "start": 5, "end": 2}]}, "runs forward"),
        (OPEN, {"ranges": [{"slot": 0, "shot": 0, "start": n / 9, "end": 20} for n in range(150)]}, "at most"),
        (REVIEW, piece(0, shot=-1), "no shot -1"),
        (REVIEW, piece(-40), "runs from 0"),
        (REVIEW, piece(1e300), "runs from 0"),
        (REVIEW, piece(49.9), "cannot be used"),
        (COMMIT, {"fills": "all of them"}, "fills"),
        (COMMIT, piece(900), "runs from 0"),
    ]

    def clumsy(call):
        if call.data["slots"][0]["slot"] != 0 or call.data["why_again"] or len(call.tool_results) > len(mistakes):
            return model.editor(call)
        return Say("", [(SEARCH, {})] if call.history else [mistake[:2] for mistake in mistakes])

    server = serve(editor=clumsy)
    result = edit(server, review=False)
    told = next(call.tool_results for call in server.calls if len(call.tool_results) == len(mistakes))
    for (*_, explanation), answer in zip(mistakes, told, strict=True):
        assert explanation in answer
    assert full_timeline(result).clips[0].chosen_by == "model"


def test_commits_in_one_turn_cannot_take_the_same_footage(serve, edit):
    def greedy(call):
        sound = model.editor(call)
        if len(call.tool_results) != 2 or sound.tool_calls[0][0] != COMMIT:
            return sound
        first = sound.tool_calls[0][1]["fills"][0]
        return Say("", [(COMMIT, {"fills": [first | {"slot": slot["slot"]}]}) for slot in call.data["slots"]])

    server = serve(editor=greedy)
    full_timeline(edit(server, review=False, max_reruns=0))
    assert any("the clip in slot" in answer for call in server.calls for answer in call.tool_results)


@pytest.mark.parametrize(
    ("editor", "why"),
    [
        (lambda call: Say("", [(SEARCH, {})]), "the same call 3 times"),
        (lambda call: Say("", [(COMMIT, piece(900 + len(call.history)))]), "after 8 turns"),
        (lambda call: Say("All done!"), "without committing"),
        (lambda call: Say("", [(COMMIT, '{"fills": [{"slot"')]), "not valid JSON"),
    ],
    ids=["loops", "never commits", "stops early", "malformed calls"],
)
def test_the_local_policy_takes_over_from_an_editor_that_gets_nowhere(serve, edit, editor, why):
    result = edit(serve(editor=editor), review=False)
    assert {clip.chosen_by for clip in full_timeline(result).clips} == {"local"}
    assert why in fallbacks(result)["editor"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda windows: [window | {"usable_to": 9999} for window in windows],
        lambda windows: [window | {"usable_to": window["usable_from"]} for window in windows],
        lambda windows: [
            window | {"usable_to": window["usable_from"] + 0.26 * (window["usable_to"] - window["usable_from"])}
            for window in windows
        ],
    ],
    ids=["outside the file", "all of it", "most of it"],
)
def test_dense_captions_cannot_rule_out_the_montage(serve, edit, spoil):
    server = serve(dense_caption=lambda call: {"windows": spoil(model.dense_caption(call)["windows"])})
    result = edit(None, video_vlm=Endpoint(**server.settings), review=False)
    full_timeline(result)
    assert "dense_caption" in fallbacks(result)


def test_a_director_cannot_rule_out_the_footage(serve, edit):
    everything = ["a rabbit", "grass", "trees", "animals", "cartoon", "a car", "a road", "sky"]
    server = serve(structure_proposal=lambda call: model.structure_proposal(call) | {"exclusions": everything})
    result = edit(server, review=False)
    full_timeline(result)
    assert "structure_proposal" in fallbacks(result)


def test_reviewers_that_fail_everything_leave_the_best_attempts(serve, edit):
    result = edit(serve(**model.FAILS_EVERY_REVIEW), protagonist="a big rabbit")
    slots = full_timeline(result).slots
    assert sum("did not pass the review" in warning for warning in result["warnings"]) == len(slots)


def test_passing_429_and_5xx_answers_are_ridden_out(serve, edit):
    troubles = {agent: iter([error(429, "Slow down"), error(503, "Busy")]) for agent in ("shot_plan", "editor")}
    server = serve(**spoilt(lambda call, sound: next(troubles[call.agent], sound), troubles))
    result = edit(server, review=False)
    full_timeline(result)
    assert not fallbacks(result) and result["usage"]["calls"] == len(server.calls)


def test_a_server_that_goes_down_part_way_is_soon_left_alone(serve, edit):
    numbers = count()
    server = serve(**spoilt(lambda call, sound: sound if next(numbers) < 5 else error(500, "On fire"), ANSWERS))
    result = edit(server)
    full_timeline(result)
    assert "On fire" in fallbacks(result)["editor"] and len(server.calls) <= 5 + 3 * 3


def test_an_agent_that_times_out_works_locally(serve, edit):
    server = serve(shot_plan=lambda call: server.closing.wait(60) or "")
    result = edit(server, timeout_s=2, review=False)
    full_timeline(result)
    assert "timed out" in fallbacks(result)["shot_plan"]
