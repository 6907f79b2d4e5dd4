"""Fixtures for every test: the shared media, and an environment that names no model."""

import os
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Idle BLAS threads spin on cores that other tests need.

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "media").is_dir():
        pytest.skip("needs the real footage and songs in ../shared/media")
    return SHARED


@pytest.fixture(scope="session")
def media(shared):
    return shared / "media"


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """One store for the whole run, so that each file is analysed once. Tests of the store set their own."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CUTGRAPH_") and name != "CUTGRAPH_MODELS_DIR"]:
            patch.delenv(name)
        home = tmp_path_factory.mktemp("home")
        patch.setenv("CUTGRAPH_HOME", str(home))
        yield home
