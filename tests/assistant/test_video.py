import asyncio
import base64
import threading
from pathlib import Path

import pytest

from cutgraph.graph import assistant
from tests.assistant.studio import Person
from tests.chat.scripted_server import ScriptedServer, in_turn
from tests.generation.servers import WanServer
from tests.loopback import Http


def is_red(job):
    red, _, blue = job.picture.getpixel((5, 5))
    return red > blue


def test_the_picked_specialist_answers_alone(server, monkeypatch):
    monkeypatch.setenv("CUTGRAPH_GENERATION_POLL_INTERVAL_S", "0.005")
    with ScriptedServer(in_turn({"action": "talk"})) as chat:
        person = Person(video_endpoint=server.endpoint(), **chat.settings)
        reply = person.says("fog over a harbour, 9:16", specialist="video")
    assert reply.nodes == ["receive", "video_specialist"] and not chat.requests
    assert "fog over a harbour" in str(server.jobs[0].body) and server.jobs[0].aspect == 9 / 16
    assert reply.text.startswith("Here is your clip") and reply.video["duration_s"] == pytest.approx(5, abs=0.1)
    assert Path(reply.video["path"]).stat().st_size == reply.video["size_bytes"]


def test_the_choice_holds_for_one_turn(video_service):
    person = Person()
    person.says("fog", specialist="video")
    assert not person.says("make it vertical").video and len(video_service.jobs) == 1
    assert person.says("generate it again, vertical").video
    assert (video_service.jobs[1].body["input"]["prompt"], video_service.jobs[1].aspect) == ("fog", 9 / 16)


def test_a_setting_turns_the_shortcut_off(video_service):
    reply = Person(video_shortcut=False, specialist="video").says("海上的雾")
    assert reply.nodes == ["receive", "manager", "video_specialist"] and reply.text.startswith("视频已生成")


@pytest.mark.parametrize(
    "as_block",
    [
        lambda data: {"type": "image", "base64": data, "mime_type": "image/png"},
        lambda data: {"type": "image", "mimeType": "image/png", "data": data, "metadata": {"name": "red.png"}},
        lambda data: {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}},
        lambda data: {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}},
        lambda data: {"type": "file", "file": {"filename": "red.png", "file_data": f"data:image/png;base64,{data}"}},
    ],
    ids=["langchain", "agent-chat-ui", "openai", "anthropic", "openai-file"],
)
def test_an_image_alone_is_animated_whichever_client_sent_it(video_service, material, as_block):
    reply = Person().says("", as_block(base64.b64encode(material.red.read_bytes()).decode()), specialist="video")
    (job,), image = video_service.jobs, reply.asked.content[1]
    assert "-i2v" in job.body["model"] and job.body["input"]["prompt"] and is_red(job)
    assert (image["type"], image["media_type"], image.keys()) == ("image_ref", "image/png", reply.video.keys())


def test_the_first_frame_is_this_turns_or_else_the_latest(video_service, material):
    person = Person(allowed_folders=[material.folder])
    assert "animate it" in person.says("red.png").text and not video_service.requests
    for words in ("animate it", "animate blue.png", "generate a clip of it melting"):
        person.says(words)
    assert [is_red(job) for job in video_service.jobs] == [True, False, False]
    person.settings.reuse_last_image = False
    person.says("generate a clip of fog")
    assert video_service.jobs[-1].picture is None


def test_the_environments_key_stays_at_its_address(video_service):
    with WanServer() as other:
        assert "No key" in Person(video_endpoint={"base_url": other.url}).says("fog", specialist="video").error
    assert not other.requests
    assert Person(video_endpoint={"model": "wan2.6-t2v"}, clip={"seed": 7}).says("fog", specialist="video").video
    assert (video_service.jobs[0].body["model"], video_service.jobs[0].body["parameters"]["seed"]) == ("wan2.6-t2v", 7)


def test_a_request_that_the_model_would_refuse_is_not_sent(video_service):
    assert "duration" in Person().says("fog for 90 seconds", specialist="video").error
    assert not video_service.requests


@pytest.mark.parametrize(("words", "specialist"), [("try again", None), ("重试", "video"), ("generate fog", None)])
def test_asking_again_retries_a_failed_download(video_service, words, specialist):
    video_service.storage.faults += [Http(503, {})] * 3
    person = Person()
    failed = person.says("generate fog")
    assert failed.video["path"] is None and failed.video["url"] in failed.text
    assert failed.video["expires_at"][:10] in failed.text
    retried = person.says(words, specialist=specialist).video
    assert retried["id"] == failed.video["id"] and Path(retried["path"]).exists() and len(video_service.jobs) == 1


def test_a_time_out_is_resumed(video_service, monkeypatch):
    statuses, video_service.statuses = video_service.statuses, [video_service.RUNNING]
    monkeypatch.setenv("CUTGRAPH_GENERATION_TIMEOUT_S", "0.02")
    person = Person()
    assert "not ready" in person.says("generate fog").error
    video_service.statuses = statuses[-1:]
    assert person.says("keep waiting").video["path"] and len(video_service.jobs) == 1


def test_cancelling_an_async_turn_cancels_a_queued_task(video_service):
    video_service.statuses, is_polling = [video_service.QUEUED], threading.Event()

    async def converse():
        turn = {"messages": [("user", "fog")], "specialist": "video"}
        async for event in assistant.astream(turn, stream_mode="custom"):
            if event["type"] == "phase.progress":
                is_polling.set()

    async def cancel_midway():
        task = asyncio.create_task(converse())
        await asyncio.to_thread(is_polling.wait, 60)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cancel_midway())  # It returns once the turn's thread has ended.
    assert video_service.jobs[0].cancelled
