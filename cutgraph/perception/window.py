"""A close look at a stretch of one file, frame by frame: its cuts, what is usable, and how it moves."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self
from zipfile import BadZipFile

import cv2
import numpy as np

from cutgraph.documents import atomic_path
from cutgraph.errors import InputError
from cutgraph.media.probe import MediaInfo, probe
from cutgraph.media.reader import Frame, FrameReader
from cutgraph.perception import picture
from cutgraph.perception.motion import describe_movement, measure_steps
from cutgraph.perception.series import runs, smoothed
from cutgraph.perception.transitions import find_transitions
from cutgraph.stop import raise_if_stopped
from cutgraph.timeline import Box

WINDOW_KEY = "window-3"
"""Changes whenever the measures or the stored form would, so that saved windows can be keyed by it."""

LONGEST_WINDOW_S = 600.0
STILL_WIDTH = 400
_STILL_EVERY_S = 0.5
_SHARPNESS_EVERY_S = 0.16
_THUMBNAIL_PIXELS = 96 * 54
_BIG_CHANGE_LEVELS = 16
_BLURRED_BELOW = 0.15
_SHAKY_ABOVE = 0.6
_SHORTEST_STRETCH_S = 0.2
_PER_FRAME = (
    "times_s",
    "motion",
    "pan_x",
    "pan_y",
    "shake",
    "sharpness",
    "brightness",
    "contrast",
    "eye_x",
    "eye_y",
    "in_transition",
)


class Still(NamedTuple):
    time_s: float
    jpeg: bytes

    @property
    def image(self) -> np.ndarray:
        return cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1].copy()  # type: ignore[index]


@dataclass(frozen=True, eq=False)
class Window:
    """Each array has a value for each frame. Measures run from 0 to 1 unless said otherwise."""

    times_s: np.ndarray
    motion: np.ndarray
    """Of camera and subject together: 0.5 when the picture travels 0.15 frame widths a second."""
    pan_x: np.ndarray
    """Frame widths a second that the picture slides to the right, as when the camera turns left."""
    pan_y: np.ndarray
    shake: np.ndarray
    sharpness: np.ndarray
    brightness: np.ndarray
    contrast: np.ndarray
    eye_x: np.ndarray
    eye_y: np.ndarray
    in_transition: np.ndarray
    """1 in black, a flash, a fade or a dissolve, else 0."""
    cuts_s: list[float]
    """The first frame of each new shot; for a dissolve, or a fade through black, its middle."""
    stretches: list[tuple[float, float]]
    """Each lies inside one shot, and has no black, flash, fade, dissolve, blur or heavy shake."""
    peaks_s: list[float]
    area: Box
    stills: list[Still]

    def save(self, path: Path) -> Path:
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.savez(
                file,
                format_version=WINDOW_KEY,
                per_frame=[getattr(self, name) for name in _PER_FRAME],
                cuts_s=self.cuts_s,
                stretches=self.stretches,
                peaks_s=self.peaks_s,
                area=self.area.model_dump_json(),
                still_times_s=[still.time_s for still in self.stills],
                still_ends=np.cumsum([len(still.jpeg) for still in self.stills]),
                jpegs=np.frombuffer(b"".join(still.jpeg for still in self.stills), np.uint8),
            )
        return path

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file, np.load(file) as saved:
                if saved["format_version"] != WINDOW_KEY:
                    raise InputError(f"{path}: saved by another version of cutgraph.")
                jpegs = [each.tobytes() for each in np.split(saved["jpegs"], saved["still_ends"][:-1])]
                return cls(
                    **dict(zip(_PER_FRAME, saved["per_frame"], strict=True)),
                    cuts_s=saved["cuts_s"].tolist(),
                    stretches=[(start_s, end_s) for start_s, end_s in saved["stretches"].tolist()],
                    peaks_s=saved["peaks_s"].tolist(),
                    area=Box.model_validate_json(saved["area"].item()),
                    stills=list(map(Still, saved["still_times_s"].tolist(), jpegs)),
                )
        except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
            raise InputError(f"{path}: not a saved window.") from error


def inspect_window(path: Path, start_s: float, end_s: float, *, info: MediaInfo | None = None) -> Window:
    """Decode the range once. Pass the file's `info`, if it is at hand, to save probing it."""
    info = info or probe(path)
    if info.kind == "audio":
        raise InputError(f"{path}: has no picture.")
    start_s, end_s = max(start_s, 0.0), end_s if info.kind == "photo" else min(end_s, info.duration_s)
    if not start_s < end_s:
        raise InputError(f"{path}: has no picture from {start_s:g} s to {end_s:g} s.")
    if end_s - start_s > LONGEST_WINDOW_S:
        raise InputError(f"{path}: a window may be at most {LONGEST_WINDOW_S:g} s long.")

    notes = _FrameNotes(info)
    with FrameReader(path) as reader:
        for frame in reader.frames(start_s, end_s, draft=True):
            raise_if_stopped()
            notes.add(frame)
        if not notes.times_s:
            raise InputError(f"{path}: has no picture from {start_s:g} s to {end_s:g} s.")
        return _window(notes, reader, start_s, end_s, is_photo=info.kind == "photo")


