"""The timeline's arithmetic: laying lengths end to end so that every cut falls on a beat."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from cutgraph.errors import InputError
from cutgraph.request import MAX_DURATION_S
from cutgraph.timeline import Clip, ShotPlan, Slot, SongStretch

SAME_TIME_S = 0.002
SHORTEST_SHOT_S = 0.25
HELD_FRAME_S = 0.045  # A clip this much short of its span holds its last frame, which nobody sees.


def is_on_beat(time_s: float, beats_s: Sequence[float]) -> bool:
    after = bisect_left(beats_s, time_s - SAME_TIME_S)
    return after < len(beats_s) and beats_s[after] <= time_s + SAME_TIME_S


def beats_inside(start_s: float, end_s: float, beats_s: Sequence[float]) -> list[float]:
    """The beats at which a span could be cut in two."""
    return list(
        beats_s[bisect_left(beats_s, start_s + SHORTEST_SHOT_S) : bisect_right(beats_s, end_s - SHORTEST_SHOT_S)]
    )


def lay_end_to_end(lengths_s: Sequence[float], beats_s: Sequence[float], *, never_longer: bool = False) -> list[float]:
    """The edges, from zero, of spans of about these lengths. With no beats they keep their lengths exactly."""
    edges_s = [0.0]
    for length_s in lengths_s:
        wanted_s = edges_s[-1] + length_s
        first = bisect_left(beats_s, edges_s[-1] + SHORTEST_SHOT_S - SAME_TIME_S)
        after = max(first, bisect_right(beats_s, wanted_s + HELD_FRAME_S))
        near_s = beats_s[max(first, after - 1) : after + 1]
        if not near_s or wanted_s > beats_s[-1] + HELD_FRAME_S:
            edges_s.append(wanted_s)
        else:
            edges_s.append(near_s[0] if never_longer else min(near_s, key=lambda beat_s: abs(beat_s - wanted_s)))
    return edges_s


def is_laid_on(spans: Sequence[Slot | Clip], beats_s: Sequence[float]) -> bool:
    """Whether the spans run from zero without gaps and, if there are beats, meet on them."""
    starts_s, ends_s = [span.start for span in spans], [0.0, *(span.end for span in spans)]
    return all(abs(start_s - end_s) <= SAME_TIME_S for start_s, end_s in zip(starts_s, ends_s, strict=False)) and (
        not beats_s or all(is_on_beat(start_s, beats_s) for start_s in starts_s[1:])
    )


def conform_plan(plan: ShotPlan, *, snap: bool) -> ShotPlan:
    """A plan whose slots may have been resized, moved or removed, laid end to end again and renumbered."""
    _require_forward(plan.slots, "slot")
    beats_s, lengths_s = plan.song.beats if snap else [], [slot.length_s for slot in plan.slots]
    edges_s = _edges(plan.slots) if is_laid_on(plan.slots, beats_s) else lay_end_to_end(lengths_s, beats_s)
    fixed = {clip.slot: clip for clip in plan.clips}
    slots, clips = [], []
    for index, (slot, (start_s, end_s)) in enumerate(zip(plan.slots, pairwise(edges_s), strict=True)):
        if clip := fixed.pop(slot.index, None):
            end_s = start_s + clip.length_s if clip.role == "ending" and index == len(lengths_s) - 1 else end_s
            clips.append(_spanning(clip, start_s, end_s).model_copy(update={"slot": index}))
        slots.append(slot.model_copy(update={"index": index, "start": start_s, "end": end_s}))
    return plan.model_copy(update={"slots": slots, "clips": clips})


def one_slot_each(plan: ShotPlan, clips: Sequence[Clip]) -> tuple[list[Slot], list[Clip], list[int]]:
    """Slots that match these clips one for one, the clips renumbered to them, and the plan's pins likewise."""
    planned = {slot.index: slot for slot in plan.slots}
    spare = Slot(index=0, section=0, start=0, end=0)
    slots = [
        planned.get(clip.slot, spare).model_copy(
            update={"index": index, "start": clip.start, "end": clip.end}, deep=True
        )
        for index, clip in enumerate(clips)
    ]
    pins = [index for index, clip in enumerate(clips) if clip.slot in plan.pins]
    return slots, [clip.model_copy(update={"slot": index}) for index, clip in enumerate(clips)], pins


def conform_clips(clips: Sequence[Clip], song: SongStretch, *, snap: bool, never_longer: bool = False) -> list[Clip]:
    """Clips that may have been retimed, moved or removed, laid end to end again with source ranges to match."""
    _require_forward(clips, "clip")
    beats_s = song.beats if snap else []
    lengths_s = [_meant_length_s(clip, song.beats) for clip in clips]
    if is_laid_on(clips, beats_s) and lengths_s == [clip.length_s for clip in clips]:
        edges_s = _edges(clips)
    else:
        edges_s = lay_end_to_end(lengths_s, beats_s, never_longer=never_longer)
        if clips[-1].role == "ending":
            edges_s[-1] = edges_s[-2] + lengths_s[-1]
    return [_spanning(clip, *span) for clip, span in zip(clips, pairwise(edges_s), strict=True)]


def _edges(spans: Sequence[Slot | Clip]) -> list[float]:
    return [0.0, *(span.end for span in spans)]


def _require_forward(spans: Sequence[Slot | Clip], kind: str) -> None:
    if not spans:
        raise InputError(f"there must be at least one {kind}.")
    if sum(span.length_s for span in spans) > MAX_DURATION_S + 10:
        raise InputError(f"the {kind}s add up to more than the limit of {MAX_DURATION_S} s.")
    for number, span in enumerate(spans, 1):
        if span.length_s < 0.05:
            raise InputError(f"{kind} {number} starts at {span.start:g} s and ends at {span.end:g} s, too soon.")


def _meant_length_s(clip: Clip, beats_s: Sequence[float]) -> float:
    """A clip states its length twice. If they differ and its span is still on beats, the source range changed."""
    from_source_s = clip.source_length_s / clip.speed
    span_untouched = (clip.start == 0 or is_on_beat(clip.start, beats_s)) and is_on_beat(clip.end, beats_s)
    return from_source_s if span_untouched and abs(from_source_s - clip.length_s) > HELD_FRAME_S else clip.length_s


def _spanning(clip: Clip, start_s: float, end_s: float) -> Clip:
    needed_s = (end_s - start_s) * clip.speed
    fits = -SAME_TIME_S <= needed_s - clip.source_length_s <= HELD_FRAME_S
    source_end_s = clip.source_end if fits else clip.source_start + needed_s
    return clip.model_copy(update={"start": start_s, "end": end_s, "source_end": source_end_s})
