import pytest

from cutgraph.perception.music.analysis import analyse_music
from examples.song import synthesise_song


@pytest.fixture(scope="package")
def song(tmp_path_factory):
    """Twelve seconds at 120 BPM, beginning on a downbeat."""
    path = tmp_path_factory.mktemp("music") / "song.wav"
    synthesise_song(path, seconds=12)
    return path


@pytest.fixture(scope="package")
def heard(song):
    return analyse_music(song)
