"""Agent: whether the protagonist is really in the chosen clips, frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field

from cutgraph.agents.job import Job, require_known
from cutgraph.agents.sheets import in_batches, sheet
from cutgraph.media.sheets import jpeg_bytes
from cutgraph.perception.subject import locate
from cutgraph.timeline import Box, Clip
from cutgraph.tools.judge import PRESENT
from cutgraph.tools.room import CuttingRoom, Opened
from cutgraph.tools.tracking import needs_subject

AGENT = "protagonist_detection"
FRAMES_A_SHEET = 24


class Detection(BaseModel):
    frame: int
    detected: bool
    box: Box | None = Field(description="Around them, in shares of that one frame.")
    view: Literal["clear", "partial", "distant", "none"]
    confidence: float = Field(ge=0, le=1)


class Detections(BaseModel):
    frames: list[Detection] = Field(min_length=1)


@dataclass(frozen=True)
class Sample:
    """One viewed still, and the seconds of a clip that it stands for."""

    clip: Clip
    opened: Opened
    view: int
    weight_s: float


def protagonist_shares(job: Job, room: CuttingRoom, clips: Sequence[Clip]) -> dict[int, float]:
    """By slot, the share of its time in which the protagonist is seen. Empty when there is no protagonist."""
    who = room.plan.brief.protagonist
    samples = [sample for clip in clips for sample in _samples(room, clip)] if who else []

    def ask(numbers: Sequence[int]) -> list[Detection]:
        assert who is not None
        images = [sheet([(n, samples[n].opened.viewed[samples[n].view].image) for n in numbers])]
        reply = job.ask(
            AGENT,
            "vision",
            Detections,
            {
                "protagonist": "the one in the second image" if who.photo else who.look or who.name,
                "frames": list(numbers),
            },
            images=[*images, jpeg_bytes(Image.fromarray(room.judge.protagonist_photo))] if who.photo else images,
            check=lambda reply: require_known("frame", [found.frame for found in reply.frames], numbers),
            cache=True,
        )
        return reply.frames if reply else []

    wanted = [n for n, sample in enumerate(samples) if room.plan.slots[sample.clip.slot].features_protagonist]
    if not (wanted and job.chat.serves("vision")):
        job.worked_locally(AGENT)
        wanted = []
    written = {found.frame: found for found in in_batches(job, wanted, FRAMES_A_SHEET, ask)}
    detections = [written.get(n) or _from_patches(room, n, sample) for n, sample in enumerate(samples)]
    seen = np.array([found.detected for found in detections])
    slots = np.array([sample.clip.slot for sample in samples])
    weights_s = np.array([sample.weight_s for sample in samples])
    return {int(slot): float(np.average(seen[slots == slot], weights=weights_s[slots == slot])) for slot in set(slots)}


def _samples(room: CuttingRoom, clip: Clip) -> list[Sample]:
    opened = room.window_of(clip)
    views, frames = np.unique(
        opened.nearest_view[opened.frames_in(clip.source_start, clip.source_end)], return_counts=True
    )
    return [Sample(clip, opened, int(v), clip.length_s * n / frames.sum()) for v, n in zip(views, frames, strict=True)]


def _from_patches(room: CuttingRoom, number: int, sample: Sample) -> Detection:
    chance = float(sample.opened.protagonist[sample.view])
    if chance < PRESENT:
        return Detection(frame=number, detected=False, box=None, view="none", confidence=1 - chance)
    box = None
    if needs_subject(room, sample.clip):  # A box takes a second, slower embedding, which the crop then shares.
        view = room.view(sample.opened.file, sample.opened.viewed[sample.view])
        box = locate(view, room.judge.protagonist_query, room.catalogue.model)
    is_small = box is not None and box.size[0] * box.size[1] < 0.02
    return Detection(frame=number, detected=True, box=box, view="distant" if is_small else "clear", confidence=chance)
