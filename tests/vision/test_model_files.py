import time
from concurrent.futures import ThreadPoolExecutor

import huggingface_hub.constants
import pytest

from cutgraph.errors import ModelError
from cutgraph.perception.model_files import compiled_folder, model_folder
from tests.vision.hub import hub_server

FILES = {"config.json": b"{}", "model.safetensors": b"weights" * 1000}


@pytest.fixture(autouse=True)
def empty_caches(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.mark.parametrize("subfolder", ["maker/model", "model"])
def test_a_users_folder_is_used_when_it_is_complete(tmp_path, subfolder):
    folder = tmp_path / subfolder
    folder.mkdir(parents=True)
    (folder / "config.json").write_text("{}")
    assert model_folder("maker/model", ["*.json"], tmp_path) == folder
    with pytest.raises(ModelError, match=r"lacks model\.safetensors"):
        model_folder("maker/model", list(FILES), tmp_path)


@pytest.fixture
def cached(tmp_path):
    """A model in the hub's cache, of which only the first file arrived."""
    repository = tmp_path / "hub" / "models--maker--model"
    snapshot = repository / "snapshots" / ("a" * 40)
    snapshot.mkdir(parents=True)
    (snapshot / "config.json").write_text("{}")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(snapshot.name)
    return snapshot


def test_a_cached_model_is_found_without_asking_the_hub(cached, monkeypatch):
    with hub_server(monkeypatch) as requests:
        assert model_folder("maker/model", ["config.json"], None) == cached
    assert requests == []


def test_a_download_that_was_cut_short_does_not_pass_for_whole(cached, monkeypatch):
    with hub_server(monkeypatch) as requests, pytest.raises(ModelError, match=r"Cannot download.*CUTGRAPH_MODELS_DIR"):
        model_folder("maker/model", list(FILES), None)
    assert requests


def test_a_failed_compile_leaves_nothing_that_passes_for_whole():
    def fail(folder):
        (folder / "half").touch()
        raise OSError("disk full")

    with pytest.raises(ModelError, match="disk full"):
        compiled_folder("key", fail)
    folder = compiled_folder("key", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_callers_that_start_together_compile_once():
    builds = []

    def build(folder):
        builds.append(folder)
        time.sleep(0.2)
        (folder / "model").write_text("whole")

    with ThreadPoolExecutor(4) as pool:
        contents = list(pool.map(lambda _: (compiled_folder("key", build) / "model").read_text(), range(4)))
    assert contents == ["whole"] * 4
    assert len(builds) == 1
