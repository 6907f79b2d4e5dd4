"""Photos: upright by their EXIF, in sRGB, and opaque."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps

from cutgraph.errors import InputError
from cutgraph.media.limits import MAX_PHOTO_PIXELS

pillow_heif.register_heif_opener(thumbnails=False)
# Pillow's own guard warns at 89 megapixels and refuses at 179, which a phone's 200 would trip.
Image.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF", "HEIF")
_SIDEWAYS_ORIENTATIONS = (5, 6, 7, 8)


def describe_photo(file: Path) -> tuple[int, int, str | None]:
    """Upright width and height, and when it was taken. A truncated photo is refused."""
    with _opened(file) as photo:
        width, height = photo.size
        photo.draft(None, (1, 1))
        if photo.format != "HEIF":  # slow to decode, and its header says how long it should be
            photo.load()
        exif = photo.getexif()
        if photo.format != "TIFF" and exif.get(ExifTags.Base.Orientation) in _SIDEWAYS_ORIENTATIONS:
            width, height = height, width
        return width, height, _taken_at(exif)


def load_photo(file: Path, max_pixels: int) -> Image.Image:
    """The photo as RGB, reduced to about `max_pixels` if it is larger."""
    with _opened(file) as opened:
        scale = min(1.0, math.sqrt(max_pixels / (opened.width * opened.height)))
        opened.draft(None, (math.ceil(opened.width * scale), math.ceil(opened.height * scale)))
        photo = ImageOps.exif_transpose(opened)
        profile = opened.info.get("icc_profile")
    if photo.mode.startswith("I"):
        photo = photo.convert("I").point(lambda level: level / 257).convert("L")
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "black"), photo.convert("RGBA")).convert("RGB")
    if photo.mode not in ("RGB", "CMYK", "L"):
        photo = photo.convert("RGB")
    photo = photo.reduce(max(1, int(math.sqrt(photo.width * photo.height / max_pixels))))
    if profile:
        with suppress(ImageCms.PyCMSError):  # a broken profile leaves the colours as they are stored
            srgb = ImageCms.createProfile("sRGB")
            photo = ImageCms.profileToProfile(photo, io.BytesIO(profile), srgb, outputMode="RGB") or photo
    return photo.convert("RGB")


@contextmanager
def _opened(file: Path) -> Iterator[Image.Image]:
    too_large = InputError(f"{file}: the photo is past the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels.")
    try:
        with Image.open(file, formats=_FORMATS) as photo:
            if photo.width * photo.height > MAX_PHOTO_PIXELS:
                raise too_large
            yield photo
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InputError(f"{file}: the photo is truncated or damaged.") from error


def _taken_at(exif: Image.Exif) -> str | None:
    details = exif.get_ifd(ExifTags.IFD.Exif)
    stamp = str(details.get(ExifTags.Base.DateTimeOriginal) or exif.get(ExifTags.Base.DateTime))
    zone = str(details.get(ExifTags.Base.OffsetTimeOriginal, ""))
    try:
        return datetime.fromisoformat(
            stamp.replace(":", "-", 2) + (zone if re.match(r"[+-]\d", zone) else "")
        ).isoformat()
    except ValueError:
        return None
