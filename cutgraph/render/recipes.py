"""Splitting an edit into pieces of picture, each described by exactly what shapes its pixels."""

from pathlib import Path

from pydantic import BaseModel, Field

from cutgraph.errors import InputError
from cutgraph.render.framing import even
from cutgraph.render.subtitles import Caption
from cutgraph.timeline import Canvas, Clip, Crop, Edit

CLOSING_FADE_S = 0.7
PREVIEW_SIDE = 360
LONGEST_MONTAGE_S = 2 * 3600


class PieceRecipe(BaseModel):
    """Its JSON is the piece's cache key, so it holds no path and no place in the montage."""

    source: Path = Field(exclude=True)
    source_hash: str
    source_start: float
    source_end: float
    speed: float
    frame_count: int
    crop: Crop
    canvas: Canvas
    draft: bool
    captions: list[Caption]
    drawn_number: int | None
    fade_frames: int


def clip_frames(edit: Edit) -> list[tuple[Clip, range]]:
    """Each clip with the montage's frames that it fills."""
    if edit.duration_s > LONGEST_MONTAGE_S:
        raise InputError(f"The edit lasts {edit.duration_s:g} s, more than the limit of {LONGEST_MONTAGE_S} s.")
    placed, next_frame = [], 0
    for number, clip in enumerate(edit.clips, 1):
        frames = range(edit.canvas.frame_at(clip.start), edit.canvas.frame_at(clip.end))
        if frames.start != next_frame:
            due_s = float(next_frame / edit.canvas.frame_rate)
            raise InputError(f"Shot {number} starts at {clip.start:g} s, but must start at {due_s:g} s.")
        if not frames:
            raise InputError(f"Shot {number} is shorter than one frame.")
        placed.append((clip, frames))
        next_frame = frames.stop
    return placed


def closing_fade_s(edit: Edit) -> float:
    return min(CLOSING_FADE_S, edit.clips[-1].length_s / 2)


def piece_recipes(edit: Edit, captions: list[Caption], *, preview: bool) -> list[PieceRecipe]:
    canvas = _preview_canvas(edit.canvas) if preview else edit.canvas
    return [
        PieceRecipe(
            source=Path(clip.source),
            source_hash=edit.source_hash(clip.source),
            source_start=clip.source_start,
            source_end=clip.source_end,
            speed=clip.speed,
            frame_count=len(frames),
            crop=clip.crop,
            canvas=canvas.model_copy(update={"font": None}),  # each caption names its own
            draft=preview,
            captions=[part for caption in captions if (part := caption.within(frames.start, frames.stop))],
            drawn_number=number if canvas.show_boxes else None,
            fade_frames=int(closing_fade_s(edit) * canvas.frame_rate) if number == len(edit.clips) else 0,
        )
        for number, (clip, frames) in enumerate(clip_frames(edit), 1)
    ]


def _preview_canvas(canvas: Canvas) -> Canvas:
    scale = min(1, PREVIEW_SIDE / min(canvas.width, canvas.height))
    return canvas.model_copy(update={"width": even(canvas.width * scale), "height": even(canvas.height * scale)})
