"""The store after a kill, a full disk, damage or a stop, and under four processes at once."""

import json
import signal
import subprocess
import sys

import pytest

from cutgraph import stop
from cutgraph.errors import StoppedError
from cutgraph.retrieval.assets import register_asset
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.inventory import list_assets
from tests.retrieval.films import snapshot

PREAMBLE = """
import json, os, resource, signal, sys
from pathlib import Path
from cutgraph.retrieval.assets import register_asset
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings

settings = Settings(home=sys.argv[1], concurrency=1)
store = Store(settings.home)
asset = register_asset(store, [Path(sys.argv[2])], None)
"""


def start(program, store, film):
    command = [sys.executable, "-c", PREAMBLE + program, store.home, film]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def reopened(store, settings, film):
    assert len(list_assets(store)) == 1
    return snapshot(open_footage(store, register_asset(store, [film], None), settings))


def test_after_a_kill_the_next_run_goes_on_from_the_finished_ranges(
    store, settings, rainbow, rainbow_footage, embedded
):
    program = "open_footage(store, asset, settings, lambda done: done > 0.6 and os.kill(os.getpid(), signal.SIGKILL))"
    killed = start(program, store, rainbow)
    killed.communicate()
    assert killed.returncode == -signal.SIGKILL
    assert reopened(store, settings, rainbow) == snapshot(rainbow_footage)
    assert len(embedded) == 4


def test_a_full_disk_leaves_no_half_written_range(store, settings, indexed, rainbow, rainbow_footage):
    lost = max(store.files_dir.rglob("*.npz"))
    lost.unlink()
    program = "resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)); open_footage(store, asset, settings)"
    assert "File too large" in start(program, store, rainbow).communicate()[1]
    assert not lost.exists()
    assert not list(store.home.rglob(".partial*"))
    assert reopened(store, settings, rainbow) == snapshot(rainbow_footage)


def test_damaged_analysis_is_made_again(store, settings, indexed, rainbow, rainbow_footage, embedded):
    for damaged in [min(store.files_dir.rglob("*.npz")), *store.home.rglob("*.json")]:
        damaged.write_bytes(damaged.read_bytes()[:-30])
    register_asset(store, [rainbow], None)
    assert reopened(store, settings, rainbow) == snapshot(rainbow_footage)
    assert len(embedded) == 4


def test_a_stop_ends_the_analysis_and_keeps_what_was_finished(store, settings, rainbow, embedded):
    token, settings.concurrency = stop.StopToken(), 1
    asset = register_asset(store, [rainbow], None)
    with stop.watching(token), pytest.raises(StoppedError):
        open_footage(store, asset, settings, lambda share_done: share_done > 0 and token.set())
    assert len(embedded) < 8
    assert len(list(store.files_dir.rglob("*.npz"))) == 1


def test_four_processes_share_one_store(store, rainbow, rainbow_footage):
    program = (
        "footage = open_footage(store, asset, settings); print(json.dumps(footage.nearest(footage.vectors[4], 5)))"
    )
    outputs = [process.communicate() for process in [start(program, store, rainbow) for _ in range(4)]]
    expected = json.dumps(rainbow_footage.nearest(rainbow_footage.vectors[4], 5))
    assert outputs == [(expected + "\n", "")] * 4
