"""The commands that look things up or hand them over: search, beats, export and assets."""

from pathlib import Path
from typing import Annotated, Any, cast, get_args

from typer import Argument, Option, Typer

from cutgraph.errors import InputError
from cutgraph.interfaces.cli.console import terminal
from cutgraph.interfaces.cli.options import MACHINE, OVERWRITE, REPORTING, with_options
from cutgraph.interfaces.cli.stages import EditName, Videos
from cutgraph.paths import check_output, local_path

assets = Typer(help="List, show and prune analysed footage.", no_args_is_help=True)


@with_options(MACHINE, REPORTING)
def search(
    query: Annotated[str, Argument(help="What to find, in any common language.")],
    videos: Videos = None,
    limit: Annotated[int, Option(min=1, max=1000, help="Most results.")] = 10,
    **options: Any,
) -> None:
    """Find moments in footage by describing them."""
    with terminal(options) as session:
        from cutgraph.events import progress_between
        from cutgraph.retrieval.assets import register_asset
        from cutgraph.retrieval.footage import open_footage
        from cutgraph.retrieval.search import search_footage
        from cutgraph.retrieval.store import Store

        settings = session.settings
        store = Store(settings.home)
        asset = register_asset(store, [Path(video) for video in videos or []], None)
        with session.phase("deconstruct"):
            open_footage(store, asset, settings, progress_between(0, 1, "Indexing the footage"))
        results = search_footage(store, asset, settings, query, limit)
        lines = [f"{hit['score']:.3f}\t{hit['start']:.2f}\t{hit['end']:.2f}\t{hit['source']}" for hit in results]
        session.finish({"results": results, "warnings": asset.warnings}, *lines)


@with_options(REPORTING)
def beats(song: Annotated[Path, Argument(help="Any file with sound.")], **options: Any) -> None:
    """Print a song's beats, one "seconds<TAB>beat_in_bar" a line."""
    with terminal(options) as session:
        from cutgraph.retrieval.assets import source_file
        from cutgraph.retrieval.sound import load_music
        from cutgraph.retrieval.store import Store

        store = Store(session.settings.home)
        with session.phase("deconstruct"):
            music = load_music(store, source_file(store, song))
        warnings = [] if music.has_clear_beat else ["The song has no clear beat; these are its onsets and phrases."]
        lines = [f"{beat_s:.3f}\t{number}" for beat_s, number in zip(music.beats_s, music.beat_in_bar, strict=True)]
        session.finish(music.model_dump(mode="json") | {"warnings": warnings}, *lines)


@with_options(OVERWRITE, REPORTING)
def export(
    edit: EditName,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file to write; its ending sets the format.")
    ] = None,
    format: Annotated[str | None, Option(help="otio (the default), xml (Premiere) or edl.")] = None,
    **options: Any,
) -> None:
    """Write an edit as OpenTimelineIO, Premiere XML or an EDL."""
    with terminal(options) as session:
        from cutgraph.render.export import ExportFormat, export_edit
        from cutgraph.retrieval.edits import load_edit, relocated
        from cutgraph.retrieval.store import Store

        store = Store(session.settings.home)
        record = relocated(store, load_edit(store, edit))
        kind = (format or (output.suffix[1:] if output else "otio")).lower()
        if kind not in get_args(ExportFormat):
            raise InputError(f"Cannot export as {kind!r}; choose otio, xml or edl.")
        path = local_path(output or f"{record.id}.{kind}")
        check_output(path, [edit, *record.paths], overwrite=session.options.get("overwrite", False))
        lost = export_edit(record, path, cast(ExportFormat, kind))
        session.finish({"output": str(path), "format": kind, "warnings": lost}, path)


@assets.command("list")
@with_options(REPORTING)
def list_all(**options: Any) -> None:
    """List the analysed assets."""
    with terminal(options) as session:
        from cutgraph.retrieval.inventory import list_assets
        from cutgraph.retrieval.store import Store

        rows = list_assets(Store(session.settings.home))
        lines = [f"{r['hash']}\t{r['createdAt']}\t{r['sizeMB']} MB\t{r['video']}\t{r['audio'] or ''}" for r in rows]
        session.finish({"assets": rows}, *(lines or ["No assets yet."]))


@assets.command()
@with_options(REPORTING)
def show(asset_hash: Annotated[str, Argument(metavar="HASH")], **options: Any) -> None:
    """Show an asset's files, and where its analysis is."""
    with terminal(options) as session:
        from cutgraph.retrieval.assets import load_asset
        from cutgraph.retrieval.store import Store

        store = Store(session.settings.home)
        asset = load_asset(store, asset_hash, check_sources=False)
        folder = store.assets_dir / asset.hash
        analysis = [str(path) for path in sorted(folder.glob("*.json"))]
        files = [
            f"{f.info.kind}\t{f.info.duration_s:.1f} s\t{f.path}" for f in filter(None, [*asset.videos, asset.song])
        ]
        result = asset.model_dump(mode="json") | {"folder": str(folder), "analysis": analysis}
        session.finish(result, f"Asset {asset.hash}, made {asset.created_at}", *files, *analysis)


@assets.command()
@with_options(REPORTING)
def prune(older_than: Annotated[str, Option(help="Not used for this long: 30d, 12h.")] = "30d", **options: Any) -> None:
    """Delete cached analysis. Sources, montages, edits and generated clips stay."""
    with terminal(options) as session:
        from cutgraph.notation import parse_seconds
        from cutgraph.retrieval import inventory
        from cutgraph.retrieval.store import Store

        if older_than.strip().isdigit() and int(older_than):
            raise InputError(f"--older-than {older_than} needs a unit, such as {older_than}d or {older_than}h.")
        try:
            age_s = parse_seconds(older_than)
        except ValueError as error:
            raise InputError(f"--older-than: cannot read {older_than!r}; write it like 30d or 12h.") from error
        result = inventory.prune(Store(session.settings.home), age_s)
        session.finish(result, f"Pruned the analysis of {result['files']} files, freeing {result['freedMB']} MB.")
