"""Buying clips for what the footage lacks. Reached only when the request allows a number of them."""

import hashlib
from dataclasses import replace
from itertools import cycle, product
from pathlib import Path
from typing import Literal

from langgraph.types import Command

from cutgraph.agents.instruction import read_brief
from cutgraph.agents.job import Job, think_aloud
from cutgraph.agents.shot_plan import pencil_in
from cutgraph.errors import InputError
from cutgraph.events import progress_between
from cutgraph.generation.clips import generate_clip
from cutgraph.generation.endpoints import resolve_endpoint
from cutgraph.generation.request import ClipRequest, fit_to_shot
from cutgraph.generation.service import GenerationError
from cutgraph.generation.tasks import TaskFolder
from cutgraph.graph.nodes import ticket_of
from cutgraph.graph.prepare import DECONSTRUCT
from cutgraph.graph.state import State
from cutgraph.notation import parse_aspect
from cutgraph.retrieval.assets import register_asset
from cutgraph.settings import Endpoint
from cutgraph.timeline import Note, ShotPlan, Slot, Source
from cutgraph.tools.judge import Judge, alternatives

CLIP_S = 5.0
SPARE = 1.25  # Shots never use a clip up exactly.
FRAMINGS = ("Wide establishing shot", "Close-up", "Tracking medium shot", "Low-angle shot", "Overhead shot")

AfterGenerating = Literal["index_footage", "transcribe", "analyse_music", "assemble", "finish"]


def generate_footage(job: Job, state: State) -> Command[AfterGenerating]:
    """With no footage this comes first, and its clips are the footage. Otherwise it fills the gaps in the plan."""
    return _fill_gaps(job, Path(str(state["shot_plan"]))) if job.asset_hash else _make_all_footage(job)


def _make_all_footage(job: Job) -> Command[AfterGenerating]:
    request = job.request
    subjects = [clause.text for clause in read_brief(request).clauses if clause.text] or [request.instruction.strip()]
    if not subjects[0]:
        raise InputError("With no footage, the instruction must say what to generate.")
    aspect = parse_aspect(request.aspect) if request.aspect else 16 / 9
    count = request.generate if request.duration == "full" else min(request.generate, round(request.duration / 2) + 1)
    length_s = CLIP_S if request.duration == "full" else max(CLIP_S, SPARE * request.duration / count)
    notes, warnings = _buy(job, subjects, count, length_s, aspect)
    if not notes:
        raise GenerationError(warnings[0])
    asset = register_asset(job.store, [Path(note.source) for note in notes], Path(str(request.audio)))
    job = replace(job, asset_hash=asset.hash, request=request.model_copy(update={"generate": 0}))
    update = {"job": ticket_of(job), "asset_hash": asset.hash, "generated": [note.model_dump() for note in notes]}
    return Command(update={**update, "warnings": warnings}, goto=DECONSTRUCT)


def _fill_gaps(job: Job, path: Path) -> Command[AfterGenerating]:
    plan = ShotPlan.load(path)
    judge, fixed = Judge(job.catalogue, plan.brief, plan.notes), {clip.slot for clip in plan.clips}
    gaps: dict[str, list[Slot]] = {}
    for slot in plan.slots:
        for subject in alternatives(slot.content) if slot.index not in fixed else []:
            if judge.is_missing(subject):
                gaps.setdefault(subject, []).append(slot)
    slots = list({slot.index: slot for wanting in gaps.values() for slot in wanting}.values())
    length_s = max([CLIP_S, *(slot.length_s + 0.5 for slot in slots)])
    count = min(job.request.generate, len(slots))
    notes, warnings = _buy(job, list(gaps), count, length_s, plan.canvas.width / plan.canvas.height)
    warnings += [f"The footage does not seem to show “{gap}”." for gap in gaps if all(gap not in n.text for n in notes)]
    if notes:
        files = [Path(file.path) for file in job.asset.videos] + [Path(note.source) for note in notes]
        job = replace(job, asset_hash=register_asset(job.store, files, Path(plan.song.path)).hash)
        plan.asset_hash = job.asset_hash
        plan.notes += notes
        plan.sources += [
            Source(path=f.path, hash=f.hash) for f in job.asset.videos if f.path in {n.source for n in notes}
        ]
        plan = pencil_in(job, plan, settled={slot.index for slot in plan.slots})
    plan.warnings += warnings if gaps else ["The footage has all that was planned, so nothing was generated."]
    plan.save(path)
    update = {"job": ticket_of(job), "asset_hash": job.asset_hash, "warnings": plan.warnings}
    return Command(update=update, goto="finish" if job.request.until == "plan" else "assemble")


def _buy(job: Job, subjects: list[str], count: int, length_s: float, aspect: float) -> tuple[list[Note], list[str]]:
    """Up to `count` clips, shared among the subjects. Each comes back as a note that says what it shows."""
    notes: list[Note] = []
    for number, (framing, subject) in zip(range(count), cycle(product(FRAMINGS, subjects)), strict=False):
        endpoint, prompt = resolve_endpoint(None, job.settings), f"{framing}, one continuous take: {subject}"
        think_aloud("video_specialist", f"Generating “{prompt}”.")
        request = fit_to_shot(ClipRequest(prompt=prompt), str(endpoint.model), length_s=length_s, aspect=aspect)
        try:
            clip = generate_clip(
                request,
                endpoint,
                job.store.generated_dir,
                on_progress=progress_between(number / count, (number + 1) / count, "Generating clips"),
                clip_id=_clip_id(job, request, endpoint, number),
            )
        except GenerationError as error:
            return notes, [f"Generating “{subject}” failed: {error}"]
        if not (clip.path and clip.duration_s):
            return notes, [f"Clip {clip.id} was made but not downloaded; it is at {clip.url} until {clip.expires_at}."]
        notes.append(
            Note(source=str(clip.path), source_start=0, source_end=clip.duration_s, text=prompt, kind="prompt")
        )
    return sorted(notes, key=lambda note: next(n for n, s in enumerate(subjects) if note.text.endswith(s))), []


def _clip_id(job: Job, request: ClipRequest, endpoint: Endpoint, number: int) -> str:
    """The same for the same edit, so that running it again pays only for clips that failed. A seed buys new takes."""
    asked = (request.prompt, request.duration_s, request.ratio, endpoint.model, endpoint.base_url, job.request.seed)
    stem = f"clip-{hashlib.sha256(ascii((*asked, number)).encode()).hexdigest()[:12]}"
    tasks, attempt = TaskFolder(job.store.generated_dir), 1
    while (task := tasks.find(f"{stem}-{attempt}")) and task.state == "failed":
        attempt += 1
    return f"{stem}-{attempt}"
