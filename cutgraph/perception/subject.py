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

_INCLUDED_ODDS = -0.3
_LEAST_ODDS = 0.2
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


class SubjectMap(NamedTuple):
    """For each patch, the log-odds that it is on the subject, and how much it looks like a face."""

    odds: np.ndarray
    faces: np.ndarray

    def box(self) -> Box | None:
        """The box holds the head, and a wide one is trimmed to centre on the face, so that a narrow crop keeps it.

        None means that nothing stands out. Whether the thing is there at all is for `Tagger.presence` to say.
        """
        if self.odds.max() < _LEAST_ODDS:
            return None
        return _around_head(_richest_box(self.odds - min(_INCLUDED_ODDS, self.odds.max() - 1.2)), self.faces)


def locate(view: View, query: np.ndarray | None, model: ImageTextModel) -> Box | None:
    return map_subject(view, query, model).box()


def map_subject(view: View, query: np.ndarray | None, model: ImageTextModel) -> SubjectMap:
    """`query` describes the subject: a text's vector, a `photo_query`, or None for whatever stands out."""
    banks = _Banks.of(model)
    meaning = _any_subject(view, banks) if query is None else _described(view, query, banks)
    faces = view.patches @ banks.face - (view.patches @ banks.backdrops.T).mean(axis=2)
    rows = view.patches.reshape(-1, DIMENSIONS)
    likeness = rows @ rows.T
    cells = np.indices(faces.shape).reshape(2, -1).T
    distances = np.linalg.norm(cells[:, None] - cells, axis=2)
    down, across = ((cells + 0.5) / faces.shape - 0.5).T

    # The weights are a logistic fit to boxes drawn on sample frames.
    odds = 2.9 * np.tanh(meaning.ravel() / 0.06) + 20 * faces.ravel() - 5 * np.hypot(across, down / 2)
    odds += _objectness(view, likeness, distances)
    return SubjectMap(_shared_among_like_neighbours(odds, likeness, distances).reshape(faces.shape), faces)


def _any_subject(view: View, banks: _Banks) -> np.ndarray:
    """People, animals and vehicles come before things."""
    actor, thing, backdrop = ((view.patches @ bank.T).max(axis=2) for bank in banks[:3])
    return np.maximum(actor, thing - 0.015) - backdrop


def _described(view: View, query: np.ndarray, banks: _Banks) -> np.ndarray:
    is_photo = (banks.actors @ query).mean() < 0.3  # texts lie far closer to each other than to any picture
    if is_photo:
        query = _in_words(query, banks)
    match = view.patches @ query
    backdrops = banks.backdrops[banks.backdrops @ query < _SAME_MEANING]
    backdrop = (view.patches @ backdrops.T).max(axis=2, initial=-1)
    another_actor = np.maximum((view.patches @ banks.actors.T).max(axis=2) - match - 0.04, 0)
    margin = match - backdrop - another_actor
    return margin + np.clip(0.04 - np.percentile(margin, 97), 0, 0.05)  # some texts score low everywhere


def _in_words(photo: np.ndarray, banks: _Banks) -> np.ndarray:
    """A blend of the labels that fit the photo best. Patches answer to words far more cleanly than to pictures."""
    words = np.vstack([banks.actors, banks.things])
    return _unit(np.exp(100 * words @ photo) @ words)


def _objectness(view: View, likeness: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The model keeps notes on the whole scene in patches of dull backdrop, and these can look like the subject.

    They give themselves away by resembling far patches more than near ones, and the patch that is attended to most.
    """
    near, far = (np.where(chosen, likeness, 0).max(axis=1) for chosen in (abs(distances - 1) < 0.5, distances >= 4))
    like_a_note = np.minimum(likeness[view.attention.sum(axis=0).argmax()], 0.6)
    return 9 * (near - far) + 7 * (0.55 - like_a_note)


def _shared_among_like_neighbours(values: np.ndarray, likeness: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Smooth within an object more than across its edge."""
    weights = np.exp(-(distances**2) / 3) * np.clip((likeness - 0.3) / 0.5, 0.1, 1) ** 2
    np.fill_diagonal(weights, 0.5)
    return weights @ values / weights.sum(axis=1)


def _richest_box(gains: np.ndarray) -> Box:
    """The rectangle of patches with the greatest sum."""
    rows, columns = gains.shape
    totals = cv2.integral(gains.astype(np.float64))
    bands = totals[None] - totals[:, None]
    sums = bands[:, :, None] - bands[:, :, :, None]
    sums *= np.triu(np.ones((rows + 1,) * 2))[:, :, None, None] * np.triu(np.ones((columns + 1,) * 2))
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
