import pytest

from tests.assistant.studio import material_in
from tests.generation.conftest import no_vendor_variables, seedance, server, wan  # noqa: F401


@pytest.fixture(scope="session")
def material(tmp_path_factory):
    return material_in(tmp_path_factory.getbasetemp() / "chat material")


@pytest.fixture
def video_service(wan, monkeypatch):  # noqa: F811
    """A Wan stand-in that the environment names."""
    for name, value in wan.environment.items():
        monkeypatch.setenv(name, value)
    return wan
