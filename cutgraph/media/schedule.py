"""Choosing the fewest packets that must be decoded to see given moments of a video."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import av

from cutgraph.media.packets import MAX_REORDER, VideoTrack, shown_at

_LAST_PROGRESSIVE_FIELD_ORDER = 1


class Feed(NamedTuple):
    packet: av.Packet
    only_if_referenced: bool


class Step(NamedTuple):
    """What to decode to reach one moment. `restarts`: it begins at a keyframe, so the decoder starts afresh."""

    restarts: bool
    feeds: list[Feed]
    frame_pts: int


class Schedule:
    """Walks forward through a track. Reading a packet costs about a hundredth of decoding it, so it reads ahead."""

    def __init__(self, track: VideoTrack) -> None:
        self._track = track
        self._packets: Iterator[av.Packet] = iter([])
        self._waiting: list[av.Packet] = []
        self._last_read: av.Packet | None = None
        self._candidates: list[int] = []
        # Where one packet is not one frame at its own time, decode a little past the target and skip nothing.
        interlaced = track.stream.codec_context.field_order > _LAST_PROGRESSIVE_FIELD_ORDER
        self._overrun = MAX_REORDER if track.has_unordered_times else 2 if interlaced else 0

    def needs_seek(self, pts: int) -> bool:
        return self._last_read is None or self._track.is_worth_seeking(self._last_read, pts)

    def seek(self, pts: int) -> None:
        """Seeking empties the decoder, so drain it first."""
        self._packets = self._track.packets_from(pts)
        self._waiting, self._candidates = [], []

    def step_to(self, pts: int) -> Step:
        """The packets that lead to the frame on screen at `pts`."""
        self._read_past(pts)
        earlier = [time for time in self._candidates if time <= pts]
        target = max(earlier) if earlier else min(self._candidates, default=pts)
        self._candidates = [time for time in self._candidates if time >= target]

        keys = [i for i, packet in enumerate(self._waiting) if packet.is_keyframe and shown_at(packet) <= target]
        jumps = bool(keys) and keys[-1] > 0
        if jumps:
            del self._waiting[: keys[-1]]
        needed = sorted(self._candidates)[: 1 + self._overrun]
        count = max((i + 1 for i, packet in enumerate(self._waiting) if packet.pts in needed), default=0)
        packets, self._waiting = self._waiting[:count], self._waiting[count:]
        return Step(jumps, [Feed(one, not self._overrun and shown_at(one) < target) for one in packets], target)

    def feeds_until(self, first_pts: int, end_pts: int) -> Iterator[Feed]:
        """After a step to `first_pts`, the packets of every further frame that shows up to `end_pts`."""
        later: list[Feed] = []
        later_count = 0
        for packet in chain(self._waiting, self._packets):
            later.append(Feed(packet, not self._overrun and shown_at(packet) < first_pts))
            later_count += shown_at(packet) > end_pts
            if shown_at(packet) <= end_pts or later_count <= self._overrun:
                yield from later
                later = []
            if later_count > MAX_REORDER:
                return

    def _read_past(self, pts: int) -> None:
        later_count = sum(time > pts for time in self._candidates)
        while later_count <= MAX_REORDER and (packet := next(self._packets, None)) is not None:
            self._waiting.append(packet)
            self._last_read = packet
            later_count += shown_at(packet) > pts
            if not packet.is_discard and shown_at(packet) >= self._track.origin:
                self._candidates.append(shown_at(packet))
