"""Sliding a slot along an opened window to find where it sits best."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cutgraph.beat_grid import beats_inside
from cutgraph.perception.samples import layout_of
from cutgraph.timeline import Clip, Slot, SourceRange
from cutgraph.tools.options import WEIGHTS, Option, merit, motion_fit, picture_quality
from cutgraph.tools.room import CuttingRoom, Opened, is_long

PEAK_TOLERANCE_S = 0.07
EDGE_FRAMES = 4
SEEN_BONUS = 0.1
"""Checked footage beats a guess that is only a little better, above all in a long file, which has many such."""

Span = tuple[float, float]


def free_spans(
    room: CuttingRoom, opened: Opened, blocked: Sequence[SourceRange], *, relaxed: bool = False
) -> list[Span]:
    """The window's usable stretches, less what is blocked or barred. `relaxed` lets blur and shake back in."""
    window, span = opened.window, opened.span
    unfit = opened.barred[opened.nearest_view]
    spans: list[Span] = list(window.stretches)
    if relaxed or room.plan.brief.allows_flaws:
        spans = list(pairwise([span.source_start, *window.cuts_s, span.source_end]))
        unfit |= window.in_transition > 0
    edges_s = np.append(window.times_s, span.source_end)[np.flatnonzero(np.diff(unfit, prepend=False, append=False))]
    holes = [*zip(edges_s[::2], edges_s[1::2], strict=True)]
    for other in blocked:
        if other.source == span.source:
            holes.append((0, np.inf) if opened.file.info.kind == "photo" else (other.source_start, other.source_end))
    for hole_start_s, hole_end_s in holes:
        spans = [
            (float(start_s), float(end_s))
            for first_s, last_s in spans
            for start_s, end_s in ((first_s, min(last_s, hole_start_s)), (max(first_s, hole_end_s), last_s))
            if end_s > start_s
        ]
    return spans


def possible_starts(room: CuttingRoom, opened: Opened, slot: Slot, spans: Sequence[Span]) -> np.ndarray:
    """The frames from which the slot fits inside one of the spans."""
    times_s, length_s = opened.window.times_s, slot.length_s * room.speed(opened.file, slot)
    fits = np.zeros(len(times_s), bool)
    for start_s, end_s in spans:
        fits |= (times_s >= start_s - 1e-4) & (times_s + length_s <= end_s + 1e-4)
    return times_s[fits]


def placements(room: CuttingRoom, opened: Opened, slot: Slot, spans: Sequence[Span]) -> list[Option]:
    """The best start, and the two extremes, which leave the most room for another slot in the same window."""
    starts_s = possible_starts(room, opened, slot, spans)
    if not len(starts_s):
        return []
    columns = _scores(room, opened, slot, starts_s)
    best = int(np.argmax(sum(weight * columns[name] for name, weight in WEIGHTS.items())))
    extremes = [row for row in {0, len(starts_s) - 1} if abs(starts_s[row] - starts_s[best]) > 0.3]
    return [_option(room, opened, slot, float(starts_s[row]), columns, row) for row in [best, *sorted(extremes)]]


def placed_at(room: CuttingRoom, opened: Opened, slot: Slot, start_s: float) -> Option:
    return _option(room, opened, slot, start_s, _scores(room, opened, slot, np.array([start_s])), 0)


def option_of(room: CuttingRoom, clip: Clip) -> Option:
    """A clip already on the timeline, for others to be compared with."""
    slot = room.plan.slots[clip.slot].model_copy(update={"start": clip.start, "end": clip.end})
    return placed_at(room, room.window_of(clip), slot, clip.source_start)


def _scores(room: CuttingRoom, opened: Opened, slot: Slot, starts_s: np.ndarray) -> dict[str, np.ndarray]:
    """Each score, averaged over the frames that the slot would show from each start."""
    window, speed = opened.window, room.speed(opened.file, slot)
    first = np.maximum(0, np.searchsorted(window.times_s, starts_s + 1e-4) - 1)
    last = np.maximum(first + 1, np.searchsorted(window.times_s, starts_s + slot.length_s * speed - 1e-4))

    def mean(per_frame: np.ndarray) -> np.ndarray:
        sums = np.concatenate([[0], np.cumsum(per_frame, dtype=float)])
        return (sums[last] - sums[first]) / (last - first)

    motion = mean(window.motion) * speed
    # A fade or a dissolve too slow to be told from a change of light is still better avoided.
    levels = np.log(np.array([window.brightness, window.contrast]) + 0.03)
    light_change = np.abs(levels[:, last - 1] - levels[:, first]).max(axis=0)
    return {
        "fading": np.clip(2 * light_change - 0.3, 0, 1),
        "relevance": mean(room.relevance_in(opened, slot.content)[opened.nearest_view]),
        "quality": mean(picture_quality(window.brightness, window.contrast, window.sharpness, window.shake)),
        "motion": motion,
        "motion_fit": motion_fit(motion, slot),
        "protagonist": mean(opened.protagonist[opened.nearest_view]),
        "peak_on_beat": _peak_on_beat(room, opened, slot, starts_s, speed),
    }


def _peak_on_beat(room: CuttingRoom, opened: Opened, slot: Slot, starts_s: np.ndarray, speed: float) -> np.ndarray:
    """1 where an action peak would play on a beat inside the slot or, in a one-beat slot, just after the cut."""
    if not opened.window.peaks_s:
        return np.zeros(len(starts_s))
    beats_s = np.array(beats_inside(slot.start, slot.end, room.plan.song.beats) or [slot.start + PEAK_TOLERANCE_S])
    plays_at_s = slot.start + (np.array(opened.window.peaks_s) - starts_s[:, None]) / speed
    miss_s = np.abs(plays_at_s[:, :, None] - beats_s).min(axis=(1, 2))
    return np.exp(-((miss_s / PEAK_TOLERANCE_S) ** 2))


def _option(
    room: CuttingRoom, opened: Opened, slot: Slot, start_s: float, columns: dict[str, np.ndarray], row: int
) -> Option:
    window, speed = opened.window, room.speed(opened.file, slot)
    middle_s = start_s + slot.length_s * speed / 2
    frames = opened.frames_in(start_s, start_s + slot.length_s * speed)
    views = opened.nearest_view[frames]
    vector, tags = opened.vectors[views].mean(axis=0), opened.tags[views[len(views) // 2]]
    shot = room.catalogue.shot_at(opened.file.path, middle_s)
    thumbnail = opened.thumbnails[opened.still_near(middle_s)]
    scores = {name: float(column[row]) for name, column in columns.items()}

    def at_both_ends(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        pairs = np.column_stack([x[frames], y[frames]])
        return np.array([pairs[:EDGE_FRAMES].mean(axis=0), pairs[-EDGE_FRAMES:].mean(axis=0)])

    return Option(
        slot=slot,
        shot=shot,
        start_s=start_s,
        speed=speed,
        vector=vector / np.linalg.norm(vector),
        layout=layout_of(thumbnail),
        shot_size=tags.shot_size,
        scores=scores,
        merit=merit(room, slot, shot, scores, tags) + SEEN_BONUS * (3 if is_long(opened.file) else 1),
        opened=opened,
        thumbnail=thumbnail,
        pan=at_both_ends(window.pan_x, window.pan_y),
        eye=at_both_ends(window.eye_x, window.eye_y),
    )
