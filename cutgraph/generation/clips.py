"""Generating a clip, and picking up one that a restart, a time-out or a failed download left unfinished."""

import hashlib
import json
import uuid
from dataclasses import asdict
from pathlib import Path

from pydantic import BaseModel

from cutgraph.errors import InputError, ModelError
from cutgraph.events import OnProgress, ignore_progress
from cutgraph.generation.endpoints import vendor_of
from cutgraph.generation.families import is_seedance
from cutgraph.generation.options import GenerationOptions
from cutgraph.generation.request import ClipRequest, check_request
from cutgraph.generation.seedance import Seedance
from cutgraph.generation.service import GenerationError, Service
from cutgraph.generation.steps import IN_DOUBT, Steps
from cutgraph.generation.tasks import Task, TaskFolder
from cutgraph.generation.wan import Wan
from cutgraph.media.probe import probe
from cutgraph.settings import Endpoint


class GeneratedClip(BaseModel):
    """If the download failed, `path` is None, `download_problem` says why, and `url` serves until `expires_at`."""

    id: str
    model: str
    url: str
    expires_at: str
    path: Path | None = None
    size_bytes: int | None = None
    duration_s: float | None = None
    download_problem: str | None = None


def generate_clip(
    request: ClipRequest,
    endpoint: Endpoint,
    folder: Path,
    *,
    options: GenerationOptions | None = None,
    on_progress: OnProgress = ignore_progress,
    clip_id: str | None = None,
) -> GeneratedClip:
    """Order a clip, wait for it and download it into `folder`. `endpoint` comes from `resolve_endpoint`.

    If the folder holds an unfinished task for the same request, that task goes on and nothing new is bought.
    Once it is finished, the same request buys another take. With a `clip_id` of your own, one id buys one clip.
    """
    if not endpoint.model:
        raise ModelError("No video model is named.")
    steps = Steps(TaskFolder(folder), options or GenerationOptions())
    order = check_request(request, endpoint.model, steps.options)
    service = _service(order.model, endpoint, steps.options)
    order_hash = hashlib.sha256(json.dumps([service.api_root, asdict(order)], sort_keys=True).encode()).hexdigest()[:32]
    with steps.tasks.working_on(order_hash):
        task = steps.tasks.find(clip_id) if clip_id else steps.tasks.find_unfinished(order_hash)
        if not task:
            new = Task(
                id=clip_id or f"clip-{uuid.uuid4().hex[:12]}",
                order_hash=order_hash,
                model=order.model,
                prompt=order.prompt,
                api_root=service.api_root,
            )
            task = steps.submit(new, order, service)
        elif task.order_hash != order_hash:
            raise InputError(f"Clip {clip_id} was made from another request.")
        return _finish(task, endpoint, steps, on_progress)


def unfinished_clips(folder: Path) -> list[Task]:
    """The tasks that still await their result or their download, oldest first."""
    return TaskFolder(folder).unfinished()


def resume_clip(
    clip_id: str,
    endpoint: Endpoint | None,
    folder: Path,
    *,
    options: GenerationOptions | None = None,
    on_progress: OnProgress = ignore_progress,
) -> GeneratedClip:
    """Go on waiting for a task, or retry its download, which needs no endpoint. Never buys anything."""
    steps = Steps(TaskFolder(folder), options or GenerationOptions())
    with steps.tasks.working_on(steps.tasks.load(clip_id).order_hash):
        return _finish(steps.tasks.load(clip_id), endpoint, steps, on_progress)


def cancel_clip(clip_id: str, endpoint: Endpoint, folder: Path) -> bool:
    """Cancel a task that nobody is waiting for. False if it has started, after which neither service allows it."""
    steps = Steps(TaskFolder(folder), GenerationOptions())
    task = steps.tasks.load(clip_id)
    return task.state == "working" and steps.cancel(task, _service_of(task, endpoint, steps.options))


def _finish(task: Task, endpoint: Endpoint | None, steps: Steps, on_progress: OnProgress) -> GeneratedClip:
    path = steps.tasks.video_path(task.id)
    if task.state == "submitting":
        steps.fail(task, f"The request for clip {task.id} was interrupted. {IN_DOUBT}")
    if task.state == "failed":
        raise GenerationError(task.problem)
    if task.state == "working":
        task = steps.wait(task, _service_of(task, endpoint, steps.options), on_progress)
    if task.state == "linked" or not path.exists():
        task = steps.fetch(task)
    on_progress(1)
    clip = GeneratedClip(id=task.id, model=task.model, url=task.url, expires_at=task.expires_at.isoformat())
    if task.state == "downloaded":
        clip.path, clip.size_bytes, clip.duration_s = path, path.stat().st_size, probe(path).duration_s
    clip.download_problem = task.problem
    return clip


def _service(model: str, endpoint: Endpoint, options: GenerationOptions) -> Service:
    kind = Seedance if is_seedance(model) else Wan
    return kind(vendor_of(model).api_root(endpoint.base_url), endpoint, options.request_timeout_s)


def _service_of(task: Task, endpoint: Endpoint | None, options: GenerationOptions) -> Service:
    """A stored address is never trusted with a key that was given for another."""
    same_vendor = endpoint and vendor_of(endpoint.model or task.model) is vendor_of(task.model)
    if not endpoint or not same_vendor or vendor_of(task.model).api_root(endpoint.base_url) != task.api_root:
        raise ModelError(f"Clip {task.id} is being made by {task.model} at {task.api_root}; choose that to resume it.")
    return _service(task.model, endpoint, options)
