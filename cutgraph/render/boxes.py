"""What `--show-boxes` draws: the shot's number and the subject that the crop follows."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from cutgraph.render.framing import Rect
from cutgraph.render.planes import SUBSAMPLING, Overlay, Planes, region, yuv_colour
from cutgraph.timeline import Canvas

GREEN = (60, 255, 90)


def number_overlay(number: int, canvas: Canvas) -> Overlay:
    pixels = max(8, min(canvas.width, canvas.height) // 12)
    image = Image.new("RGBA", (canvas.width, canvas.height))
    font = ImageFont.load_default(pixels)
    ImageDraw.Draw(image).text(
        (pixels // 2, pixels // 3), str(number), GREEN, font, stroke_width=pixels // 8, stroke_fill="black"
    )
    return Overlay.from_image(image)


def draw_box(planes: Planes, subject: np.ndarray, window: np.ndarray, target: Rect) -> None:
    """`subject` and `window` are corners in the source frame; `window` is shown at `target`."""
    in_view = (subject.reshape(2, 2) - window[:2]) / (window[2:] - window[:2]) * (target.width, target.height)
    thickness = max(2, min(target.width, target.height) // 180)
    for plane, step, colour in zip(region(planes, *target), SUBSAMPLING, yuv_colour(np.array(GREEN)), strict=True):
        near, far = (in_view / step).round().astype(int).tolist()
        cv2.rectangle(plane, near, far, float(colour), thickness // step)
