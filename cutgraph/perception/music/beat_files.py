"""Beats from a text file: madmom's or beat_this's output, Audacity labels, or a list that a person typed."""

import json
import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

from cutgraph.errors import InputError

MAX_BYTES = 4 * 2**20
CLOSEST_BEATS_S = 0.1
WIDEST_USUAL_GAP_S = 60
MOST_BEATS_PER_BAR = 16
TIME = re.compile(r"(?:(?:(\d{1,2}):)?(\d{1,3}):)?([-+]?(?:\d{1,9}(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,2})?)s?")

Rows = dict[int, list[str]]  # the fields of each line, by line number


@dataclass(frozen=True)
class GivenBeats:
    """Ascending times, and each beat's place in its bar (from 1) if the file gives them all."""

    times_s: list[float]
    beat_in_bar: list[int] | None


def read_beats(path: Path) -> GivenBeats:
    """Read one beat a line: its time, then perhaps its place in the bar. Headers and `#` comments are skipped."""
    places: dict[float, int | None] = {}
    rows = _with_times_first(_without_row_numbers(_rows(_read_text(path))))
    _check_no_time_is_missing(path, rows)
    for number, (time, *others) in rows.items():
        time_s = _seconds(time)
        if time_s is None:
            raise InputError(f"{path}: line {number}: {time[:40]!r} is not a time in seconds.")
        numbers = [field for field in others if _seconds(field) is not None]
        places[time_s] = _place_in_bar(numbers[-1]) if numbers else None
    times_s = sorted(places)
    _check_spacing(path, times_s)
    known = [place for time_s in times_s if (place := places[time_s])]
    return GivenBeats(times_s, known if len(known) == len(times_s) and 1 in known else None)


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB for a beats file.")
    # Only the digits matter, so telling UTF-8 from UTF-16 is enough, and json knows how.
    return unicodedata.normalize("NFKC", content.decode(json.detect_encoding(content), errors="replace")).lower()


def _rows(text: str) -> Rows:
    """Every line that has fields, from the first that begins with a time."""
    text = re.sub(r"#.*|^\\.*", "", text, flags=re.MULTILINE)  # Audacity's frequency lines begin with a backslash
    # With no decimal point, a comma is the decimal mark, unless it parts whole seconds from beats 1, 2, 3, 4.
    if not re.search(r"\d\.\d", text) and not re.search(r"\d,1\s+\d+,2\s+\d+,3\s", text):
        text = re.sub(r"(?<![\d,])(\d+),(\d+)", r"\1.\2", text)
    rows: Rows = {}
    for number, line in enumerate(text.splitlines(), start=1):
        fields = re.findall(r"[^\s,;|\"']+", line)
        if fields and (rows or _seconds(fields[0]) is not None):
            rows[number] = fields
    return rows


def _without_row_numbers(rows: Rows) -> Rows:
    """Spreadsheets and pandas put a column that counts the rows before the times."""
    firsts = [fields[0] for fields in rows.values()]
    counts_rows = any(firsts == [str(index) for index in range(start, start + len(rows))] for start in (0, 1))
    if counts_rows and all(len(fields) > 1 for fields in rows.values()) and any("." in f[1] for f in rows.values()):
        return {number: fields[1:] for number, fields in rows.items()}
    return rows


def _with_times_first(rows: Rows) -> Rows:
    """Bars and places may come before the times, which are the first column with fractions."""
    for index, column in enumerate(zip(*rows.values(), strict=False)):
        if any((_seconds(field) or 0) % 1 for field in column):
            return {number: [row[index], *row[:index], *row[index + 1 :]] for number, row in rows.items()}
    return rows


def _check_no_time_is_missing(path: Path, rows: Rows) -> None:
    """An empty cell leaves its row's place where the time should be."""
    lone = {number: fields[0] for number, fields in rows.items() if len(fields) == 1}
    if 2 * len(lone) < len(rows):
        for number, field in lone.items():
            if field.isdigit() and _place_in_bar(field):
                raise InputError(f"{path}: line {number}: {field} stands alone; give its time and place, as elsewhere.")


def _seconds(field: str) -> float | None:
    match = TIME.fullmatch(field)
    return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + float(match[3]) if match else None


def _place_in_bar(field: str) -> int | None:
    place = _seconds(field)
    return int(place) if place and place.is_integer() and 1 <= place <= MOST_BEATS_PER_BAR else None


def _check_spacing(path: Path, times_s: list[float]) -> None:
    if len(times_s) < 2:
        raise InputError(f"{path}: fewer than two beats; write one time in seconds on each line.")
    for earlier_s, later_s in pairwise(times_s):
        if later_s - earlier_s < CLOSEST_BEATS_S:
            raise InputError(f"{path}: the beats at {earlier_s:g} and {later_s:g} s are too close to cut on both.")
    usual_gap_s = median(later_s - earlier_s for earlier_s, later_s in pairwise(times_s))
    if usual_gap_s > WIDEST_USUAL_GAP_S:
        raise InputError(f"{path}: its beats are {usual_gap_s:g} apart; times must be in seconds.")
