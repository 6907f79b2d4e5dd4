"""Turning scheduled packets into progressive pictures, on a hardware decoder where one works."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel, hwdevices_available
from av.container import InputContainer

from cutgraph.errors import InputError
from cutgraph.media.container import video_stream
from cutgraph.media.filters import filter_chain, pull_ready
from cutgraph.media.limits import MAX_VIDEO_PIXELS, check_video_size
from cutgraph.media.packets import VideoTrack, shown_at
from cutgraph.media.schedule import Feed, Schedule
from cutgraph.settings import usable_cores
from cutgraph.stop import raise_if_stopped

_HARDWARE_BY_PREFERENCE = ("cuda", "videotoolbox", "d3d11va", "vaapi")
_HD_PIXELS = 1280 * 720
Decoded = tuple[int, av.VideoFrame]
"""A picture and the `pts` at which it shows."""


class HardwareError(Exception):
    """The hardware decoder gave up on a stream. The CPU may still read it."""


@cache
def hardware_device() -> str | None:
    """The kind of hardware decoder that opens on this machine, if any does."""
    for device in (name for name in _HARDWARE_BY_PREFERENCE if name in hwdevices_available()):
        try:
            if av.CodecContext.create("h264", "r", HWAccel(device, allow_software_fallback=False)).is_hwaccel:
                return device
        except (av.FFmpegError, RuntimeError):
            continue
    return None


class Decoder:
    """One open file and its decoder. One iterator is live at a time."""

    def __init__(self, path: Path, container: InputContainer, *, draft: bool) -> None:
        stream = video_stream(container)
        if stream is None:
            raise InputError(f"{path}: it has no picture.")
        if not stream.codec_context:
            raise InputError(f"{path}: its video is in a format that cannot be decoded.")
        check_video_size(path, stream.width, stream.height)
        self.track = VideoTrack(path, container, stream)
        self._codec = stream.codec_context
        self._codec.thread_type = "AUTO"
        self._codec.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}
        if build := self.track.x264_build:
            self._codec.options |= {"x264_build": build}
        if draft:
            # Drafts are read many at a time, and on few cores the decoders' own threads only get in the way.
            self._codec.thread_count = max(1, usable_cores() // 4)
            # Without deblocking, errors build up until the next keyframe. Only a large picture hides them.
            large = stream.width * stream.height >= _HD_PIXELS
            self._codec.options |= {"skip_loop_filter": "all" if large else "noref"}
        self._deinterlacer: av.filter.Graph | None = None
        self._deinterlaced_layout: tuple[int, int, str] | None = None
        self._fed_pts: list[int] = []
        self._deinterlacing_pts: deque[int] = deque()

    def pictures_at(self, moments_pts: Iterable[int]) -> Iterator[Decoded]:
        """The picture on screen at each ascending moment."""
        schedule = Schedule(self.track)
        wanted: deque[int] = deque()
        ready: deque[Decoded] = deque()

        def answer(*, drained: bool = False) -> Iterator[Decoded]:
            while wanted and ready:
                while len(ready) > 1 and ready[1][0] <= wanted[0]:
                    ready.popleft()
                # Once the decoder is drained, a frame lost to damage leaves the one before it on screen.
                if ready[-1][0] < wanted[0] and not drained:
                    return
                wanted.popleft()
                yield ready[0]

        def collect(pictures: Iterable[Decoded]) -> Iterator[Decoded]:
            yield from answer()
            for picture in pictures:
                if not ready or picture[0] > ready[-1][0]:
                    ready.append(picture)
                    yield from answer()

        def finish_run() -> Iterator[Decoded]:
            yield from collect(self._drain())
            yield from answer(drained=True)

        self._reset()
        for pts in moments_pts:
            if schedule.needs_seek(pts):
                yield from finish_run()
                schedule.seek(pts)
            step = schedule.step_to(pts)
            if step.restarts:
                yield from finish_run()
            wanted.append(step.frame_pts)
            yield from collect(self._decode(step.feeds))
        yield from finish_run()
        if wanted:
            raise InputError(f"{self.track.path}: damaged at {self.track.seconds(wanted[0]):.1f} s.")

    def pictures_between(self, start_pts: int, end_pts: int) -> Iterator[Decoded]:
        """The picture on screen at the start, and every later one that shows up to the end."""
        self._reset()
        schedule = Schedule(self.track)
        schedule.seek(start_pts)
        step = schedule.step_to(start_pts)
        feeds = chain(step.feeds, schedule.feeds_until(step.frame_pts, end_pts))
        opening: Decoded | None = None
        shown_pts: int | None = None
        for picture in chain(self._decode(feeds), self._drain()):
            if shown_pts is None and picture[0] < step.frame_pts:
                opening = picture
                continue
            if shown_pts is None and opening and picture[0] > step.frame_pts:
                shown_pts = opening[0]
                yield opening
            if shown_pts is None or shown_pts < picture[0] <= end_pts:
                shown_pts = picture[0]
                yield picture
        if shown_pts is None:
            if opening is None:
                raise InputError(f"{self.track.path}: damaged at {self.track.seconds(start_pts):.1f} s.")
            yield opening

    def _decode(self, feeds: Iterable[Feed]) -> Iterator[Decoded]:
        for packet, only_if_referenced in feeds:
            raise_if_stopped()
            self._codec.skip_frame = "NONREF" if only_if_referenced else "DEFAULT"
            if self.track.has_unordered_times:
                heapq.heappush(self._fed_pts, shown_at(packet))
            yield from self._receive(packet)

    def _drain(self) -> Iterator[Decoded]:
        if self._codec.is_open:
            yield from self._receive(None)
        yield from self._finish_deinterlacing()
        self._reset()

    def _reset(self) -> None:
        self._codec.flush_buffers()
        self._deinterlacer = None
        self._deinterlacing_pts.clear()
        self._fed_pts.clear()

    def _receive(self, packet: av.Packet | None) -> Iterator[Decoded]:
        try:
            pictures = self._codec.decode(packet)
        except av.FFmpegError as error:
            if self._codec.is_hwaccel:
                raise HardwareError from error
            return  # a damaged packet costs its own frame, not the file
        for picture in pictures:
            pts = heapq.heappop(self._fed_pts) if self._fed_pts else picture.pts
            if pts is not None and pts >= self.track.origin:
                yield from self._progressive(pts, picture)

    def _progressive(self, pts: int, picture: av.VideoFrame) -> Iterator[Decoded]:
        layout = picture.width, picture.height, picture.format.name
        if layout != self._deinterlaced_layout:
            yield from self._finish_deinterlacing()
        if self._deinterlacer is None and picture.interlaced_frame:
            self._deinterlacer = filter_chain(picture, "bwdif", mode="send_frame", deint="interlaced")
            self._deinterlaced_layout = layout
        if self._deinterlacer is None:
            yield pts, picture
            return
        self._deinterlacing_pts.append(pts)
        self._deinterlacer.vpush(picture)
        yield from ((self._deinterlacing_pts.popleft(), ready) for ready in pull_ready(self._deinterlacer))

    def _finish_deinterlacing(self) -> Iterator[Decoded]:
        deinterlacer, self._deinterlacer = self._deinterlacer, None
        if deinterlacer is not None:
            deinterlacer.vpush(None)
            yield from ((self._deinterlacing_pts.popleft(), ready) for ready in pull_ready(deinterlacer))
