"""What the sizes and kinds of a video's packets say about its cuts and its motion, with nothing decoded."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cutgraph.media.reader import PacketTable

SHORTEST_SHOT_S = 0.4
UNKNOWN_MOTION = 0.5
"""For footage made of keyframes alone, whose packets say nothing of motion."""

_NEIGHBOURS_S = 0.33
_FEWEST_NEIGHBOURS = 8  # enough to reach past a run of B-frames to the next P-frame
_CUT_SURPRISE = 1.5
_UNMARKED_CUT_SURPRISE = 3.0  # where the encoder puts keyframes on cuts, it has missed few
_FAINT_SURPRISE = 1.2
_SMALLEST_SHARE_OF_KEYFRAME = 0.12
_CAMERA_KEYFRAME_GAP_S = 2.5
_SHARE_AT_FULL_MOTION = 0.6


class PacketHints:
    """Decoding can start at the first packet, so there is always a keyframe."""

    def __init__(self, packets: PacketTable, fps: float) -> None:
        self._packets = packets
        self._fps = fps
        self.keys_s = packets.times_s[packets.is_key]
        self._key_sizes = packets.sizes[packets.is_key]
        self._whole_picture_bytes = np.interp(packets.times_s, self.keys_s, self._key_sizes)
        self._surprise = self._measure_surprise()

    def cuts_s(self) -> list[float]:
        """Where shots probably start, zero included. A cut on a B-frame shows a few frames late, in a P-frame."""
        times_s, sizes, is_key = self._packets
        early_keys = self._early_keyframes()
        encoder_marks_cuts = len(early_keys) > max(2, len(self.keys_s) / 3)
        spikes = np.flatnonzero(self._surprise > (_UNMARKED_CUT_SURPRISE if encoder_marks_cuts else _CUT_SURPRISE))
        cuts = [0]
        for index in np.union1d(early_keys, spikes):
            if min(times_s[index], times_s[-1] - times_s[index]) < SHORTEST_SHOT_S:
                continue
            if len(cuts) == 1 or times_s[index] - times_s[cuts[-1]] >= SHORTEST_SHOT_S:
                cuts.append(index)
            elif (is_key[index], sizes[index]) > (is_key[cuts[-1]], sizes[cuts[-1]]):
                cuts[-1] = index
        return [0.0, *times_s[cuts[1:]].tolist()]

    def likeliest_cut_s(self, after_s: float, until_s: float) -> float | None:
        """Where a cut would be, should the pictures at these two times turn out to differ."""
        first, end = np.searchsorted(self._packets.times_s, [after_s, until_s], side="right")
        if self._surprise[first:end].max(initial=0) > _FAINT_SURPRISE:
            return float(self._packets.times_s[first + self._surprise[first:end].argmax()])
        # A cut that lands on a keyframe that was due anyway leaves no trace but that keyframe's size.
        first, end = np.maximum(np.searchsorted(self.keys_s, [after_s, until_s], side="right"), 1)
        changes = np.abs(np.diff(np.log1p(self._key_sizes[first - 1 : end])))
        return float(self.keys_s[first + changes.argmax()]) if len(changes) else None

    def motion(self, start_s: float, end_s: float) -> float:
        """From 0 (still) to 1: how much of a whole picture each predicted frame in the range has to say again.

        A ratio of sizes cancels out most of resolution, bit rate and detail. Noise reads as motion.
        """
        first, end = np.searchsorted(self._packets.times_s, [start_s, end_s])
        predicted = self._packets.sizes[first + 1 : end][~self._packets.is_key[first + 1 : end]]
        if not len(predicted):
            return UNKNOWN_MOTION
        share = predicted.mean() / max(self._whole_picture_bytes[first], predicted.max(), 1) * np.sqrt(self._fps / 24)
        return round(min(float(np.sqrt(share / _SHARE_AT_FULL_MOTION)), 1.0), 3)

    def _early_keyframes(self) -> np.ndarray:
        """An encoder writes a keyframe before one is due only when the picture has changed."""
        keys = np.flatnonzero(self._packets.is_key)
        gaps, gaps_s = np.diff(keys), np.diff(self.keys_s)
        due = gaps >= max(gaps.max(initial=0), len(self._packets.is_key) - keys[-1]) - 1
        if len(gaps) > 2:
            # A camera's keyframes come often, by the frame or by the clock, and not quite evenly.
            tolerance = 0.15 if np.median(gaps_s) <= _CAMERA_KEYFRAME_GAP_S else 0.005
            for measured in (gaps, gaps_s):
                on_cadence = np.isclose(measured, np.median(measured), rtol=tolerance)
                due |= on_cadence & (on_cadence.mean() > 0.6)
        return keys[1:][~due]

    def _measure_surprise(self) -> np.ndarray:
        """Each predicted frame's size against the largest ones just before and after it. A cut cannot be predicted."""
        sizes = np.where(self._packets.is_key, 0, self._packets.sizes).astype(np.float64)
        reach = max(_FEWEST_NEIGHBOURS, round(_NEIGHBOURS_S * self._fps))
        largest = sliding_window_view(np.pad(sizes, reach), reach).max(axis=1)
        before, after = largest[: len(sizes)], largest[reach + 1 :]
        counts = (sizes >= 0.8 * np.maximum(before, after)) & (
            sizes > _SMALLEST_SHARE_OF_KEYFRAME * self._whole_picture_bytes
        )
        return np.where(counts, sizes / np.sqrt(np.maximum(before * after, 1)), 0)
