import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cutgraph.errors import CutgraphError
from cutgraph.graph.runner import run
from cutgraph.interfaces.cli.app import app
from cutgraph.media.probe import probe
from tests.assistant.studio import Person
from tests.generation.servers import KEY
from tests.loopback import Http


@pytest.fixture
def cutgraph(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *arguments: None)  # Ctrl-C stays pytest's.

    def invoke(*arguments):
        return json.loads(CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False).stdout)

    return invoke


def generated_in(result):
    return {clip["source"] for clip in result["clips"] if Path(clip["source"]).parent.name == "generated"}


def test_generate_writes_a_clip(cutgraph, wan, material, tmp_path, monkeypatch):
    monkeypatch.setenv("CUTGRAPH_GENERATION_API_KEY", KEY)
    monkeypatch.setenv("CUTGRAPH_GENERATION_POLL_INTERVAL_S", "0.005")
    command = ["generate", "fog", "--model", wan.MODEL, "--base-url", wan.url, "--image", material.red]
    command += ["--duration", "3s", "--extra", "watermark=true", "-o", tmp_path / "fog.mp4"]
    assert probe(Path(cutgraph(*command)["output"])).duration_s == pytest.approx(3, abs=0.1)
    assert wan.jobs[0].picture and wan.jobs[0].body["parameters"]["watermark"] is True
    assert "already exists" in cutgraph(*command)["error"] and len(wan.jobs) == 1


def test_generate_retries_a_download_for_nothing(cutgraph, video_service):
    video_service.storage.faults += [Http(503, {})] * 3
    assert video_service.storage.origin in cutgraph("generate", "mist")["error"]
    assert Path(cutgraph("generate", "mist")["output"]).exists() and len(video_service.jobs) == 1


@pytest.mark.parametrize("option", ["--resume", "--cancel"])
def test_a_clip_left_waiting_is_resumed_or_cancelled_by_its_id(cutgraph, video_service, monkeypatch, option):
    finishing, video_service.statuses = video_service.statuses, [video_service.QUEUED]
    with monkeypatch.context() as impatient:
        impatient.setenv("CUTGRAPH_GENERATION_TIMEOUT_S", "0.001")
        clip_id = re.search(r"clip-\w+", cutgraph("generate", option[2:])["error"])[0]
    if option == "--resume":
        video_service.statuses = finishing
        assert Path(cutgraph("generate", option, clip_id)["output"]).exists()
        assert "no longer queued" in cutgraph("generate", "--cancel", clip_id)["error"]
    else:
        assert cutgraph("generate", option, clip_id) == {"cancelled": clip_id}
    assert [job.cancelled for job in video_service.jobs] == [option == "--cancel"]


def test_with_no_footage_a_montage_is_made_of_generated_clips(cutgraph, video_service, material):
    result = cutgraph(
        "edit", "--audio", material.song, "--instruction", "a desert, then a glacier", "--duration", 6, "--generate", 2
    )
    assert ["desert" in job.body["input"]["prompt"] for job in video_service.jobs] == [True, False]
    assert len(generated_in(result)) == 2 and probe(Path(result["output"])).duration_s == pytest.approx(6, abs=1)


def test_in_a_chat_only_what_the_footage_lacks_is_bought_and_only_once(video_service, material):
    person = Person(allowed_folders=[material.folder])
    first = person.says('Cut "my trip" to song.wav, 6 seconds: a giraffe. Generate 1 clip for what is missing.')
    (job,) = video_service.jobs
    assert "giraffe" in job.body["input"]["prompt"]
    for reply in (first, person.says("faster")):
        record = person.settings.home / "edits" / reply.video["edit_id"] / "shot_point.json"
        assert any("generated" in source["path"] for source in json.loads(record.read_text())["sources"])
    record = person.settings.home / "edits" / first.video["edit_id"] / "shot_point.json"
    assert generated_in(json.loads(record.read_text())) and len(video_service.jobs) == 1


def test_nothing_is_bought_when_nothing_is_missing(video_service, material):
    result = run({"videos": material.footage, "audio": material.song, "duration": 4, "generate": 3, "until": "plan"})
    assert not video_service.requests and any("nothing was generated" in line for line in result["warnings"])


def test_a_run_that_failed_to_download_pays_no_second_time(video_service, material):
    video_service.storage.faults += [Http(503, {})] * 3
    request = {"audio": material.song, "instruction": "dunes", "duration": 4, "generate": 1, "until": "plan"}
    with pytest.raises(CutgraphError, match="not downloaded"):
        run(request)
    assert run(request)["shot_plan"] and len(video_service.jobs) == 1
