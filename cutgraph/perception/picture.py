"""Plain measures of one picture, and the part of a frame that is picture rather than black bars."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from cutgraph.timeline import Box

_MEASURED_SHORT_SIDE = 162  # px; at one size, a measure means the same for every source
_TILES = 4
_BLUR_TAPS = 7
_NOISE_STEP = 0.6  # grey levels between neighbours that compression alone explains
_BAR_LEVEL = 14  # the brightest that a black bar is, on average
_BAR_SPECK_LEVEL = 40
_PICTURE_EDGE_STEP = 10


class PictureMeasures(NamedTuple):
    """Each from 0 to 1. A well-made picture has about 0.45, 0.5, 0.7 and 0.45."""

    brightness: float
    contrast: float
    sharpness: float
    colourfulness: float


def measure_picture(image: np.ndarray) -> PictureMeasures:
    """Measure an RGB picture, less its black bars. Sharpness under about 0.25 is visible blur."""
    image = _shrunk(image, _MEASURED_SHORT_SIDE)
    image = cropped(image, picture_area([image]))
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return PictureMeasures(*exposure(grey), sharpness(grey), _colourfulness(image))


def _shrunk(image: np.ndarray, short_side: int) -> np.ndarray:
    height, width = image.shape[:2]
    scale = short_side / min(height, width)
    if scale >= 1:
        return image
    return cv2.resize(image, (round(width * scale), round(height * scale)), interpolation=cv2.INTER_AREA)


def cropped(image: np.ndarray, box: Box) -> np.ndarray:
    height, width = image.shape[:2]
    return image[
        round(box.top * height) : round(box.bottom * height), round(box.left * width) : round(box.right * width)
    ]


def exposure(grey: np.ndarray) -> tuple[float, float]:
    """Brightness and contrast."""
    mean, deviation = cv2.meanStdDev(grey)
    return mean.item() / 255, min(deviation.item() / 100, 1.0)


def sharpness(grey: np.ndarray) -> float:
    """How much of the edges' steepness a further blur would take away, so exposure does not matter.

    The sharpest parts count, since a soft background is no fault. The softer direction counts, since motion blurs one.
    """
    picture = grey.astype(np.float32)
    tiles = (_TILES, _TILES)
    losses = []
    for across, down in ((1, 0), (0, 1)):
        steps = cv2.Sobel(picture, cv2.CV_32F, across, down, ksize=1, scale=0.5)
        softened = cv2.blur(steps, (_BLUR_TAPS, 1) if across else (1, _BLUR_TAPS))
        before, after = (cv2.resize(each * each, tiles, interpolation=cv2.INTER_AREA) for each in (steps, softened))
        loss = (before - after) / (before + _NOISE_STEP**2)
        losses.append(np.sort(loss, axis=None)[-_TILES:].mean())
    return float(np.clip((min(losses) - 0.35) / 0.6, 0, 1))


def _colourfulness(image: np.ndarray) -> float:
    """Hasler and Süsstrunk's measure, on which 109 is "extremely colourful"."""
    opponents = cv2.transform(image.astype(np.float32), np.array([[1, -1, 0], [0.5, 0.5, -1]]))
    mean, deviation = cv2.meanStdDev(opponents)
    return min(float(np.linalg.norm(deviation) + 0.3 * np.linalg.norm(mean)) / 109, 1.0)


def picture_area(images: Iterable[np.ndarray]) -> Box:
    """The part of same-sized RGB frames that lies inside their black bars. The whole frame when in doubt."""
    brightest = None
    for image in images:
        brightest = image if brightest is None else np.maximum(brightest, image)
    if brightest is None:
        return Box()
    grey = cv2.cvtColor(brightest, cv2.COLOR_RGB2GRAY)
    top, bottom = _between_bars(grey)
    left, right = _between_bars(grey[round(top * len(grey)) : round(bottom * len(grey))].T)
    return Box(left=left, top=top, right=right, bottom=bottom)


def _between_bars(lines: np.ndarray) -> tuple[float, float]:
    """Bars come in equal pairs and end at a straight edge; a night sky or a title on black does not."""
    count = len(lines)
    lit = (lines.mean(axis=1) > _BAR_LEVEL) | (lines.max(axis=1) > _BAR_SPECK_LEVEL)
    first, last = int(lit.argmax()), int(lit[::-1].argmax())
    bar = min(first, last)
    if bar == 0 or bar > 0.4 * count:
        return 0.0, 1.0
    if abs(first - last) <= max(1, count // 100):
        bar = max(first, last)
    bar += 1  # the line on the edge is a blend of bar and picture
    black = float(np.median(lines[0]))
    edge_shares = [np.mean(lines[index] > black + _PICTURE_EDGE_STEP) for index in (bar, count - 1 - bar)]
    return (bar / count, 1 - bar / count) if max(edge_shares) > 0.5 else (0.0, 1.0)
