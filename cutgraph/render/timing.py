"""Which source frame each output frame shows."""

import math
from collections.abc import Iterator
from itertools import chain, islice

from cutgraph.media.reader import Frame

ROUNDING_S = 0.001
"""Times in a record, and in some containers, are rounded to milliseconds."""
LONGEST_FRAME_S = 0.13
"""A frame that stays longer is a pause in a variable-rate recording, not one step of a steady rate."""
SAMPLE_PHASE = 0.45
"""Sampling near the middle of a frame, never on its edge, keeps rounding from doubling or dropping frames."""


def first_frame_number(source_start_s: float, fps: float) -> int:
    """The frame that `paced_frames` opens on, in footage of a constant rate."""
    return math.ceil((source_start_s - ROUNDING_S) * fps)


def paced_frames(frames: Iterator[Frame], start_s: float, end_s: float, step_s: float, count: int) -> Iterator[Frame]:
    """Exactly `count` of `frames`, `step_s` of source time apart. The last is held if they run out.

    `frames` opens with the one on screen at `start_s`. If that one began earlier it may belong to the shot before,
    so the next is taken.
    """
    shown = next(frames)
    inside = (frame for frame in frames if frame.time_s < end_s - ROUNDING_S)
    ahead = list(islice(inside, 1))
    frame_s = ahead[0].time_s - shown.time_s if ahead else step_s
    origin_s = max(shown.time_s, start_s)
    if ahead and shown.time_s < start_s - ROUNDING_S and ahead[0].time_s - start_s < LONGEST_FRAME_S:
        origin_s = ahead[0].time_s
    origin_s += SAMPLE_PHASE * min(step_s, frame_s)

    following = chain(ahead, inside)
    upcoming = next(following, None)
    for index in range(count):
        while upcoming is not None and upcoming.time_s <= origin_s + index * step_s:
            shown, upcoming = upcoming, next(following, None)
        yield shown
