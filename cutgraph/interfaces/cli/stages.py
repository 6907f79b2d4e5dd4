"""The commands that run the graph: the whole edit, its four stages, and revisions."""

import filecmp
import shutil
from functools import partial
from typing import Annotated, Any

from typer import Argument, Option

from cutgraph.errors import InputError
from cutgraph.interfaces.cli import options as shared
from cutgraph.interfaces.cli.console import Terminal, terminal
from cutgraph.interfaces.cli.options import with_options
from cutgraph.paths import check_output, local_path

Videos = Annotated[list[str] | None, Option("--video", help="A video, a photo or a folder. Repeat for more.")]
Audio = Annotated[str | None, Option(help="The song.")]
Instruction = Annotated[str, Option(help="One sentence that says what to show.")]
AssetHash = Annotated[str | None, Option(help="What deconstruct printed.")]
Montage = Annotated[str | None, Option("--output", "-o", help="The MP4 to write. By default, a new file in the store.")]
JsonFile = Annotated[str | None, Option("--output", "-o", help="Where to write it. By default, in this folder.")]
EditName = Annotated[str, Argument(metavar="EDIT", help="An edit's id, or a shot_point.json.")]

EVERYWHERE = (shared.MACHINE, shared.REPORTING)
RENDERING = (shared.LOOK_AND_SOUND, shared.PREVIEW, shared.OVERWRITE)


@with_options(shared.PLANNING, shared.ASSEMBLING, shared.CHAT_MODELS, *RENDERING, *EVERYWHERE)
def edit(
    videos: Videos = None, audio: Audio = None, instruction: Instruction = "", output: Montage = None, **options: Any
) -> None:
    """Make a montage from footage, a song and a sentence."""
    with terminal(options) as session:
        _report_montage(session, _run(session, videos=videos, audio=audio, instruction=instruction, output=output))


@with_options(shared.CHAT_MODELS, *EVERYWHERE)
def deconstruct(
    videos: Videos = None,
    audio: Audio = None,
    speech: Annotated[bool, Option(help="Recognise all the speech.")] = True,
    subtitles: Annotated[str | None, Option(help="An SRT, VTT or ASS file for the first video.")] = None,
    caption_all: Annotated[bool, Option("--caption-all", help="Have the chat model caption every shot.")] = False,
    **options: Any,
) -> None:
    """Analyse footage and a song, and print their asset hash."""
    with terminal(options) as session:
        fields = {
            "videos": videos,
            "audio": audio,
            "speech": speech,
            "subtitles": subtitles,
            "caption_all": caption_all,
        }
        result = _run(session, until="deconstruct", **fields)
        session.finish(result, result["asset_hash"])


@with_options(shared.PLANNING, shared.LOOK_AND_SOUND, shared.CHAT_MODELS, shared.OVERWRITE, *EVERYWHERE)
def plan(
    asset_hash: Annotated[str, Option(help="What deconstruct printed.")],
    instruction: Instruction = "",
    audio: Audio = None,
    output: JsonFile = None,
    **options: Any,
) -> None:
    """Plan a montage, and write shot_plan.json."""
    with terminal(options) as session:
        _run_to_file(
            session, "shot_plan", output, until="plan", from_asset=asset_hash, instruction=instruction, audio=audio
        )


@with_options(shared.ASSEMBLING, shared.SNAPPING, shared.CHAT_MODELS, shared.OVERWRITE, *EVERYWHERE)
def assemble(
    plan: Annotated[str, Option(help="A shot_plan.json, which you may have changed.")],
    asset_hash: AssetHash = None,
    output: JsonFile = None,
    **options: Any,
) -> None:
    """Choose the footage for a plan, and write shot_point.json."""
    with terminal(options) as session:
        _run_to_file(session, "shot_point", output, until="review", from_asset=asset_hash, from_plan=plan)


@with_options(shared.SNAPPING, *RENDERING, *EVERYWHERE)
def render(
    points: Annotated[str, Option(help="A shot_point.json, which you may have changed, or an edit's id.")],
    asset_hash: AssetHash = None,
    output: Montage = None,
    **options: Any,
) -> None:
    """Render a shot list."""
    with terminal(options) as session:
        _report_montage(session, _run(session, from_edit=points, from_asset=asset_hash, output=output))


