import pytest
from PIL import Image

from tests.generation.servers import SeedanceServer, WanServer


@pytest.fixture(autouse=True)
def no_vendor_variables(monkeypatch):
    for name in ("DASHSCOPE_API_KEY", "DASHSCOPE_BASE_URL", "ARK_API_KEY", "ARK_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def wan():
    with WanServer() as server:
        yield server


@pytest.fixture
def seedance():
    with SeedanceServer() as server:
        yield server


@pytest.fixture(params=["wan", "seedance"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def frame(tmp_path_factory):
    """Too small for either service, and with the alpha channel that Wan refuses."""
    path = tmp_path_factory.mktemp("frame") / "frame.png"
    Image.new("RGBA", (200, 100), (200, 30, 30, 255)).save(path)
    return path
