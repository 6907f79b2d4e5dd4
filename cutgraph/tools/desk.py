"""One editor's desk: its slots, what it may not use, and the windows it has opened. The tools all work at one."""

import json
import operator
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from langchain_core.messages import AnyMessage, ToolMessage
from langchain_core.tools import ToolException
from langgraph.graph.message import add_messages
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command
from typing_extensions import TypedDict

from cutgraph.beat_grid import beats_inside
from cutgraph.retrieval.footage import Shot
from cutgraph.settings import Settings, settings_from
from cutgraph.timeline import Clip, Slot, SourceRange
from cutgraph.tools.continuity import Lineup
from cutgraph.tools.options import Option, guesses
from cutgraph.tools.placement import Span, free_spans, option_of
from cutgraph.tools.room import Opened, open_room

Json = dict[str, Any]
Fills = dict[str, list[Json]]
"""Clips by slot index. An empty list takes a slot's clips away."""


def merge_fills(earlier: Fills, later: Fills) -> Fills:
    return {slot: clips for slot, clips in (earlier | later).items() if clips}


def clips_in(fills: Fills) -> list[Clip]:
    return sorted((Clip(**clip) for clips in fills.values() for clip in clips), key=lambda clip: clip.start)


class Filled(TypedDict, total=False):
    """All that an editor hands back."""

    fills: Annotated[Fills, merge_fills]


class DeskState(Filled, total=False):
    job: Json
    plan_file: str
    slots: list[int]
    taken: Fills
    forbidden_time_ranges: Annotated[list[Json], operator.add]
    is_last_resort: bool
    why_again: list[str]
    scratch: Annotated[list[AnyMessage], add_messages]
    opened: Annotated[list[Json], operator.add]
    captioned: int


