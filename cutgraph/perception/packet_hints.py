"""What the sizes and kinds of a video's packets say about its cuts and its motion, with nothing decoded."""

from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cutgraph.media.reader import PacketTable

SHORTEST_SHOT_S = 0.4
UNKNOWN_MOTION = 0.35
"""For footage made of keyframes alone, whose packets say nothing of motion."""

_NEIGHBOURS_S = 0.4
_FEWEST_NEIGHBOURS = 8  # enough to reach past a run of B-frames to the next P-frame
_SPIKE_RATIO = 1.6
_SMALLEST_SHARE_OF_KEYFRAME = 0.12
_CADENCE_TOLERANCE = 0.1
_SHARE_AT_FULL_MOTION = 0.6


class Keyframes(NamedTuple):
    times_s: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, packets: PacketTable) -> Self:
        return cls(packets.times_s[packets.is_key], packets.sizes[packets.is_key].astype(np.float64))

    def size_at(self, times_s: np.ndarray | float) -> np.ndarray:
        """About how many bytes a whole picture takes at these times."""
        return np.interp(times_s, self.times_s, self.sizes) if len(self.sizes) else np.zeros_like(times_s)

    def oddest_between(self, after_s: float, until_s: float) -> float | None:
        """The keyframe in this range whose size differs most from that of the one before it."""
        first, end = np.maximum(np.searchsorted(self.times_s, [after_s, until_s], side="right"), 1)
        if first >= end:
            return None
        changes = np.abs(np.diff(np.log1p(self.sizes[first - 1 : end])))
        return float(self.times_s[first + changes.argmax()])


def likely_cuts(packets: PacketTable) -> np.ndarray:
    """Indices of the packets that probably start a shot, the first packet included.

    A cut that falls on a B-frame shows in the P-frame after it, so a hint may be a few frames late, never early.
    """
    times_s = packets.times_s
    cuts = [0]
    for index in np.union1d(_early_keyframes(packets), _spikes(packets)):
        if min(times_s[index] - times_s[cuts[-1]], times_s[-1] - times_s[index]) >= SHORTEST_SHOT_S:
            cuts.append(int(index))
    return np.array(cuts)


def _early_keyframes(packets: PacketTable) -> np.ndarray:
    """An encoder writes a keyframe before one is due only when the picture has changed."""
    keys = np.flatnonzero(packets.is_key)
    if len(keys) < 2:
        return keys[:0]
    gaps = np.diff(keys)
    longest = max(gaps.max(), len(packets.is_key) - keys[-1])
    due = gaps >= longest - 1
    for measured in (gaps, np.diff(packets.times_s[keys])):  # cameras count either frames or seconds
        on_cadence = np.isclose(measured, np.median(measured), rtol=_CADENCE_TOLERANCE)
        if on_cadence.mean() > 0.6 and len(gaps) > 2:
            due |= on_cadence
    return keys[1:][~due]


def _spikes(packets: PacketTable) -> np.ndarray:
    """A frame that cannot be predicted from the ones before it is larger than the predicted frames around it."""
    sizes = np.where(packets.is_key, 0, packets.sizes).astype(np.float64)
    reach = max(_FEWEST_NEIGHBOURS, round(_NEIGHBOURS_S * len(sizes) / max(np.ptp(packets.times_s), 1.0)))
    largest = sliding_window_view(np.pad(sizes, reach), reach).max(axis=1)
    before, after = largest[: len(sizes)], largest[reach + 1 :]
    stands_out = sizes > _SPIKE_RATIO * np.sqrt(before * after)
    tops_one_side = (sizes > _SPIKE_RATIO * np.minimum(before, after)) & (sizes >= 0.8 * np.maximum(before, after))
    keyframe_size = Keyframes.of(packets).size_at(packets.times_s)
    return np.flatnonzero(stands_out & tops_one_side & (sizes > _SMALLEST_SHARE_OF_KEYFRAME * keyframe_size))


def estimate_motion(packets: PacketTable, keys: Keyframes, start_s: float, end_s: float, fps: float) -> float:
    """From 0 (still) to 1: how much of a whole picture each predicted frame in the range has to say again.

    A ratio of sizes cancels out most of resolution, bit rate and detail, so files can be compared.
    """
    first, end = np.searchsorted(packets.times_s, [start_s, end_s])
    predicted = packets.sizes[first + 1 : end][~packets.is_key[first + 1 : end]]
    if not len(predicted):
        return UNKNOWN_MOTION
    share = predicted.mean() / max(float(keys.size_at(start_s)), predicted.max(), 1) * np.sqrt(fps / 24)
    return round(float(np.clip(np.sqrt(share / _SHARE_AT_FULL_MOTION), 0, 1)), 3)
