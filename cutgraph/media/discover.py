"""Finding the footage among the files and folders that a user names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cutgraph.errors import InputError
from cutgraph.media.container import local_file
from cutgraph.media.limits import MAX_FILES, MAX_FOLDER_ENTRIES
from cutgraph.media.probe import MediaInfo, probe
from cutgraph.paths import local_path
from cutgraph.settings import usable_cores
from cutgraph.stop import WorkerPool, raise_if_stopped

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".mkv", ".webm", ".mts", ".m2ts", ".m2t", ".ts", ".mpg", ".mpeg"),
    *(".vob", ".mod", ".tod", ".avi", ".wmv", ".asf", ".flv", ".f4v", ".mxf", ".dv", ".ogv", ".gif"),
}
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".heic", ".heif", ".hif", ".avif", ".webp", ".tif", ".tiff", ".bmp"}
# Recycle bins, and the folders in which cameras, archivers and network drives keep thumbnails.
_CLUTTER_FOLDERS = {"__macosx", "$recycle.bin", "system volume information", "@eadir", "thmbnl"}
_STORYBOARD_SUFFIX = ".storyboard.jpg"


class Found(NamedTuple):
    files: list[tuple[Path, MediaInfo]]
    warnings: list[str]


def find_footage(paths: list[Path]) -> Found:
    """Every video and photo, as absolute paths. A broken file is a warning in a folder and an error by name."""
    is_named: dict[Path, bool] = {}
    for path in map(Path, paths):
        folder = local_path(path)
        if os.path.isdir(folder):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
            is_named |= {file: is_named.get(file, False) for file in _candidates(folder)}
        else:
            is_named[local_file(path)] = True
        if len(is_named) > MAX_FILES:
            raise InputError(f"{path}: more than the limit of {MAX_FILES:,} files in one job.")

    found = Found([], [])
    pool = WorkerPool(usable_cores())
    try:
        for file, probing in [(file, pool.submit(_probe_footage, file)) for file in is_named]:
            try:
                info = probing.result()
            except InputError as error:
                if is_named[file]:
                    raise
                found.warnings.append(f"Skipped {error}")
                continue
            if is_named[file] or not info.is_cutgraph_output:
                found.files.append((file, info))
    finally:
        pool.shutdown(cancel_futures=True)
    if not found.files:
        names = ", ".join(map(str, paths)) or "No footage was given"
        raise InputError(" ".join([f"{names}: no video or photo that can be used.", *found.warnings[:1]]))
    return found


def _probe_footage(file: Path) -> MediaInfo:
    raise_if_stopped()
    info = probe(file)
    if info.kind == "audio":
        raise InputError(f"{file}: it has sound but no picture.")
    return info


def _candidates(folder: Path) -> Iterator[Path]:
    """Files that look like footage, in the order that a person would count them."""
    entry_count = 0
    for parent, folders, names in os.walk(folder):
        raise_if_stopped()
        entry_count += len(folders) + len(names)
        if entry_count > MAX_FOLDER_ENTRIES:
            raise InputError(f"{folder}: holds more than the limit of {MAX_FOLDER_ENTRIES:,} files and folders.")
        folders[:] = sorted((name for name in folders if not _is_clutter(name)), key=_counting_order)
        for name in sorted(names, key=_counting_order):
            if not _is_clutter(name) and Path(name).suffix.lower() in VIDEO_SUFFIXES | PHOTO_SUFFIXES:
                yield Path(parent, name)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER_FOLDERS or name.endswith(_STORYBOARD_SUFFIX)


def _counting_order(name: str) -> tuple[str, str]:
    """Puts clip2 before clip10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name
