"""Agent: what happens inside the windows that the Editor has just opened."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field

from cutgraph.agents.job import Job, require_known
from cutgraph.agents.sheets import in_batches, sheet
from cutgraph.perception.window import Still
from cutgraph.timeline import SourceRange
from cutgraph.tools.judge import PRESENT
from cutgraph.tools.room import CuttingRoom, Opened

AGENT = "dense_caption"
FRAMES_A_WINDOW = 4
WINDOWS_A_SHEET = 8
LEAST_KEPT_SHARE = 0.25


class DenseCaption(BaseModel, allow_inf_nan=False):
    window: int
    happens: str = Field(max_length=300, description="What changes from the first frame to the last.")
    mood: str = Field(max_length=100)
    usable_from: float = Field(description="Seconds, on the clock printed on the frames.")
    usable_to: float
    protagonist_share: float = Field(ge=0, le=1)


class DenseCaptions(BaseModel):
    windows: list[DenseCaption] = Field(min_length=1)


def caption_windows(job: Job, room: CuttingRoom, windows: Sequence[Opened], *, locally: bool) -> list[DenseCaption]:
    """One caption for each window, in order."""

    def ask(numbers: Sequence[int]) -> list[DenseCaption]:
        def check(reply: DenseCaptions) -> None:
            require_known("window", [caption.window for caption in reply.windows], numbers)
            for caption in reply.windows:
                span = windows[caption.window].span
                if not span.source_start - 0.1 <= caption.usable_from <= caption.usable_to <= span.source_end + 0.1:
                    raise ValueError(f"The times for window {caption.window} must lie between its start and its end.")
            kept_s = sum(caption.usable_to - caption.usable_from for caption in reply.windows)
            shown_s = sum(windows[caption.window].span.source_length_s for caption in reply.windows)
            if len(reply.windows) > 2 and kept_s < LEAST_KEPT_SHARE * shown_s:
                raise ValueError("That would discard nearly everything. Trim only what nobody could use.")

        data = {
            "protagonist": room.plan.brief.protagonist and room.plan.brief.protagonist.name,
            "windows": [
                {
                    "window": n,
                    "start": round(windows[n].span.source_start, 2),
                    "end": round(windows[n].span.source_end, 2),
                }
                for n in numbers
            ],
        }
        tiles = [(f"{n}: {still.time_s:.1f} s", still.image) for n in numbers for still in _frames(windows[n])]
        images = [sheet(tiles, columns=FRAMES_A_WINDOW)]
        reply = job.ask(AGENT, "video_vlm", DenseCaptions, data, images=images, check=check, cache=True)
        return reply.windows if reply else []

    numbers = range(len(windows) if job.chat.serves("video_vlm") and not locally else 0)
    if not numbers:
        job.worked_locally(AGENT)
    written = {caption.window: caption for caption in in_batches(job, numbers, WINDOWS_A_SHEET, ask)}
    return [written.get(number) or _from_measures(number, opened) for number, opened in enumerate(windows)]


def ruled_out(opened: Opened, caption: DenseCaption) -> list[SourceRange]:
    """The parts of the window outside the caption's boundaries, less slivers that come of rounded times."""
    span = opened.span
    ends = [(span.source_start, caption.usable_from), (caption.usable_to, span.source_end)]
    return [SourceRange(source=span.source, source_start=a, source_end=b) for a, b in ends if b - a > 0.15]


def _frames(opened: Opened) -> list[Still]:
    stills = opened.window.stills
    return [stills[row] for row in np.linspace(0, len(stills) - 1, FRAMES_A_WINDOW).round().astype(int)]


def _from_measures(number: int, opened: Opened) -> DenseCaption:
    """The measured stretches already bound every placement, so the local boundaries rule nothing more out."""
    window, tags = opened.window, opened.tags[len(opened.tags) // 2]
    return DenseCaption(
        window=number,
        happens=f"{tags.action}; {len(window.cuts_s)} cuts, {len(window.peaks_s)} action peaks",
        mood=tags.mood,
        usable_from=opened.span.source_start,
        usable_to=opened.span.source_end,
        protagonist_share=round(float((opened.protagonist[opened.nearest_view] >= PRESENT).mean()), 2),
    )
