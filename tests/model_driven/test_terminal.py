"""The command line with a chat model: its questions, and an edit that is killed part way."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter

from typer.testing import CliRunner

from cutgraph.interfaces.cli.app import app
from tests.model_driven import sensible_model as model
from tests.model_driven.small_job import full_timeline


def edit_arguments(job, output):
    return [
        "edit",
        *(word for video in job["videos"] for word in ("--video", video)),
        *("--audio", job["audio"], "--instruction", job["instruction"], "--duration", str(job["duration"])),
        *("--output", str(output), "--json"),
    ]


def test_both_questions_are_answered_at_the_terminal(serve, job, tmp_path, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # The command would keep pytest's Ctrl-C.
    server = serve(**model.FAILS_EVERY_REVIEW)
    arguments = [*edit_arguments(job, tmp_path / "out.mp4"), "--approve-plan", "--on-fail", "ask-user"]
    typed = '{"slots": [{"index": 0, "content": "a butterfly"}]}\naccept\n'
    ran = CliRunner().invoke(app, arguments, input=typed, env=server.environment, catch_exceptions=False)
    assert ran.exit_code == 0, ran.stderr
    assert "Approve this plan?" in ran.stderr and "rerun / accept / abort" in ran.stderr
    assert full_timeline(json.loads(ran.stdout)).slots[0].content == "a butterfly"

    unattended = CliRunner().invoke(app, [*arguments, "--overwrite"], env=server.environment)
    assert unattended.exit_code == 1 and "standard input is closed" in unattended.stderr


def test_a_killed_edit_resumes_without_paying_again(serve, job, tmp_path):
    unanswered = []

    def kill_before_the_first_commit(call):
        if len(call.tool_results) == 2 and not unanswered:
            unanswered.append(json.dumps(call.body))
            process.send_signal(signal.SIGKILL)
        return model.editor(call)

    server = serve(editor=kill_before_the_first_commit)
    command = [sys.executable, "-m", "cutgraph", *edit_arguments(job, tmp_path / "out.mp4"), "--no-parallel"]
    process = subprocess.Popen(command, env=os.environ | server.environment)
    assert process.wait() == -signal.SIGKILL

    resumed = subprocess.run(command, env=os.environ | server.environment, capture_output=True, text=True)
    assert resumed.returncode == 0, resumed.stderr
    result = json.loads(resumed.stdout)
    full_timeline(result)
    sent = Counter(json.dumps(call.body) for call in server.calls)
    assert [body for body, times in sent.items() if times > 1] == unanswered
    assert result["usage"]["calls"] == len(server.calls) and (tmp_path / "out.mp4").exists()
