"""An asset's analysed footage: every shot, its vector and its thumbnail, and the search over them."""

import threading
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from cutgraph.events import OnProgress, ignore_progress
from cutgraph.perception.picture import PictureMeasures
from cutgraph.perception.takes import settle_shots
from cutgraph.retrieval.analysis import analyse_files
from cutgraph.retrieval.assets import Asset, SourceFile
from cutgraph.retrieval.file_index import FileIndex, Rows
from cutgraph.retrieval.scene_index import SceneIndex
from cutgraph.retrieval.store import Store
from cutgraph.settings import Settings

KEPT_OPEN = 4


@dataclass(frozen=True, slots=True)
class Shot:
    """A shot, or a window of a few seconds in a long take. Its edges are estimates; opening it finds the real ones."""

    id: int
    file: SourceFile
    start_s: float
    end_s: float
    sample_s: float
    """The time of the frame that its vector, thumbnail and measures come from."""
    take: int
    """Shared by the windows of one uncut take, and by nothing else in the asset."""
    measures: PictureMeasures
    motion: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s


class Footage:
    """`shots` are in file order, then time order. A shot's id is its place in `shots` and its row in the arrays."""

    def __init__(self, indexes: list[FileIndex], chroma_url: str | None) -> None:
        self.shots: list[Shot] = []
        self._indexes = indexes
        self._places = [(index, number) for index in indexes for number in range(len(index.plan))]
        rows = [self._add_file(index) for index in indexes]
        self.vectors = np.concatenate([each.vectors for each in rows])
        self.layouts = np.concatenate([each.layouts for each in rows])
        self.scene_index = SceneIndex(self.vectors, chroma_url)

    def thumbnail(self, shot_id: int) -> np.ndarray:
        index, number = self._places[shot_id]
        return index.thumbnail(number)

    def nearest(
        self, vector: np.ndarray, limit: int, *, among: Collection[int] | None = None
    ) -> list[tuple[int, float]]:
        """(shot id, cosine) of the shots most like `vector`, best first."""
        return self.scene_index.nearest(vector, limit, among)

    def is_still_stored(self) -> bool:
        return all(index.is_still_stored() for index in self._indexes)

    def _add_file(self, index: FileIndex) -> Rows:
        samples_s, vectors, measures, layouts = rows = index.rows()
        take = self.shots[-1].take if self.shots else -1
        for number, settled in enumerate(settle_shots(index.plan, samples_s, vectors, layouts)):
            take += settled.starts_take
            shot = Shot(
                id=len(self.shots),
                file=index.file,
                start_s=settled.start_s,
                end_s=settled.end_s,
                sample_s=float(samples_s[number]),
                take=take,
                measures=PictureMeasures(*measures[number].tolist()),
                motion=settled.motion,
            )
            self.shots.append(shot)
        return rows


_open: OrderedDict[tuple[object, ...], Footage] = OrderedDict()
_open_lock = threading.Lock()


def open_footage(store: Store, asset: Asset, settings: Settings, on_progress: OnProgress = ignore_progress) -> Footage:
    """Whatever has not been analysed yet, or has been pruned, is analysed first."""
    key = (store.home, settings.chroma_url, *((file.path, file.hash) for file in asset.videos))
    footage = _open.get(key)
    if footage is None or not footage.is_still_stored():
        footage = Footage(analyse_files(store, asset, settings, on_progress), settings.chroma_url)
    with _open_lock:
        _open[key] = footage
        _open.move_to_end(key)
        if len(_open) > KEPT_OPEN:
            _open.popitem(last=False)
    return footage
