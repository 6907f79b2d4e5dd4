"""Where the subject is in a picture, from the image-text model's patches, and whether a photo's subject is there."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from cutgraph.perception import labels
from cutgraph.perception.image_text import DIMENSIONS, ImageTextModel, View
from cutgraph.perception.picture import cropped
from cutgraph.perception.tags import label_vectors
from cutgraph.timeline import Box

_COSINE_UNIT = 0.03  # a difference of cosines that counts as one unit of evidence
_PATCH_COST = 0.55  # evidence that a patch must bring to be worth including
_LEAST_EVIDENCE = 0.4
_FACE_COSINE = 0.055
_SAME_MEANING = 0.88
_NARROWEST_HALF_WIDTH = 0.16  # half of what a 9:16 crop keeps of a 16:9 frame


class _Banks(NamedTuple):
    actors: np.ndarray
    things: np.ndarray
    backdrops: np.ndarray
    face: np.ndarray

    @classmethod
    def of(cls, model: ImageTextModel) -> "_Banks":
        banks = label_vectors(model)
        actors, scenery, things = (
            banks["entities"][np.isin(labels.ENTITIES, kind)] for kind in (labels.ACTORS, labels.SCENERY, labels.THINGS)
        )
        return cls(actors, things, np.vstack([banks["places"], banks["empty"], scenery]), banks["faces"][0])


def locate(view: View, query: np.ndarray | None, model: ImageTextModel) -> Box | None:
    """The box of what `query` describes: a text's vector, a `photo_query`, or None for the main subject.

    The box holds the head, and a wide one is trimmed to centre on the face, so that a narrow crop keeps it.
    None means that nothing stands out. Whether the thing is there at all is for `Tagger.presence` to say.
    """
    banks = _Banks.of(model)
    meaning = _any_subject(view, banks) if query is None else _described(view, query, banks)
    faces = view.patches @ banks.face - (view.patches @ banks.backdrops.T).mean(axis=2)
    evidence = np.clip(meaning, -2, 2) * 0.6 + _objectness(view) * 0.4 + np.clip(faces / _FACE_COSINE - 0.7, 0, 1)
    box = _richest_box(_shared_among_like_neighbours(evidence, view.patches) - _PATCH_COST)
    return box and _around_head(box, faces)


def _any_subject(view: View, banks: _Banks) -> np.ndarray:
    """People, animals and vehicles come before things."""
    actor, thing, backdrop = ((view.patches @ bank.T).max(axis=2) for bank in banks[:3])
    return _above_the_rest((np.maximum(actor, thing - _COSINE_UNIT / 2) - backdrop) / _COSINE_UNIT)


def _described(view: View, query: np.ndarray, banks: _Banks) -> np.ndarray:
    is_photo = (banks.actors @ query).mean() < 0.3  # texts lie far closer to each other than to any picture
    if is_photo:
        query = _in_words(query, banks)
    match = view.patches @ query
    backdrops = banks.backdrops[banks.backdrops @ query < _SAME_MEANING]
    backdrop = (view.patches @ backdrops.T).max(axis=2, initial=-1)
    another_actor = np.maximum((view.patches @ banks.actors.T).max(axis=2) - match - _COSINE_UNIT, 0)
    return _above_the_rest((match - backdrop - another_actor) / _COSINE_UNIT)


def _in_words(photo: np.ndarray, banks: _Banks) -> np.ndarray:
    """A blend of the labels that fit the photo best. Patches answer to words far more cleanly than to pictures."""
    words = np.vstack([banks.actors, banks.things])
    return _unit(np.exp(100 * words @ photo) @ words)


def _above_the_rest(evidence: np.ndarray) -> np.ndarray:
    """Some texts score higher than others everywhere, so the level is taken from the picture's best part."""
    return evidence - np.percentile(evidence, 97) + 1.5


