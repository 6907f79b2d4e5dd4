"""The life of a task on both services: failures, restarts, stops and downloads."""

import os
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest

from cutgraph import stop
from cutgraph.errors import InputError, ModelError, StoppedError
from cutgraph.generation.clips import cancel_clip, generate_clip, resume_clip, unfinished_clips
from cutgraph.generation.request import ClipRequest
from cutgraph.generation.service import GenerationError
from tests.generation.servers import KEY, QUICK, WanServer, clip_bytes
from tests.loopback import HANG_UP, Http

FOG = ClipRequest("fog", duration_s=4)
IMPATIENT = QUICK.model_copy(update={"timeout_s": 0.001})


@pytest.fixture
def generate(tmp_path):
    return lambda server, **options: generate_clip(FOG, server.endpoint(), tmp_path, **{"options": QUICK, **options})


def stored_text(folder):
    return "".join(path.read_text() for path in folder.glob("*.json"))


def test_a_clip_is_made_downloaded_and_measured(server, generate, tmp_path):
    progress = []
    clip = generate(server, on_progress=progress.append)
    assert clip.path.read_bytes() == clip_bytes(0, 4, 16 / 9)
    assert (clip.size_bytes, clip.duration_s) == (clip.path.stat().st_size, pytest.approx(4, abs=0.1))
    assert progress == sorted(progress) and progress[0] < progress[-1] == 1
    assert unfinished_clips(tmp_path) == [] and KEY not in stored_text(tmp_path)
    assert generate(server).path.read_bytes() != clip.path.read_bytes()


def test_one_id_buys_one_clip(wan, generate, tmp_path):
    with stop.WorkerPool(3) as pool:
        clips = list(pool.map(lambda _: generate(wan, clip_id="shot-4"), range(3)))
    assert clips[0] == clips[1] == clips[2] and len(wan.jobs) == 1
    with pytest.raises(InputError, match="another request"):
        generate_clip(ClipRequest("rain"), wan.endpoint(), tmp_path, clip_id="shot-4")
    for clip_id in ("../shot-4", "shot-5"):
        with pytest.raises(InputError, match="shot-"):
            resume_clip(clip_id, None, tmp_path)


def test_a_wrong_key_or_model_stops_at_once(server, tmp_path):
    wrong_key = server.endpoint().model_validate({**server.endpoint().model_dump(), "api_key": "sk-wrong-key"})
    for endpoint, complaint in [(wrong_key, "refused the key"), (server.endpoint(server.MODEL + "x"), "no such model")]:
        with pytest.raises(ModelError, match=complaint) as raised:
            generate_clip(FOG, endpoint, tmp_path, options=QUICK)
        assert "sk-wrong-key" not in str(raised.value)
    assert len(server.requests) == 2 and unfinished_clips(tmp_path) == []


def test_a_throttled_create_is_sent_again_but_not_for_ever(server, generate):
    server.create_faults = [server.error(429, "Throttling")] * 6
    with pytest.raises(GenerationError, match="too busy"):
        generate(server)
    assert generate(server).path
    assert (len(server.creates), len(server.jobs)) == (7, 1)


@pytest.mark.parametrize(("status", "code"), [(400, "InputTextSensitiveContentDetected"), (429, "SetLimitExceeded")])
def test_a_refused_create_is_not_sent_again(seedance, generate, status, code):
    seedance.create_faults = [seedance.error(status, code)]
    with pytest.raises(GenerationError, match=code):
        generate(seedance)
    assert len(seedance.creates) == 1


def test_a_closed_service_is_named(generate, tmp_path):
    with WanServer() as wan:
        pass
    with pytest.raises(GenerationError, match="cannot be reached"):
        generate(wan)
    assert unfinished_clips(tmp_path) == []


@pytest.mark.parametrize("lost", [HANG_UP, Http(500, {}), Http(200, b"<html>"), Http(200, {}), "silence"])
def test_a_create_that_may_have_been_accepted_is_never_sent_again(server, generate, lost):
    server.lost_replies = [lambda: server.closing.wait() and HANG_UP] if lost == "silence" else [lost]
    options = QUICK.model_copy(update={"request_timeout_s": 0.5})
    for _ in range(2):
        with pytest.raises(GenerationError, match="may have been accepted"):
            generate(server, clip_id="once", options=options)
    assert len(server.creates) == 1


def test_failed_polls_and_new_statuses_are_ridden_out(server, generate):
    server.poll_faults = [HANG_UP, Http(502, b"<html>"), server.error(429, "Throttling"), Http(200, []), Http(404, {})]
    server.statuses = ["SUSPENDED"] * 7 + [server.SUCCEEDED]
    assert generate(server).path and len(server.creates) == 1