@with_options(shared.ASSEMBLING, shared.CHAT_MODELS, *RENDERING, *EVERYWHERE)
def revise(
    edit: EditName,
    replace: Annotated[list[int] | None, Option(metavar="N", help="Find other footage for shot N.")] = None,
    wanted: Annotated[
        list[str] | None, Option("--with", help="What to show instead: one for all, or one each.")
    ] = None,
    pin: Annotated[list[str] | None, Option(metavar="N=FILE@START[-END]", help="Fill shot N from this range.")] = None,
    ban: Annotated[list[str] | None, Option(metavar="FILE[@START-END]", help="Keep this out from now on.")] = None,
    output: Montage = None,
    **options: Any,
) -> None:
    """Change some shots of an edit, keep the rest exactly, and save a new revision."""
    with terminal(options) as session:
        shots, descriptions = replace or [], wanted or []
        if descriptions and (not shots or len(descriptions) not in (1, len(shots))):
            raise InputError("Give --with once for all the --replace options, or once for each.")
        if not (shots or pin or ban or session.options.keys() & {option.name for option in shared.LOOK_AND_SOUND}):
            raise InputError("Nothing to change: give --replace, --pin, --ban, or an option such as --aspect.")
        changes = {
            "replace": [
                {"shot": shot, "description": descriptions[n % len(descriptions)] if descriptions else None}
                for n, shot in enumerate(shots)
            ],
            "pin": [
                {"shot": shot, **_typed_range(place)} for shot, _, place in (text.partition("=") for text in pin or [])
            ],
            "ban": [_typed_range(text) for text in ban or []],
        }
        _report_montage(session, _run(session, from_edit=edit, output=output, **changes))


def _typed_range(text: str) -> dict[str, str]:
    """`FILE`, `FILE@START` or `FILE@START-END`. A file's own name may hold an @."""
    source, at, times = text.rpartition("@")
    if not at or local_path(text).exists() or not times[:1].isdigit():
        return {"source": text} if text else {}
    start, dash, end = times.replace("–", "-").partition("-")
    return {"source": source, "start": start} | ({"end": end} if dash else {})


def _run(session: Terminal, **fields: Any) -> dict[str, Any]:
    from cutgraph.request import EditRequest

    given = {name: value for name, value in (session.options | fields).items() if value is not None}
    request = EditRequest.checked({name: value for name, value in given.items() if name in EditRequest.model_fields})

    from cutgraph.graph.runner import run
    from cutgraph.interfaces.cli.questions import ask_at_terminal

    return run(
        request,
        session.settings,
        on_event=session.show,
        stop=session.stop,
        ask_user=partial(ask_at_terminal, session),
        parallel=given.get("parallel", True),
    )


def _run_to_file(session: Terminal, key: str, output: str | None, **fields: Any) -> None:
    """Copy a stage's result out of the store, for a person to change and hand to the next stage."""
    from cutgraph.documents import atomic_path
    from cutgraph.retrieval.store import Store

    path = local_path(output or f"{key}.json")
    stored = Store(session.settings.home).edits_dir.glob(f"*/{key}.json")
    is_untouched_copy = (
        not output and path.is_file() and any(filecmp.cmp(path, other, shallow=False) for other in stored)
    )
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: this stage writes JSON, so the name must end in .json.")
    check_output(
        path, [fields.get("from_plan")], overwrite=is_untouched_copy or session.options.get("overwrite", False)
    )
    result = _run(session, **fields)
    with atomic_path(path) as scratch:
        shutil.copyfile(result[key], scratch)
    session.finish(result | {key: str(path)}, path)


def _report_montage(session: Terminal, result: dict[str, Any]) -> None:
    clips, usage = result["clips"], result["usage"]
    lines = [
        result["output"],
        f"Edit {result['edit_id']}: {len(clips)} shots, {clips[-1]['end']:.1f} s. Storyboard: {result['storyboard']}",
    ]
    if usage["calls"]:
        lines.append(
            "{calls} model calls, {images} images, {input_tokens} tokens in, {output_tokens} out.".format(**usage)
        )
    session.finish(result, *lines)