class Desk:
    def __init__(self, state: DeskState, settings: Settings) -> None:
        self.settings = settings
        self.room = open_room(settings, state["plan_file"])
        self.plan = self.room.plan
        self.slots = [self.plan.slots[index] for index in state["slots"] if str(index) not in state.get("fills", {})]
        self.taken = clips_in(state.get("taken", {}) | state.get("fills", {}))
        self.forbidden = [*self.plan.bans, *(SourceRange(**span) for span in state.get("forbidden_time_ranges", []))]
        self._opened_spans = [SourceRange(**span) for span in state.get("opened", [])]

    @classmethod
    def of(cls, runtime: ToolRuntime[Any, Any]) -> "Desk":
        return cls(runtime.state, settings_from(runtime.context))

    @cached_property
    def placed(self) -> list[Option]:
        """What is on the timeline already."""
        return [option_of(self.room, clip) for clip in self.taken if clip.source in self.room.catalogue.files]

    @cached_property
    def expected(self) -> list[Option]:
        """What the editors at other desks will probably choose, going by the plan's pencil marks."""
        settled = {slot.index for slot in self.slots} | {clip.slot for clip in self.taken}
        marked = [(slot, slot.pencilled) for slot in self.plan.slots if slot.pencilled and slot.index not in settled]
        return [
            guess for slot, mark in marked for guess in guesses(self.room, slot, self.room.catalogue.shots_in(mark)[:1])
        ]

    @cached_property
    def windows(self) -> list[Opened]:
        """Those opened at this desk, and those around placed clips, whose leftovers are free."""
        opened = [self.room.open(span) for span in self._opened_spans]
        return list(dict.fromkeys([*opened, *(option.opened for option in self.placed if option.opened)]))

    def slot(self, index: int) -> Slot:
        for slot in self.slots:
            if slot.index == index:
                return slot
        raise ToolException(f"Slot {index} is not one of your empty slots: {[slot.index for slot in self.slots]}.")

    def shot(self, shot_id: int) -> Shot:
        if not 0 <= shot_id < len(self.room.catalogue.shots):
            raise ToolException(f"There is no shot {shot_id}. Use the ids that retrieval gave you.")
        return self.room.catalogue.shots[shot_id]

    def windows_holding(self, span: SourceRange) -> list[Opened]:
        return [
            opened
            for opened in self.windows
            if opened.span.source == span.source
            and opened.span.source_start - 0.05 <= span.source_start < span.source_end <= opened.span.source_end + 0.05
        ]

    def free_in(self, opened: Opened, *, allow_flaws: bool = False) -> list[Span]:
        return free_spans(self.room, opened, [*self.forbidden, *self.taken], relaxed=allow_flaws)

    def objection(self, option: Option) -> str | None:
        """Why the option cannot be used, if it cannot."""
        if any(option.span.overlaps(span, margin_s=-1e-3) for span in self.forbidden):
            return "it lies in a forbidden range"
        catalogue = self.room.catalogue
        for row in np.flatnonzero(Lineup([option], catalogue).clashes(Lineup(self.placed, catalogue))):
            rival = self.placed[row]
            likeness = "shares footage with" if option.span.overlaps(rival.span) else "looks the same as"
            return f"it {likeness} the clip in slot {rival.slot.index}"
        return None if self.keeps_time_order(option) else "it is out of chronological order"

    def keeps_time_order(self, option: Option) -> bool:
        if not self.plan.brief.chronological or option.slot.index in self.plan.pins:
            return True
        earliest, latest = self._time_bounds(option.slot)
        return earliest <= self.room.catalogue.moment(option.shot.file.path, option.start_s) < latest

    def place(self, options: Sequence[Option]) -> None:
        self.placed.extend(options)
        self.taken.extend(option.as_clip() for option in options)

    def split(self, slot: Slot, joins_s: Sequence[float]) -> list[Slot]:
        """The slot in pieces, joined on the beats nearest to these times. Empty if it has too few beats."""
        edges_s = [slot.start]
        for join_s in joins_s:
            beats_s = beats_inside(edges_s[-1], slot.end, self.plan.song.beats)
            if not beats_s:
                return []
            edges_s.append(beats_s[int(np.abs(np.array(beats_s) - join_s).argmin())])
        return [slot.model_copy(update={"start": start, "end": end}) for start, end in pairwise([*edges_s, slot.end])]

    def _time_bounds(self, slot: Slot) -> tuple[float, float]:
        """Between the slot's filled neighbours. Where another editor is still at work, the pencil marks divide them."""
        mine = {slot.index for slot in self.slots}
        filled = {clip.slot: clip for clip in self.taken if clip.role == "shot" and clip.slot not in self.plan.pins}
        fixed = {clip.slot for clip in self.taken} - set(filled)
        others = [other.index for other in self.plan.slots if other.index not in mine | fixed]
        before = max((index for index in others if index < slot.index), default=None)
        after = min((index for index in others if index > slot.index), default=None)
        earliest = None if before is None else filled.get(before) or self.plan.slots[before + 1].pencilled
        latest = None if after is None else filled.get(after) or self.plan.slots[after].pencilled
        moment = self.room.catalogue.moment
        return (
            moment(earliest.source, earliest.source_start) if earliest else -np.inf,
            moment(latest.source, latest.source_start) if latest else np.inf,
        )


def describe(desk: Desk, option: Option) -> Json:
    """An option as the Editor reads it."""
    return {
        "shot": option.shot.id,
        "start": round(option.start_s, 3),
        "end": round(option.end_s, 3),
        "opened": option.opened is not None,
        "shows": desk.room.judge.caption(option.shot.id),
        "score": round(option.merit, 2),
        **{name: round(option.scores[name], 2) for name in ("relevance", "quality", "motion_fit", "protagonist")},
    }


def observe(runtime: ToolRuntime[Any, Any], observation: Json, **state_update: Any) -> Command[Any]:
    """A tool's answer to the Editor, and what the call changed on the desk."""
    message = ToolMessage(json.dumps(observation, ensure_ascii=False), tool_call_id=runtime.tool_call_id)
    return Command(update={"scratch": [message], **state_update})
