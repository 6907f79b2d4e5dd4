import asyncio
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from cutgraph.interfaces.mcp_server import build_server
from cutgraph.media.probe import probe
from cutgraph.settings import Settings


async def call(client, tool, progress=None, **arguments):
    answer = await client.call_tool(tool, arguments, progress_callback=progress)
    assert not answer.is_error, answer.content[0].text
    return answer


async def finished(client, tool, progress=None, **arguments):
    job = (await call(client, tool, **arguments)).structured_content
    while job["status"] in ("queued", "running"):
        job = (await call(client, "status", progress, job_id=job["job_id"], wait_s=50)).structured_content
    return await call(client, "result", job_id=job["job_id"])


def test_a_client_searches_makes_and_revises_a_montage(material):
    command = ["-m", "cutgraph", "mcp", "--allow", str(material.folder)]
    shares = []

    async def progress(share, total, message):
        shares.append(share)

    async def session():
        async with Client(StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {"search", "start_edit", "status", "result", "revise", "cancel", "generate"}
            found = await finished(client, "search", videos=["my trip"], query="squares", limit=3)
            made = await finished(client, "start_edit", progress, videos=["my trip"], audio="song.wav", duration=4)
            edit_id = made.structured_content["edit_id"]
            return found, made, await finished(client, "revise", edit_id=edit_id, replace=[{"shot": 1}], aspect="1:1")

    found, made, revised = asyncio.run(session())
    assert len(found.structured_content["results"]) == 3
    assert len(set(shares)) > 2 and shares == sorted(shares) and shares[-1] == 1
    assert [block.type for block in made.content] == ["text", "image"]
    before, after = made.structured_content["clips"], revised.structured_content["clips"]
    assert before[0] != after[0] and before[1:] == after[1:]
    square = probe(Path(revised.structured_content["output"]))
    assert square.width == square.height


def test_generating_does_not_block_and_can_be_cancelled(video_service, material):
    statuses, video_service.statuses = video_service.statuses, [video_service.QUEUED]

    async def session():
        async with Client(build_server(Settings(allowed_folders=[material.folder]))) as client:
            job = (await call(client, "generate", prompt="rain")).structured_content
            while not (video_service.jobs and video_service.jobs[0].polls):
                job = (await call(client, "status", job_id=job["job_id"], wait_s=0.05)).structured_content
            assert (await client.call_tool("result", {"job_id": job["job_id"]})).is_error
            await call(client, "cancel", job_id=job["job_id"])
            job = (await call(client, "status", job_id=job["job_id"], wait_s=50)).structured_content
            assert job["status"] == "cancelled" and video_service.jobs[0].cancelled
            video_service.statuses = statuses
            return await finished(client, "generate", image="red.png", duration=3)

    assert Path(asyncio.run(session()).structured_content["path"]).is_file()


def test_mistakes_are_explained_and_start_nothing(video_service, material, tmp_path):
    (tmp_path / "link.wav").symlink_to(material.song)
    mistakes = [
        ("start_edit", {"videos": ["."], "audio": "link.wav"}, "outside the allowed folders"),
        ("search", {"videos": [str(material.take)], "query": "x"}, "outside the allowed folders"),
        ("generate", {"image": str(material.red)}, "outside the allowed folders"),
        ("generate", {"prompt": "rain", "duration": 99}, "duration"),
        ("revise", {"edit_id": str(tmp_path / "shot_point.json")}, "There is no edit"),
        ("status", {"job_id": "none"}, "There is no job"),
    ]

    async def session():
        async with Client(build_server(Settings(allowed_folders=[tmp_path]))) as client:
            return [await client.call_tool(tool, arguments) for tool, arguments, _ in mistakes]

    for answer, (*_, cause) in zip(asyncio.run(session()), mistakes, strict=True):
        assert answer.is_error and cause in answer.content[0].text
    assert not video_service.requests
