"""Where one shot gives way to another: cuts, dissolves and fades, told apart from flashes and fast motion."""

from typing import NamedTuple

import cv2
import numpy as np

from cutgraph.perception.motion import measure_steps
from cutgraph.perception.picture import cropped
from cutgraph.perception.series import runs, within
from cutgraph.stop import raise_if_stopped
from cutgraph.timeline import Box

_BLACK_PEAK = 26  # a frame with nothing brighter than this is black
_BLANK_DEVIATION = 1.5

_LEAST_SURPRISE = 0.025
_SURE_SURPRISE = 0.3
_CHAOS_SURPRISE = 0.6  # in movement this wild a cut could hide
_FLASH_S = 0.25

_FADE_RATE = 0.25  # change of log contrast a second
_FADE_DEPTH = 0.6
_CLIPPED_FADE_DEPTH = 0.2  # for a fade of which the window shows only a part
_WASH_RATE, _WASH_DEPTH, _WASH_LEVELS = 0.2, 0.5, 12
_DISSOLVE_HALF_LENGTHS_S = (0.15, 0.3, 0.6, 1.2)
_DISSOLVE_MISFIT = 0.14  # a wipe gives 0.25, and movement more
_DISSOLVE_MARGIN_S = 0.12


class Transitions(NamedTuple):
    """Each holds a flag for each frame."""

    starts_shot: np.ndarray
    jolts: np.ndarray
    """The frame follows a sudden change: a cut, or either edge of a flash."""
    between: np.ndarray
    """The frame is blank, or part of a flash, a fade, a dissolve or a whip of movement."""


