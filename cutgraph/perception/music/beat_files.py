"""Beats from a text file: madmom's or beat_this's output, Audacity labels, or a list that a person typed."""

import re
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from cutgraph.errors import InputError

MAX_BYTES = 4 * 2**20
CLOSEST_BEATS_S = 0.1
MOST_BEATS_PER_BAR = 16
TIME = re.compile(r"(?:(?:(\d{1,2}):)?(\d{1,3}):)?([-+]?(?:\d{1,9}\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)s?", re.IGNORECASE)


@dataclass(frozen=True)
class GivenBeats:
    """Ascending times, and each beat's place in its bar (from 1) if the file gives them all."""

    times_s: list[float]
    beat_in_bar: list[int] | None


def read_beats(path: Path) -> GivenBeats:
    """Read one beat a line: its time, then perhaps its place in the bar. Headers and `#` comments are skipped."""
    places: dict[float, int | None] = {}
    for number, line in enumerate(_read_text(path).splitlines(), start=1):
        fields = _fields(line)
        if not fields:
            continue
        time_s = _seconds(fields[0])
        if time_s is not None:
            places[time_s] = _place_in_bar(fields[1:])
        elif places:
            raise InputError(f"{path}: line {number}: {fields[0][:40]!r} is not a time in seconds.")
    times_s = sorted(places)
    if len(times_s) < 2:
        raise InputError(f"{path}: fewer than two beats; write one time in seconds on each line.")
    known = [place for time_s in times_s if (place := places[time_s])]
    return GivenBeats(times_s, known if len(known) == len(times_s) and 1 in known else None)


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB for a beats file.")
        return str(from_bytes(path.read_bytes()).best() or "")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def _fields(line: str) -> list[str]:
    return re.findall(r"[^\s,;|\"']+", line.partition("#")[0])


def _seconds(field: str) -> float | None:
    match = TIME.fullmatch(field)
    return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + float(match[3]) if match else None


def _place_in_bar(fields: list[str]) -> int | None:
    place = _seconds(fields[-1]) if fields else None
    return int(place) if place and place.is_integer() and 1 <= place <= MOST_BEATS_PER_BAR else None
