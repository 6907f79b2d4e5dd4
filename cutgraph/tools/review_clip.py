"""The tool that checks clips before they are committed."""

from itertools import accumulate
from typing import Annotated, Any

from langchain_core.tools import ToolException, tool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command
from pydantic import BaseModel, Field

from cutgraph.timeline import Slot, SourceRange
from cutgraph.tools.desk import Desk, Json, describe, observe
from cutgraph.tools.fine_grained_shot_trimming import Look, span_to_look_at
from cutgraph.tools.options import Option
from cutgraph.tools.placement import placed_at, possible_starts

LONGEST_NUDGE_S = 0.6


class Piece(BaseModel, allow_inf_nan=False):
    shot: int
    start: float = Field(description="Seconds in the shot's file.")
    end: float | None = Field(None, description="Only to place a join between pieces; the music sets the length.")


class Fill(BaseModel):
    slot: int
    pieces: list[Piece] = Field(min_length=1, max_length=3)
    reason: str = Field("", max_length=400, description="Why this footage, in one sentence.")


Fillings = Annotated[list[Fill], Field(min_length=1)]
AllowFlaws = Annotated[bool, Field(description="Accept blurred or shaky footage.")]


@tool
def review_clip(fills: Fillings, runtime: ToolRuntime[Any, Any], allow_flaws: AllowFlaws = False) -> Command[Any]:
    """Check clips without committing them: against taken and forbidden ranges, cuts and unusable frames inside
    them, near-identical shots already used, and one another."""
    verdicts, _ = try_fills(Desk.of(runtime), fills, allow_flaws)
    return observe(runtime, {"verdicts": verdicts})


def try_fills(desk: Desk, fills: list[Fill], allow_flaws: bool) -> tuple[list[Json], list[tuple[Fill, list[Option]]]]:
    """Put each fill on the desk in turn. Gives a verdict for each, and those that were accepted."""
    verdicts, accepted = [], []
    for fill in {fill.slot: fill for fill in fills}.values():
        placed_before = len(desk.placed), len(desk.taken)
        try:
            options = _place(desk, fill, allow_flaws)
        except ToolException as objection:
            del desk.placed[placed_before[0] :], desk.taken[placed_before[1] :]
            verdicts.append({"slot": fill.slot, "ok": False, "problem": str(objection)})
        else:
            accepted.append((fill, options))
            verdicts.append({"slot": fill.slot, "ok": True, "pieces": [describe(desk, option) for option in options]})
    return verdicts, accepted


def _place(desk: Desk, fill: Fill, allow_flaws: bool) -> list[Option]:
    slot = desk.slot(fill.slot)
    lengths_s = [
        (piece.end - piece.start) / desk.room.speed(desk.shot(piece.shot).file, slot)
        if piece.end
        else slot.length_s / len(fill.pieces)
        for piece in fill.pieces[:-1]
    ]
    parts = desk.split(slot, [slot.start + length_s for length_s in accumulate(lengths_s)])
    if not parts:
        raise ToolException(f"The slot has too few beats for {len(fill.pieces)} pieces of these lengths.")
    options = []
    for piece, part in zip(fill.pieces, parts, strict=True):
        options.append(_fit(desk, piece, part, allow_flaws))
        desk.place(options[-1:])
    return options


def _fit(desk: Desk, piece: Piece, part: Slot, allow_flaws: bool) -> Option:
    """The piece, nudged onto the nearest frame from which it is clean and free."""
    room, shot = desk.room, desk.shot(piece.shot)
    length_s = part.length_s * room.speed(shot.file, part)
    around = Look(slot=part.index, shot=shot.id, start=max(0, piece.start - 1), end=piece.start + length_s + 1)
    window_span = span_to_look_at(desk, around)
    asked = SourceRange(
        source=shot.file.path, source_start=max(0, piece.start), source_end=max(0, piece.start) + length_s
    )
    # Windows that overlap can disagree by a frame on where a stretch ends, and the search offers from any of them.
    windows = desk.windows_holding(asked) or [room.open(window_span)]
    near = [
        (opened, start_s)
        for opened in windows
        for start_s in possible_starts(room, opened, part, desk.free_in(opened, allow_flaws=allow_flaws)).tolist()
        if abs(start_s - piece.start) <= LONGEST_NUDGE_S
    ]
    opened, start_s = min(near, key=lambda fit: abs(fit[1] - piece.start), default=(windows[0], asked.source_start))
    option = placed_at(room, opened, part, start_s)
    objection = desk.objection(option) or (None if near else "it crosses a cut, a title or unusable frames")
    if objection:
        raise ToolException(f"Shot {shot.id} from {piece.start:.2f} s cannot be used: {objection}.")
    return option
