"""The cached analysis of what is heard: a song's beats and sections, and the words spoken in footage."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

import xxhash
from pydantic import Field

from cutgraph.documents import Document
from cutgraph.errors import InputError
from cutgraph.events import OnProgress, ignore_progress
from cutgraph.media.subtitles import Line, embedded_subtitles, read_subtitles, sidecar_subtitles
from cutgraph.perception.music.analysis import ANALYSIS_KEY, Music, analyse_music
from cutgraph.perception.speech import speech_key, transcribe
from cutgraph.retrieval.assets import SourceFile
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings

Stored = TypeVar("Stored", bound=Document)


class Transcript(Document):
    lines: list[Line] = Field(default_factory=list)
    origin: Literal["subtitles", "speech", "none"] = "none"


def load_music(store: Store, song: SourceFile, beats_file: Path | None = None) -> Music:
    shaped_by = (ANALYSIS_KEY, beats_file and store.content_hash(beats_file))
    return _cached(store, song, Music, shaped_by, lambda: analyse_music(Path(song.path), beats_file=beats_file))


def load_transcript(
    store: Store,
    file: SourceFile,
    settings: Settings,
    *,
    subtitles: Path | None = None,
    recognise: bool,
    on_progress: OnProgress = ignore_progress,
) -> Transcript:
    """Lines from the subtitles given, beside the video or inside it; failing those, from speech if `recognise`."""
    path = Path(file.path)
    if file.info.kind == "photo":
        return Transcript()
    if subtitles := subtitles or sidecar_subtitles(path):
        return Transcript(lines=read_subtitles(subtitles), origin="subtitles")
    inside = _cached(store, file, Transcript, ("embedded",), lambda: _from_text_track(path))
    if inside.origin != "none" or not (recognise and file.info.has_audio):
        return inside

    def listen() -> Transcript:
        bookmark = store.file_dir(file.hash) / f"heard-{speech_key(settings)}.json"
        return Transcript(lines=transcribe(path, settings, bookmark=bookmark, on_progress=on_progress), origin="speech")

    return _cached(store, file, Transcript, (speech_key(settings),), listen)


def _from_text_track(path: Path) -> Transcript:
    lines = embedded_subtitles(path)
    return Transcript(lines=lines, origin="subtitles") if lines else Transcript()


def _cached(
    store: Store, file: SourceFile, kind: type[Stored], shaped_by: tuple[object, ...], analyse: Callable[[], Stored]
) -> Stored:
    name = f"{kind.__name__.lower()}-{xxhash.xxh3_64_hexdigest(repr(shaped_by).encode())}"
    path = store.file_dir(file.hash) / f"{name}.json"
    with store.locked(f"{name}-{file.hash}"):
        with suppress(InputError):
            return kind.load(path)
        result = analyse()
        result.save(path)
    return result
