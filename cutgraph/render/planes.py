"""A picture as limited-range BT.709 4:2:0 planes, so that drawing on it needs no trip through RGB."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from PIL import Image

Planes = list[np.ndarray]
"""Y, then U and V at half the width and height."""

SUBSAMPLING = (1, 2, 2)
BLACK = (16, 128, 128)
RGB_TO_YUV = np.array([[0.1826, 0.6142, 0.0620], [-0.1006, -0.3386, 0.4392], [0.4392, -0.3989, -0.0403]])


def yuv_colour(rgb: np.ndarray) -> np.ndarray:
    return rgb @ RGB_TO_YUV.T + BLACK


def fade(planes: Planes, brightness: float) -> None:
    for plane, black in zip(planes, BLACK, strict=True):
        plane[:] = cv2.convertScaleAbs(plane, alpha=brightness, beta=black * (1 - brightness))


def region(planes: Planes, left: int, top: int, width: int, height: int) -> Planes:
    return [
        plane[top // step : (top + height) // step, left // step : (left + width) // step]
        for plane, step in zip(planes, SUBSAMPLING, strict=True)
    ]


@dataclass(frozen=True)
class Overlay:
    """An RGBA image, converted once and then laid over any number of frames."""

    rect: tuple[int, int, int, int]
    colours: Planes
    """Already multiplied by their opacity."""
    clearness: Planes

    @classmethod
    def from_image(cls, image: Image.Image) -> Self:
        """`image` is as large as the canvas. Only the part that is drawn on is kept."""
        left, top, right, bottom = image.getbbox() or (0, 0, 2, 2)
        left, top, right, bottom = left // 2 * 2, top // 2 * 2, right + right % 2, bottom + bottom % 2
        rgba = np.asarray(image.crop((left, top, right, bottom)), np.float32)
        opacity = rgba[..., 3] / 255
        yuv = yuv_colour(rgba[..., :3]).astype(np.float32) * opacity[..., None]
        sizes = [((right - left) // step, (bottom - top) // step) for step in SUBSAMPLING]
        return cls(
            (left, top, *sizes[0]),
            [cv2.resize(yuv[..., index], size, interpolation=cv2.INTER_AREA) for index, size in enumerate(sizes)],
            [cv2.resize(1 - opacity, size, interpolation=cv2.INTER_AREA) for size in sizes],
        )

    def draw(self, planes: Planes) -> None:
        for plane, colour, clearness in zip(region(planes, *self.rect), self.colours, self.clearness, strict=True):
            plane[:] = plane * clearness + colour + 0.5
