"""Carrying out a framing: source frames in, canvas-sized frames out."""

import av
import cv2
import numpy as np

from cutgraph.media.frame import Frame, plane_arrays, tagged_bt709
from cutgraph.render.framing import Framing, corners, even
from cutgraph.render.planes import BLACK, SUBSAMPLING, Planes, fade, region
from cutgraph.timeline import Canvas

BACKDROP_PIXELS = 96
"""The blurred backdrop is worked out at this size, on its longer side."""
BACKDROP_BRIGHTNESS = 0.7


class Camera:
    def __init__(self, framing: Framing, canvas: Canvas, source_size: tuple[int, int]) -> None:
        self._framing, self._canvas = framing, canvas
        self._travel, self._holds_still = framing.travel, framing.holds_still
        self._stage_size = (framing.target.width, framing.target.height)
        if not self._holds_still:
            # The reader shrinks without aliasing and a warp does not, so the warp only moves and enlarges.
            widest = (framing.windows[:, 2:] - framing.windows[:, :2]).max(axis=0)
            width, height = np.minimum(source_size, self._stage_size / widest) * self._travel.size
            self._stage_size = (even(width), even(height))
        self._staged: tuple[Frame, av.VideoFrame] | None = None

    def shoot(self, frame: Frame, index: int, *, writable: bool) -> av.VideoFrame:
        """Output frame `index`. Unless `writable`, it may share its memory with the decoder."""
        stage, target = self._stage(frame), self._framing.target
        fills_canvas = (target.width, target.height) == (self._canvas.width, self._canvas.height)
        if self._holds_still and fills_canvas and not writable:
            return stage
        picture = av.VideoFrame(self._canvas.width, self._canvas.height, "yuv420p")
        planes = plane_arrays(picture)
        view = plane_arrays(stage) if self._holds_still else self._view_through_window(plane_arrays(stage), index)
        if not fills_canvas:
            self._fill_behind(planes, view)
        for plane, content in zip(region(planes, *target), view, strict=True):
            plane[:] = content
        return tagged_bt709(picture)

    def _stage(self, frame: Frame) -> av.VideoFrame:
        """All that the window travels over. A photo or a held frame is converted only once."""
        if self._staged is None or self._staged[0] is not frame:
            self._staged = frame, frame.yuv(*self._stage_size, self._travel)
        return self._staged[1]

    def _view_through_window(self, stage: Planes, index: int) -> Planes:
        window = (self._framing.windows[index].reshape(2, 2) - corners(self._travel)[:2]) / self._travel.size
        view = []
        for plane, step in zip(stage, SUBSAMPLING, strict=True):
            size = (self._framing.target.width // step, self._framing.target.height // step)
            origin, far_corner = window * plane.shape[::-1]
            scale = (far_corner - origin) / size
            to_stage = np.column_stack([np.diag(scale), origin + (scale - 1) / 2])
            # Linear weights would make fine detail pulse as the window slides between pixels.
            flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if step == 1 else cv2.INTER_LINEAR)
            view.append(cv2.warpAffine(plane, to_stage, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))
        return view

    def _fill_behind(self, planes: Planes, view: Planes) -> None:
        if not self._framing.blurred_behind:
            for plane, black in zip(planes, BLACK, strict=True):
                plane.fill(black)
            return
        backdrop = [_blurred_cover(content, self._canvas.width / self._canvas.height) for content in view]
        fade(backdrop, BACKDROP_BRIGHTNESS)
        for plane, small in zip(planes, backdrop, strict=True):
            plane[:] = cv2.resize(small, plane.shape[::-1])


def _blurred_cover(plane: np.ndarray, aspect: float) -> np.ndarray:
    """The plane's middle, in the shape of `aspect`, small and blurred."""
    height, width = plane.shape
    left, top = int(max(0, width - height * aspect) / 2), int(max(0, height - width / aspect) / 2)
    middle = plane[top : max(top + 1, height - top), left : max(left + 1, width - left)]
    size = (even(BACKDROP_PIXELS * min(1, aspect)), even(BACKDROP_PIXELS * min(1, 1 / aspect)))
    return cv2.GaussianBlur(cv2.resize(middle, size, interpolation=cv2.INTER_AREA), (0, 0), BACKDROP_PIXELS / 32)
