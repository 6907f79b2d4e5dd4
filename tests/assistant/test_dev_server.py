import base64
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

from cutgraph.media.probe import probe

pytest.importorskip("langgraph_cli", reason="needs the studio extra")
OFFLINE = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}


@pytest.fixture(scope="module")
def api(material, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dev")
    shutil.copy(Path(__file__).parents[2] / "langgraph.json", folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]
    environment = os.environ | OFFLINE | {"CUTGRAPH_ALLOWED_FOLDERS": json.dumps([str(material.folder)])}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True) as dev,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as client,
    ):
        try:
            while dev.poll() is None:
                with suppress(httpx.TransportError):
                    if client.get("/ok").is_success:
                        break
                time.sleep(0.2)
            assert dev.poll() is None, (folder / "log").read_text()
            yield client
        finally:
            with suppress(ProcessLookupError):
                os.killpg(dev.pid, signal.SIGKILL)


def test_a_conversation_of_three_turns(api, material):
    thread = api.post("/threads", json={}).json()["thread_id"]

    def say(*content):
        turn = {"messages": [{"type": "human", "content": list(content)}]}
        run = {"assistant_id": "assistant", "input": turn, "stream_mode": ["custom"]}
        stream = api.post(f"/threads/{thread}/runs/stream", json=run).text
        assert "event: error" not in stream, stream
        return stream, api.get(f"/threads/{thread}/state").json()["values"]["messages"][-1]["content"]

    _, (question,) = say({"type": "text", "text": f"4 seconds of {material.footage}"})
    assert "song" in question["text"]
    song = base64.b64encode(material.song.read_bytes()).decode()
    stream, (_, storyboard, wide) = say({"type": "file", "mimeType": "audio/wav", "data": song})
    assert "phase.progress" in stream and (storyboard["type"], wide["type"]) == ("image_ref", "video_ref")
    _, (*_, tall) = say({"type": "text", "text": "make it vertical"})
    assert probe(Path(tall["path"])).width < probe(Path(wide["path"])).width


def test_chat_clients_find_messages_and_no_key_in_the_schemas(api):
    (listed,) = api.post("/assistants/search", json={"graph_id": "assistant"}).json()
    schemas = api.get(f"/assistants/{listed['assistant_id']}/schemas").json()
    assert schemas["input_schema"]["required"] == ["messages"] and "messages" in schemas["state_schema"]["properties"]
    assert "specialist" in schemas["context_schema"]["properties"] and "api_key" not in json.dumps(schemas)


@pytest.mark.parametrize(
    ("origin", "is_allowed"),
    [("https://smith.langchain.com", True), ("http://localhost:3000", True), ("http://localhost.example.com", False)],
)
def test_only_studio_and_local_pages_may_call_it(api, origin, is_allowed):
    preflight = api.options("/threads", headers={"Origin": origin, "Access-Control-Request-Method": "POST"})
    assert preflight.is_success == is_allowed
