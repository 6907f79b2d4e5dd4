"""Options that several commands share, in groups. Each is named after the request field or setting that it fills."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

Command = Callable[..., None]
Group = list[inspect.Parameter]


def group(panel: str, **options: tuple[Any, ...]) -> Group:
    """Each option is (type, help) or (type, help, flags). One that is not given is None, and is left to its default."""
    return [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                kind | None,
                typer.Option(*flags_or_own(name, flags), help=text, rich_help_panel=panel, show_default=False),
            ],
        )
        for name, (kind, text, *flags) in options.items()
    ]


def flags_or_own(name: str, flags: list[str]) -> list[str]:
    return flags or [f"--{name.replace('_', '-')}"]


def with_options(*groups: Group) -> Callable[[Command], Command]:
    """Add groups to a command that takes `**options`."""

    def extend(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        parameters = [*own, *(parameter for options in groups for parameter in options)]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return extend


PLANNING = group(
    "The cut",
    duration=(str, 'Length: 30 (the default), 1:30, 1m30s, or "full" for the whole song.'),
    protagonist=(str, "Who it is about: words, or a photo."),
    pace=(str, "slow, normal, fast or frantic."),
    order=(str, "story (the default) or chronological."),
    seed=(int, "Another seed gives another take."),
    music_start=(str, "Where in the song to start."),
    beats=(str, "A file of beat times to cut on."),
    hook=(bool, "Open on spoken lines from the footage."),
    subtitles=(str, "An SRT, VTT or ASS file for the first video."),
    ending=(str, "A clip or picture to close on."),
    slow_motion=(bool, "Slow down footage with a high frame rate.", "--slow-motion/--no-slow-motion"),
    generate=(int, "Generate at most this many clips, at a price, for what the footage lacks."),
    approve_plan=(bool, "Show the plan and wait for approval."),
)
LOOK_AND_SOUND = group(
    "Picture and sound",
    aspect=(str, "Such as 9:16, 1:1 or 16:9."),
    resolution=(str, "Such as 720p or 1080x1920."),
    fit=(str, "crop (the default) follows the subject; blur and pad show the whole frame."),
    show_boxes=(bool, "Draw detections and shot numbers.", "--show-boxes/--no-show-boxes"),
    font=(str, "A font file for the subtitles."),
    source_volume=(float, "Mix in the shots' own sound; 1 matches the music."),
    ducking=(bool, "Halve the music under spoken lines.", "--ducking/--no-ducking"),
)
ASSEMBLING = group(
    "Editing and review",
    parallel=(bool, "Edit the song's sections side by side.", "--parallel/--no-parallel"),
    review=(bool, "Pass every shot through the quality gate.", "--review/--no-review"),
    on_fail=(str, "rerun (the default), ask-user or abort."),
    max_reruns=(int, "Rounds of reruns; 3 by default."),
)
SNAPPING = group(
    "Editing and review", snap_beats=(bool, "Move changed cuts onto beats.", "--snap-beats/--no-snap-beats")
)
CHAT_MODELS = group(
    "Chat model",
    model=(str, "A model on an OpenAI-compatible server. Its key is CUTGRAPH_API_KEY."),
    base_url=(str, "The server's address."),
    text_only=(bool, "The model takes no images, so the seeing stays local."),
    max_calls=(int, "Most requests in one edit; 150 by default."),
    prompts_dir=(str, "A folder of prompts that replace the packaged ones."),
)
MACHINE = group(
    "Machine",
    concurrency=(int, "Jobs run side by side; one for each core by default."),
    models_dir=(str, "A folder that holds the local models."),
    scheduler=(str, "Analyse on the Dask cluster at this address."),
)
PREVIEW = group("Output", preview=(bool, "Render a small, quick draft."))
OVERWRITE = group("Output", overwrite=(bool, "Replace the output if it exists."))
REPORTING = group(
    "Output",
    as_json=(bool, "Print the result as one JSON object.", "--json"),
    stream=(bool, "Print events as they happen, one JSON object a line."),
)
