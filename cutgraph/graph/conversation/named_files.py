"""Finding the files and folders that a message names, with or without quotes, spaces or words between them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Generic, TypeVar

from cutgraph.errors import InputError
from cutgraph.media.discover import PHOTO_SUFFIXES, VIDEO_SUFFIXES

Found = TypeVar("Found")

MARK = "\ufffc"
"""Stands in the text where a file was named."""
MAX_NAMES = 200
MAX_NAME_CHARACTERS = 400
SONG_SUFFIXES = {".mp3", ".wav", ".flac", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".aif", ".aiff", ".wma"}

_GAP = rf"\s\"'`“”‘’「」《》()（）<>,;，。；：、！？{MARK}"
_SUFFIXES = "|".join(map(re.escape, VIDEO_SUFFIXES | PHOTO_SUFFIXES | SONG_SUFFIXES))
_FILE_END = re.compile(rf"(?<=[^\s*])(?:{_SUFFIXES})(?![a-z0-9_/]|\.[a-z0-9])", re.IGNORECASE)
_FOLDER_START = re.compile(
    r"(?<![A-Za-z0-9_/:.~])(?:(?:~|\.\.?|[\w-]+)?/|[A-Za-z]:\\)|(?<=[\"`“「])(?=\w)|(?<=folder )\w", re.ASCII
)
# Chinese puts no spaces round a name, so it may start after, or end before, any Chinese character.
_STARTS = re.compile(rf"(?:^|(?<=[{_GAP}:=\u4e00-\u9fff]))(?=\S)")
_ENDS = re.compile(rf"(?<=[^\s.])(?=$|[{_GAP}.:!?\u4e00-\u9fff])")
_LAST_WORD = re.compile(rf"(?:^[^{_GAP}]*?[\u4e00-\u9fff](?=[!-~]+$))?([^{_GAP}]+)$")
_SURELY_A_PATH = re.compile(rf"(?:~|\.\.?|/[\w.-]+)/[^{_GAP}]*", re.ASCII)


class NamedFiles(Generic[Found]):
    """`look_up` gives what a name stands for, or raises `InputError`. The longest name that fits wins."""

    def __init__(self, text: str, look_up: Callable[[str], Found]) -> None:
        self.text = text.replace(MARK, " ")
        self.found: list[Found] = []
        self.problems: list[str] = []
        self._look_up = look_up
        if len(_FILE_END.findall(text)) + len(_FOLDER_START.findall(text)) > 2 * MAX_NAMES:
            raise InputError(f"A message may name {MAX_NAMES} files; name their folder instead.")
        self._take_files()
        self._take_folders()

    def _take_files(self) -> None:
        while ending := _FILE_END.search(self.text):
            end, earliest = ending.end(), max(0, ending.start() - MAX_NAME_CHARACTERS)
            starts = [start.start() for start in _STARTS.finditer(self.text, earliest, ending.start() + 1)]
            if not self._take_first((start, end) for start in starts):
                word = _LAST_WORD.search(self.text[earliest:end].split()[-1])
                assert word
                start = end - len(word[1])
                scheme = re.search(r"\w+:$", self.text[earliest:start])
                self._refuse(start - len(scheme[0]) if scheme else start, end)

    def _take_folders(self) -> None:
        position = 0
        while opening := _FOLDER_START.search(self.text, position):
            start = opening.start()
            ends = [start + end.start() for end in _ENDS.finditer(self.text[start : start + MAX_NAME_CHARACTERS])]
            is_quoted = not opening[0]
            ends = [end for end in ends if not is_quoted or self.text[end : end + 1] in tuple('"`”」')]
            was_found = self._take_first((start, end) for end in reversed(ends) if self.text[start:end] != "/")
            if not was_found and (path := _SURELY_A_PATH.match(self.text, start)):
                self._refuse(start, start + len(path[0].rstrip(".")))
            position = start + 1

    def _take_first(self, spans: Iterable[tuple[int, int]]) -> bool:
        for start, end in spans:
            with suppress(InputError):
                self._take(start, end)
                return True
        return False

    def _take(self, start: int, end: int) -> None:
        self.found.append(self._look_up(self.text[start:end]))
        self._mark(start, end)

    def _refuse(self, start: int, end: int) -> None:
        try:
            self._take(start, end)
        except InputError as error:
            self.problems.append(str(error))
            self._mark(start, end)

    def _mark(self, start: int, end: int) -> None:
        self.text = self.text[:start].rstrip("\"'`“‘「《") + MARK + self.text[end:].lstrip("\"'`”’」》")
