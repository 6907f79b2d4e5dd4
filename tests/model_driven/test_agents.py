"""Each of the twelve prompts is sent through the real ChatOpenAI, and each answer changes the outcome."""

import io
import json
import re
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from cutgraph.graph.runner import run
from cutgraph.settings import Settings
from cutgraph.timeline import ShotPlan
from tests.chat.scripted_server import Say, ScriptedServer, packaged_prompts
from tests.model_driven import sensible_model as model
from tests.model_driven.small_job import BEAT_S, LINES, fallbacks, full_timeline

SEEING = {"shot_caption", "vlog_scene_caption", "dense_caption", "protagonist_detection", "aesthetic_analysis"}


@pytest.fixture(scope="module")
def whole_run(job):
    events = []
    with ScriptedServer(model.sensible()) as server:
        request = job | {"hook": True, "protagonist": "a big rabbit", "duration": 8}
        result = run(request, Settings(**server.settings), on_event=events.append)
    return server, result, events


def plan_of(result):
    return ShotPlan.load(Path(result["shot_plan"]))


def shown_to(server, agent):
    return [call for call in server.calls if call.agent == agent]


def with_each(answer, key, **changes):
    """The sensible answer, with these changes to every entry."""
    return lambda call: {key: [entry | changes for entry in answer(call)[key]]}


def test_all_twelve_prompts_are_sent_and_the_usage_is_what_the_server_counted(whole_run):
    server, result, _ = whole_run
    full_timeline(result, 8)
    counted = Counter(call.agent for call in server.calls)
    assert len(counted) == 12 and counted.keys() == packaged_prompts().keys() == result["filled_by"].keys()
    assert {agent: usage["calls"] for agent, usage in result["usage"]["by_agent"].items()} == counted
    assert result["usage"]["images"] == server.images and result["usage"]["input_tokens"] == 100 * len(server.calls)
    assert "local" not in result["filled_by"].values() and not fallbacks(result)
    assert {clip["chosen_by"] for clip in result["clips"] if clip["role"] == "shot"} == {"model"}


def test_only_the_seeing_agents_send_pictures_and_those_are_legible_sheets(whole_run):
    server, *_ = whole_run
    assert {call.agent for call in server.calls if call.images} == SEEING
    assert all(320 <= Image.open(io.BytesIO(image)).width <= 2048 for call in server.calls for image in call.images)


def test_words_from_the_footage_are_data_and_never_part_of_a_prompt(whole_run):
    server, *_ = whole_run
    assert [line["text"] for line in shown_to(server, "character_identification")[0].data["lines"]] == [*LINES.values()]
    assert not any(text in call.system for call in server.calls for text in [*LINES.values(), "film.mp4", "figure "])


def test_the_editor_sees_its_own_section_and_what_each_of_its_calls_did(serve, edit):
    server, events = serve(), []
    result = edit(server, music_start=2, duration=12, pace="normal", review=False, on_event=events.append)
    assert len(full_timeline(result, 12).song.sections) == 2
    plan, turns = plan_of(result), shown_to(server, "editor")
    for turn in turns:
        (section,) = {plan.slots[slot["slot"]].section for slot in turn.data["slots"]}
        assert turn.data["instruction"] == plan.instruction
        assert turn.data["music"]["mood"] == plan.song.sections[section].mood
        assert [message["role"] for message in turn.history] == ["assistant", "tool"] * len(turn.tool_results)
    searched, opened = map(json.loads, next(turn for turn in turns if len(turn.tool_results) == 2).tool_results)
    assert "figure" in json.dumps(searched) and opened["captions"][0]["happens"] == "Someone crosses the frame."
    assert len([event for event in events if event["type"] == "agent.tool_call"]) == len(turns)
    assert any(event.get("content") == "These will do." for event in events)


def test_prompts_and_schemas_are_as_reviewed(whole_run, snapshot):
    first_calls = {call.agent: call for call in reversed(whole_run[0].calls)}
    for agent, call in sorted(first_calls.items()):
        assert call.system == snapshot(name=agent)
    tools = json.dumps(first_calls["editor"].tools, indent=1)
    assert tools.replace("\\n    ", "\\n") == snapshot(name="tools")  # Python 3.13 dedents docstrings


def test_captions_steer_retrieval(serve, edit):
    def pencilled(server):
        plan = plan_of(edit(server, until="plan"))
        notes = [note for note in plan.notes if note.kind == "caption"]
        return {int(re.search(r"\d+", n.text)[0]) for n in notes for s in plan.slots if s.pencilled.overlaps(n)}

    def finds_rabbits_elsewhere(call):
        reply = model.shot_caption(call)
        for caption in reply["captions"]:
            caption["entities"] += ["a big rabbit"] * (caption["shot"] not in usual)
        return reply

    usual = pencilled(serve())
    assert pencilled(serve(shot_caption=finds_rabbits_elsewhere)) - usual