def find_transitions(thumbnails: np.ndarray, times_s: np.ndarray, surprise: np.ndarray, area: Box) -> Transitions:
    """`surprise` is from `motion.measure_steps`. Black bars around `area` would hide a loss of contrast."""
    height, width = thumbnails.shape[1:3]
    halved = [cv2.resize(each, (width // 2, height // 2), interpolation=cv2.INTER_AREA) for each in thumbnails]
    greys = np.array([cropped(cv2.cvtColor(each, cv2.COLOR_RGB2GRAY), area) for each in halved], dtype=np.float32)
    blank = (greys.max(axis=(1, 2)) < _BLACK_PEAK) | (greys.std(axis=(1, 2)) < _BLANK_DEVIATION)

    jolts = _jolts(surprise, times_s)
    starts_shot, flashes = _cuts_and_flashes(thumbnails, greys, times_s, surprise, jolts)
    pieces = np.cumsum(jolts)
    fades = _fades(greys, times_s, pieces)
    dissolves = _dissolves(greys, times_s, pieces) | _washes(greys, times_s, pieces)
    between = blank | flashes | fades | dissolves | ((surprise > _CHAOS_SURPRISE) & ~jolts)

    for first, past in runs(between):
        is_inner = first > 0 and past < len(between)
        changes_shot = dissolves[first:past].any() or (blank & ~flashes)[first:past].any()
        if is_inner and changes_shot and not starts_shot[first : past + 1].any():
            starts_shot[(first + past) // 2] = True
    return Transitions(starts_shot, jolts, between)


def _jolts(surprise: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """Frames far more surprising than those around them. Fast motion surprises frame after frame."""
    jolts = np.zeros(len(surprise), dtype=bool)
    firsts, lasts = within(times_s, 0.25, np.zeros(len(surprise)))
    for index in np.flatnonzero(surprise > _LEAST_SURPRISE):
        before = surprise[max(1, min(firsts[index], index - 3)) : index]
        after = surprise[index + 1 : max(lasts[index], index + 3) + 1]
        others = np.sort(np.concatenate([before, after, [0]]))
        usual = others[max(0, len(others) - 2) if len(others) > 3 else -1]  # one may be another cut, or a flash's end
        adjacent = np.sort(np.concatenate([before[-2:], after[:2], [0, 0]]))[-2]
        stands_out = surprise[index] > 3 * usual + _LEAST_SURPRISE
        jolts[index] = stands_out or surprise[index] > max(_SURE_SURPRISE, 2 * adjacent + 0.1)
    return jolts


def _cuts_and_flashes(
    thumbnails: np.ndarray, greys: np.ndarray, times_s: np.ndarray, surprise: np.ndarray, jolts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A jolt is no cut if the picture soon comes back, or if only its light changed."""
    cuts, flashes = jolts.copy(), np.zeros_like(jolts)
    for index in np.flatnonzero(jolts).tolist():
        if not cuts[index]:
            continue
        for later in range(index + 1, int(np.searchsorted(times_s, times_s[index] + _FLASH_S, side="right"))):
            if measure_steps(thumbnails[[index - 1, later]]).surprise[1] < 0.5 * surprise[index]:
                cuts[index : later + 1], flashes[index:later] = False, True
                break
        relit = (
            abs(greys[index].mean() - greys[index - 1].mean()) > 0.7 * np.abs(greys[index] - greys[index - 1]).mean()
        )
        if relit and _correlation(greys[index - 1], greys[index]) > 0.9:
            cuts[index] = False
    return cuts, flashes


def _fades(greys: np.ndarray, times_s: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """Runs in which contrast steadily grows or shrinks, with nearly every pixel going the same way."""
    first, last = within(times_s, 0.1, pieces)
    log_contrast = np.log(greys.std(axis=(1, 2)) + 1)
    rate = _rate(log_contrast, times_s, first, last)
    change = greys[last] - greys[first]
    one_way = np.abs(change.sum(axis=(1, 2))) / (np.abs(change).sum(axis=(1, 2)) + 1)

    fades = np.zeros(len(greys), dtype=bool)
    for direction in (1, -1):
        for start, past in runs((direction * rate > _FADE_RATE) & (one_way > 0.5)):
            depth = np.ptp(log_contrast[first[start] : last[past - 1] + 1])
            dim_end_is_unseen = start == 0 if direction > 0 else past == len(greys)
            if depth > (_CLIPPED_FADE_DEPTH if dim_end_is_unseen else _FADE_DEPTH) and one_way[start:past].max() > 0.85:
                fades[start:past] = True
    return fades


def _washes(greys: np.ndarray, times_s: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """Dissolves to or from a plain picture, such as sky, in which edges and contrast drain away together."""
    first, last = within(times_s, 0.15, pieces)
    strengths = np.log([np.percentile(np.abs(_edges(greys)), 99, axis=1) + 2, greys.std(axis=(1, 2)) + 1]).T
    rates = _rate(strengths, times_s[:, None], first, last)

    washes = np.zeros(len(greys), dtype=bool)
    for direction in (1, -1):
        for start, past in runs((direction * rates > _WASH_RATE).all(axis=1)):
            begins, ends = first[start], last[past - 1]
            is_deep = np.abs(strengths[ends] - strengths[begins]).min() > _WASH_DEPTH
            # Something that enters a bare scene adds edges too, but changes only the exposure of the rest.
            change = greys[ends] - greys[begins]
            if is_deep and np.median(np.abs(change - np.median(change))) > _WASH_LEVELS:
                # The faint end goes on for longer than it can be measured.
                span_s = np.array([times_s[start], times_s[past - 1]])
                span_s[int(direction < 0)] -= direction * np.ptp(span_s) / 2
                washes |= (times_s >= span_s[0]) & (times_s <= span_s[1]) & (pieces == pieces[start])
    return washes


def _rate(values: np.ndarray, times_s: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    return (values[last] - values[first]) / np.maximum(times_s[last] - times_s[first], 1e-3)


def _dissolves(greys: np.ndarray, times_s: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """Runs whose middle has weaker edges than its ends would lead one to expect, and is a blend of the two."""
    soft = np.array([cv2.GaussianBlur(grey, (0, 0), 1.5) for grey in greys])  # forgives some movement in both shots
    energies = np.array([(_edges(each) ** 2).mean(axis=1) + floor for each, floor in ((greys, 1), (soft, 0.1))])
    dissolves = np.zeros(len(greys), dtype=bool)
    for half_length_s in _DISSOLVE_HALF_LENGTHS_S:
        raise_if_stopped()
        firsts, lasts = within(times_s, half_length_s, pieces)
        dips = energies < 0.37 * (energies[:, firsts] + energies[:, lasts])  # 0.25 for a blend, 0.5 for a steady shot
        for index in np.flatnonzero(dips.all(axis=0)):
            first, last = firsts[index], lasts[index]
            if dissolves[index] or not _is_even_blend(soft[[first, index, last]]):
                continue
            change = soft[last] - soft[first]
            progress = np.tensordot(soft[first : last + 1] - soft[first], change) / np.vdot(change, change)
            begins_s = times_s[first + np.flatnonzero(progress[: index - first + 1] < 0.1)[-1]]
            ends_s = times_s[index + np.flatnonzero(progress[index - first :] > 0.9)[0]]
            margin_s = _DISSOLVE_MARGIN_S + (ends_s - begins_s) / 5
            dissolves |= (times_s > begins_s - margin_s) & (times_s < ends_s + margin_s) & (pieces == pieces[index])
    return dissolves


def _is_even_blend(three: np.ndarray) -> bool:
    """Whether the middle picture is half of the first and half of the last, and those two share no backdrop."""
    change, misfit = three[2] - three[0], three[1] - (three[0] + three[2]) / 2
    if np.mean(change**2) < 100 or np.mean(misfit**2) > _DISSOLVE_MISFIT * np.mean(change**2):
        return False
    first, middle, last = _edges(three)
    weaker, stronger = sorted((first, last), key=lambda edges: float(edges @ edges))
    return bool(middle @ stronger > 0.15 * stronger @ stronger and stronger @ weaker < 0.5 * weaker @ weaker)


def _edges(greys: np.ndarray) -> np.ndarray:
    return np.concatenate([np.diff(greys, axis=axis).reshape(len(greys), -1) for axis in (1, 2)], axis=1)


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    one, other = one - one.mean(), other - other.mean()
    return float(np.vdot(one, other) / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))