def _objectness(view: View) -> np.ndarray:
    """The model parks a summary of the scene in one patch. Backdrops resemble it; objects do not, and draw attention."""
    attention = np.log(view.attention.mean(axis=0) + 1e-9)
    summary = view.patches.reshape(-1, DIMENSIONS)[attention.argmax()]
    cues = [(cue - np.median(cue)) / (cue.std() + 1e-6) for cue in (-view.patches @ summary, attention)]
    return np.clip(cues[0], -2, 2) + np.clip(cues[1], -1, 1) / 2


def _shared_among_like_neighbours(evidence: np.ndarray, patches: np.ndarray) -> np.ndarray:
    """Smooth within an object. Stray patches that speak for the whole picture have no like neighbours, and fade."""
    cells = np.indices(evidence.shape).reshape(2, -1).T
    nearness = np.exp(-((cells[:, None] - cells) ** 2).sum(axis=2) / 3)
    np.fill_diagonal(nearness, 0.5)
    rows = patches.reshape(-1, DIMENSIONS)
    weights = nearness * np.clip((rows @ rows.T - 0.3) / 0.5, 0.1, 1) ** 2
    return (weights @ evidence.ravel() / (weights.sum(axis=1) + 0.5)).reshape(evidence.shape)


def _richest_box(gains: np.ndarray) -> Box | None:
    """The rectangle of patches with the greatest sum."""
    rows, columns = gains.shape
    totals = cv2.integral(gains.astype(np.float64))
    bands = totals[None] - totals[:, None]
    sums = bands[:, :, None] - bands[:, :, :, None]
    sums *= np.triu(np.ones((rows + 1,) * 2))[:, :, None, None] * np.triu(np.ones((columns + 1,) * 2))
    if sums.max() < _LEAST_EVIDENCE:
        return None
    top, bottom, left, right = map(int, np.unravel_index(sums.argmax(), sums.shape))
    return Box(left=left / columns, top=top / rows, right=right / columns, bottom=bottom / rows)


def _around_head(box: Box, faces: np.ndarray) -> Box:
    rows, columns = faces.shape
    y, x = (np.indices(faces.shape) + 0.5) / np.reshape(faces.shape, (2, 1, 1))
    near = (abs(x - box.centre[0]) < box.size[0] / 2 + 1 / columns) & (box.top - 2 / rows < y) & (y < box.bottom)
    strength = np.maximum(faces - _FACE_COSINE, 0) * near
    left, top, right = box.left, box.top, box.right
    if strength.any():
        best = np.argmax(strength)
        strength *= np.hypot(x - x.flat[best], y - y.flat[best]) < 0.2  # one face, not the point between two
        face_x, face_y = (float(np.average(axis, weights=strength)) for axis in (x, y))
        half_width = max(min(face_x - left, right - face_x), _NARROWEST_HALF_WIDTH)
        left = min(max(left, face_x - half_width), face_x - 1 / columns)
        right = max(min(right, face_x + half_width), face_x + 1 / columns)
        top = min(top, face_y - 1.5 / rows)
    return Box(left=max(left, 0), top=max(top - 0.5 / rows, 0), right=min(right, 1), bottom=box.bottom)


def photo_query(model: ImageTextModel, image: np.ndarray) -> np.ndarray:
    """A vector for the photo's subject, with little of its backdrop."""
    view = model.view([image])[0]
    box = locate(view, None, model) or Box()
    margin_x, margin_y = (0.15 * side + 0.02 for side in box.size)
    around = Box(
        left=max(box.left - margin_x, 0),
        top=max(box.top - margin_y, 0),
        right=min(box.right + margin_x, 1),
        bottom=min(box.bottom + margin_y, 1),
    )
    return _unit(model.embed_images([cropped(image, around)])[0] + 0.3 * view.vector)


def photo_presence(seen: np.ndarray | Sequence[View], query: np.ndarray) -> np.ndarray:
    """For each picture vector or view, the chance that it shows the subject of a `photo_query`."""
    vectors = np.reshape([each.vector if isinstance(each, View) else each for each in seen], (-1, DIMENSIONS))
    return 0.5 + 0.5 * np.tanh((vectors @ query - 0.76) / 0.06)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)
