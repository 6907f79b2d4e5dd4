import shutil
from types import SimpleNamespace

import pytest

from cutgraph.settings import Settings
from tests.generation.servers import WanServer
from tests.web.client import running

KEY = "sk-configured-for-another-address"


@pytest.fixture(scope="package")
def files(media, tmp_path_factory):
    folder = tmp_path_factory.mktemp("allowed").resolve()
    return SimpleNamespace(
        folder=folder,
        video=str(shutil.copy(media / "footage/sintel_trailer_480p.mp4", folder / "sintel.mp4")),
        song=str(shutil.copy(media / "music/mdb_rock.wav", folder / "rock.wav")),
    )


@pytest.fixture(scope="package")
def wan():
    with WanServer() as server:
        yield server


@pytest.fixture(scope="package")
def site(files, wan, tmp_path_factory):
    """One store for the package, so that the footage is analysed once."""
    home = tmp_path_factory.mktemp("web-home")
    settings = Settings(
        home=home, allowed_folders=[files.folder], api_key=KEY, generation=wan.endpoint(), concurrency=2
    )
    with running(settings) as site:
        yield site


@pytest.fixture
def client(site):
    with site.client() as client:
        yield client
