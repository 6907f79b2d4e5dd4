"""The timeline's arithmetic: laying lengths end to end so that every cut falls on a beat."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from cutgraph.errors import InputError
from cutgraph.timeline import Clip, Slot, SongStretch

SAME_TIME_S = 0.002
SHORTEST_SHOT_S = 0.25
HELD_FRAME_S = 0.045  # A clip this much short of its span holds its last frame, which nobody sees.


def is_on_beat(time_s: float, beats_s: Sequence[float]) -> bool:
    after = bisect_left(beats_s, time_s - SAME_TIME_S)
    return after < len(beats_s) and beats_s[after] <= time_s + SAME_TIME_S


def beats_inside(start_s: float, end_s: float, beats_s: Sequence[float]) -> list[float]:
    """The beats at which a span could be cut in two."""
    return list(beats_s[bisect_left(beats_s, start_s + SHORTEST_SHOT_S) : bisect_right(beats_s, end_s - SHORTEST_SHOT_S)])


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


def is_laid_on(spans: Sequence[Slot] | Sequence[Clip], beats_s: Sequence[float]) -> bool:
    """Whether the spans run from zero without gaps and, if there are beats, meet on them."""
    starts_s, ends_s = [span.start for span in spans], [0.0, *(span.end for span in spans)]
    return all(abs(start_s - end_s) <= SAME_TIME_S for start_s, end_s in zip(starts_s, ends_s, strict=False)) and (
        not beats_s or all(is_on_beat(start_s, beats_s) for start_s in starts_s[1:])
    )


def conform_slots(slots: Sequence[Slot], beats_s: Sequence[float]) -> list[Slot]:
    """Slots that a person may have resized, moved or removed, laid end to end again and renumbered."""
    _require_forward(slots, "slot")
    edges_s = _edges(slots) if is_laid_on(slots, beats_s) else lay_end_to_end([s.length_s for s in slots], beats_s)
    return [
        slot.model_copy(update={"index": index, "start": start_s, "end": end_s})
        for index, (slot, (start_s, end_s)) in enumerate(zip(slots, pairwise(edges_s), strict=True))
    ]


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


def _edges(spans: Sequence[Slot] | Sequence[Clip]) -> list[float]:
    return [0.0, *(span.end for span in spans)]


def _require_forward(spans: Sequence[Slot] | Sequence[Clip], kind: str) -> None:
    for number, span in enumerate(spans, 1):
        if span.length_s < 0.05:
            raise InputError(f"{kind} {number} starts at {span.start:g} s and ends at {span.end:g} s, too soon.")


def _meant_length_s(clip: Clip, beats_s: Sequence[float]) -> float:
    """A clip states its length twice. If they disagree and its span still sits on beats, the source range was changed."""
    from_source_s = clip.source_length_s / clip.speed
    span_untouched = (clip.start == 0 or is_on_beat(clip.start, beats_s)) and is_on_beat(clip.end, beats_s)
    return from_source_s if span_untouched and abs(from_source_s - clip.length_s) > HELD_FRAME_S else clip.length_s


def _spanning(clip: Clip, start_s: float, end_s: float) -> Clip:
    needed_s = (end_s - start_s) * clip.speed
    fits = -SAME_TIME_S <= needed_s - clip.source_length_s <= HELD_FRAME_S
    source_end_s = clip.source_end if fits else clip.source_start + needed_s
    return clip.model_copy(update={"start": start_s, "end": end_s, "source_end": source_end_s})