@pytest.mark.parametrize(
    ("service", "status", "reason"),
    [
        ("wan", "FAILED", "DataInspectionFailed: moderated"),
        ("wan", "CANCELED", "cancelled"),
        ("wan", "UNKNOWN", "forgotten"),
        ("seedance", "failed", "SensitiveContentDetected: moderated"),
        ("seedance", "cancelled", "cancelled"),
        ("seedance", "expired", "waited too long"),
    ],
)
def test_a_failed_task_gives_its_reason(request, generate, tmp_path, service, status, reason):
    server = request.getfixturevalue(service)
    server.statuses = [server.RUNNING, status]
    with pytest.raises(GenerationError, match=reason) as raised:
        generate(server)
    assert KEY not in str(raised.value) + stored_text(tmp_path) and unfinished_clips(tmp_path) == []


def test_asking_again_after_a_time_out_or_a_refused_key_waits_for_the_same_task(server, generate):
    with pytest.raises(GenerationError, match="not ready after"):
        generate(server, options=IMPATIENT)
    server.poll_faults = [server.error(401, server.BAD_KEY)] * 3
    with pytest.raises(ModelError, match="refused the key"):
        generate(server)
    assert generate(server).path and len(server.creates) == 1


@pytest.mark.parametrize("moment", ["poll_faults", "lost_replies"])
def test_a_killed_process_never_causes_a_second_create(wan, generate, tmp_path, moment):
    arrived = threading.Event()
    getattr(wan, moment).append(lambda: arrived.set() or (wan.closing.wait() and HANG_UP))
    code = (
        "import sys, pathlib; from cutgraph.generation.clips import *; from cutgraph.settings import Settings;"
        "generate_clip(ClipRequest('fog', duration_s=4), Settings().generation, pathlib.Path(sys.argv[1]))"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], env=os.environ | wan.environment) as process:
        assert arrived.wait(120)
        process.kill()
    [task] = unfinished_clips(tmp_path)
    if moment == "poll_faults":
        assert resume_clip(task.id, wan.endpoint(), tmp_path, options=QUICK).path
    else:
        with pytest.raises(GenerationError, match="may have been accepted"):
            generate(wan)
    assert len(wan.creates) == 1


def test_a_task_is_resumed_only_with_the_key_for_its_own_address(wan, seedance, generate, tmp_path):
    with pytest.raises(GenerationError):
        generate(wan, clip_id="slow", options=IMPATIENT)
    before = len(wan.requests)
    with pytest.raises(ModelError, match="choose that to resume"):
        resume_clip("slow", seedance.endpoint(), tmp_path)
    assert (len(wan.requests), seedance.requests) == (before, [])


@pytest.mark.parametrize("status", ["QUEUED", "RUNNING", "SUCCEEDED"])
def test_stopping_cancels_a_waiting_task_and_keeps_a_started_one(server, generate, tmp_path, status):
    token = stop.StopToken()
    server.statuses = [server.QUEUED, getattr(server, status)]
    with stop.watching(token), pytest.raises(StoppedError):
        generate(server, on_progress=lambda _: token.set())
    assert server.jobs[0].cancelled == (status == "QUEUED")
    assert len(unfinished_clips(tmp_path)) == (status != "QUEUED")


def test_a_task_left_behind_can_be_cancelled(server, generate, tmp_path):
    server.statuses = [server.QUEUED]
    with pytest.raises(GenerationError):
        generate(server, clip_id="slow", options=IMPATIENT)
    assert cancel_clip("slow", server.endpoint(), tmp_path) and server.jobs[0].cancelled


@pytest.mark.parametrize(
    "fault", [Http(503, b""), Http(200, b"<html>Sign in</html>"), Http(200, b"part", {"Content-Length": 999}), HANG_UP]
)
def test_a_failed_download_leaves_the_link_and_asking_again_retries_it(wan, generate, tmp_path, fault):
    wan.storage.faults = [fault] * 4
    clip = generate(wan)
    assert (clip.path, clip.url, list(tmp_path.glob("*.mp4"))) == (None, wan.link(0), [])
    assert clip.download_problem
    assert timedelta(hours=23) < datetime.fromisoformat(clip.expires_at) - datetime.now(UTC) <= timedelta(hours=24)
    again = generate(wan)
    assert (again.id, again.path.exists(), again.download_problem, len(wan.creates)) == (clip.id, True, None, 1)


def test_a_download_follows_redirects_and_needs_no_endpoint(seedance, generate, tmp_path):
    clip = generate(seedance)
    clip.path.unlink()
    seedance.storage.faults = [Http(302, b"", {"Location": seedance.link(0)})]
    assert resume_clip(clip.id, None, tmp_path) == clip


def test_an_expired_link_and_an_endless_file_are_given_up(wan, generate, tmp_path, monkeypatch):
    monkeypatch.setattr("cutgraph.generation.download.MAX_CLIP_BYTES", 100)
    clip = generate(wan)
    assert "larger than the limit" in clip.download_problem
    monkeypatch.setattr("cutgraph.generation.tasks.LINK_LIFETIME", timedelta(0))
    with pytest.raises(GenerationError, match="expired at"):
        resume_clip(clip.id, None, tmp_path, options=QUICK)
