"""A decoded frame, and its lazy conversion to an upright SDR BT.709 picture of any size."""

import math
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter

from cutgraph.media import tone
from cutgraph.media.orientation import Orientation
from cutgraph.timeline import Box

_MATRIX_BT709, _MATRIX_UNSPECIFIED, _MATRIX_BT601, _MATRIX_BT2020 = 1, 2, 6, 9  # as ITU-T H.273 numbers them
_KEPT_CONVERTERS = 8
_THUMBNAIL_SHRINK = 2.5  # past this, averaging looks as good as a bicubic filter and takes half the time


@dataclass(frozen=True)
class Frame:
    """Nothing is converted until it is asked for. Both methods stretch the picture to the size that they are given."""

    time_s: float
    stored: av.VideoFrame
    orientation: Orientation
    converter: "Converter"

    def rgb(self, width: int, height: int) -> np.ndarray:
        """uint8, (height, width, 3)."""
        picture = self.converter.convert(self.stored, *self.orientation.swapped(width, height), "rgb24")
        return np.ascontiguousarray(_upright(picture.to_ndarray(), self.orientation))

    def yuv(self, width: int, height: int, box: Box | None = None) -> av.VideoFrame:
        """Limited-range BT.709 yuv420p. It may be the decoder's own picture, so copy it before drawing on it."""
        size = self.orientation.swapped(width, height)
        if box is None or box == Box():
            picture = self.converter.convert(self.stored, *size, "yuv420p")
        else:
            picture = self._cropped(self.orientation.stored_box(box), *size)
        if any(self.orientation):
            turned = av.VideoFrame(width, height, "yuv420p")
            for source, target in zip(plane_arrays(picture), plane_arrays(turned), strict=True):
                target[:] = _upright(source, self.orientation)
            picture = turned
        picture.pict_type = av.video.frame.PictureType.NONE  # or an encoder would copy the source's keyframes
        return tagged_bt709(picture)

    def _cropped(self, box: Box, width: int, height: int) -> av.VideoFrame:
        source = self.stored
        if not source.format.name.startswith("yuv"):
            source = self.converter.convert(source, source.width, source.height, "yuv420p")
        across = _Span.covering(box.left, box.right, source.width, width)
        down = _Span.covering(box.top, box.bottom, source.height, height)
        part = _cut(source, across.start, down.start, across.length, down.length)
        _assume_matrix(part, judged_by=source)
        scaled = self.converter.convert(part, across.scaled_length, down.scaled_length, "yuv420p")
        return _cut(scaled, across.scaled_offset, down.scaled_offset, width, height)


