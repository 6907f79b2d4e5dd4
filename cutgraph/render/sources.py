"""Checking an edit's files before anything is written."""

from pathlib import Path

from cutgraph.errors import InputError
from cutgraph.timeline import Edit


def check_files(edit: Edit, *outputs: Path) -> None:
    """Every file that the edit shows or plays is there, and none of them is about to be replaced."""
    listed = {source.path for source in edit.sources} | {edit.song.path}
    for name in dict.fromkeys([*(clip.source for clip in edit.clips), edit.song.path]):
        if name not in listed:
            raise InputError(f"{name}: a clip uses this file, but the edit's sources do not list it.")
        if not Path(name).is_file():
            raise InputError(f"{name}: the edit needs this file, but it is missing.")
        if any(output.exists() and output.samefile(name) for output in outputs):
            raise InputError(f"{name}: an output may not replace one of the edit's own files.")
