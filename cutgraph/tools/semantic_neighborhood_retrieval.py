"""The tool that finds candidate shots, and suggests the best sequence of them."""

from typing import Annotated, Any

import numpy as np
from langchain_core.tools import tool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command
from pydantic import Field

from cutgraph.timeline import Slot
from cutgraph.tools.candidates import candidates, on_subject
from cutgraph.tools.desk import Desk, Json, describe, observe
from cutgraph.tools.options import Option
from cutgraph.tools.placement import placements
from cutgraph.tools.sequence import best_sequence

ALTERNATIVES_SHOWN = 3


@tool
def semantic_neighborhood_retrieval(
    runtime: ToolRuntime[Any, Any],
    slots: Annotated[list[int] | None, Field(description="Slots to search for. Omit for all your empty ones.")] = None,
    query: Annotated[str, Field(max_length=300, description="What to look for instead of the planned content.")] = "",
    anywhere: Annotated[bool, Field(description="Look beyond the planned scenes and the closest matches.")] = False,
    pieces: Annotated[int, Field(ge=1, le=3, description="Fill each slot with this many shorter pieces.")] = 1,
    opened_only: Annotated[bool, Field(description="Offer only footage that has been opened already.")] = False,
    allow_flaws: Annotated[bool, Field(description="Offer blurred or shaky footage too.")] = False,
) -> Command[Any]:
    """Find shots by meaning, leaving out what is taken or forbidden. Gives the sequence that scores best as a whole,
    and alternatives for each slot. The times of a shot that has not been opened are only estimates."""
    desk = Desk.of(runtime)
    wanted = [desk.slot(index) for index in sorted(set(slots))] if slots else desk.slots
    parts = [
        part.model_copy(update={"content": query or part.content})
        for slot in wanted
        for part in desk.split(slot, _even_joins_s(slot, pieces))
    ]
    free = {opened: desk.free_in(opened, allow_flaws=allow_flaws) for opened in desk.windows}
    options = []
    for part in parts:
        found = [option for opened, spans in free.items() for option in placements(desk.room, opened, part, spans)]
        if not opened_only:
            found += _still_unopened(desk, part, anywhere)
        found = [option for option in found if desk.keeps_time_order(option)]
        options.append(found if anywhere else on_subject(desk.room, found))

    neighbours = [*desk.placed, *([] if anywhere else desk.expected)]
    sequence = best_sequence(desk.room, options, neighbours, in_time_order=desk.plan.brief.chronological)
    unfilled = {part.index for part, option in zip(parts, sequence, strict=True) if option is None}
    suggested = [option for option in sequence if option and option.slot.index not in unfilled]
    return observe(
        runtime,
        {
            "suggested_sequence": [{"slot": option.slot.index, **describe(desk, option)} for option in suggested],
            "alternatives": {
                part.index: _alternatives(desk, found, suggested) for part, found in zip(parts, options, strict=True)
            },
        },
    )


def _even_joins_s(slot: Slot, pieces: int) -> list[float]:
    """The closing slot's last piece gets a double share, since it is the one that must hold."""
    return np.linspace(slot.start, slot.end, pieces + 1 + (slot.accent == "closing"))[1:pieces].tolist()


def _still_unopened(desk: Desk, slot: Slot, anywhere: bool) -> list[Option]:
    return [
        option
        for option in candidates(desk.room, slot, anywhere=anywhere)
        if not desk.windows_holding(desk.room.span_to_open(option.shot, slot))
        and not any(option.span.overlaps(span) for span in desk.forbidden)
    ]


def _alternatives(desk: Desk, options: list[Option], suggested: list[Option]) -> list[Json]:
    """The best of the rest, one for each shot."""
    shown = {option.shot.id for option in suggested}
    alternatives: list[Json] = []
    for option in sorted(options, key=lambda option: -option.merit):
        if len(alternatives) < ALTERNATIVES_SHOWN and option.shot.id not in shown and not desk.objection(option):
            shown.add(option.shot.id)
            alternatives.append(describe(desk, option))
    return alternatives
