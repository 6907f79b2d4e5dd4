"""Reframing: which part of the source each frame shows, and where on the canvas it goes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cutgraph.errors import InputError
from cutgraph.timeline import Box, Canvas, Crop, Sighting

SUBJECT_SHARE = 0.8
"""Of the window, at most. Of a larger subject only this much counts: its middle across, its top downward."""
HEADROOM = 0.06
BAR_MARGIN_PIXELS = 3
PHOTO_PUSH_PER_S = 0.03
PHOTO_PUSH_LIMIT = 0.12
SLIVER = 0.5
"""Portrait footage that would keep less than this of its height on a landscape canvas is shown whole."""
ASPECT_TOLERANCE = 0.01
DRIFT_S = 0.6
"""The crop ignores wobbles of the subject that are quicker than this..."""
CATCH_UP_S = 0.16
"""...and turns no faster than this when the subject is about to leave."""


class Rect(NamedTuple):
    """Canvas pixels, all even."""

    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True)
class Framing:
    windows: np.ndarray
    """(frames, 4): left, top, right and bottom, in shares of the source frame."""
    target: Rect
    blurred_behind: bool

    @property
    def holds_still(self) -> bool:
        return bool(np.ptp(self.windows, axis=0).max() < 1e-6)

    @property
    def travel(self) -> Box:
        """Everything that is in view at some time."""
        (left, top), (right, bottom) = self.windows[:, :2].min(axis=0), self.windows[:, 2:].max(axis=0)
        return Box(left=left, top=top, right=right, bottom=bottom)


def even(pixels: float) -> int:
    return max(2, 2 * round(pixels / 2))


def corners(box: Box) -> np.ndarray:
    return np.array([box.left, box.top, box.right, box.bottom])


def subject_boxes(follow: list[Sighting], times_s: np.ndarray) -> np.ndarray:
    """The subject's corners at each time, shape (times, 4). A lone sighting far from both neighbours is dropped."""
    seen = np.array([corners(sighting.box) for sighting in follow])
    if len(seen) > 2:
        seen[1:-1] = np.median([seen[:-2], seen[1:-1], seen[2:]], axis=0)
    seen_s = [sighting.at_s for sighting in follow]
    return np.column_stack([np.interp(times_s, seen_s, edge) for edge in seen.T])


def plan_framing(
    crop: Crop, canvas: Canvas, source_size: tuple[int, int], times_s: np.ndarray, *, is_photo: bool
) -> Framing:
    """`times_s` holds the source time of each output frame."""
    area = _inside_bars(crop.area, source_size)
    area_size = area[2:] - area[:2]
    aspect, canvas_aspect = np.divide(*(area_size * source_size)), canvas.width / canvas.height
    kept = np.minimum(1, [canvas_aspect / aspect, aspect / canvas_aspect])
    is_sliver = aspect < 1 < canvas_aspect and kept[1] < SLIVER
    subject = subject_boxes(crop.follow or [Sighting(at_s=0, box=_centre_of(crop.area))], times_s)

    if (canvas.fit == "crop" and not is_sliver) or kept.min() > 1 - ASPECT_TOLERANCE:
        target, size = Rect(0, 0, canvas.width, canvas.height), area_size * kept
    else:
        width, height = even(canvas.width * kept[1]), even(canvas.height * kept[0])
        target = Rect((canvas.width - width) // 4 * 2, (canvas.height - height) // 4 * 2, width, height)
        size = area_size
    if is_photo:
        windows = _push(area, size, subject[0], len(times_s), float(canvas.frame_rate))
    else:
        origins = _follow(area, size, subject, float(canvas.frame_rate))
        windows = np.hstack([origins, origins + size])
    return Framing(windows, target, blurred_behind=canvas.fit != "pad")


def _inside_bars(area: Box, source_size: tuple[int, int]) -> np.ndarray:
    """The area's corners, drawn in a little from each bar, whose soft edge would show as a dark line."""
    edges = np.clip(corners(area), 0, 1)
    if min(edges[2:] - edges[:2]) <= 0:
        raise InputError("A clip's crop area is empty: it needs left < right and top < bottom, between 0 and 1.")
    margin = np.minimum(BAR_MARGIN_PIXELS / np.array(source_size), (edges[2:] - edges[:2]) / 4)
    return edges + np.r_[margin, -margin] * (edges != corners(Box()))


def _centre_of(area: Box) -> Box:
    x, y = area.centre
    return Box(left=x, top=y, right=x, bottom=y)


def _placements(area: np.ndarray, size: np.ndarray, subject: np.ndarray) -> np.ndarray:
    """For the window's top left corner: the least, the best and the greatest position that keeps the subject in."""
    extent = np.minimum(subject[..., 2:] - subject[..., :2], SUBJECT_SHARE * size)
    near = subject[..., :2].copy()
    near[..., 0] = (subject[..., 0] + subject[..., 2] - extent[..., 0]) / 2
    least, greatest = near + extent - size, near - [0, HEADROOM * size[1]]
    return np.clip([least, near + (extent - size) / 2, greatest], area[:2], np.maximum(area[:2], area[2:] - size))


def _follow(area: np.ndarray, size: np.ndarray, subject: np.ndarray, fps: float) -> np.ndarray:
    """The window's top left corner in each frame. Each axis holds still if it can."""
    least, best, greatest = _placements(area, size, subject)
    origins = np.empty_like(best)
    for axis in range(2):
        low, high = least[:, axis], greatest[:, axis]
        if low.max() <= high.min():
            origins[:, axis] = np.clip(np.median(best[:, axis]), low.max(), high.min())
            continue
        path = _smooth(best[:, axis], DRIFT_S * fps)
        for _ in range(4):
            path = _smooth(np.clip(path, low, high), CATCH_UP_S * fps)
        origins[:, axis] = np.clip(path, area[axis], area[axis + 2] - size[axis])
    return origins


def _smooth(path: np.ndarray, sigma_frames: float) -> np.ndarray:
    """A Gaussian blur that carries the path's slope through both ends, so a steady pan neither lags nor brakes."""
    reach = int(3 * sigma_frames) + 1
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma_frames) ** 2)
    return np.convolve(np.pad(path, reach, "reflect", reflect_type="odd"), weights / weights.sum(), "valid")


def _push(area: np.ndarray, size: np.ndarray, subject: np.ndarray, frame_count: int, fps: float) -> np.ndarray:
    """From the widest view that holds the subject, steadily closer and a little way toward centring it."""
    push = min(PHOTO_PUSH_LIMIT, PHOTO_PUSH_PER_S * frame_count / fps)
    close_size = size * (1 - push)
    least, best, greatest = _placements(area, close_size, subject)
    close = np.clip(best, least, greatest)
    least, _, greatest = _placements(area, size, subject)
    centred = (area[:2] + area[2:] - size) / 2
    wide = np.clip(np.clip(centred, close - push * size, close), least, greatest)
    return np.linspace(np.r_[wide, wide + size], np.r_[close, close + close_size], frame_count)
