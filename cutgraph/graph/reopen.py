"""Starting from a saved plan or edit, which a person may have changed or may want revised."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from langgraph.types import Command

from cutgraph.agents.canvas import as_requested
from cutgraph.agents.job import Job
from cutgraph.agents.revision import revised
from cutgraph.beat_grid import conform_clips, conform_plan, one_slot_each
from cutgraph.errors import InputError
from cutgraph.graph.nodes import enter, ticket_of
from cutgraph.graph.state import State
from cutgraph.paths import check_montage_output
from cutgraph.request import Pin
from cutgraph.retrieval.assets import load_asset, register_asset, source_file
from cutgraph.retrieval.edits import edit_path, is_edit_id, load_edit, plan_path, relocated, source_named
from cutgraph.timeline import Clip, Edit, ShotPlan, Source


def reopen(job: Job, state: State) -> Command[Literal["assemble", "render", "finish"]]:
    request, store = job.request, job.store
    origin = request.from_edit or str(request.from_plan)
    given = load_edit(store, origin) if request.from_edit else ShotPlan.load(Path(origin))
    plan = relocated(store, given)
    if request.from_asset:
        _require_same_footage(job, plan, origin)
    if request.output and request.until == "render":
        inputs = [*plan.paths, *(pin.source for pin in request.pin)]
        check_montage_output(Path(request.output), inputs, overwrite=request.overwrite)
    canvas, mix = as_requested(plan.canvas, plan.mix, request)

    is_revised = request.replace or request.pin or request.ban or (canvas, mix) != (plan.canvas, plan.mix)
    if (
        isinstance(given, Edit)
        and not is_revised
        and is_edit_id(store, given.id)
        and load_edit(store, given.id) == given
    ):
        paths = {"shot_plan": str(plan_path(store, given.id)), "shot_point": str(edit_path(store, given.id))}
        update: dict[str, Any] = {
            "edit_id": given.id,
            "asset_hash": given.asset_hash,
            "warnings": given.warnings,
            **paths,
        }
        if request.until != "render":
            return Command(update=update, goto="finish")
        return Command(update={**update, **enter("render", state)}, goto="render")

    job, plan = _with_all_its_files(job, plan.model_copy(update={"canvas": canvas, "mix": mix}))
    try:
        plan = (
            revised(job, _shot_for_slot(job, plan))
            if isinstance(plan, Edit)
            else conform_plan(plan, snap=request.snap_beats)
        )
        _require_inside_files(job, plan)
    except InputError as error:
        raise InputError(f"{origin}: {error}") from error
    if len({clip.slot for clip in plan.clips}) < len(plan.slots):
        job.chat.check_models()
    saved = ShotPlan(**dict(plan)).save(plan_path(store, job.id))
    update = {"job": ticket_of(job), "asset_hash": job.asset_hash, "shot_plan": str(saved), "warnings": plan.warnings}
    return Command(update=update, goto="assemble")


def _require_same_footage(job: Job, plan: ShotPlan, origin: str) -> None:
    asset = load_asset(job.store, str(job.request.from_asset))
    if not {file.hash for file in asset.videos} <= {source.hash for source in plan.sources}:
        raise InputError(f"{origin}: was made from asset {plan.asset_hash}, not from {asset.hash}.")


def _with_all_its_files(job: Job, plan: ShotPlan) -> tuple[Job, ShotPlan]:
    """Register the footage anew: it may have been pruned, or a clip or a pin may name a file that is new to it."""
    holders: list[Clip | Pin] = [*plan.clips, *job.request.pin]
    for holder in holders:
        if holder.source:
            holder.source = source_named(plan, holder.source)
            if all(source.path != holder.source for source in plan.sources):
                file = source_file(job.store, Path(holder.source))
                twin = next((source.path for source in plan.sources if source.hash == file.hash), None)
                plan.sources += [] if twin else [Source(path=file.path, hash=file.hash)]
                holder.source = twin or file.path
    only_ending = {clip.source for clip in plan.clips if clip.role == "ending"} - {
        scene.source for scene in plan.scenes
    }
    only_ending -= {clip.source for clip in plan.clips if clip.role != "ending"} | {
        pin.source for pin in job.request.pin
    }
    footage = [
        Path(source.path) for source in plan.sources if source.path not in only_ending and Path(source.path).exists()
    ]
    plan.asset_hash = register_asset(job.store, footage, Path(plan.song.path)).hash
    return replace(job, asset_hash=plan.asset_hash), plan


def _shot_for_slot(job: Job, edit: Edit) -> ShotPlan:
    """With a slot for each shot, changing one shot can leave all the others exactly as they are."""
    slots, clips, pins = one_slot_each(edit, conform_clips(edit.clips, edit.song, snap=job.request.snap_beats))
    return edit.model_copy(update={"slots": slots, "clips": clips, "pins": pins})


def _require_inside_files(job: Job, plan: ShotPlan) -> None:
    """A clip that snapping pushed past the end of its file slides back. One that was put there is a mistake."""
    for clip in plan.clips:
        file = source_file(job.store, Path(clip.source))
        overrun_s = clip.source_end - file.info.duration_s
        if file.info.kind == "video" and overrun_s > 0.05:
            if overrun_s > min(0.5, clip.source_start):
                raise InputError(
                    f"shot {clip.slot + 1} runs to {clip.source_end:.2f} s,"
                    f" but {file.path} ends at {file.info.duration_s:.2f} s."
                )
            clip.source_start, clip.source_end = clip.source_start - overrun_s, file.info.duration_s
