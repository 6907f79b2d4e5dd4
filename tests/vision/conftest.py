import pytest

from cutgraph.media.probe import probe
from cutgraph.media.reader import FrameReader
from cutgraph.perception.image_text import image_text_model
from cutgraph.settings import Settings

MOMENTS = {
    "big_buck_bunny_480p.mp4": {
        "meadow": 10.5,
        "rabbit on the right": 60,
        "rabbit's face": 66,
        "rabbit and squirrel": 140,
        "rabbit on the left": 246.5,
        "squirrel": 399.5,
        "credits with a character": 520,
    },
    "sintel_trailer_480p.mp4": {"girl": 15, "dragon": 33.5, "desert": 38, "logo": 44},
    "intel_one_by_one_person_detection.mp4": {"empty room": 0, "person": 28},
    "intel_car_detection.mp4": {"empty car park": 1, "car": 6.2},
}


@pytest.fixture(scope="session")
def model():
    return image_text_model(Settings().models_dir)


@pytest.fixture(scope="session")
def pictures(media):
    """Real frames, by what they show."""
    found = {}
    for name, moments in MOMENTS.items():
        path = media / "footage" / name
        info = probe(path)
        with FrameReader(path) as reader:
            for label, frame in zip(moments, reader.frames_at(moments.values()), strict=True):
                found[label] = frame.rgb(400, 400 * info.height // info.width)
    return found
