"""Carrying a steady beat through soft intros, breaks and fills, as a listener keeps counting through them."""

from itertools import pairwise

import numpy as np

DOUBTFUL = 0.5
ANCHOR_BEATS = 12  # sure beats in a row that may be counted on from
SHORTEST_CLICK_TRACK_BEATS = 32  # a live player can be as steady for fewer
LONGEST_ANCHOR_BEATS = 64
STEADY_WITHIN_S = 0.005
IN_STEP_WITHIN_BEATS = 0.1
ON_BEAT_S = 0.05


def bridge_doubts(beats_s: np.ndarray, confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Beats and their confidence, with each doubtful stretch replaced by the even beat that borders it, if any does."""
    runs = np.flatnonzero(np.diff(confidence >= DOUBTFUL, prepend=False, append=False)).reshape(-1, 2)
    anchors = [beats_s[start:end] for start, end in runs if end - start >= ANCHOR_BEATS]
    if not anchors:
        return beats_s, confidence
    lead_in_s = _counted_on(anchors[0][::-1], 0)
    inner_s = [_counted_between(before, after) for before, after in pairwise(anchors)]
    bridges = [lead_in_s, *inner_s, _counted_on(anchors[-1], beats_s[-1] + ON_BEAT_S)]
    starts_s, ends_s = [-np.inf, *(run[-1] for run in anchors)], [*(run[0] for run in anchors), np.inf]
    pieces = anchors.copy()
    for bridge_s, start_s, end_s in zip(bridges, starts_s, ends_s, strict=True):
        inside = (beats_s > start_s) & (beats_s < end_s)
        sure_s = beats_s[inside & (confidence >= DOUBTFUL)]
        pieces.append(bridge_s if bridge_s is not None and _agrees(bridge_s, sure_s) else beats_s[inside])
    bridged_s = np.sort(np.concatenate(pieces))
    return bridged_s, np.interp(bridged_s, beats_s, confidence)


def _counted_between(before_s: np.ndarray, after_s: np.ndarray) -> np.ndarray | None:
    """Even beats from one anchor to the next, unless their tempi differ or the count comes out of step."""
    periods_s = np.array([np.diff(before_s[-ANCHOR_BEATS:]).mean(), np.diff(after_s[:ANCHOR_BEATS]).mean()])
    counts = (after_s[0] - before_s[-1]) / periods_s
    count = round(counts.mean())
    if abs(counts.mean() - count) > IN_STEP_WITHIN_BEATS or np.ptp(counts) > 4 * IN_STEP_WITHIN_BEATS:
        return None
    return np.linspace(before_s[-1], after_s[0], count + 1)[1:-1]


def _counted_on(anchor_s: np.ndarray, until_s: float) -> np.ndarray | None:
    """Even beats that continue an anchor, forwards or backwards in time, if it is as steady as a click track."""
    if len(anchor_s) < SHORTEST_CLICK_TRACK_BEATS:
        return None
    anchor_s = anchor_s[-LONGEST_ANCHOR_BEATS:]
    places = np.arange(1 - len(anchor_s), 1)
    step_s, edge_s = np.polyfit(places, anchor_s, 1)
    if np.median(np.abs(anchor_s - edge_s - step_s * places)) > STEADY_WITHIN_S:
        return None
    return np.sort(np.arange(edge_s + step_s, until_s, step_s))


def _agrees(bridge_s: np.ndarray, sure_s: np.ndarray) -> bool:
    """Most of the sure beats that the bridge would replace are on it."""
    on_it = np.searchsorted(bridge_s, sure_s + ON_BEAT_S) > np.searchsorted(bridge_s, sure_s - ON_BEAT_S)
    return bool(2 * on_it.sum() >= len(sure_s))
