"""Paths as users give them, and where an output may be written."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from cutgraph.errors import InputError

_URL = re.compile(r"[a-z][a-z0-9+.-]+:/", re.IGNORECASE)  # One slash, since Path drops the second.
MP4_SUFFIXES = (".mp4", ".m4v", ".mov")


def local_path(typed: str | Path) -> Path:
    """An absolute path, with `~` expanded. An address is refused."""
    if _URL.match(str(typed)) and not os.path.lexists(typed):
        raise InputError(f"{typed}: a URL; only local files are read and written.")
    return Path(os.path.expanduser(typed)).absolute()  # noqa: PTH111  (Path.expanduser raises on "~name")


def check_output(output: Path, inputs: Iterable[str | None], *, overwrite: bool) -> None:
    """An input is never replaced, whatever it is called; any other file only when asked."""
    if output.is_dir():
        raise InputError(f"{output}: is a folder; name a file, such as {output / 'montage.mp4'}.")
    if output.exists() and any(Path(path).exists() and output.samefile(path) for path in filter(None, inputs)):
        raise InputError(f"{output}: is one of the inputs, and an output never replaces an input.")
    if output.exists() and not overwrite:
        raise InputError(f"{output}: already exists; choose another name, or use --overwrite.")
    folder = next(parent for parent in output.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{output}: cannot be written, because {folder} is not a writable folder.")


def check_montage_output(output: Path, inputs: Iterable[str | None], *, overwrite: bool) -> None:
    check_output(output, inputs, overwrite=overwrite)
    if output.suffix.lower() not in MP4_SUFFIXES:
        raise InputError(f"{output}: a montage is an MP4 file, so its name must end in .mp4.")
