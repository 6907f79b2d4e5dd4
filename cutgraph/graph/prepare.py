"""The first node: check everything that can be checked before any work starts, and choose where to begin."""

import uuid
from dataclasses import replace
from pathlib import Path
from typing import Any, Final, Literal

from langgraph.runtime import Runtime
from langgraph.types import Command, Overwrite

from cutgraph.agents.instruction import names_a_photo
from cutgraph.agents.job import ChatModels, Job
from cutgraph.errors import InputError
from cutgraph.generation.endpoints import resolve_endpoint
from cutgraph.graph.nodes import enter, ticket_of
from cutgraph.media.probe import probe
from cutgraph.media.subtitles import read_subtitles
from cutgraph.paths import check_montage_output, local_path
from cutgraph.perception.music.beat_files import read_beats
from cutgraph.request import EditRequest
from cutgraph.retrieval.assets import Asset, load_asset, register_asset, source_file
from cutgraph.settings import Settings, settings_from

DECONSTRUCT: Final = ("index_footage", "transcribe", "analyse_music")
PATH_FIELDS = ("audio", "output", "beats", "subtitles", "ending", "font", "from_plan")

Beginning = Literal["index_footage", "transcribe", "analyse_music", "generate_footage", "reopen"]


def prepare(request: EditRequest, runtime: Runtime[Settings], models: ChatModels) -> Command[Beginning]:
    job = Job(uuid.uuid4().hex[:12], _with_absolute_paths(request), settings_from(runtime.context), "", models)
    request = job.request
    if request.output and Path(request.output).parent == job.store.montages_dir and Path(request.output).exists():
        request.output = None  # A thread's state still holds the name that was made up for its last run.
    _check_side_files(request)
    if request.until == "render" and request.output:
        check_montage_output(
            Path(request.output), [*request.videos, request.audio, request.ending], overwrite=request.overwrite
        )

    fresh = _clean_slate(request)
    if request.from_plan or request.from_edit:
        return Command(update=fresh | {"job": ticket_of(job), "warnings": Overwrite([])}, goto="reopen")

    if request.until != "deconstruct" and not (request.audio or request.from_asset):
        raise InputError("A montage needs a song: give one as audio (--audio).")
    asset = _asset(job)
    if asset:
        job = replace(job, asset_hash=asset.hash)
    if asset and request.until == "render" and request.output:
        check_montage_output(Path(request.output), [file.path for file in asset.videos], overwrite=request.overwrite)
    if request.until != "deconstruct" or request.caption_all:
        job.chat.check_models()
    if request.generate:
        resolve_endpoint(None, job.settings)
        source_file(
            job.store, Path(request.audio or job.song.path)
        )  # Nothing is bought for a song that cannot be read.
    if request.caption_all and not job.chat.serves("vision"):
        raise InputError("Captioning every shot needs a chat model that takes images: name one with --model.")
    fresh |= {
        "job": ticket_of(job),
        "asset_hash": job.asset_hash,
        "warnings": Overwrite(asset.warnings if asset else []),
    }
    return Command(update={**fresh, **enter("deconstruct", {})}, goto=DECONSTRUCT if asset else "generate_footage")


def _clean_slate(request: EditRequest) -> dict[str, Any]:
    """A thread keeps its state from run to run, inputs included. From here on the request lives in the job."""
    inputs = EditRequest().model_dump(include=set(request.model_dump(exclude_defaults=True)))
    results = dict.fromkeys(("output", "storyboard", "edit_id", "asset_hash", "shot_plan", "shot_point"))
    work: dict[str, Any] = {"phase": None, "shortlist": None, "generated": [], "fills": Overwrite({}), "failed": {}}
    return {**inputs, **results, **work, "conflict_rounds": 0, "review_rounds": 0}


def _with_absolute_paths(request: EditRequest) -> EditRequest:
    fields = [*PATH_FIELDS, *(["protagonist"] if names_a_photo(request.protagonist or "") else [])]
    paths = {field: str(local_path(getattr(request, field))) for field in fields if getattr(request, field)}
    return request.model_copy(update={**paths, "videos": [str(local_path(video)) for video in request.videos]})


def _check_side_files(request: EditRequest) -> None:
    photo = request.protagonist if names_a_photo(request.protagonist or "") else None
    for path in filter(None, (request.ending, photo)):
        if probe(Path(path)).kind == "audio":
            raise InputError(f"{path}: has no picture.")
    if request.subtitles:
        read_subtitles(Path(request.subtitles))
    if request.beats:
        read_beats(Path(request.beats))
    if request.font and not Path(request.font).is_file():
        raise InputError(f"{request.font}: no such font file.")


def _asset(job: Job) -> Asset | None:
    """None when all the footage is still to be generated."""
    request, audio = job.request, Path(job.request.audio) if job.request.audio else None
    if request.from_asset:
        known = load_asset(job.store, request.from_asset)
        return register_asset(job.store, [Path(file.path) for file in known.videos], audio) if audio else known
    if request.videos:
        return register_asset(job.store, [Path(video) for video in request.videos], audio)
    if not request.generate:
        raise InputError("A montage needs footage: give files or folders as videos (--video).")
    return None
