"""Handing the missing analysis of some files to an executor, and storing each result as it arrives."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from functools import partial
from pathlib import Path
from typing import Any

from cutgraph import stop
from cutgraph.events import OnProgress
from cutgraph.perception.samples import sample_shots
from cutgraph.perception.shots import PlannedShot, plan_shots
from cutgraph.retrieval.assets import Asset
from cutgraph.retrieval.executors import analysis_executor
from cutgraph.retrieval.file_index import FileIndex
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings

STOP_POLL_S = 0.1
OPENING_COST_S = 2.0
"""For progress, a file counts as its length and this much more."""


def analyse_files(store: Store, asset: Asset, settings: Settings, on_progress: OnProgress) -> list[FileIndex]:
    """The complete analysis of each file. Only what the store lacks is worked out."""
    with store.locked(f"footage-{asset.hash}"):  # a second run of the same job waits, and then finds it done
        indexes = [FileIndex(store, file) for file in asset.videos]
        if unfinished := [index for index in indexes if index.share_done < 1]:
            with analysis_executor(settings) as executor:
                _Analysis(executor, settings.models_dir).finish(unfinished, on_progress)
    return indexes


class _Analysis:
    """Workers only read and compute. Everything is written here, by the coordinator."""

    def __init__(self, executor: Executor, models_dir: Path | None) -> None:
        self._executor = executor
        self._models_dir = models_dir
        self._on_result: dict[Future[Any], Callable[[Any], None]] = {}

    def finish(self, indexes: list[FileIndex], on_progress: OnProgress) -> None:
        weights = [index.file.info.duration_s + OPENING_COST_S for index in indexes]
        try:
            for index in indexes:
                self._start(index)
            while self._on_result:
                stop.raise_if_stopped()
                finished = wait(self._on_result, timeout=STOP_POLL_S, return_when=FIRST_COMPLETED).done
                for future in finished:
                    self._on_result.pop(future)(future.result())
                if finished:
                    done = sum(index.share_done * weight for index, weight in zip(indexes, weights, strict=True))
                    on_progress(done / sum(weights))
        finally:
            for future in self._on_result:
                future.cancel()

    def _start(self, index: FileIndex) -> None:
        path, info = Path(index.file.path), index.file.info
        if not index.plan:
            self._on_result[self._executor.submit(plan_shots, path, info)] = partial(self._planned, index)
        for first, shots in index.missing_ranges().items():
            future = self._executor.submit(sample_shots, path, info, shots, self._models_dir)
            self._on_result[future] = partial(index.save_range, first)

    def _planned(self, index: FileIndex, shots: list[PlannedShot]) -> None:
        index.save_plan(shots)
        self._start(index)
