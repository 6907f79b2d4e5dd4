"""The cutting room: one plan, its footage, and the windows opened so far. All the editors of a run share it."""

import threading
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from cutgraph.perception.image_text import View
from cutgraph.perception.tags import Tags
from cutgraph.perception.window import Still, Window
from cutgraph.retrieval.assets import SourceFile, load_asset
from cutgraph.retrieval.catalogue import Catalogue, catalogue_of
from cutgraph.retrieval.footage import Shot, open_footage
from cutgraph.retrieval.store import Store
from cutgraph.retrieval.windows import load_vector, load_view, load_window
from cutgraph.settings import Settings
from cutgraph.timeline import Clip, Scene, ShotPlan, Slot, SourceRange
from cutgraph.tools.judge import Judge

VIEW_EVERY_S = 1.4
UNCHANGED_PIXEL = 24
SLIDE_ROOM_S = 1.5
LONG_FILE_S = 900
PLANNED_BONUS = 0.08
STORY_ORDER_COST = 1.0
SHORTEST_STORY_S = 180
CALM_ENERGY = 0.3
SLOW_MOTION_FPS = 90  # Nobody films this fast except to slow it down.


@dataclass(frozen=True, eq=False)
class Opened:
    """A window, with what the image-text model saw in some of its stills."""

    span: SourceRange
    file: SourceFile
    window: Window
    viewed: list[Still]
    vectors: np.ndarray
    tags: list[Tags]
    nearest_view: np.ndarray
    """For each frame, the row of `vectors` that stands for it."""
    thumbnails: np.ndarray
    """One tiny picture for each still, to compare pixels with."""
    protagonist: np.ndarray
    barred: np.ndarray
    relevance: dict[str, np.ndarray] = field(default_factory=dict)
    """For each view, like the two above; by content, filled as it is asked for."""

    def stills_in(self, start_s: float, end_s: float) -> list[Still]:
        """Never empty: a range between two stills gets the nearest one of its own shot."""
        inside = [still for still in self.window.stills if start_s <= still.time_s < end_s]
        return inside or [self.window.stills[self.still_near((start_s + end_s) / 2)]]

    def still_near(self, time_s: float) -> int:
        return int(_nearest_in_shot(self.window, self.window.stills, np.array([time_s]))[0])

    def frames_in(self, start_s: float, end_s: float) -> slice:
        first, last = np.searchsorted(self.window.times_s, [start_s + 1e-4, end_s - 1e-4])
        return slice(max(0, first - 1), max(1, first, last))


class CuttingRoom:
    def __init__(self, plan: ShotPlan, catalogue: Catalogue, store: Store) -> None:
        self.plan = plan
        self.catalogue = catalogue
        self.store = store
        self.judge = Judge(catalogue, plan.brief, plan.notes)
        self.scene_shots = {scene.id: {shot.id for shot in catalogue.shots_in(scene)} for scene in plan.scenes}
        self._scenes: dict[int | None, Scene] = {scene.id: scene for scene in plan.scenes}
        self._output_fps = float(plan.canvas.frame_rate)
        self._opened: dict[tuple[str, float, float], Opened] = {}
        self._opening: defaultdict[tuple[str, float, float], threading.Lock] = defaultdict(threading.Lock)

    def plan_preference(self, slot: Slot, shot: Shot) -> float:
        """A nudge toward the slot's scene and its pencilled shot."""
        pencil = slot.pencilled
        is_pencilled = (
            pencil and pencil.source == shot.file.path and pencil.source_start <= shot.sample_s < pencil.source_end
        )
        pencil_weight = 4 if self.plan.brief.chronological else 1  # There, straying leaves later slots no footage.
        return self._nearness_to_scene(slot, shot) + PLANNED_BONUS * pencil_weight * bool(is_pencilled)

    def _nearness_to_scene(self, slot: Slot, shot: Shot) -> float:
        """Falls off along the file, so that a montage of one film keeps the order of its story."""
        scene = self._scenes.get(slot.scene)
        if scene is None:
            return 0.0
        if scene.source != shot.file.path:
            return -PLANNED_BONUS
        distance_s = max(scene.source_start - shot.sample_s, shot.sample_s - scene.source_end, 0)
        share_of_file = distance_s / max(shot.file.info.duration_s, SHORTEST_STORY_S)
        order_cost = STORY_ORDER_COST if self.plan.brief.protagonist else STORY_ORDER_COST / 2
        return PLANNED_BONUS * (distance_s == 0) - order_cost * min(share_of_file, 0.4)

    def speed(self, file: SourceFile, slot: Slot) -> float:
        """Below 1 only for true slow motion, in which every output frame is a frame that was filmed."""
        wanted = self.plan.brief.slow_motion
        if wanted is None:
            wanted = slot.energy < CALM_ENERGY and file.info.fps >= SLOW_MOTION_FPS
        frames_to_spare = int(file.info.fps / self._output_fps + 0.05)
        return 1 / min(frames_to_spare, 4) if wanted and frames_to_spare >= 2 else 1.0

    def span_to_open(self, shot: Shot, slot: Slot) -> SourceRange:
        """Enough of the shot's take to slide the slot along. Whole seconds, so that other slots can share it."""
        take_start_s, take_end_s = self.catalogue.take_spans[shot.take]
        needed_s = slot.length_s * self.speed(shot.file, slot)
        if is_long(shot.file):
            start_s, length_s = shot.sample_s, np.ceil(needed_s + SLIDE_ROOM_S / 3)
        else:
            start_s, length_s = shot.start_s, max(np.ceil(needed_s + SLIDE_ROOM_S), shot.length_s)
        if shot.file.info.kind == "photo":
            take_end_s = length_s
        start_s = max(take_start_s, min(start_s, take_end_s - length_s))
        return SourceRange(source=shot.file.path, source_start=start_s, source_end=min(take_end_s, start_s + length_s))

    def open(self, span: SourceRange) -> Opened:
        key = (span.source, span.source_start, span.source_end)
        with self._opening[key]:
            if key not in self._opened:
                self._opened[key] = self._open(span)
        return self._opened[key]

    def window_of(self, clip: Clip) -> Opened:
        """The window that a clip was cut from or, if a person moved the clip out of it, one of its own."""
        start_s, end_s = clip.window or (clip.source_start, clip.source_end)
        if clip.source_start < start_s - 0.1 or clip.source_end > end_s + 0.1:
            start_s, end_s = clip.source_start, clip.source_end
        return self.open(SourceRange(source=clip.source, source_start=start_s, source_end=end_s))

    def relevance_in(self, opened: Opened, content: str) -> np.ndarray:
        if content not in opened.relevance:
            shot_ids = [self.catalogue.shot_at(opened.file.path, still.time_s).id for still in opened.viewed]
            opened.relevance[content] = self.judge.relevance(content, opened.vectors, shot_ids)
        return opened.relevance[content]

    def view(self, file: SourceFile, still: Still) -> View:
        return load_view(self.store, self.catalogue.model, file, still)

    def _vector(self, file: SourceFile, still: Still) -> np.ndarray:
        """A still that looks just like its shot's sample in the index needs no embedding of its own."""
        shot = self.catalogue.shot_at(file.path, still.time_s)
        if np.abs(tiny(still.image) - tiny(self.catalogue.footage.thumbnail(shot.id))).max() < UNCHANGED_PIXEL:
            return self.catalogue.vectors[shot.id]
        return load_vector(self.store, self.catalogue.model, file, still)

    def _open(self, span: SourceRange) -> Opened:
        file = self.catalogue.files[span.source]
        window = load_window(self.store, file, span.source_start, span.source_end)
        sample_s = self.catalogue.shot_at(span.source, span.source_start).sample_s
        viewed = _stills_to_view(window, opens_on_sample=is_long(file) and sample_s == span.source_start)
        vectors = np.array([self._vector(file, still) for still in viewed])
        tags = self.catalogue.tagger.tag(vectors)
        return Opened(
            span=span.span,
            file=file,
            window=window,
            viewed=viewed,
            vectors=vectors,
            tags=tags,
            nearest_view=_nearest_in_shot(window, viewed, window.times_s),
            thumbnails=np.array([tiny(still.image) for still in window.stills]),
            protagonist=self.judge.protagonist(vectors),
            barred=self.judge.is_barred(vectors, tags),
        )


