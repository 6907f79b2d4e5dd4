"""The one way to read pictures: upright, progressive and SDR BT.709, addressed by time from the first shown frame."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.codec.hwaccel import HWAccel

from cutgraph.errors import InputError
from cutgraph.media.container import is_photo, local_file, open_container
from cutgraph.media.decoder import Decoded, Decoder, HardwareError, hardware_device
from cutgraph.media.frame import Converter, Frame
from cutgraph.media.orientation import Orientation
from cutgraph.media.packets import PacketTable

__all__ = ["Frame", "FrameReader", "PacketTable"]

_TOLERANCE_S = 0.0006  # times rounded to the millisecond, by Matroska or in a saved edit, still name their frame
_FAR_FUTURE_S = 1e7
_PHOTO_PIXELS = {False: 12_000_000, True: 500_000}


class FrameReader:
    """Frames of a video or a photo. A photo is one frame, at time zero, that stays on screen.

    Use it from one thread, and finish with one iterator before starting the next. `draft` allows decoder
    shortcuts that are fit for analysis but not for a render.
    """

    def __init__(self, path: Path) -> None:
        self._file = local_file(Path(path))
        self._is_photo = is_photo(self._file)
        self._converter = Converter()
        self._containers = ExitStack()
        self._decoders: dict[bool, Decoder] = {}
        self._photos: dict[bool, Frame] = {}
        self._device = None if self._is_photo else hardware_device()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._decoders.clear()
        self._containers.close()

    def frames(self, start_s: float, end_s: float, *, draft: bool = False) -> Iterator[Frame]:
        """The frame on screen at `start_s`, and each later one that appears before `end_s`."""
        if self._is_photo:
            return iter([self._photo(draft)])
        start_s, end_s = min(start_s, _FAR_FUTURE_S), min(end_s, _FAR_FUTURE_S)

        def decode(decoder: Decoder) -> Iterator[Decoded]:
            pts = decoder.track.pts
            return decoder.pictures_between(pts(start_s + _TOLERANCE_S), pts(end_s - _TOLERANCE_S))

        return self._frames(decode, draft)

    def frames_at(self, times_s: Iterable[float], *, draft: bool = False) -> Iterator[Frame]:
        """The frame on screen at each ascending time. Past the end, that is the last frame."""
        moments_s = [float(time_s) + _TOLERANCE_S for time_s in times_s]
        if self._is_photo:
            return (self._photo(draft) for _ in moments_s)
        return self._frames(lambda decoder: decoder.pictures_at(map(decoder.track.pts, moments_s)), draft)

    def packets(self) -> PacketTable:
        """Every frame's time, size and kind, without decoding any."""
        if self._is_photo:
            return PacketTable(np.zeros(1), np.array([self._file.stat().st_size]), np.ones(1, dtype=bool))
        return self._decoder(draft=True).track.table()

    def _decoder(self, draft: bool) -> Decoder:
        if draft not in self._decoders:
            hardware = HWAccel(self._device) if self._device else None
            container = open_container(self._file, hardware=hardware, for_frames=True)
            self._decoders[draft] = Decoder(self._file, self._containers.enter_context(container), draft=draft)
        return self._decoders[draft]

    def _frames(self, decode: Callable[[Decoder], Iterator[Decoded]], draft: bool, given: int = 0) -> Iterator[Frame]:
        """Decode, less the first `given` frames. If the hardware fails, the CPU goes on from where it stopped."""
        try:
            decoder = self._decoder(draft)
            for pts, picture in islice(decode(decoder), given, None):
                yield Frame(decoder.track.seconds(pts), picture, Orientation.of(picture), self._converter)
                given += 1
        except (HardwareError, InputError, NotImplementedError):
            if self._device is None:
                raise
            self._device = None
            self.close()
            yield from self._frames(decode, draft, given)

    def _photo(self, draft: bool) -> Frame:
        if draft not in self._photos:
            from cutgraph.media.photos import load_photo

            rgb = av.VideoFrame.from_ndarray(np.asarray(load_photo(self._file, _PHOTO_PIXELS[draft])), format="rgb24")
            picture = self._converter.convert(rgb, rgb.width, rgb.height, "yuv420p")
            self._photos[draft] = Frame(0.0, picture, Orientation(), self._converter)
        return self._photos[draft]
