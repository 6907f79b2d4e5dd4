"""Analysis on a real Dask cluster, and the index on a real Chroma server, all on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from cutgraph.errors import CutgraphError, InputError
from cutgraph.retrieval.assets import register_asset
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.indexing import index_footage
from cutgraph.retrieval.scene_index import SceneIndex
from tests.loopback import HANG_UP, LoopbackServer
from tests.retrieval.films import snapshot

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")

PROGRAMS = Path(sys.executable).parent
ONLY_LOOPBACK = ["--host", "127.0.0.1"]
NO_DASHBOARD = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(ConnectionError):
            if answer := condition():
                return answer
        time.sleep(0.02)
    raise TimeoutError


def wait_for_port(port):
    wait_until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)


@pytest.fixture
def launch(tmp_path):
    with ExitStack() as running:

        def launch(program, *arguments):
            command = [PROGRAMS / program, *map(str, arguments)]
            process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            running.enter_context(process)
            running.callback(process.kill)
            return process

        yield launch


@pytest.fixture
def silent_port():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_cluster_that_loses_a_worker_gives_the_local_index(
    launch, store, settings, rainbow, rainbow_footage, embedded, tmp_path
):
    port = free_port()
    settings.scheduler = f"tcp://127.0.0.1:{port}"
    launch("dask", "scheduler", "--port", port, *ONLY_LOOPBACK, *NO_DASHBOARD)
    wait_for_port(port)
    options = ["--nthreads", 1, "--no-nanny", "--local-directory", tmp_path, *ONLY_LOOPBACK, *NO_DASHBOARD]
    workers = {name: launch("dask", "worker", settings.scheduler, "--name", name, *options) for name in "ab"}

    with distributed.Client(settings.scheduler, set_as_default=False) as observer:
        observer.wait_for_workers(2, timeout=120)
        names = {address: worker["name"] for address, worker in observer.scheduler_info()["workers"].items()}

        def kill_a_busy_worker(share_done):
            if len(workers) == 2:
                busy = wait_until(lambda: [address for address, tasks in observer.processing().items() if tasks])
                workers.pop(names[busy[0]]).kill()

        footage = open_footage(store, register_asset(store, [rainbow], None), settings, kill_a_busy_worker)

    assert len(workers) == 1
    assert not embedded
    assert snapshot(footage) == snapshot(rainbow_footage)


def test_a_chroma_server_answers_like_the_embedded_index_and_is_refilled(
    launch, store, settings, indexed, rainbow_footage, tmp_path
):
    import chromadb

    port = free_port()
    settings.chroma_url = f"http://127.0.0.1:{port}"
    server = launch("chroma", "run", "--path", tmp_path / "chroma", "--port", port, *ONLY_LOOPBACK)
    wait_for_port(port)
    index_footage(store, indexed, settings)
    (collection,) = chromadb.HttpClient(settings.chroma_url).list_collections()
    assert collection.count() == 12

    footage, query = open_footage(store, indexed, settings), rainbow_footage.vectors[2]
    assert footage.nearest(query, 5) == rainbow_footage.nearest(query, 5)
    assert footage.nearest(query, 5, among=[1, 7]) == rainbow_footage.nearest(query, 5, among=[1, 7])

    collection.delete(ids=["2", "8"])
    assert SceneIndex(footage.vectors, settings.chroma_url).nearest(query, 5, None) == rainbow_footage.nearest(query, 5)

    server.kill()
    server.wait()
    with pytest.raises(CutgraphError, match="the Chroma server cannot be used"):
        footage.nearest(query, 5)


def test_a_chroma_server_that_hangs_is_named(rainbow_footage, monkeypatch):
    monkeypatch.setattr("cutgraph.retrieval.scene_index.SERVER_TIMEOUT_S", 0.5)

    class Hanging(LoopbackServer):
        def respond(self, received):
            self.closing.wait()
            return HANG_UP

    with Hanging() as server, pytest.raises(CutgraphError, match=f"{server.origin}: .* timed out"):
        SceneIndex(rainbow_footage.vectors, server.origin).filled()


def test_an_absent_scheduler_is_named(store, settings, rainbow, silent_port):
    settings.scheduler = f"tcp://127.0.0.1:{silent_port}"
    with pytest.raises(InputError, match=f"{silent_port}: no Dask scheduler answers"):
        index_footage(store, register_asset(store, [rainbow], None), settings)