def is_long(file: SourceFile) -> bool:
    """A long file has footage to spare, and its samples are keyframes, from which decoding is cheapest."""
    return file.info.duration_s > LONG_FILE_S


def tiny(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (32, 18), interpolation=cv2.INTER_AREA).astype(np.float32)


def open_room(settings: Settings, plan_path: str) -> CuttingRoom:
    """The same room for every node that works from this plan file."""
    plan = _load_plan(plan_path, Path(plan_path).stat().st_mtime_ns)
    store = Store(settings.home)
    footage = open_footage(store, load_asset(store, plan.asset_hash), settings)
    with _building_a_room:
        return _room(
            plan_path, Path(plan_path).stat().st_mtime_ns, catalogue_of(footage, settings.models_dir), store.home
        )


_building_a_room = threading.Lock()


@lru_cache(maxsize=4)
def _load_plan(path: str, modified_ns: int) -> ShotPlan:
    return ShotPlan.load(Path(path))


@lru_cache(maxsize=4)
def _room(plan_path: str, modified_ns: int, catalogue: Catalogue, home: Path) -> CuttingRoom:
    return CuttingRoom(_load_plan(plan_path, modified_ns), catalogue, Store(home))


def _stills_to_view(window: Window, *, opens_on_sample: bool) -> list[Still]:
    """Evenly spread over each usable stretch, since a view costs as much as a second of decoding.

    The index has embedded its sample already, so a window that opens on one gets its first view for nothing.
    """
    moments_s: list[float] = []
    for start_s, end_s in window.stretches or [(window.times_s[0], window.times_s[-1])]:
        count = max(1, round((end_s - start_s) / VIEW_EVERY_S))
        lead = 0 if opens_on_sample and start_s - window.times_s[0] < 0.05 else 0.5
        moments_s += [start_s + (end_s - start_s) * (step + lead) / (count - 0.5 + lead) for step in range(count)]
    return [window.stills[row] for row in np.unique(_nearest_in_shot(window, window.stills, np.array(moments_s)))]


def _nearest_in_shot(window: Window, stills: list[Still], times_s: np.ndarray) -> np.ndarray:
    """For each time, the index of the nearest still, looking past a cut only when its own shot has none."""
    stills_s = np.array([still.time_s for still in stills])
    shot_of_time, shot_of_still = (np.searchsorted(window.cuts_s, s + 1e-4) for s in (times_s, stills_s))
    distance = np.abs(times_s[:, None] - stills_s) + 1e6 * (shot_of_time[:, None] != shot_of_still)
    return distance.argmin(axis=1)
