"""The end of a run: save the edit record, render it, and report."""

import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from langgraph.types import Command

from cutgraph.agents.job import Job
from cutgraph.beat_grid import conform_clips, one_slot_each
from cutgraph.errors import InputError
from cutgraph.events import progress_between
from cutgraph.graph.nodes import enter
from cutgraph.graph.state import State
from cutgraph.paths import check_montage_output
from cutgraph.render.montage import render_montage
from cutgraph.retrieval.edits import edit_path, load_edit, relocated
from cutgraph.stop import WorkerPool
from cutgraph.timeline import Clip, Edit
from cutgraph.tools.candidates import runners_up
from cutgraph.tools.desk import clips_in
from cutgraph.tools.room import CuttingRoom, open_room
from cutgraph.tools.tracking import with_subject

CLIP_KEYS = {"source", "source_start", "source_end", "start", "end", "speed", "role", "reason", "chosen_by", "scores"}


def save_edit(job: Job, state: State) -> Command[Literal["render", "finish"]]:
    room = open_room(job.settings, str(state["shot_plan"]))
    plan, chosen = room.plan, clips_in(state["fills"])
    parent = load_edit(job.store, job.request.from_edit) if job.request.from_edit else None
    montage = [*plan.clips, *chosen]
    for clip in chosen:
        clip.runners_up = runners_up(room, plan.slots[clip.slot], montage)
    with WorkerPool(job.settings.concurrency) as pool:
        clips = list(pool.map(lambda clip: with_subject(room, clip), sorted(montage, key=lambda clip: clip.start)))

    warnings, slots, pins = _what_was_relaxed(room, chosen), plan.slots, plan.pins
    if unfilled := sorted({slot.index for slot in slots} - {clip.slot for clip in clips}):
        if parent:
            raise InputError(f"No other free footage fits shot {unfilled[0] + 1}, so the edit was left as it was.")
        if not any(clip.role == "shot" for clip in clips):
            raise InputError("None of the footage can be used: it is too short, or all black or titles.")
        slots, clips, pins = one_slot_each(plan, conform_clips(clips, plan.song, snap=True, never_longer=True))
        warnings.append(f"The footage ran out, so the montage is shorter than planned: {clips[-1].end:.1f} s.")

    edit = Edit(
        **dict(plan) | {"slots": slots, "clips": clips, "pins": pins, "warnings": [*state["warnings"], *warnings]},
        id=job.id,
        parent=parent.id if parent else None,
        revision=parent.revision + 1 if parent else 1,
        created_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
    )
    update = {"edit_id": edit.id, "shot_point": str(edit.save(edit_path(job.store, edit.id))), "warnings": warnings}
    if job.request.until != "render":
        return Command(update=update, goto="finish")
    return Command(update={**update, **enter("render", {**state, **update})}, goto="render")


def _what_was_relaxed(room: CuttingRoom, chosen: list[Clip]) -> list[str]:
    off_subject = sum(
        clip.scores["relevance"] < room.judge.least_relevance(room.plan.slots[clip.slot].content) - 0.001
        for clip in chosen
    )
    flawed = sum("flawed" in clip.scores for clip in chosen)
    return [
        *[f"Too little free footage matches the instruction, so relevance was relaxed for {off_subject} of the shots."]
        * bool(off_subject),
        *[f"Too little free footage is sharp and steady, so quality was relaxed for {flawed} of the shots."]
        * bool(flawed),
    ]


def render(job: Job, state: State) -> State:
    edit, request = relocated(job.store, Edit.load(Path(str(state["shot_point"])))), job.request
    output = Path(request.output or job.store.montages_dir / f"{edit.id}{'.preview' * request.preview}.mp4")
    check_montage_output(output, edit.paths, overwrite=request.overwrite or not request.output)
    rendered = render_montage(
        edit,
        output,
        pieces_dir=job.store.pieces_dir,
        preview=request.preview,
        concurrency=job.settings.concurrency,
        on_progress=progress_between(0, 1, "Rendering"),
    )
    return {"output": str(output), "storyboard": str(rendered.storyboard), "warnings": rendered.warnings}


def finish(job: Job, state: State) -> State:
    clips = relocated(job.store, Edit.load(Path(state["shot_point"]))).clips if state["shot_point"] else []
    report: State = {
        "clips": [clip.model_dump(include=CLIP_KEYS) for clip in clips],
        "usage": job.ledger.usage(),
        "filled_by": dict(job.ledger.filled_by()),
        "warnings": [f"The {agent} agent worked locally: {why}" for agent, why in job.ledger.fallbacks().items()],
    }
    shutil.rmtree(job.folder, ignore_errors=True)
    return report | enter(None, state)
