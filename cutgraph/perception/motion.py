"""How the camera and the subject move, from optical flow between thumbnails."""

from typing import NamedTuple

import cv2
import numpy as np

from cutgraph.perception.series import smoothed, within
from cutgraph.stop import raise_if_stopped

_NOISE_LEVELS = 5
_TEXTURE_LEVELS = 12
_FLAT_DEVIATION = 12  # added to a picture's deviation, so that noise in a flat one is not magnified
_HALF_MOTION_SPEED = 0.15  # frame widths a second
_FULL_SHAKE = 0.02  # frame widths that the camera strays from a smooth path
_EYE_EVERY_FRAMES = 3
_PEAK_RISE = 0.06


class Steps(NamedTuple):
    """What changed from the frame before to each frame. Distances are in frame widths."""

    shift_x: np.ndarray
    shift_y: np.ndarray
    agreement: np.ndarray
    """The share of the picture that moved by that shift."""
    travel: np.ndarray
    own_travel: np.ndarray
    """Travel that is not the camera's."""
    surprise: np.ndarray
    """The change that movement does not explain, relative to the picture's contrast. About 1 at a cut."""
    eye_x: np.ndarray
    eye_y: np.ndarray


class Movement(NamedTuple):
    """A value for each frame; `window.Window` describes them."""

    motion: np.ndarray
    pan_x: np.ndarray
    pan_y: np.ndarray
    shake: np.ndarray
    eye_x: np.ndarray
    eye_y: np.ndarray
    peaks_s: list[float]


def measure_steps(thumbnails: np.ndarray) -> Steps:
    """`thumbnails` is (frames, height, width, 3), about 96 px long."""
    height, width = thumbnails.shape[1:3]
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    places = (pixels[1::3, 1::3] + 0.5) / (width, height)
    central = np.exp(-((places - (0.5, 0.45)) ** 2).sum(axis=2) / 0.3)
    tracker = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    tracker.setFinestScale(0)
    tracker.setPatchStride(7)
    tracker.setGradientDescentIterations(5)

    rows = []
    before, grey_before = thumbnails[0], cv2.cvtColor(thumbnails[0], cv2.COLOR_RGB2GRAY)
    for index, picture in enumerate(thumbnails):
        raise_if_stopped()
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        flow = tracker.calc(grey, grey_before, None)  # type: ignore[call-overload]
        predicted = cv2.remap(before, pixels + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        unexplained = cv2.threshold(cv2.absdiff(picture, predicted), _NOISE_LEVELS, 0, cv2.THRESH_TOZERO)[1]
        deviation = max(cv2.meanStdDev(each)[1].item() for each in (grey, grey_before))
        surprise = sum(cv2.mean(unexplained)) / 3 / (deviation + _FLAT_DEVIATION)

        # Flow is a guess where there is no texture, as in a sky or a black bar.
        textured = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3)))[1::3, 1::3] > _TEXTURE_LEVELS
        moves = flow[1::3, 1::3] / -width * textured[..., None]
        count = np.count_nonzero(textured)
        shift = np.sort(moves[textured], axis=0)[count // 2] if count else np.zeros(2)
        own = np.hypot(moves[..., 0] - shift[0], moves[..., 1] - shift[1]) * textured
        agreement = np.count_nonzero(own[textured] < 0.3 * np.hypot(*shift) + 0.001) / max(count, own.size / 10)
        travel, own_travel = (np.sqrt(np.vdot(each, each) / own.size) for each in (moves, own))
        if index % _EYE_EVERY_FRAMES == 0 or surprise > 0.1:
            eye = _eye(picture, own, central, places)
        rows.append((*shift, agreement, travel, own_travel, surprise, *eye))
        before, grey_before = picture, grey
    return Steps(*np.array(rows).T)


def _eye(picture: np.ndarray, own_travel: np.ndarray, central: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The eye goes to what moves, and to what differs from its surroundings, nearer the centre first."""
    small = cv2.resize(picture, central.shape[::-1], interpolation=cv2.INTER_AREA)
    distinct = cv2.cvtColor(cv2.absdiff(small, cv2.blur(small, (11, 11))), cv2.COLOR_RGB2GRAY)
    pull = (distinct / (distinct.max() + 5.0) + own_travel / (own_travel.max() + 0.002) + 0.01) * central
    pull = (pull * pull * pull).ravel()
    return pull @ places.reshape(-1, 2) / pull.sum()


def describe_movement(steps: Steps, times_s: np.ndarray, shots: np.ndarray, jolts: np.ndarray) -> Movement:
    """`shots` numbers each frame's shot. The step into a frame marked in `jolts` is no movement."""
    counts = ~jolts & (np.diff(shots, prepend=-1) == 0)

    def smooth(values: np.ndarray, radius_s: float) -> np.ndarray:
        return smoothed(values, times_s, radius_s, shots)

    elapsed_s = np.maximum(smooth(np.diff(times_s, prepend=times_s[0]) * counts, 0.1), 1e-4)
    pan_x, pan_y, speed, own_speed = (
        smooth(distance * counts, 0.1) / elapsed_s
        for distance in (steps.shift_x, steps.shift_y, steps.travel, steps.own_travel)
    )

    # Shake is jitter in the shift that the whole picture shares; a steady pan, however fast, has none.
    strays = []
    for shift, pan in ((steps.shift_x, pan_x), (steps.shift_y, pan_y)):
        path = np.cumsum((shift - smooth(pan * elapsed_s, 0.1)) * counts)
        strays.append(path - smooth(path, 0.15))
    shared = np.clip((smooth(steps.agreement, 0.3) - 0.3) / 0.4, 0, 1)
    shake = np.sqrt(smooth(np.hypot(*strays) ** 2, 0.3)) * shared / _FULL_SHAKE

    action = smooth(own_speed / (own_speed + _HALF_MOTION_SPEED), 0.08)
    return Movement(
        motion=speed / (speed + _HALF_MOTION_SPEED),
        pan_x=pan_x,
        pan_y=pan_y,
        shake=np.minimum(shake, 1),
        eye_x=smooth(steps.eye_x, 0.2),
        eye_y=smooth(steps.eye_y, 0.2),
        peaks_s=_peaks_s(action, times_s, shots),
    )


def _peaks_s(action: np.ndarray, times_s: np.ndarray, shots: np.ndarray) -> list[float]:
    """Moments that top the half second on each side, and clearly so."""
    peaks_s = []
    for index, (first, last) in enumerate(zip(*within(times_s, 0.5, shots), strict=True)):
        if first < index < last and first + action[first : last + 1].argmax() == index:
            lows = action[first:index].min(), action[index : last + 1].min()
            if action[index] - max(lows) > _PEAK_RISE:
                peaks_s.append(float(times_s[index]))
    return peaks_s
