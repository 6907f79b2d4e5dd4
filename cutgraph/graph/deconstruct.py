"""The deconstruct phase: analysis that knows no instruction, and then the shortlist, which is where planning begins."""

from typing import Literal

from langgraph.types import Command

from cutgraph.agents.character_identification import identify_characters
from cutgraph.agents.dialogue import transcript_of
from cutgraph.agents.findings import Findings, find_protagonist, make_shortlist, paper_path
from cutgraph.agents.instruction import read_brief
from cutgraph.agents.job import Job
from cutgraph.agents.scene_caption import caption_scenes
from cutgraph.agents.scenes import Scenes, is_edited
from cutgraph.agents.shot_caption import VideoCaptions, caption_shots
from cutgraph.agents.vlog_scene_caption import caption_takes
from cutgraph.events import progress_between
from cutgraph.graph.nodes import enter
from cutgraph.graph.state import State
from cutgraph.retrieval import indexing

Describer = Literal["scene_caption", "vlog_scene_caption", "character_identification"]


def index_footage(job: Job, state: State) -> None:
    indexing.index_footage(job.store, job.asset, job.settings, progress_between(0, 0.95, "Indexing the footage"))


def transcribe(job: Job, state: State) -> None:
    """An edit reads subtitles here, and recognises speech later and only where it needs it."""
    recognise, videos = job.request.until == "deconstruct" and job.request.speech, job.asset.videos
    for done, file in enumerate(videos):
        on_progress = progress_between(0.9 * done / len(videos), 0.9 * (done + 1) / len(videos), "Listening for speech")
        transcript_of(job, file, recognise=recognise, on_progress=on_progress)


def analyse_music(job: Job, state: State) -> None:
    if job.asset.song or job.request.until != "deconstruct":
        job.music.save(job.store.asset_dir(job.asset_hash) / "audio_caption.json")


def shot_caption(job: Job, state: State) -> Command[Describer]:
    caption_shots(job, state["shortlist"] or []).save(paper_path(job, "captions"))
    # Edited films and raw takes have a scene agent each, and one job may hold both.
    kinds = {is_edited(shots) for shots in job.catalogue.shots_of.values()}
    scene_agents: list[Describer] = ["scene_caption" if edited else "vlog_scene_caption" for edited in sorted(kinds)]
    return Command(goto=[*scene_agents, "character_identification"])


def scene_caption(job: Job, state: State) -> None:
    captions = VideoCaptions.load(paper_path(job, "captions"))
    caption_scenes(job, captions, state["shortlist"] or []).save(paper_path(job, "edited_scenes"))


def vlog_scene_caption(job: Job, state: State) -> None:
    caption_takes(job, state["shortlist"] or []).save(paper_path(job, "raw_scenes"))


def character_identification(job: Job, state: State) -> None:
    identify_characters(job, state["shortlist"] or []).save(paper_path(job, "cast"))


def shortlist(job: Job, state: State) -> Command[Literal["shot_caption", "audio_segment_selection", "finish"]]:
    """Reached once after the local captions and, with a chat model, again after it has seen the shortlist."""
    request, findings, is_first_visit = job.request, Findings.of(job), state["shortlist"] is None
    if is_first_visit or request.caption_all:
        findings.captions.save(job.store.asset_dir(job.asset_hash) / "video_caption.json")
        Scenes(scenes=findings.scenes).save(job.store.asset_dir(job.asset_hash) / "scene.json")
    if is_first_visit and request.caption_all:
        return Command(update={"shortlist": list(range(len(job.catalogue.shots)))}, goto="shot_caption")
    if request.until == "deconstruct":
        return Command(goto="finish")

    brief, warnings = find_protagonist(job, read_brief(request), findings.cast)
    update = {"shortlist": state["shortlist"] or make_shortlist(job, brief), **enter("plan", state)}
    if is_first_visit and any(job.chat.serves(category) for category in ("reasoning", "vision", "video_vlm")):
        return Command(update=update, goto="shot_caption")
    return Command(
        update={**update, "brief": brief.model_dump(mode="json"), "warnings": warnings}, goto="audio_segment_selection"
    )