class _Span(NamedTuple):
    """One axis of a crop. A little more is cut and scaled, then trimmed, so that an enlarged pan moves smoothly."""

    start: int
    length: int
    scaled_length: int
    scaled_offset: int

    @classmethod
    def covering(cls, first_share: float, last_share: float, source_px: int, output_px: int) -> "_Span":
        first_px, wanted_px = first_share * source_px, max(1.0, (last_share - first_share) * source_px)
        length = min(source_px, 2 * math.ceil(round(wanted_px, 3) / 2) + 2)
        start = max(0, min(int(first_px), source_px - length)) // 2 * 2
        scaled_length = max(output_px, 2 * round(length * output_px / wanted_px / 2))
        offset = 2 * round((first_px - start) * scaled_length / length / 2)
        return cls(start, length, scaled_length, max(0, min(offset, scaled_length - output_px)) // 2 * 2)


class Converter:
    """Keeps the scalers of one file, since setting one up costs more than using it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scaler_for = lru_cache(_KEPT_CONVERTERS)(lambda *job: VideoReformatter())
        self._tone_mappers: dict[tuple[int, ...], tone.ToneMapper] = {}

    def convert(self, picture: av.VideoFrame, width: int, height: int, pixel_format: str) -> av.VideoFrame:
        with self._lock:
            _assume_matrix(picture, judged_by=picture)
            if tone.needs_tone_mapping(picture) and pixel_format == "yuv420p":
                return tagged_bt709(self._tone_mapped_yuv(picture, width, height))
            if tone.needs_tone_mapping(picture):
                picture = self._tone_mapped(picture, min(width, picture.width), min(height, picture.height))
            converted = self._scale(picture, width, height, pixel_format)
            return converted if converted.format.is_rgb else tagged_bt709(converted)

    def _tone_mapped_yuv(self, picture: av.VideoFrame, width: int, height: int) -> av.VideoFrame:
        """Colour is mapped at the chroma's size, a quarter of the work. Luma takes its detail from the grey curve."""
        result = av.VideoFrame(width, height, "yuv420p")
        luma, blue, red = plane_arrays(result)
        half_size = blue.shape[1], blue.shape[0]
        half = self._scale(self._tone_mapped(picture, *half_size), *half_size, "yuv444p")
        half_luma, blue[:], red[:] = plane_arrays(half)
        levels = plane_arrays(self._scale(picture, width, height, "yuv420p10le"))[0]
        as_grey = tone.grey_curve(picture.color_trc).take(levels, mode="clip")
        correction = half_luma.astype(np.int16) - cv2.resize(as_grey, half_size, interpolation=cv2.INTER_AREA)
        luma[:] = cv2.add(as_grey, cv2.resize(correction, (width, height)), dtype=cv2.CV_8U)
        return result

    def _tone_mapped(self, picture: av.VideoFrame, width: int, height: int) -> av.VideoFrame:
        signal = self._scale(picture, width, height, tone.WORKING_FORMAT)
        kind = width, height, picture.color_trc, picture.color_primaries
        if kind not in self._tone_mappers:
            if len(self._tone_mappers) == _KEPT_CONVERTERS:
                self._tone_mappers.clear()
            self._tone_mappers[kind] = tone.ToneMapper(signal)
        return self._tone_mappers[kind].to_sdr(signal)

    def _scale(self, picture: av.VideoFrame, width: int, height: int, pixel_format: str) -> av.VideoFrame:
        to_sdr_yuv = pixel_format in ("yuv420p", "yuv444p")
        is_thumbnail = width * (_THUMBNAIL_SHRINK if pixel_format.startswith("yuv") else 1) < picture.width
        return self._scaler_for(picture.width, picture.format.name, width, height, pixel_format).reformat(
            picture,
            width,
            height,
            pixel_format,
            dst_colorspace=Colorspace.ITU709 if to_sdr_yuv else None,
            dst_color_range=ColorRange.MPEG if pixel_format.startswith("yuv") else ColorRange.JPEG,
            interpolation=Interpolation.AREA if is_thumbnail else Interpolation.BICUBIC,
            threads=1,
        )


def tagged_bt709(picture: av.VideoFrame) -> av.VideoFrame:
    picture.colorspace, picture.color_range = _MATRIX_BT709, ColorRange.MPEG
    picture.color_trc, picture.color_primaries = ColorTrc.BT709, ColorPrimaries.BT709
    return picture


def plane_arrays(picture: av.VideoFrame) -> list[np.ndarray]:
    """Views of a planar picture's planes, without the padding at the end of each row."""
    sample = np.uint8 if picture.format.components[0].bits <= 8 else np.uint16
    return [
        np.frombuffer(memoryview(plane), sample).reshape(plane.height, -1)[:, : plane.width] for plane in picture.planes
    ]


def _assume_matrix(picture: av.VideoFrame, *, judged_by: av.VideoFrame) -> None:
    """Tag an untagged picture as players would: BT.601 for standard definition and BT.709 above it."""
    if picture.format.is_rgb or picture.format.has_palette:
        return
    if picture.color_range == ColorRange.UNSPECIFIED and picture.format.name.startswith("yuv4"):
        picture.color_range = ColorRange.MPEG
    if picture.colorspace == _MATRIX_UNSPECIFIED:
        long_side, short_side = sorted((judged_by.width, judged_by.height), reverse=True)
        is_sd = long_side < 1280 and short_side <= 576
        picture.colorspace = _MATRIX_BT2020 if tone.is_hdr(picture) else _MATRIX_BT601 if is_sd else _MATRIX_BT709


def _cut(picture: av.VideoFrame, left: int, top: int, width: int, height: int) -> av.VideoFrame:
    if (width, height) == (picture.width, picture.height):
        return picture
    part = av.VideoFrame(width, height, picture.format.name)
    part.colorspace, part.color_range = picture.colorspace, picture.color_range
    part.color_trc, part.color_primaries = picture.color_trc, picture.color_primaries
    for source, target in zip(plane_arrays(picture), plane_arrays(part), strict=True):
        x, y = left // round(picture.width / source.shape[1]), top // round(picture.height / source.shape[0])
        target[:] = source[y : y + target.shape[0], x : x + target.shape[1]]
    return part


def _upright(pixels: np.ndarray, orientation: Orientation) -> np.ndarray:
    if orientation.swap_axes:
        pixels = cv2.transpose(pixels)
    if orientation.mirror_x:
        pixels = cv2.flip(pixels, 1)
    return pixels[::-1] if orientation.mirror_y else pixels