def test_the_scene_agents_answers_reach_the_director_and_the_plan(serve, edit):
    def first_is_unusable(call):
        scene = call.data["scenes"][0]
        return {"scenes": [model.vlog_scene_caption(call)["scenes"][0] | {"unusable_shots": scene["shots"][:1]}]}

    server = serve(
        scene_caption=with_each(model.scene_caption, "scenes", summary="The turning point.", importance=5),
        vlog_scene_caption=first_is_unusable,
    )
    plan = plan_of(edit(server, instruction="cars on a road", until="plan"))
    offered = {
        (scene["summary"], scene["importance"]) for scene in shown_to(server, "structure_proposal")[0].data["scenes"]
    }
    assert {("character: The turning point.", 5), ("passing by, on the way", 2)} <= offered
    (unusable,) = [note for note in plan.notes if note.kind == "unusable"]
    assert not any(slot.pencilled and slot.pencilled.overlaps(unusable) for slot in plan.slots)


def test_a_name_is_tied_to_a_look(serve, edit):
    who = {"speaker": None, "name": "Quillon", "confidence": 0.9, "evidence": "known", "lines": [0]}
    server = serve(character_identification=lambda call: {"characters": [who | {"look": "a big white rabbit"}]})
    assert plan_of(edit(server, protagonist="Quillon", until="plan")).brief.protagonist.look == "a big white rabbit"


def test_the_planning_agents_answers_become_the_plan(serve, edit, whole_run):
    server = serve(
        audio_segment_selection=lambda call: {"stretch": 1, "reason": "Calmer."},
        structure_proposal=lambda call: model.structure_proposal(call) | {"theme": "Revenge", "pace": "frantic"},
        hook_dialogue_selection=lambda call: {"passage": 1, "reasoning": "A threat."},
        shot_plan=with_each(model.shot_plan, "shots", content="a butterfly"),
    )
    plan = plan_of(edit(server, hook=True, protagonist="a big rabbit", duration=8, pace=None, until="plan"))
    usual = plan_of(whole_run[1])
    stretch = shown_to(server, "audio_segment_selection")[0].data["stretches"][1]
    assert usual.song.start_s != pytest.approx(stretch["start"], abs=BEAT_S) == plan.song.start_s
    assert plan.theme == "Revenge" and plan.brief.pace == "frantic"
    passage = shown_to(server, "hook_dialogue_selection")[0].data["passages"][1]
    assert plan.subtitles[0].text == passage["text"] != usual.subtitles[0].text
    assert {slot.content for slot in plan.slots[1:]} == {"a butterfly"}


def test_the_editor_chooses_its_own_calls_and_its_own_footage(serve, edit, job):
    def prefers_cars(call):
        if call.data["slots"][0]["slot"] != 0 or len(call.tool_results) > 2:
            return model.editor(call)
        if not call.tool_results:
            return Say("", [(model.SEARCH, {"slots": [0], "query": "a car in a car park", "anywhere": True})])
        fills = [model.fill(0, json.loads(call.tool_results[0])["suggested_sequence"][0])]
        return Say("", [(model.REVIEW if len(call.tool_results) == 1 else model.COMMIT, {"fills": fills})])

    first = full_timeline(edit(serve(editor=prefers_cars), review=False)).clips[0]
    assert (first.source, first.chosen_by, first.reason) == (job["videos"][1], "model", "It reads at once.")


def test_a_dense_caption_keeps_the_editor_off_part_of_a_window(serve, edit):
    usual = full_timeline(edit(serve(), review=False)).clips[0]
    spoilt = usual.span.model_copy(update={"source_end": usual.source_start + 0.3})

    def trims(call):
        reply = model.dense_caption(call)
        for window in reply["windows"]:
            if window["usable_from"] < spoilt.source_end < window["usable_to"]:
                window["usable_from"] = spoilt.source_end + 0.01
        return reply

    assert not any(
        clip.overlaps(spoilt) for clip in full_timeline(edit(serve(dense_caption=trims), review=False)).clips
    )


@pytest.mark.parametrize("reviewer", model.FAILS_EVERY_REVIEW)
def test_a_reviewers_no_sends_slots_back_for_other_footage(serve, edit, whole_run, reviewer):
    answers = iter([model.FAILS_EVERY_REVIEW[reviewer]])
    server, events = serve(**{reviewer: lambda call: next(answers, model.ANSWERS[reviewer])(call)}), []
    result = edit(server, hook=True, protagonist="a big rabbit", duration=8, on_event=events.append)
    redone, usual = full_timeline(result, 8), full_timeline(whole_run[1], 8)
    assert redone.clips[1].span != usual.clips[1].span
    assert next(event for event in events if event["type"] == "review.fail")["willRerun"]
    assert shown_to(server, "editor")[-1].data["why_again"]
