"""Contact sheets: many labelled pictures in one image."""

import io
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

_GUTTER_PX = 4
_BACKGROUND = (24, 24, 24)
_JPEG_QUALITY = 85


def contact_sheet(
    images: Sequence[np.ndarray], labels: list[str], *, tile_width: int = 320, columns: int | None = None
) -> Image.Image:
    """Tiles in reading order, in the shape of most of the pictures. Labels lie above them and hide nothing."""
    aspects = sorted(image.shape[0] / image.shape[1] for image in images)
    tile_height = max(1, round(tile_width * min(2.0, aspects[len(aspects) // 2])))
    font = ImageFont.load_default(max(14, tile_width // 16))
    label_height = round(1.4 * max(14, tile_width // 16))
    cell_width, cell_height = tile_width + _GUTTER_PX, label_height + tile_height + _GUTTER_PX
    columns = min(len(images), columns or math.ceil(math.sqrt(len(images) * cell_height / cell_width)))
    rows = math.ceil(len(images) / columns)

    sheet = Image.new("RGB", (columns * cell_width - _GUTTER_PX, rows * cell_height - _GUTTER_PX), _BACKGROUND)
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        left, top = number % columns * cell_width, number // columns * cell_height
        strip = Image.new("RGB", (tile_width, label_height), _BACKGROUND)
        one_line = " ".join(label[:tile_width].split())
        ImageDraw.Draw(strip).text((4, label_height / 2), one_line, fill="yellow", font=font, anchor="lm")
        sheet.paste(strip, (left, top))
        tile = ImageOps.pad(Image.fromarray(image), (tile_width, tile_height), color=_BACKGROUND)
        sheet.paste(tile, (left, top + label_height))
    return sheet


def jpeg_bytes(image: Image.Image | np.ndarray) -> bytes:
    encoded = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(encoded, "JPEG", quality=_JPEG_QUALITY)
    return encoded.getvalue()
