"""Looking at the chosen frames of a run of shots: a vector, a thumbnail and picture measures for each.

`sample_shots` is pure. Its arguments and its result pickle, so it can run on any machine that sees the file.
"""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from cutgraph.media.probe import MediaInfo
from cutgraph.media.reader import FrameReader
from cutgraph.media.sheets import jpeg_bytes
from cutgraph.perception.image_text import image_text_model
from cutgraph.perception.picture import measure_picture
from cutgraph.perception.shots import PlannedShot

THUMBNAIL_WIDTHS = {"landscape": 400, "portrait": 320}
_BLANK_SPREAD = 8  # grey levels; below this a frame shows next to nothing
_DIM_SPREAD = 22
_CLEARER = 1.4
_LAYOUT_SIZE = (8, 5)
_GLANCE_SIZE = (32, 18)
_SAME_PICTURE_LEVELS = 20  # in every cell of a glance, so that one small figure entering a still scene counts


class Samples(NamedTuple):
    """One row for each shot."""

    times_s: np.ndarray
    vectors: np.ndarray
    measures: np.ndarray
    layouts: np.ndarray
    """From `layout_of`, shaped (shots, cells, 3)."""
    jpegs: list[bytes]


class _Seen(NamedTuple):
    time_s: float
    image: np.ndarray


def sample_shots(path: Path, info: MediaInfo, shots: list[PlannedShot], models_dir: Path | None) -> Samples:
    with FrameReader(path) as reader:
        size = _thumbnail_size(info)
        frames = reader.frames_at([shot.sample_s for shot in shots], draft=True)
        seen = [_Seen(shot.sample_s, frame.rgb(*size)) for shot, frame in zip(shots, frames, strict=True)]
        _look_past_fades(reader, shots, seen, size)
    images = [frame.image for frame in seen]
    return Samples(
        times_s=np.array([frame.time_s for frame in seen]),
        vectors=_embed_each_picture_once(images, models_dir),
        measures=np.array([measure_picture(image) for image in images]),
        layouts=np.array([layout_of(image) for image in images]),
        jpegs=[jpeg_bytes(Image.fromarray(image)) for image in images],
    )


def layout_of(image: np.ndarray) -> np.ndarray:
    """The picture as a few RGB cells: where it is light and dark, and in which colours."""
    return _glance(image, _LAYOUT_SIZE).reshape(-1, 3)


def _thumbnail_size(info: MediaInfo) -> tuple[int, int]:
    width = THUMBNAIL_WIDTHS["landscape" if info.width > info.height else "portrait"]
    return width, 2 * int(np.clip(round(width * info.height / info.width / 2), 16, 640))


def _look_past_fades(reader: FrameReader, shots: list[PlannedShot], seen: list[_Seen], size: tuple[int, int]) -> None:
    """Replace a frame that shows little, such as the black start of a fade-in, with a clearer one of its shot."""
    retries = [
        (number, shot.time_at(share))
        for number, shot in enumerate(shots)
        for share in _shares_to_try(shot, _spread(seen[number].image))
    ]
    frames = reader.frames_at([time_s for _, time_s in retries], draft=True)
    for (number, time_s), frame in zip(retries, frames, strict=True):
        image = frame.rgb(*size)
        if _spread(image) > _CLEARER * _spread(seen[number].image) + 1:
            seen[number] = _Seen(time_s, image)


def _shares_to_try(shot: PlannedShot, spread: float) -> tuple[float, ...]:
    if shot.is_cheap and spread < _DIM_SPREAD:
        return 0.2, 0.8
    if spread < _BLANK_SPREAD and shot.sample_s < shot.time_at(0.25):
        return (0.5,)
    return ()


def _glance(image: np.ndarray, size: tuple[int, int] = _GLANCE_SIZE) -> np.ndarray:
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _spread(image: np.ndarray) -> float:
    return float(_glance(image).std(axis=(0, 1)).max())


def _embed_each_picture_once(images: list[np.ndarray], models_dir: Path | None) -> np.ndarray:
    """One at a time, on this thread: the caller's tasks already fill the cores."""
    model = image_text_model(models_dir)
    vectors: list[np.ndarray] = []
    embedded = None
    for image in images:
        glance = _glance(image)
        if embedded is not None and cv2.absdiff(glance, embedded).max() <= _SAME_PICTURE_LEVELS:
            vectors.append(vectors[-1])
        else:
            vectors.append(model.embed_images([image], fast=True)[0])
            embedded = glance
    return np.array(vectors)
