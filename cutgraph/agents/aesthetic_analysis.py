"""Agent: how good each chosen clip looks."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from cutgraph.agents.job import Job, require_known
from cutgraph.agents.sheets import in_batches, sheet
from cutgraph.perception.picture import measure_picture
from cutgraph.timeline import Clip
from cutgraph.tools.room import CuttingRoom

AGENT = "aesthetic_analysis"
CLIPS_A_SHEET = 16


class Aesthetics(BaseModel):
    clip: int
    lighting: float = Field(ge=1, le=5)
    colour: float = Field(ge=1, le=5)
    composition: float = Field(ge=1, le=5)
    camera: float = Field(ge=1, le=5, description="Focus and steadiness.")
    score: float = Field(ge=1, le=5, description="Overall. Under 3, the clip is replaced.")


class AestheticsOfClips(BaseModel):
    clips: list[Aesthetics] = Field(min_length=1)


def aesthetic_scores(job: Job, room: CuttingRoom, clips: Sequence[Clip]) -> dict[int, float]:
    """By slot, the score of its weakest piece."""
    measured = [_from_measures(room, number, clip) for number, clip in enumerate(clips)]

    def ask(numbers: Sequence[int]) -> list[Aesthetics]:
        reply = job.ask(
            AGENT,
            "vision",
            AestheticsOfClips,
            {"clips": [{"clip": n, "measured_camera": measured[n].camera} for n in numbers]},
            images=[sheet([(n, _middle_frame(room, clips[n])) for n in numbers])],
            check=lambda reply: require_known("clip", [judged.clip for judged in reply.clips], numbers),
            cache=True,
        )
        return reply.clips if reply else []

    if not job.chat.serves("vision"):
        job.worked_locally(AGENT)
    written = in_batches(job, range(len(clips) if job.chat.serves("vision") else 0), CLIPS_A_SHEET, ask)
    scores: dict[int, float] = {}
    for number, judged in {judged.clip: judged for judged in [*measured, *written]}.items():
        scores[clips[number].slot] = min(judged.score, scores.get(clips[number].slot, 5))
    return scores


def _middle_frame(room: CuttingRoom, clip: Clip) -> np.ndarray:
    opened = room.window_of(clip)
    return opened.window.stills[opened.still_near((clip.source_start + clip.source_end) / 2)].image


def _from_measures(room: CuttingRoom, number: int, clip: Clip) -> Aesthetics:
    opened = room.window_of(clip)
    window, frames = opened.window, opened.frames_in(clip.source_start, clip.source_end)
    exposure = np.interp(window.brightness[frames].mean(), [0.02, 0.2, 0.8, 0.98], [1, 5, 5, 1])
    lighting = (2 * exposure + np.interp(window.contrast[frames].mean(), [0.03, 0.35], [1, 5])) / 3
    # Black and white is a choice, so colour can only add.
    colour = np.interp(measure_picture(_middle_frame(room, clip)).colourfulness, [0.05, 0.5], [3, 5])
    off_centre = max(abs(window.eye_x[frames].mean() - 0.5), abs(window.eye_y[frames].mean() - 0.5))
    appeal = np.mean([opened.tags[view].appeal for view in opened.nearest_view[frames]])
    composition = (np.interp(off_centre, [0.2, 0.45], [4.5, 2]) + 1 + 4 * appeal) / 2
    focus = np.interp(window.sharpness[frames].mean(), [0.08, 0.45], [1, 5])
    camera = min(focus, np.interp(window.shake[frames].mean(), [0.2, 0.9], [5, 1]))
    marks = [round(float(mark), 1) for mark in (lighting, colour, composition, camera)]
    overall = float(np.average(marks, weights=[3, 1, 2, 3]))
    return Aesthetics(
        clip=number, lighting=marks[0], colour=marks[1], composition=marks[2], camera=marks[3], score=round(overall, 1)
    )
