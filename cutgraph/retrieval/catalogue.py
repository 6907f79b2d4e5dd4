"""An asset's shots with their zero-shot tags, and ways to find a shot by file and time."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np

from cutgraph.perception.image_text import image_text_model
from cutgraph.perception.tags import Tagger
from cutgraph.retrieval.assets import SourceFile
from cutgraph.retrieval.footage import Footage, Shot
from cutgraph.timeline import SourceRange


def range_of(shot: Shot) -> SourceRange:
    return SourceRange(source=shot.file.path, source_start=shot.start_s, source_end=shot.end_s)


class Catalogue:
    def __init__(self, footage: Footage, models_dir: Path | None) -> None:
        self.footage = footage
        self.shots = footage.shots
        self.vectors = footage.vectors
        self.model = image_text_model(models_dir)
        self.tagger = Tagger(self.model)
        self.tags = self.tagger.tag(self.vectors)
        self.files: dict[str, SourceFile] = {shot.file.path: shot.file for shot in self.shots}
        self.shots_of: dict[str, list[Shot]] = {path: [] for path in self.files}
        self.take_spans: dict[int, tuple[float, float]] = {}
        for shot in self.shots:
            self.shots_of[shot.file.path].append(shot)
            self.take_spans[shot.take] = (self.take_spans.get(shot.take, (shot.start_s,))[0], shot.end_s)
        self._file_starts_s = self._lay_files_in_recording_order()

    def shot_at(self, source: str, time_s: float) -> Shot:
        shots = self.shots_of[source]
        return shots[max(0, bisect_right(shots, time_s, key=lambda shot: shot.start_s) - 1)]

    def shots_in(self, span: SourceRange) -> list[Shot]:
        """The shots that share more than an instant with the range."""
        if span.source not in self.files:
            return []
        inset_s = min(0.01, span.source_length_s / 2)
        first, last = (self.shot_at(span.source, s) for s in (span.source_start + inset_s, span.source_end - inset_s))
        return self.shots[first.id : last.id + 1]

    def unlike(self, shot_ids: Iterable[int], cosine: float, *, most: int) -> list[int]:
        """The first shots in this order, passing over any that is this close to one already taken."""
        taken: list[int] = []
        for shot_id in shot_ids:
            if len(taken) < most and (self.vectors[taken] @ self.vectors[shot_id]).max(initial=0) < cosine:
                taken.append(shot_id)
        return taken

    def moment(self, source: str, time_s: float) -> float:
        """Seconds into the footage, if all its files were played in the order in which they were recorded."""
        return self._file_starts_s[source] + time_s

    def framing(self, shot_id: int) -> str:
        size = self.tags[shot_id].shot_size
        return "wide shot" if size < 0.38 else "close-up" if size > 0.62 else "medium shot"

    def caption(self, shot_id: int) -> str:
        tags = self.tags[shot_id]
        return f"{self.framing(shot_id)}: {', '.join([*tags.entities[:2], tags.place])}"

    def _lay_files_in_recording_order(self) -> dict[str, float]:
        """Files that carry no time keep the order they were given in, after those that do."""
        ordered = sorted(self.files.values(), key=lambda file: (not file.info.recorded_at, file.info.recorded_at or ""))
        starts_s = np.cumsum([0, *(self.shots_of[file.path][-1].end_s for file in ordered)])
        return {file.path: float(start_s) for file, start_s in zip(ordered, starts_s, strict=False)}


@lru_cache(maxsize=4)
def catalogue_of(footage: Footage, models_dir: Path | None) -> Catalogue:
    return Catalogue(footage, models_dir)