class _FrameNotes:
    """What is kept of the frames as they go by: a thumbnail of each, and now and then a sharpness and a still."""

    def __init__(self, info: MediaInfo) -> None:
        shape = float(np.clip(info.width / info.height, 1 / 4, 4))
        width, height = (2 * round((_THUMBNAIL_PIXELS * ratio) ** 0.5 / 2) for ratio in (shape, 1 / shape))
        self._thumbnail_size = width, height
        self._measured_size = 3 * width, 3 * height  # a whole factor shrinks fastest
        self._still_size = STILL_WIDTH, round(STILL_WIDTH / shape)
        self.times_s: list[float] = []
        self.thumbnails: list[np.ndarray] = []
        self.sharpness: list[float] = []
        self.stills: list[Still] = []
        self._measured_s = -np.inf
        self._last_kept: np.ndarray = np.empty(0)

    def add(self, frame: Frame) -> None:
        image = frame.rgb(*self._measured_size)
        thumbnail = cv2.resize(image, self._thumbnail_size, interpolation=cv2.INTER_AREA)
        # A big change may be a cut, and no shot should take another's sharpness.
        is_new = not self.thumbnails or _is_far_from(thumbnail, self.thumbnails[-1])
        if is_new or frame.time_s >= self._measured_s + _SHARPNESS_EVERY_S:
            self.sharpness.append(picture.sharpness(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)))
            self._measured_s = frame.time_s
        else:
            self.sharpness.append(self.sharpness[-1])
        if not self.stills or frame.time_s >= self.stills[-1].time_s + self._wait_for_still_s(thumbnail):
            self.stills.append(self.still(frame))
            self._last_kept = thumbnail
        self.times_s.append(frame.time_s)
        self.thumbnails.append(thumbnail)

    def _wait_for_still_s(self, thumbnail: np.ndarray) -> float:
        """Less after a cut, and in quick action, where a crop that follows the subject would lose it."""
        return 0.2 if _is_far_from(thumbnail, self._last_kept) else _STILL_EVERY_S - 1e-3

    def still(self, frame: Frame) -> Still:
        image = cv2.cvtColor(frame.rgb(*self._still_size), cv2.COLOR_RGB2BGR)
        return Still(frame.time_s, cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes())


def _is_far_from(thumbnail: np.ndarray, other: np.ndarray) -> bool:
    return cv2.norm(thumbnail, other, cv2.NORM_L1) > _BIG_CHANGE_LEVELS * thumbnail.size


def _window(notes: _FrameNotes, reader: FrameReader, start_s: float, end_s: float, *, is_photo: bool) -> Window:
    times_s, thumbnails, sharpness = np.array(notes.times_s), np.array(notes.thumbnails), np.array(notes.sharpness)
    steps = measure_steps(thumbnails)
    area = picture.picture_area(still.image for still in notes.stills)
    transitions = find_transitions(thumbnails, times_s, steps.surprise, area)
    shots = np.cumsum(transitions.starts_shot)
    movement = describe_movement(steps, times_s, shots, transitions.jolts)

    blurred = smoothed(sharpness, times_s, 0.25, shots) < _BLURRED_BELOW
    usable = ~(transitions.between | blurred | (movement.shake > _SHAKY_ABOVE)) | is_photo
    edges_s = [start_s, *notes.times_s[1:], end_s]
    pieces = np.cumsum(transitions.starts_shot | transitions.jolts)
    stretches = [
        (edges_s[first], edges_s[past])
        for piece in np.unique(pieces)
        for first, past in runs(usable & (pieces == piece))
        if edges_s[past] - edges_s[first] >= min(_SHORTEST_STRETCH_S, end_s - start_s)
    ]

    with_still = shots[np.searchsorted(times_s, [still.time_s for still in notes.stills])]
    lacking_s = [float(np.median(times_s[shots == shot])) for shot in np.setdiff1d(shots, with_still)]
    stills = sorted(notes.stills + [notes.still(frame) for frame in reader.frames_at(lacking_s, draft=True)])
    greys = (cv2.cvtColor(picture.cropped(each, area), cv2.COLOR_RGB2GRAY) for each in thumbnails)
    brightness, contrast = np.array([picture.exposure(grey) for grey in greys]).T
    return Window(
        times_s=times_s,
        sharpness=sharpness,
        in_transition=transitions.between.astype(float),
        brightness=brightness,
        contrast=contrast,
        cuts_s=times_s[transitions.starts_shot].tolist(),
        stretches=stretches,
        area=area,
        stills=stills,
        **movement._asdict(),
    )
