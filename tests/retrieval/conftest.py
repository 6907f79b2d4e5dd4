import shutil

import pytest

from cutgraph.perception.image_text import ImageTextModel
from cutgraph.retrieval.assets import register_asset
from cutgraph.retrieval.footage import open_footage
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings
from tests.retrieval.films import COLOURS, write_film


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path / "home")


@pytest.fixture
def store(settings):
    return Store(settings.home)


@pytest.fixture(scope="session")
def rainbow(tmp_path_factory):
    """Twelve shots of 2 s, which make three ranges: each of the six colours, and then each again."""
    return write_film(tmp_path_factory.mktemp("films") / "rainbow.mp4", [(name, 2) for name in [*COLOURS] * 2])


@pytest.fixture(scope="session")
def rainbow_home(rainbow, tmp_path_factory):
    return tmp_path_factory.mktemp("rainbow-home")


@pytest.fixture(scope="session")
def rainbow_footage(rainbow, rainbow_home):
    store = Store(rainbow_home)
    return open_footage(store, register_asset(store, [rainbow], None), Settings(home=rainbow_home))


@pytest.fixture
def indexed(store, rainbow, rainbow_home, rainbow_footage):
    """The rainbow's asset, already analysed in this test's own store."""
    shutil.copytree(rainbow_home, store.home)
    return register_asset(store, [rainbow], None)


@pytest.fixture
def embedded(monkeypatch):
    """The pictures that the real model is given from now on."""
    pictures, embed = [], ImageTextModel.embed_images

    def counting(self, images, **options):
        pictures.extend(images)
        return embed(self, images, **options)

    monkeypatch.setattr(ImageTextModel, "embed_images", counting)
    return pictures
