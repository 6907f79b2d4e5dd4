"""Dividing a video into shots and choosing the one frame that stands for each, from its packets alone.

A keyframe costs one decoded frame; any other frame costs every frame since the keyframe before it. So each file has a
fixed allowance of decoding. Short footage spends it on frames from the middle of its shots. Long footage makes do with
keyframes, and decodes further to reach a shot that has none, or to get past a shot's first frames. The frames passed
on the way are free for other shots.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from cutgraph.media.probe import MediaInfo
from cutgraph.media.reader import FrameReader
from cutgraph.perception.packet_hints import PacketHints

PHOTO_LENGTH_S = 8.0
WINDOW_RANGE_S = (2.0, 4.0)
"""Takes are divided into windows of a hundredth of the file, within these lengths."""

LONGEST_UNSEEN_S = 12.0
DECODING_ALLOWANCE_PIXELS = 4e9  # 80 s of 1080p24
DECODED_SHARE = 0.15
_SMALLEST_USEFUL_REACH_S = 0.3
_INTO_SHOT_S = 0.4  # a shot's very first frame often lacks what the shot is about


class PlannedShot(BaseModel):
    """A shot, or one window of a long take."""

    start_s: float
    end_s: float
    sample_s: float
    after_cut: bool = Field(True, description="Whether the packets show a cut at its start.")
    hidden_cut_s: float | None = Field(None, description="Where it starts if its picture shows a cut after all.")
    is_cheap: bool = Field(False, description="Whether the allowance pays for a look at any of its frames.")
    motion: float = 0.0

    def time_at(self, share: float) -> float:
        return self.start_s + share * (self.end_s - self.start_s)


def plan_shots(path: Path, info: MediaInfo) -> list[PlannedShot]:
    """Shots in time order that cover the file without a gap."""
    if info.kind == "photo":
        return [PlannedShot(start_s=0, end_s=PHOTO_LENGTH_S, sample_s=0)]
    with FrameReader(path) as reader:
        packets = reader.packets()
    hints, times_s = PacketHints(packets, info.fps), packets.times_s
    cuts_s = hints.cuts_s()
    window_s = float(np.clip(info.duration_s / 100, *WINDOW_RANGE_S))
    windows = max(len(cuts_s), info.duration_s / window_s)
    reach_s = DECODING_ALLOWANCE_PIXELS / (windows * info.width * info.height * max(info.fps, 1))
    if reach_s < _SMALLEST_USEFUL_REACH_S:
        reach_s = 0.0

    takes = list(pairwise([*cuts_s, max(info.duration_s, float(times_s[-1]) + 1e-3)]))
    keys_s, reached_s = hints.keys_s, hints.keys_s + reach_s
    needed_s = [time_s for take in takes for time_s in _sample_times(*take, window_s, keys_s, reached_s)]
    np.maximum.at(reached_s, _last_at(keys_s, needed_s), needed_s)
    telling_s = _telling_times(takes, keys_s, reached_s, window_s)
    np.maximum.at(reached_s, _last_at(keys_s, telling_s), telling_s)

    shots = []
    for cut_s, end_s in takes:
        wanted_s = _sample_times(cut_s, end_s, window_s, keys_s, reached_s)
        samples_s = times_s[np.unique(_last_at(times_s, wanted_s))].tolist()
        edges_s = [cut_s, *((earlier + later) / 2 for earlier, later in pairwise(samples_s)), end_s]
        for number, (start_s, stop_s) in enumerate(pairwise(edges_s)):
            shot = PlannedShot(
                start_s=start_s,
                end_s=stop_s,
                sample_s=samples_s[number],
                after_cut=number == 0,
                hidden_cut_s=hints.likeliest_cut_s(samples_s[number - 1], samples_s[number]) if number else None,
                is_cheap=reach_s >= window_s,
                motion=hints.motion(start_s, stop_s),
            )
            shots.append(shot)
    return shots


def _last_at(times_s: np.ndarray, moments_s: list[float]) -> np.ndarray:
    """For each moment, the index of the last time that is not after it."""
    return np.maximum(np.searchsorted(times_s, np.add(moments_s, 1e-6)) - 1, 0)


def _telling_times(
    takes: list[tuple[float, float]], keys_s: np.ndarray, reached_s: np.ndarray, window_s: float
) -> list[float]:
    """The middles of short takes and a way into long ones, cheapest first, until DECODED_SHARE of the file is spent."""
    cuts_s, ends_s = np.transpose(takes)
    times_s = np.where(ends_s - cuts_s < 1.5 * window_s, (cuts_s + ends_s) / 2, cuts_s + 2 * _INTO_SHOT_S)
    costs_s = np.maximum(times_s - reached_s[_last_at(keys_s, times_s.tolist())], 0)
    order = np.argsort(costs_s, kind="stable")
    spare_s = DECODED_SHARE * ends_s[-1] - (reached_s - keys_s).sum()
    return times_s[order[np.cumsum(costs_s[order]) <= spare_s]].tolist()


def _sample_times(
    cut_s: float, end_s: float, window_s: float, keys_s: np.ndarray, reached_s: np.ndarray
) -> list[float]:
    """At least one time in the take, and at most one for each of its windows.

    Frames from each of `keys_s` up to the matching one of `reached_s` may be decoded.
    """
    edges_s = np.linspace(cut_s, end_s, max(1, round((end_s - cut_s) / window_s)) + 1).tolist()
    samples_s: list[float] = []
    for start_s, stop_s in pairwise(edges_s):
        middle_s = (start_s + stop_s) / 2
        cheap_s = _cheap_time(start_s, stop_s, keys_s, reached_s)
        if cheap_s is not None:
            samples_s.append(cheap_s)
        elif middle_s - (samples_s[-1] if samples_s else cut_s) > LONGEST_UNSEEN_S:
            samples_s.append(middle_s)
    return samples_s or [min(cut_s + _INTO_SHOT_S, (cut_s + end_s) / 2)]


def _cheap_time(start_s: float, stop_s: float, keys_s: np.ndarray, reached_s: np.ndarray) -> float | None:
    """A keyframe near the window's middle, or else the time nearest the middle that may be decoded."""
    middle_s = (start_s + stop_s) / 2
    before = int(_last_at(keys_s, [middle_s])[0])
    around = slice(before, before + 2)
    central_s = [key_s for key_s in keys_s[around].tolist() if abs(key_s - middle_s) <= (stop_s - start_s) / 4]
    nearest_s = np.clip(middle_s, keys_s[around], reached_s[around]).tolist()
    inside_s = [time_s for time_s in central_s or nearest_s if start_s <= time_s < stop_s]
    return min(inside_s, key=lambda time_s: abs(time_s - middle_s), default=None)
