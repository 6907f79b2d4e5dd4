"""Encoded parts of a montage, stored under a hash of everything that shapes them and checked before each use."""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import xxhash
from pydantic import BaseModel

from cutgraph.documents import Document, atomic_path
from cutgraph.errors import InputError

RENDER_VERSION = 1
"""Raise it when the same recipe starts to give different pixels or samples."""


class Receipt(Document):
    """Written last, so files without one are unfinished."""

    digests: list[str]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def cached_files(folder: Path, recipe: BaseModel, suffixes: list[str], write: Callable[..., None]) -> list[Path]:
    """One file for each suffix. If any is missing or damaged, `write(*paths)` makes them all again."""
    key = xxhash.xxh3_128_hexdigest(f"{RENDER_VERSION}{recipe.model_dump_json()}".encode())
    files, receipt = [folder / f"{key}{suffix}" for suffix in suffixes], folder / f"{key}.json"
    if _intact(files, receipt):
        for file in (*files, receipt):
            file.touch()  # pruning goes by age
    else:
        with ExitStack() as stack:
            scratches = [stack.enter_context(atomic_path(file)) for file in files]
            write(*scratches)
            digests = [file_digest(scratch) for scratch in scratches]
        Receipt(digests=digests).save(receipt)
    return files


def _intact(files: list[Path], receipt: Path) -> bool:
    try:
        return Receipt.load(receipt).digests == [file_digest(file) for file in files]
    except (InputError, FileNotFoundError):
        return False
