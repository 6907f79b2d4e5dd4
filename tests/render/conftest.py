import pytest

from tests.render.studio import counting_video, tone, write_song


@pytest.fixture(scope="package")
def song(tmp_path_factory):
    return write_song(tmp_path_factory.mktemp("song") / "song.wav", tone(220, 10))


@pytest.fixture(scope="package")
def counter(tmp_path_factory):
    """Five seconds at 24 fps, tagged with a place."""
    return counting_video(tmp_path_factory.mktemp("footage") / "counter.mp4", metadata={"location": "+48.85+002.35/"})
