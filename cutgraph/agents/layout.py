"""The timeline before any shot is planned: how long it can be, and where the hook, the slots and the ending go."""

from bisect import bisect_left
from pathlib import Path

import numpy as np

from cutgraph.agents.audio_segment_selection import Stretch
from cutgraph.agents.hook_dialogue_selection import Hook
from cutgraph.agents.job import Job
from cutgraph.agents.pacing import lay_slots, song_stretch
from cutgraph.beat_grid import beats_inside
from cutgraph.errors import InputError
from cutgraph.retrieval.assets import SourceFile, source_file
from cutgraph.timeline import Clip, Slot, SongStretch
from cutgraph.tools.judge import Judge

PHOTO_S = 3.0
USABLE_SHARE = 0.85  # The rest is lost to fades and to lengths that do not fit the beats.
SHORTEST_BODY_S = 1.0
SAME_SET_UP = 0.9  # Cosine.
LONGEST_HOLD_FOR_VARIETY_S = 1.8


def ending_file(job: Job) -> SourceFile | None:
    return source_file(job.store, Path(job.request.ending)) if job.request.ending else None


def affordable_length_s(job: Job, judge: Judge) -> float:
    """The longest montage that the usable footage can fill without repeating itself."""
    shots = [shot for shot in job.catalogue.shots if judge.usable[shot.id]]
    if not shots:
        ruled_out = f", or shows {' or '.join(judge.brief.exclusions)}" if judge.brief.exclusions else ""
        raise InputError(f"None of the footage can be used: all of it is black or titles{ruled_out}.")
    ending = ending_file(job)
    lengths_s = [
        PHOTO_S if shot.file.info.kind == "photo" else USABLE_SHARE * (shot.end_s - shot.start_s) for shot in shots
    ]
    return max(SHORTEST_BODY_S, sum(lengths_s)) + (_length_s(ending) if ending else 0)


def lay_out(job: Job, judge: Judge, stretch: Stretch, hook: Hook | None) -> tuple[SongStretch, list[Slot], list[Clip]]:
    """The song's stretch, every slot, and the clips of those slots that the Editor does not fill."""
    music, brief, ending = job.music, judge.brief, ending_file(job)
    start_s = _start_for_hook(music.beats_s, stretch, hook.clip.length_s) if hook else stretch.start_s
    song = song_stretch(job.song, music, start_s, stretch.end_s)
    body_start, body_end = hook.clip.end if hook else 0.0, stretch.end_s - start_s
    if ending:
        joins = beats_inside(body_start + SHORTEST_BODY_S, body_end, song.beats)
        if not joins or body_end - _length_s(ending) < body_start + SHORTEST_BODY_S:
            raise InputError(
                f"{ending.path}: this {_length_s(ending):.1f} s ending leaves no room in a {body_end:.1f} s montage."
            )
        body_end = min(joins, key=lambda beat: abs(beat + _length_s(ending) - body_end))

    slots = lay_slots(
        music,
        song,
        body_start,
        body_end,
        pace=brief.pace,
        lengths_s=_slot_lengths_s(judge, body_end - body_start),
        seed=brief.seed,
    )
    clips = []
    if hook:
        slots.insert(0, Slot(index=0, section=0, start=0, end=body_start, content="spoken hook"))
        clips.append(hook.clip)
    if ending:
        end = body_end + _length_s(ending)
        slots.append(Slot(index=0, section=slots[-1].section, start=body_end, end=end, content="ending"))
        clips.append(
            Clip(
                source=ending.path,
                source_start=0,
                source_end=_length_s(ending),
                slot=len(slots) - 1,
                start=body_end,
                end=end,
                role="ending",
                chosen_by="user",
            )
        )
    return song, [slot.model_copy(update={"index": index}) for index, slot in enumerate(slots)], clips


def _length_s(ending: SourceFile) -> float:
    return ending.info.duration_s or PHOTO_S


def _start_for_hook(beats_s: list[float], stretch: Stretch, hook_s: float) -> float:
    """Speech cannot be trimmed to the music, so the music starts where a beat will meet the end of the speech."""
    later_s = beats_s[bisect_left(beats_s, hook_s) :]
    return min(later_s, key=lambda beat_s: abs(beat_s - stretch.start_s - hook_s), default=hook_s) - hook_s


def _slot_lengths_s(judge: Judge, body_s: float) -> tuple[float, float]:
    """The shortest and longest slots that suit the footage.

    A few photos, each shown once, must be held longer, and so must a few set-ups, which would otherwise keep coming
    back. Trailers and bursts of tiny clips cannot fill long slots.
    """
    catalogue = judge.catalogue
    contents = [clause.text for clause in judge.brief.clauses] or [""]
    is_good = np.any([judge.of_all_shots(text) >= judge.least_relevance(text) for text in contents], axis=0)
    good = [shot for shot in catalogue.shots if is_good[shot.id]]
    longest_s = 0.9 * float(np.quantile([np.ptp(catalogue.take_spans[shot.take]) for shot in good], 0.7))

    usable = [shot for shot in catalogue.shots if judge.usable[shot.id]]
    photos = sum(shot.file.info.kind == "photo" for shot in usable)
    video_s = USABLE_SHARE * sum(shot.length_s for shot in usable if shot.file.info.kind == "video")
    photo_s = 1.15 * max(0, body_s - video_s) / photos if photos else 0.0

    set_ups = len(catalogue.unlike([shot.id for shot in good], SAME_SET_UP, most=int(body_s) + 1))
    is_samey = set_ups < body_s and judge.brief.pace == "normal"
    return max(photo_s, is_samey * min(LONGEST_HOLD_FOR_VARIETY_S, body_s / max(set_ups, 14))), longest_s
