"""Which files a message or a model may name: those inside the folders that the host allowed."""

import os
from collections.abc import Sequence
from pathlib import Path

from cutgraph.errors import InputError
from cutgraph.media.discover import find_footage
from cutgraph.media.subtitles import sidecar_subtitles
from cutgraph.retrieval.store import Store


def private_folders(home: Path) -> list[Path]:
    """Where other conversations' files lie. They stay closed even when the store is inside an allowed folder."""
    store = Store(home)
    return [store.conversations_dir, store.uploads_dir, store.montages_dir]


def allowed_path(named: str | Path, folders: Sequence[Path], closed: Sequence[Path] = ()) -> Path:
    """The real place of a named file or folder. A relative name is looked for in each allowed folder.

    The refusal is the same whether or not something outside exists.
    """
    if "://" in str(named) or "\0" in str(named):
        raise InputError(f"{str(named)!r}: give a local file, not an address.")
    places = [_real(_real(folder) / _with_home(named)) for folder in folders]
    inside = [place for place in places if _is_open(place, folders, closed)]
    if found := next(filter(os.path.exists, inside), None):
        return found
    if not places or inside != places:
        allowed = ", ".join(map(str, folders)) or "none; the host sets CUTGRAPH_ALLOWED_FOLDERS"
        raise InputError(f"{named}: outside the allowed folders ({allowed}).")
    raise InputError(f"{named}: no such file or folder.")


def allowed_footage(named: str | Path, folders: Sequence[Path], closed: Sequence[Path] = ()) -> list[Path]:
    """A file or a folder, less any video that is a link to the outside or whose subtitles are."""
    path = allowed_path(named, folders, closed)
    files = [file for file, _ in find_footage([path]).files] if path.is_dir() else [path]
    safe = [
        file
        for file in files
        if all(_is_open(_real(read), folders, closed) for read in filter(None, (file, sidecar_subtitles(file))))
    ]
    if not safe:
        raise InputError(f"{named}: links to files outside the allowed folders.")
    return [path] if safe == files else safe


def _with_home(path: str | Path) -> str:
    return os.path.expanduser(path)  # noqa: PTH111  (Path.expanduser raises on "~name")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(_with_home(path)))


def _is_open(real_path: Path, folders: Sequence[Path], closed: Sequence[Path]) -> bool:
    def lies_in(some_folders: Sequence[Path]) -> bool:
        return any(real_path.is_relative_to(_real(folder)) for folder in some_folders)

    return lies_in(folders) and not lies_in(closed)
