"""The command that has a video model make one clip."""

import json
import shutil
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from cutgraph.errors import InputError
from cutgraph.interfaces.cli.console import terminal
from cutgraph.interfaces.cli.options import OVERWRITE, REPORTING, group, with_options

CLIP = group(
    "The clip",
    image=(Path, "A picture to start from.", "--image", "--first-frame"),
    duration=(str, "Seconds; 5 by default."),
    resolution=(str, "Such as 720p, the default."),
    ratio=(str, "Such as 9:16. By default the picture's shape, or 16:9.", "--ratio", "--aspect"),
    seed=(int, "The same seed gives a similar clip."),
    negative_prompt=(str, "What to keep out."),
    extra=(list[str], "A further parameter, as NAME=VALUE. Repeat for more."),
)
VIDEO_MODEL = group(
    "Video model",
    video_model=(str, "A Wan or Seedance model. Its key is CUTGRAPH_GENERATION_API_KEY.", "--model"),
    video_base_url=(str, "The service's address.", "--base-url"),
    resume=(str, "Go on with this unfinished clip instead; nothing is bought."),
    cancel=(str, "Cancel this unfinished clip instead, if the service has not begun it."),
)


@with_options(CLIP, VIDEO_MODEL, OVERWRITE, REPORTING)
def generate(
    prompt: Annotated[str, Argument(help="What the clip shows. Optional with --image.")] = "",
    output: Annotated[Path | None, Option("--output", "-o", help="The MP4 to write. The store keeps a copy.")] = None,
    **options: Any,
) -> None:
    """Generate a clip with a video model, at the service's price."""
    with terminal(options) as session:
        from cutgraph.documents import atomic_path
        from cutgraph.events import progress_between
        from cutgraph.generation.clips import cancel_clip, generate_clip, resume_clip
        from cutgraph.generation.endpoints import resolve_endpoint
        from cutgraph.generation.request import ClipRequest
        from cutgraph.generation.service import GenerationError
        from cutgraph.paths import check_montage_output
        from cutgraph.retrieval.store import Store
        from cutgraph.settings import Endpoint

        given, settings = session.options.get, session.settings
        output = output and output.expanduser().absolute()
        if output:
            check_montage_output(output, [given("image") and str(given("image"))], overwrite=given("overwrite", False))
        request = ClipRequest(
            prompt,
            given("image"),
            _seconds(given("duration")),
            extra=dict(map(_parameter, given("extra", []))),
            **{name: given(name) for name in ("resolution", "ratio", "seed", "negative_prompt")},
        )
        chosen = Endpoint(model=given("video_model"), base_url=given("video_base_url"))
        if not (settings.generation.model or settings.generation.base_url):
            chosen.api_key = settings.generation.api_key  # A key that was set alone is meant for these options.
        endpoint = resolve_endpoint(chosen, settings)
        folder, on_progress = Store(settings.home).generated_dir, progress_between(0, 1, "Generating the clip")
        if clip_id := given("cancel"):
            if not cancel_clip(clip_id, endpoint, folder):
                raise GenerationError(f"Clip {clip_id} is no longer queued, so it cannot be cancelled.")
            session.finish({"cancelled": clip_id}, f"Cancelled clip {clip_id}.")
            return
        with session.phase("render"):
            if clip_id := given("resume"):
                clip = resume_clip(clip_id, endpoint, folder, on_progress=on_progress)
            else:
                clip = generate_clip(request, endpoint, folder, on_progress=on_progress)
        if not clip.path:
            raise GenerationError(
                f"Clip {clip.id} is made, but its download failed; the same command retries it at no charge. "
                f"Until {clip.expires_at} it is at {clip.url}"
            )
        if output:
            with atomic_path(output) as scratch:
                shutil.copyfile(clip.path, scratch)
        session.finish(clip.model_dump(mode="json") | {"output": str(output or clip.path)}, output or clip.path)


def _seconds(typed: str | None) -> float | None:
    from cutgraph.generation.families import MODEL_CHOOSES
    from cutgraph.notation import parse_seconds

    try:
        return None if typed is None else MODEL_CHOOSES if typed == str(MODEL_CHOOSES) else parse_seconds(typed)
    except ValueError as error:
        raise InputError(f"--duration: {error}.") from error


def _parameter(typed: str) -> tuple[str, Any]:
    """A value that is not JSON is a string."""
    name, equals, value = typed.partition("=")
    if not (name and equals):
        raise InputError(f"--extra: cannot read {typed!r}; write it like watermark=false.")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
