"""The assemble phase: one editor for each section of the music, and reruns where two took the same footage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Final, Literal

import numpy as np
from langgraph.types import Command, Send

from cutgraph.agents.job import Job, think_aloud
from cutgraph.events import emit
from cutgraph.graph.conflicts import resolve
from cutgraph.graph.nodes import enter
from cutgraph.graph.state import State
from cutgraph.timeline import Clip, ShotPlan, SourceRange
from cutgraph.tools.continuity import Lineup
from cutgraph.tools.desk import DeskState, Fills, clips_in, merge_fills
from cutgraph.tools.placement import option_of
from cutgraph.tools.room import CuttingRoom, open_room

REVIEWERS: Final = ("protagonist_detection", "aesthetic_analysis")


@dataclass(frozen=True)
class Rerun:
    """A slot to fill, or to fill again."""

    slot: int
    why: str = ""
    forbidden: Sequence[SourceRange] = field(default_factory=list)


def assemble(job: Job, state: State) -> Command[Literal["editor", "save_edit"]]:
    plan = ShotPlan.load(Path(str(state["shot_plan"])))
    fixed = {clip.slot for clip in plan.clips}
    empty = [Rerun(slot.index, forbidden=slot.rejected) for slot in plan.slots if slot.index not in fixed]
    return Command(update=enter("assemble", state), goto=send_to_editors(state, plan, empty, {}) or "save_edit")


def send_to_editors(
    state: State, plan: ShotPlan, reruns: Sequence[Rerun], fills: Fills, *, is_last_resort: bool = False
) -> list[Send]:
    """One Send for each section. The last resort is one editor for all, which cannot conflict with itself."""
    taken = dict(fills)
    for slot, clips in groupby(plan.clips, key=lambda clip: clip.slot):
        taken[str(slot)] = [clip.model_dump(mode="json", exclude={"runners_up"}) for clip in clips]
    sends = []
    in_order = sorted(reruns, key=lambda rerun: rerun.slot)
    for _, group in groupby(in_order, key=lambda rerun: is_last_resort or plan.slots[rerun.slot].section):
        section = list(group)
        desk: DeskState = {
            "job": state["job"],
            "plan_file": str(state["shot_plan"]),
            "slots": [rerun.slot for rerun in section],
            "taken": taken,
            "forbidden_time_ranges": [span.span.model_dump() for rerun in section for span in rerun.forbidden],
            "why_again": [f"Slot {rerun.slot}: {rerun.why}" for rerun in section if rerun.why],
            "is_last_resort": is_last_resort,
        }
        sends.append(Send("editor", desk))
    return sends


def resolve_conflicts(
    job: Job, state: State
) -> Command[Literal["editor", "protagonist_detection", "aesthetic_analysis", "save_edit"]]:
    room, rounds = open_room(job.settings, str(state["shot_plan"])), state["conflict_rounds"]
    reruns = find_conflicts(room, state["fills"], fussy=rounds == 0 and job.request.max_reruns > 1)
    filled = len(state["fills"]) - len(reruns) + len({clip.slot for clip in room.plan.clips})
    emit(
        "phase.progress",
        pct=round(filled / len(room.plan.slots), 3),
        message=f"{filled} of {len(room.plan.slots)} slots filled",
    )
    if not reruns:
        return (
            Command(update=enter("review", state), goto=REVIEWERS) if job.request.review else Command(goto="save_edit")
        )

    for rerun in reruns:
        think_aloud("editor", f"Slot {rerun.slot} runs again: {rerun.why}")
    emptied: Fills = {str(rerun.slot): [] for rerun in reruns}
    is_spent = rounds >= job.request.max_reruns
    warning = f"The reruns for conflicts were spent, so {len(reruns)} slots took the best footage that was still free."
    return Command(
        update={"fills": emptied, "conflict_rounds": rounds + 1, "warnings": [warning] * is_spent},
        goto=send_to_editors(state, room.plan, reruns, merge_fills(state["fills"], emptied), is_last_resort=is_spent),
    )


def find_conflicts(room: CuttingRoom, fills: Fills, *, fussy: bool = False) -> list[Rerun]:
    """The slots that lose footage to another.

    `fussy` also counts twins and jump cuts across sections, which no editor saw.
    """
    clips = clips_in(fills)
    lineup = Lineup([option_of(room, clip) for clip in clips], room.catalogue)
    clashes = lineup.clashes(lineup)
    if fussy and clips:
        sections = np.array([room.plan.slots[clip.slot].section for clip in clips])
        jumps = lineup.jump_cuts(lineup) & np.eye(len(clips), k=1, dtype=bool)
        twins = lineup.echoes(lineup)[..., 0] >= 1
        # In footage that is all of one view, nearly every shot has a twin and a rerun would find no better.
        twins &= twins.mean() < 0.3
        clashes |= (jumps | jumps.T | twins) & (sections[:, None] != sections)
    rows: Mapping[int, list[int]] = {
        slot: list(run) for slot, run in groupby(range(len(clips)), lambda row: clips[row].slot)
    }

    def rerun(slot: int, winners: list[int]) -> Rerun:
        forbidden = [clips[row] for winner in winners for row in rows[winner]]
        return Rerun(slot, f"its footage is the same as, or too like, that of slot {winners[0]}.", forbidden)

    return resolve(
        list(rows),
        conflict=lambda slot, other: bool(clashes[np.ix_(rows[slot], rows[other])].any()),
        score=lambda slot: claim_to_footage([clips[row] for row in rows[slot]]),
        rerun=rerun,
    )


def claim_to_footage(pieces: Sequence[Clip]) -> tuple[float, float, int]:
    """The higher claim keeps contested footage. Ties go to relevance, then to the earlier slot."""
    lengths_s = [piece.length_s for piece in pieces]
    protagonist, relevance = (
        float(np.average([piece.scores[name] for piece in pieces], weights=lengths_s))
        for name in ("protagonist", "relevance")
    )
    return round(0.6 * protagonist + 0.4 * duration_accuracy(pieces), 2), relevance, -pieces[0].slot


def duration_accuracy(pieces: Sequence[Clip]) -> float:
    """How much of a slot its longest unbroken piece covers."""
    return max(piece.length_s for piece in pieces) / sum(piece.length_s for piece in pieces)
