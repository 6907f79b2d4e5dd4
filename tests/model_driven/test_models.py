"""Choosing models, what they cost, and where their keys go."""

import json
import logging
import shutil

import pytest
from langchain_openai import ChatOpenAI

from cutgraph.errors import InputError, ModelError, ReviewError
from cutgraph.graph import build_graph
from cutgraph.settings import Endpoint, Settings
from tests.chat.scripted_server import ScriptedServer, packaged_prompts
from tests.model_driven import sensible_model as model
from tests.model_driven.small_job import fallbacks, full_timeline

KEY = "sk-never-to-be-written-down"
PROTAGONIST = {"protagonist": "a big rabbit"}
LOOKING, WATCHING = (
    {"shot_caption", "protagonist_detection", "aesthetic_analysis"},
    {"vlog_scene_caption", "dense_caption"},
)


def agents(server):
    return {call.agent for call in server.calls}


def chat_model(server, **changes):
    return ChatOpenAI(**{"model": server.model, "base_url": server.url, "api_key": KEY} | changes)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda server: {"api_key": KEY}, "refused the API key"),
        (lambda server: {"model": "no-such-model"}, "check the model's name"),
        (lambda server: {"base_url": server.origin}, "often ends in /v1"),
    ],
    ids=["key", "name", "path"],
)
def test_a_mistake_in_the_settings_stops_the_edit_before_any_indexing(serve, edit, mistake, message):
    server, events = serve({"key": "the-right-key"}), []
    with pytest.raises(ModelError, match=message) as raised:
        edit(server, on_event=events.append, **mistake(server))
    assert [event["type"] for event in events] == ["error"]
    assert "\n" not in str(raised.value) and KEY not in str(raised.value)


def test_so_does_a_server_that_is_not_running(edit):
    with ScriptedServer(model.sensible()) as server:
        events = []
    with pytest.raises(ModelError, match="cannot be reached"):
        edit(server, on_event=events.append)
    assert [event["type"] for event in events] == ["error"]


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_text_only_model_writes_and_edits_while_the_seeing_stays_local(serve, edit, is_declared):
    server = serve({"vision": False})
    result = edit(server, text_only=is_declared, **PROTAGONIST)
    full_timeline(result)
    assert {result["filled_by"][agent] for agent in LOOKING | WATCHING} == {"local"}
    assert result["filled_by"]["shot_plan"] == "model" and "model" in {clip["chosen_by"] for clip in result["clips"]}
    assert server.images == 0 if is_declared else "takes no images" in fallbacks(result)["shot_caption"]


def test_each_category_has_its_own_model_address_and_key(serve, edit):
    servers = {category: serve({"key": f"key-for-{category}"}) for category in ("reasoning", "vision", "video_vlm")}
    result = edit(
        None, **{category: Endpoint(**server.settings) for category, server in servers.items()}, **PROTAGONIST
    )
    assert agents(servers["vision"]) == LOOKING and agents(servers["video_vlm"]) == WATCHING
    assert {"editor", "shot_plan"} <= agents(servers["reasoning"]) and servers["reasoning"].images == 0
    assert result["usage"]["calls"] == sum(len(server.calls) for server in servers.values())


def test_build_graph_takes_langchain_models(serve, job):
    main, eyes = serve(), serve()
    result = build_graph(chat_model(main), models={"vision": chat_model(eyes)}).invoke(job)
    assert {clip.chosen_by for clip in full_timeline(result).clips} == {"model"}
    assert "editor" in agents(main) and "shot_caption" in agents(eyes) - agents(main)
    with pytest.raises(ModelError, match="check the model's name"):
        build_graph(chat_model(main, model="no-such-model")).invoke(job)


@pytest.mark.parametrize("cap", [0, 9])
def test_max_calls_is_a_hard_cap_past_which_agents_work_locally(serve, edit, cap):
    server = serve()
    result = edit(server, max_calls=cap)
    full_timeline(result)
    assert len(server.calls) == result["usage"]["calls"] == cap
    assert "--max-calls" in fallbacks(result)["aesthetic_analysis"]


def test_captions_are_paid_for_once_by_content_model_and_prompt(serve, edit, job, tmp_path):
    own_prompt = "Log each numbered frame in three words."
    server = serve()

    def captioned(**changes):
        server.calls.clear()
        edit(server, until="plan", **changes)
        return [shot for call in server.calls if call.agent == "shot_caption" for shot in call.data["shots"]]

    first = captioned()
    assert first and not set(captioned(instruction="a butterfly")) & set(first)
    assert not captioned(videos=[job["videos"][0], shutil.copy(job["videos"][1], tmp_path / "renamed.mp4")])
    server.model += "-2"
    assert sorted(captioned()) == sorted(first)
    (tmp_path / "shot_caption.md").write_text(own_prompt)
    server.prompts = packaged_prompts() | {"shot_caption": own_prompt}
    assert sorted(captioned(prompts_dir=tmp_path)) == sorted(first)


def test_caption_all_captions_every_shot_and_later_edits_reuse_it(serve, edit, session_home):
    server = serve()
    asset_hash = edit(server, until="deconstruct", caption_all=True)["asset_hash"]
    (stored,) = session_home.glob(f"**/{asset_hash}/video_caption.json")
    assert all(shot["by_model"] for shot in json.loads(stored.read_text())["shots"])
    assert "shot_caption" not in edit(server, until="plan")["usage"]["by_agent"]
    with pytest.raises(InputError, match="needs a chat model"):
        edit(None, until="deconstruct", caption_all=True)


def test_the_key_is_in_no_state_checkpoint_event_log_or_file(serve, edit, session_home, caplog):
    """The server even says the key back, and the files are read while the run's checkpoints exist."""
    caplog.set_level(logging.INFO)
    server = serve(
        {"key": KEY},
        audio_segment_selection=lambda call: {"stretch": 0, "reason": f"Your key is {KEY}."},
        **model.FAILS_EVERY_REVIEW,
    )
    events, names = [], []

    def read_the_store(question):
        files = [path for path in session_home.rglob("*") if path.is_file()]
        assert not [path for path in files if KEY.encode() in path.read_bytes()]
        names.extend(path.name for path in files)
        return "abort"

    with pytest.raises(ReviewError):
        edit(server, on_fail="ask-user", ask_user=read_the_store, on_event=events.append)
    assert any(name.endswith(".sqlite") for name in names) and "ledger.json" in names
    assert "Your key is [key]" in str(events) and KEY not in str(events) + caplog.text
    assert KEY not in Settings(**server.settings).model_dump_json()
