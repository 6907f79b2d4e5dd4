"""The numbered picture of a montage's shots."""

import math
from pathlib import Path

import av
import numpy as np
from PIL import Image

from cutgraph.documents import atomic_path
from cutgraph.media.sheets import contact_sheet, jpeg_bytes
from cutgraph.timeline import Clip

TILE_AREA = 384 * 216
SHEET_ASPECT = 3 / 2


def save_tile(picture: av.VideoFrame, path: Path) -> None:
    scale = math.sqrt(TILE_AREA / (picture.width * picture.height))
    width, height = math.ceil(picture.width * scale), math.ceil(picture.height * scale)
    tile = picture.reformat(width, height, "rgb24", src_colorspace="ITU709", interpolation="AREA")
    path.write_bytes(jpeg_bytes(tile.to_image()))


def write_storyboard(clips: list[Clip], tiles: list[Path], path: Path) -> None:
    images = [_read_tile(tile) for tile in tiles]
    labels = [f"#{number} at {_clock(clip.start)} ({clip.length_s:.1f} s)" for number, clip in enumerate(clips, 1)]
    height, width = images[0].shape[:2]
    columns = min(len(images), math.ceil(math.sqrt(len(images) * SHEET_ASPECT * height / width)))
    with atomic_path(path) as scratch:
        scratch.write_bytes(jpeg_bytes(contact_sheet(images, labels, tile_width=width, columns=columns)))


def _read_tile(path: Path) -> np.ndarray:
    with Image.open(path) as tile:
        return np.asarray(tile)


def _clock(time_s: float) -> str:
    minutes, seconds = divmod(round(time_s, 1), 60)
    return f"{minutes:.0f}:{seconds:04.1f}"
