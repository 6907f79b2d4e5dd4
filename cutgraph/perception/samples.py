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
_GLANCE_SIZE = (32, 18)
_SAME_PICTURE_LEVELS = 10  # in every cell of a glance, so that one small figure entering a still scene counts


class Samples(NamedTuple):
    """One row for each shot."""

    times_s: np.ndarray
    vectors: np.ndarray
    measures: np.ndarray
    jpegs: list[bytes]


class _Seen(NamedTuple):
    time_s: float
    image: np.ndarray


def sample_shots(path: Path, info: MediaInfo, shots: list[PlannedShot], models_dir: Path | None) -> Samples:
    with FrameReader(path) as reader:
        size = _thumbnail_size(info)
        frames = reader.frames_at([shot.sample_s for shot in shots], draft=True)
        seen = [_Seen(shot.sample_s, frame.rgb(*size)) for shot, frame in zip(shots, frames, strict=True)]
        _look_past_blanks(reader, shots, seen, size)
    images = [frame.image for frame in seen]
    return Samples(
        times_s=np.array([frame.time_s for frame in seen]),
        vectors=_embed_each_picture_once(images, models_dir),
        measures=np.array([measure_picture(image) for image in images]),
        jpegs=[jpeg_bytes(Image.fromarray(image)) for image in images],
    )


def _thumbnail_size(info: MediaInfo) -> tuple[int, int]:
    width = THUMBNAIL_WIDTHS["landscape" if info.width > info.height else "portrait"]
    return width, 2 * int(np.clip(round(width * info.height / info.width / 2), 16, 640))


def _look_past_blanks(reader: FrameReader, shots: list[PlannedShot], seen: list[_Seen], size: tuple[int, int]) -> None:
    """A shot that fades in starts blank, and often on a keyframe. Its middle stands for it better."""
    blanks = [
        number
        for number, (shot, frame) in enumerate(zip(shots, seen, strict=True))
        if shot.after_cut and shot.middle_s > frame.time_s + 0.1 and _spread(frame.image) < _BLANK_SPREAD
    ]
    middles = reader.frames_at([shots[number].middle_s for number in blanks], draft=True)
    for number, frame in zip(blanks, middles, strict=True):
        image = frame.rgb(*size)
        if _spread(image) > _spread(seen[number].image):
            seen[number] = _Seen(shots[number].middle_s, image)


def _glance(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, _GLANCE_SIZE, interpolation=cv2.INTER_AREA)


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
