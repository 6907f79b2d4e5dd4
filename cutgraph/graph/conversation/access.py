"""Which files a message or a model may name: those inside the folders that the host allowed."""

import os
from collections.abc import Sequence
from pathlib import Path

from cutgraph.errors import InputError
from cutgraph.media.discover import find_footage
from cutgraph.media.subtitles import sidecar_subtitles


def allowed_path(named: str | Path, folders: Sequence[Path]) -> Path:
    """The real place of a named file or folder. A relative name is looked for in each allowed folder.

    The refusal is the same whether or not something outside exists.
    """
    if "://" in str(named) or "\0" in str(named):
        raise InputError(f"{str(named)!r}: give a local file, not an address.")
    places = [_real(_real(folder) / os.path.expanduser(named)) for folder in folders]
    inside = [place for place in places if _is_inside(place, folders)]
    if not inside:
        allowed = ", ".join(map(str, folders)) or "none; the host sets CUTGRAPH_ALLOWED_FOLDERS"
        raise InputError(f"{named}: outside the allowed folders ({allowed}).")
    found = next(filter(os.path.exists, inside), None)
    if not found:
        raise InputError(f"{named}: no such file or folder.")
    return found


def allowed_footage(named: str | Path, folders: Sequence[Path]) -> list[Path]:
    """A file or a folder, less any video that is a link to the outside or whose subtitles are."""
    path = allowed_path(named, folders)
    files = [file for file, _ in find_footage([path]).files] if path.is_dir() else [path]
    safe = [
        file
        for file in files
        if all(_is_inside(_real(read), folders) for read in filter(None, (file, sidecar_subtitles(file))))
    ]
    if not safe:
        raise InputError(f"{named}: links to files outside the allowed folders.")
    return [path] if safe == files else safe


def _real(path: Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _is_inside(real_path: Path, folders: Sequence[Path]) -> bool:
    return any(real_path.is_relative_to(_real(folder)) for folder in folders)
