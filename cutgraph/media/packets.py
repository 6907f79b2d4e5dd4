"""A video stream's packets on the file's clock: where it starts, how to reach a time, and what it holds."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from cutgraph.errors import InputError
from cutgraph.media.container import read_packets

MAX_REORDER = 16
"""No codec decodes more frames than this ahead of a frame that shows before them."""

_SEEK_BEYOND_S = 10.0


class PacketTable(NamedTuple):
    """Every shown frame in presentation order: its time, its compressed bytes, and whether it is a keyframe."""

    times_s: np.ndarray
    sizes: np.ndarray
    is_key: np.ndarray


def shown_at(packet: av.Packet) -> int:
    assert packet.pts is not None
    return packet.pts


class VideoTrack:
    """Packets of one stream, always from a keyframe and always with a `pts`. One iterator is live at a time."""

    def __init__(self, path: Path, container: InputContainer, stream: av.VideoStream) -> None:
        self.path = path
        self.container = container
        self.stream = stream
        self.tick_s = float(stream.time_base or 1)
        self._unmoved = True
        self._rest = self._from_keyframe(read_packets(stream))
        self._head = self._read_head()
        self._first_key = self._head[0]
        # An edit list hides packets, and frames that lean on a keyframe before the file's first never show.
        self.origin = min(
            shown_at(packet)
            for packet in self._head
            if not packet.is_discard and shown_at(packet) >= shown_at(self._first_key)
        )

    def seconds(self, pts: int) -> float:
        return (pts - self.origin) * self.tick_s

    def pts(self, time_s: float) -> int:
        return self.origin + max(0, int(time_s / self.tick_s))

    def packets_from(self, pts: int) -> Iterator[av.Packet]:
        """Packets from a keyframe that shows at or before `pts`."""
        unmoved, self._unmoved = self._unmoved, False
        if unmoved and not self.is_worth_seeking(self._head[-1], pts):
            return chain(self._head, self._rest)
        # MPEG streams seek to any packet, and an open GOP's keyframe shows after the frames stored behind it.
        start = min(shown_at(self._first_key), self._first_key.dts or 0)
        step_back = 0
        while True:
            position = max(start, pts - step_back)
            packets = self._read_after_seek(position, at_start=position == start)
            key = next(packets, None)
            if key is not None and (shown_at(key) <= pts or position == start):
                return chain([key], packets)
            if position == start:
                raise InputError(f"{self.path}: damaged: cannot seek in it.")
            step_back = 2 * step_back or max(1, round(0.5 / self.tick_s))

    def is_worth_seeking(self, last_read: av.Packet, pts: int) -> bool:
        """Whether a seek to `pts` is likely to pass over packets that reading on would not."""
        index = self.stream.index_entries
        key = index.search_timestamp(pts) if len(index) else -1
        if key >= 0 and index[key].timestamp > shown_at(last_read):
            return True
        index_reaches_it = len(index) and index[len(index) - 1].timestamp >= pts
        return not index_reaches_it and (pts - shown_at(last_read)) * self.tick_s > _SEEK_BEYOND_S

    @property
    def has_whole_index(self) -> bool:
        """Whether the container lists every packet, as an unfragmented MP4 or MOV does."""
        listed = len(self.stream.index_entries)
        return self.container.format.name.startswith("mov") and 0 < listed <= self.stream.frames

    @property
    def has_unordered_times(self) -> bool:
        """AVI and ASF store no showing times. With H.264's B-frames, FFmpeg's guess may be a neighbour's time."""
        codec = self.stream.codec_context
        return self.container.format.name in ("avi", "asf") and codec.name in ("h264", "hevc") and codec.has_b_frames

    @property
    def x264_build(self) -> str | None:
        """Only the first packet names it, and without it FFmpeg turns old builds' 4:4:4 to garbage after a seek."""
        named = re.search(rb"x264 - core (\d{1,4})", bytes(self._first_key))
        return named[1].decode() if named else None

    def table(self) -> PacketTable:
        # An index holds decoding times. They give showing times only when frames are stored in the order shown.
        if self.has_whole_index and not self.stream.codec_context.has_b_frames:
            delay = shown_at(self._first_key) - (self._first_key.dts or 0)
            entries = self.stream.index_entries
            rows = [(one.timestamp + delay, one.size, one.is_keyframe) for one in entries if not one.is_discard]
        else:
            packets = self.packets_from(self.origin)
            rows = [(shown_at(one), one.size, one.is_keyframe) for one in packets if not one.is_discard]
        pts, sizes, is_key = np.array(sorted(row for row in rows if row[0] >= self.origin), dtype=np.int64).T
        is_key[0] = True  # decoding can start here even when an edit list hides the keyframe itself
        return PacketTable((pts - self.origin) * self.tick_s, sizes, is_key.astype(bool))

    def _read_head(self) -> list[av.Packet]:
        head: list[av.Packet] = []
        shown = 0
        for packet in self._rest:
            head.append(packet)
            shown += not packet.is_discard and shown_at(packet) >= shown_at(head[0])
            if shown > MAX_REORDER:
                break
        if not shown:
            raise InputError(f"{self.path}: truncated or damaged: it has no picture that can be shown.")
        return head

    def _read_after_seek(self, position: int, *, at_start: bool) -> Iterator[av.Packet]:
        try:
            self.container.seek(position, stream=self.stream)
        except av.FFmpegError:
            return iter([])
        packets = read_packets(self.stream)
        if self.container.format.name == "mpeg" and not at_start:
            # A program stream lands inside a frame, and its times are wrong until the next stamped packet.
            packets = dropwhile(lambda packet: packet.pos is None, islice(packets, 2, None))
        return self._from_keyframe(packets)

    @staticmethod
    def _from_keyframe(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
        previous = 0
        for packet in dropwhile(lambda packet: not packet.is_keyframe, packets):
            if packet.pts is None:
                packet.pts = previous + 1 if packet.dts is None else packet.dts
            previous = packet.pts
            yield packet
