"""Staying with one subject through a shot, where each picture alone might pick another, or the gap between two."""

from collections.abc import Sequence

import numpy as np

from cutgraph.perception.image_text import ImageTextModel, View
from cutgraph.perception.subject import SubjectMap, map_subject
from cutgraph.perception.viterbi import best_path
from cutgraph.timeline import Box

_SURE_ODDS = 1.0  # scenery scores less, and its best patch wanders from picture to picture
_REACH = 0.2  # frame widths on either side of the path that may belong to the subject
_STEP_COST = 8.0  # times the step in frame widths, squared; the best place in one picture earns 1


def follow_subject(views: Sequence[View], query: np.ndarray | None, model: ImageTextModel) -> list[Box | None]:
    """A box in each of a shot's views: on what `query` describes, else on whatever stands out, else on nothing."""
    maps = [map_subject(view, query, model) for view in views]
    if np.percentile([each.odds.max() for each in maps], 60) < _SURE_ODDS:
        return [None] * len(views) if query is None else follow_subject(views, None, model)

    places = (np.arange(maps[0].odds.shape[1]) + 0.5) / maps[0].odds.shape[1]
    apart = np.abs(places[:, None] - places)
    gains = np.array([_evidence(each) for each in maps]) @ np.maximum(1 - (apart / _REACH) ** 2, 0)
    gains /= np.maximum(gains.max(axis=1, keepdims=True), gains.max() / 2)
    path = best_path(gains, _STEP_COST * apart**2)
    return [
        each._replace(odds=np.where(apart[place] <= _REACH + 0.02, each.odds, np.minimum(each.odds, -2))).box()
        for each, place in zip(maps, path, strict=True)
    ]


def _evidence(subject: SubjectMap) -> np.ndarray:
    """For each column of patches. Squared, so that a sure head outweighs a broad, doubtful patch of backdrop."""
    return (np.maximum(subject.odds, 0) ** 2).sum(axis=0)
