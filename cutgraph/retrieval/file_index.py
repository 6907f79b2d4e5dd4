"""The stored analysis of one video or photo: its plan of shots, and their samples saved range by range."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from PIL import Image

from cutgraph.documents import Document, atomic_path
from cutgraph.errors import InputError
from cutgraph.perception.image_text import MODEL_KEY
from cutgraph.perception.samples import Samples
from cutgraph.perception.shots import PlannedShot
from cutgraph.retrieval.assets import SourceFile
from cutgraph.retrieval.store import Store

INDEX_KEY = f"shots-4-{MODEL_KEY}"
"""Changes whenever the shots or their samples would, so that old analysis is never taken for new."""

RANGES_WANTED = 8
SHOTS_IN_A_RANGE = (4, 32)


class StoredPlan(Document):
    shots: list[PlannedShot]


class Rows(NamedTuple):
    """What is kept in memory of each sample. Thumbnails stay on disk."""

    times_s: np.ndarray
    vectors: np.ndarray
    measures: np.ndarray
    layouts: np.ndarray


class FileIndex:
    """Holds whatever the store has of a file's analysis. Anything unreadable counts as not done."""

    def __init__(self, store: Store, file: SourceFile) -> None:
        self.file = file
        self.plan: list[PlannedShot] = []
        self._store = store
        self._folder = store.file_dir(file.hash) / INDEX_KEY
        self._ranges: dict[int, Rows] = {}
        with suppress(InputError):
            self._follow(StoredPlan.load(self._plan_path).shots)

    def missing_ranges(self) -> dict[int, list[PlannedShot]]:
        """The shots of each range that is still to do, by the number of its first shot."""
        length = self._range_length
        firsts = (first for first in range(0, len(self.plan), length) if first not in self._ranges)
        return {first: self.plan[first : first + length] for first in firsts}

    @property
    def share_done(self) -> float:
        return sum(len(rows.times_s) for rows in self._ranges.values()) / max(len(self.plan), 1)

    def is_still_stored(self) -> bool:
        """Also counts as a use."""
        self._store.file_dir(self.file.hash)
        return self._plan_path.exists()

    def save_plan(self, shots: list[PlannedShot]) -> None:
        self._check_source()
        StoredPlan(shots=shots).save(self._plan_path)
        self._follow(shots)

    def save_range(self, first: int, samples: Samples) -> None:
        self._check_source()
        rows = Rows(samples.times_s, samples.vectors, samples.measures, samples.layouts)
        jpegs = {f"jpeg_{number}": np.frombuffer(jpeg, np.uint8) for number, jpeg in enumerate(samples.jpegs, first)}
        with atomic_path(self._range_path(first)) as scratch:
            np.savez(scratch, format_version=1, **rows._asdict(), **jpegs)  # type: ignore[arg-type]
        self._ranges[first] = rows

    def rows(self) -> Rows:
        in_order = (self._ranges[first] for first in sorted(self._ranges))
        return Rows(*(np.concatenate(column) for column in zip(*in_order, strict=True)))

    def thumbnail(self, number: int) -> np.ndarray:
        with np.load(self._range_path(number - number % self._range_length)) as stored:
            return np.asarray(Image.open(BytesIO(stored[f"jpeg_{number}"].tobytes())))

    def _follow(self, plan: list[PlannedShot]) -> None:
        self.plan = plan
        for first in self.missing_ranges():
            self._load_range(first)

    def _load_range(self, first: int) -> None:
        with (
            suppress(OSError, EOFError, ValueError, KeyError, BadZipFile),
            self._range_path(first).open("rb") as file,
            np.load(file) as stored,
        ):
            self._ranges[first] = Rows(*(stored[column] for column in Rows._fields))

    def _check_source(self) -> None:
        """What was read from a file that changed meanwhile must not be kept under its old hash."""
        if self._store.content_hash(Path(self.file.path)) != self.file.hash:
            raise InputError(f"{self.file.path}: changed while it was being analysed; run again when it is complete.")

    @property
    def _range_length(self) -> int:
        """It follows from the plan alone, so any number of workers gives the same index."""
        fewest, most = SHOTS_IN_A_RANGE
        return min(max(len(self.plan) // RANGES_WANTED, fewest), most)

    @property
    def _plan_path(self) -> Path:
        return self._folder / "plan.json"

    def _range_path(self, first: int) -> Path:
        return self._folder / f"samples-{first:06}.npz"
