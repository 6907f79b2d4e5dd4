"""The plan phase: the stretch of song, the story, the hook, and what each slot should show."""

from dataclasses import asdict

from cutgraph.agents.audio_segment_selection import Stretch, select_stretch
from cutgraph.agents.canvas import as_requested, canvas_of_footage
from cutgraph.agents.findings import Findings, find_protagonist
from cutgraph.agents.hook_dialogue_selection import Hook, select_hook
from cutgraph.agents.job import Job
from cutgraph.agents.layout import affordable_length_s, ending_file, lay_out
from cutgraph.agents.shot_plan import plan_shots
from cutgraph.agents.structure_proposal import Structure, propose_structure
from cutgraph.brief import Brief
from cutgraph.events import emit
from cutgraph.graph.state import State
from cutgraph.retrieval.edits import plan_path
from cutgraph.timeline import Mix, Note, ShotPlan, Source
from cutgraph.tools.judge import Judge, alternatives

BAR_SLACK_S = 2.5


def audio_segment_selection(job: Job, state: State) -> State:
    emit("phase.progress", pct=0.4, message="Choosing the stretch of song")
    judge, music, warnings = _judge(job, state), job.music, []
    song_s = music.audible_s[1] - max(music.audible_s[0], job.request.music_start or 0)
    asked_s = song_s if job.request.duration == "full" else job.request.duration
    footage_s = affordable_length_s(job, judge)
    if footage_s < min(asked_s, song_s):
        warnings.append(f"The footage is too short for {asked_s:.0f} s without repeats, so the montage is shorter.")
    elif song_s < asked_s - BAR_SLACK_S:
        warnings.append(f"The song is too short for {asked_s:.0f} s, so the montage is shorter.")
    if not music.has_clear_beat:
        warnings.append("The song has no clear beat, so the cuts follow its onsets and phrases.")
    return {"stretch": asdict(select_stretch(job, judge.brief, min(asked_s, footage_s))), "warnings": warnings}


def structure_proposal(job: Job, state: State) -> State:
    emit("phase.progress", pct=0.55, message="Finding the story")
    findings, judge = Findings.of(job), _judge(job, state)
    missing = [part for clause in judge.brief.clauses for part in alternatives(clause.text) if judge.is_missing(part)]
    found = [
        clause for clause in judge.brief.clauses if not clause.text or set(alternatives(clause.text)) - set(missing)
    ]
    if found and not job.request.generate:
        judge.brief.clauses = found
    structure, brief = propose_structure(job, judge, findings.scenes)
    brief, warnings = find_protagonist(job, brief, findings.cast) if not judge.brief.protagonist else (brief, [])
    if not job.request.generate:
        warnings += [f"The footage does not seem to show “{part}”, so the closest shots are used." for part in missing]
    return {"structure": structure.model_dump(), "brief": brief.model_dump(mode="json"), "warnings": warnings}


def hook_dialogue_selection(job: Job, state: State) -> State:
    if not state["brief"]["hook"]:
        return {"hook_lines": None}
    emit("phase.progress", pct=0.7, message="Listening for an opening line")
    montage_s = state["stretch"]["end_s"] - state["stretch"]["start_s"]
    if hook := select_hook(job, _judge(job, state), state["shortlist"] or [], montage_s):
        return {"hook_lines": hook.model_dump(mode="json")}
    return {"hook_lines": None, "warnings": ["The footage has no usable speech, so the montage has no hook."]}


def shot_plan(job: Job, state: State) -> State:
    emit("phase.progress", pct=0.85, message="Planning the shots")
    findings, judge, structure = Findings.of(job), _judge(job, state), Structure(**state["structure"])
    hook = Hook(**state["hook_lines"]) if state["hook_lines"] else None
    song, slots, fixed_clips = lay_out(job, judge, Stretch(**state["stretch"]), hook)
    canvas = canvas_of_footage([file.info for file in job.asset.videos], slow_motion=bool(judge.brief.slow_motion))
    canvas, mix = as_requested(canvas, Mix(), job.request)
    warnings = list(state["warnings"])
    if judge.brief.slow_motion and all(file.info.fps < 1.9 * canvas.frame_rate for file in job.asset.videos):
        warnings.append(
            "No footage has the high frame rate that slow motion needs, so all of it plays at normal speed."
        )
    in_story = {scene.scene for scene in structure.scenes}
    laid = ShotPlan(
        asset_hash=job.asset_hash,
        instruction=job.request.instruction,
        theme=structure.theme,
        logic=structure.logic,
        slots=slots,
        clips=fixed_clips,
        subtitles=hook.subtitles if hook else [],
        canvas=canvas,
        mix=mix,
        brief=judge.brief,
        scenes=[scene for scene in findings.scenes if scene.id in in_story],
        notes=_notes(job, state),
        warnings=warnings,
        sources=[
            Source(path=file.path, hash=file.hash) for file in filter(None, [*job.asset.videos, ending_file(job)])
        ],
        song=song,
    )
    saved = plan_shots(job, laid, structure).save(plan_path(job.store, job.id))
    return {"shot_plan": str(saved), "warnings": warnings}


def _judge(job: Job, state: State) -> Judge:
    return Judge(job.catalogue, Brief(**state["brief"]), _notes(job, state))


def _notes(job: Job, state: State) -> list[Note]:
    return [*Findings.of(job).notes(job, state["shortlist"] or []), *(Note(**note) for note in state["generated"])]
