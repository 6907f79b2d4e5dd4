"""`langgraph dev` with the project's own langgraph.json, driven through langgraph-sdk as Studio drives it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from tests.chat.scripted_server import ScriptedServer
from tests.model_driven.sensible_model import FAILS_EVERY_REVIEW, sensible
from tests.model_driven.small_job import full_timeline, job  # noqa: F401

CONFIG = Path(__file__).resolve().parents[2] / "langgraph.json"
GRAPH = "cutgraph"
KEY = "sk-never-to-be-written-down"
OFFLINE = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """The server runs in a folder of its own, so that it reads no .env and leaves nothing in the project."""
    pytest.importorskip("langgraph_cli", reason="needs the studio extra")
    folder = tmp_path_factory.mktemp("studio")
    shutil.copy(CONFIG, folder)
    (folder / "cutgraph").symlink_to(CONFIG.parent / "cutgraph")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]
    with ScriptedServer(sensible(**FAILS_EVERY_REVIEW), key=KEY) as model, (folder / "log").open("w") as log:
        environment = os.environ | OFFLINE | model.environment
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True)
        try:
            while not is_up(f"http://127.0.0.1:{port}"):
                assert server.poll() is None, (folder / "log").read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()
    assert KEY not in (folder / "log").read_text()


def is_up(address):
    with suppress(httpx.HTTPError):
        return httpx.get(f"{address}/ok").is_success
    return False


@pytest.fixture
def client(address):
    with get_sync_client(url=address, api_key=None) as client:
        yield client


@pytest.fixture
def assistant_id(client):
    return client.assistants.search(graph_id=GRAPH)[0]["assistant_id"]


def test_x_ray_shows_the_editor_inside_its_node_with_fan_out_and_loop_backs(client, assistant_id):
    edges = {(edge["source"], edge["target"]) for edge in client.assistants.get_graph(assistant_id, xray=True)["edges"]}
    inside = {("think", "tools"), ("tools", "dense_caption"), ("dense_caption", "think"), ("tools", "think")}
    assert {(f"editor:{source}", f"editor:{target}") for source, target in inside} <= edges
    entering = {source for source, target in edges if target.startswith("editor:") and ":" not in source}
    assert entering == {"assemble", "resolve_conflicts", "gate"}
    assert {("prepare", "index_footage"), ("prepare", "analyse_music"), ("shortlist", "shot_caption")} <= edges


def test_every_input_and_setting_is_described_and_none_is_a_key(client, assistant_id):
    schemas = client.assistants.get_schemas(assistant_id)
    for name, expected in (("input_schema", "instruction"), ("context_schema", "max_calls")):
        fields = schemas[name]["properties"]
        assert expected in fields and all(field.get("description") for field in fields.values())
    assert "clips" in schemas["output_schema"]["properties"] and schemas["state_schema"]
    assert "api_key" not in json.dumps(schemas)


def test_an_edit_streams_pauses_twice_and_its_thread_takes_another(client, job):  # noqa: F811
    thread = client.threads.create()["thread_id"]

    def stream(**start):
        parts = list(client.runs.stream(thread, GRAPH, stream_mode="custom", stream_subgraphs=True, **start))
        assert not [part.data for part in parts if part.event == "error"]
        return [part.data for part in parts if part.event.startswith("custom")], client.threads.get_state(thread)

    _, state = stream(input=job | {"approve_plan": True, "on_fail": "ask-user", "until": "render"})
    assert state["interrupts"][0]["value"]["type"] == "plan_approval"
    events, state = stream(command={"resume": {"slots": [{"index": 0, "content": "a butterfly"}]}})
    assert "commit" in {event.get("tool") for event in events}
    assert state["interrupts"][0]["value"]["type"] == "review"
    events, state = stream(command={"resume": "accept"})
    first = state["values"]
    assert full_timeline(first).slots[0].content == "a butterfly" and first["usage"]["calls"]
    assert events[-1]["output"] == first["output"] and Path(first["output"]).exists()
    assert len(json.dumps(first)) < 20_000
    assert KEY not in json.dumps([client.threads.get_history(thread, limit=100), client.runs.list(thread)])

    again = job | {"duration": 8, "approve_plan": False, "review": False, "until": "render"}
    second = stream(input=again, context={"max_calls": 0})[1]["values"]
    full_timeline(second, 8)
    assert second["output"] != first["output"] and second["usage"]["calls"] == 0
    assert not any("review" in warning for warning in second["warnings"])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [({"audio": "missing.mp3"}, "missing.mp3"), ({"duration": 0.1}, "must be from 2 to")],
)
def test_an_errors_own_words_come_through(client, job, mistake, message):  # noqa: F811
    (error,) = [part.data for part in client.runs.stream(None, GRAPH, input=job | mistake) if part.event == "error"]
    assert message in error["message"]


@pytest.mark.parametrize(
    ("origin", "is_allowed"),
    [("https://smith.langchain.com", True), ("http://localhost:3000", True), ("https://example.com", False)],
)
def test_only_studio_and_localhost_may_call_from_a_browser(address, origin, is_allowed):
    preflight = httpx.options(f"{address}/threads", headers={"Origin": origin, "Access-Control-Request-Method": "POST"})
    assert preflight.is_success == is_allowed
