"""The tool that opens footage frame by frame."""

from typing import Annotated, Any

from langchain_core.tools import ToolException, tool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command
from pydantic import BaseModel, Field

from cutgraph.stop import WorkerPool
from cutgraph.timeline import Slot, SourceRange
from cutgraph.tools.desk import Desk, Json, describe, observe
from cutgraph.tools.placement import placements
from cutgraph.tools.room import Opened

LONGEST_WINDOW_S = 20.0


class Look(BaseModel, allow_inf_nan=False):
    slot: int = Field(description="The slot that you have in mind for it.")
    shot: int
    start: float | None = Field(None, description="Seconds in the shot's file. Omit both times to open the shot.")
    end: float | None = None


@tool
def fine_grained_shot_trimming(
    ranges: Annotated[list[Look], Field(min_length=1)], runtime: ToolRuntime[Any, Any]
) -> Command[Any]:
    """Open shots frame by frame. Gives each one's exact cuts, the stretches that are usable and free, its action
    peaks, and the range that fits the slot best."""
    desk = Desk.of(runtime)
    if len(ranges) > (most := 4 * len(desk.slots) + 4):
        raise ToolException(f"Open at most {most} ranges in one call.")
    slots = [desk.slot(look.slot) for look in ranges]
    spans = [span_to_look_at(desk, look) for look in ranges]
    with WorkerPool(desk.settings.concurrency) as pool:
        windows = list(pool.map(desk.room.open, spans))
    return observe(
        runtime,
        {"opened": [_report(desk, *opening) for opening in zip(ranges, slots, windows, strict=True)]},
        opened=[span.model_dump() for span in spans],
    )


def span_to_look_at(desk: Desk, look: Look) -> SourceRange:
    shot = desk.shot(look.shot)
    if look.start is None or look.end is None or shot.file.info.kind == "photo":
        return desk.room.span_to_open(shot, desk.slot(look.slot))
    file_end_s = shot.file.info.duration_s
    if not 0 <= look.start < min(look.end, file_end_s) - 0.1:
        raise ToolException(f"The file of shot {shot.id} runs from 0 to {file_end_s:.1f} s, and a range runs forward.")
    end_s = min(look.end, file_end_s, look.start + LONGEST_WINDOW_S)
    return SourceRange(source=shot.file.path, source_start=look.start, source_end=end_s)


def _report(desk: Desk, look: Look, slot: Slot, opened: Opened) -> Json:
    spans = desk.free_in(opened)
    fits = placements(desk.room, opened, slot, spans)
    return {
        "slot": slot.index,
        "shot": look.shot,
        "cuts": [round(cut_s, 3) for cut_s in opened.window.cuts_s],
        "usable": [[round(start_s, 3), round(end_s, 3)] for start_s, end_s in spans],
        "action_peaks": [round(peak_s, 2) for peak_s in opened.window.peaks_s],
        "best_fit": describe(desk, fits[0]) if fits else "nothing usable here is long enough for the slot",
    }
