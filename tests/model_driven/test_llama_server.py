"""A whole edit against a real llama-server and a very weak model. Opt-in: docs/chat-models.md says how."""

import json
import os
import subprocess
import sys

import pytest

from cutgraph.graph.runner import run
from cutgraph.settings import Settings

ADDRESS = os.environ.get("LLAMA_SERVER_URL")
MOST_CALLS = 36


@pytest.mark.skipif(not ADDRESS, reason="opt-in: set LLAMA_SERVER_URL to a running llama-server")
@pytest.mark.timeout(3600)
def test_a_real_server_drives_an_edit_that_passes_the_montage_check(job, shared, tmp_path):
    song = shared / "media" / "music" / "fof_sectoid_feelings.ogg"
    request = job | {"audio": str(song), "duration": 10, "protagonist": "a big rabbit", "max_reruns": 0}
    settings = Settings(model="small", base_url=ADDRESS, max_calls=MOST_CALLS, timeout_s=600, concurrency=1)
    result = run(request | {"until": "render", "output": str(tmp_path / "montage.mp4")}, settings)
    print(json.dumps({key: result[key] for key in ("usage", "filled_by", "warnings")}, indent=1))

    usage = result["usage"]
    assert usage["calls"] <= MOST_CALLS and usage["images"] and usage["output_tokens"]
    assert {"model", "both"} & set(result["filled_by"].values()) and "editor" in usage["by_agent"]
    check = [sys.executable, shared / "checks" / "measure_montage.py", result["output"], song]
    measured = subprocess.run(
        [*check, "--beats", song.with_suffix(".beats"), "--min-cuts", "3"], capture_output=True, text=True
    )
    print(measured.stdout)
    assert measured.returncode == 0, measured.stdout + measured.stderr
