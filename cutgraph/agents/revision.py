"""Applying a person's replacements, pins and bans to an edit. What comes out is a plan with a few empty slots."""

import re

from cutgraph.agents.job import Job
from cutgraph.errors import InputError
from cutgraph.request import Pin, Replace
from cutgraph.retrieval.edits import source_named
from cutgraph.timeline import Clip, ShotPlan, Slot, SourceRange
from cutgraph.tools.placement import free_spans, placed_at, placements
from cutgraph.tools.room import CuttingRoom

WHOLE_FILE_S = 1e6
LONGEST_PIN_SEARCH_S = 30

_ONLY_FRAMING = re.compile(
    r"(?:an? )?(?:close[- ]?up|wide(?:r)?|medium|closer)(?: shot| one)?|特写|远景|全景", re.IGNORECASE
)


def revised(job: Job, plan: ShotPlan) -> ShotPlan:
    """`plan` has one slot for each shot."""
    request = job.request
    for shot in [change.shot for change in request.replace] + [pin.shot for pin in request.pin]:
        if shot > len(plan.clips):
            raise InputError(f"there is no shot {shot}; the edit has {len(plan.clips)}.")
    plan = plan.model_copy(update={"bans": [*plan.bans, *_bans(job, plan)]}, deep=True)
    clips = {clip.slot: clip for clip in plan.clips if not any(clip.overlaps(ban) for ban in plan.bans)}
    for replacement in request.replace:
        _reject(job, plan.slots[replacement.shot - 1], plan.clips[replacement.shot - 1], replacement)
        clips.pop(replacement.shot - 1, None)
    pins = set(plan.pins) & clips.keys()
    for pin in request.pin:
        clips[pin.shot - 1] = _pinned(job, plan, pin) if pin.source else plan.clips[pin.shot - 1]
        pins.add(pin.shot - 1)

    warnings = [
        f"Shot {pin.shot} now repeats footage of shot {other.slot + 1}."
        for pin in request.pin
        for other in clips.values()
        if other.slot != pin.shot - 1 and other.overlaps(clips[pin.shot - 1], margin_s=-0.01)
    ]
    lost_hooks = [clip for clip in plan.clips if clip.role == "hook" and clips.get(clip.slot) is not clip]
    subtitles = [line for line in plan.subtitles if not any(hook.start <= line.start < hook.end for hook in lost_hooks)]
    kept = [clips[slot] for slot in sorted(clips)]
    return plan.model_copy(update={"clips": kept, "pins": sorted(pins), "subtitles": subtitles, "warnings": warnings})


def _bans(job: Job, plan: ShotPlan) -> list[SourceRange]:
    bans = []
    for ban in job.request.ban:
        source = source_named(plan, ban.source)
        if all(known.path != source for known in plan.sources):
            raise InputError(f"{ban.source} cannot be banned: it is not in this edit's footage.")
        bans.append(SourceRange(source=source, source_start=ban.start, source_end=ban.end or WHOLE_FILE_S))
    return bans


def _reject(job: Job, slot: Slot, old: Clip, replacement: Replace) -> None:
    """The whole shot around the old clip goes, or the Editor would offer its next two seconds."""
    shots = job.catalogue.shots_in(old)
    start_s, end_s = job.catalogue.take_spans[shots[0].take] if shots else (old.source_start, old.source_end)
    around = {
        "source_start": max(start_s, old.source_start - 4),
        "source_end": max(old.source_end, min(end_s, old.source_end + 4)),
    }
    slot.rejected.append(old.span.model_copy(update=around))
    slot.pencilled = None
    if old.role != "shot":
        slot.content = ""
    if wanted := (replacement.description or "").strip():
        slot.content = (
            f"{wanted} of {slot.content}" if _ONLY_FRAMING.fullmatch(wanted) and slot.content else wanted[:1000]
        )
        slot.scene, slot.features_protagonist = None, False


def _pinned(job: Job, plan: ShotPlan, pin: Pin) -> Clip:
    """From the pin's start, unless its range leaves room to slide."""
    room, slot = CuttingRoom(plan, job.catalogue, job.store), plan.slots[pin.shot - 1]
    file = job.catalogue.files[str(pin.source)]
    needed_s, file_end_s = slot.length_s * room.speed(file, slot), file.info.duration_s or WHOLE_FILE_S
    if pin.start + needed_s > file_end_s + 0.05:
        raise InputError(
            f"shot {pin.shot} needs {needed_s:.2f} s from {pin.start:g} s, but {file.path} ends at {file_end_s:.2f} s."
        )
    end_s = min(file_end_s, max(pin.start + needed_s, min(pin.end or 0, pin.start + LONGEST_PIN_SEARCH_S)))
    opened = room.open(SourceRange(source=file.path, source_start=pin.start, source_end=end_s))
    others = [clip for clip in plan.clips if clip.slot != slot.index]
    fits = (
        placements(room, opened, slot, free_spans(room, opened, others)) if end_s - pin.start > needed_s + 0.3 else []
    )
    clip = (fits[0] if fits else placed_at(room, opened, slot, pin.start)).as_clip()
    if any(clip.overlaps(ban) for ban in plan.bans):
        raise InputError(f"shot {pin.shot} cannot be pinned to footage that is banned.")
    old = plan.clips[slot.index]
    offers = [other for other in old.runners_up if not other.overlaps(clip)]
    return clip.model_copy(update={"reason": "Pinned.", "chosen_by": "user", "runners_up": offers})
