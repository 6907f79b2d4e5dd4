"""How options sit together: anywhere in one montage, and on either side of a cut."""

from collections.abc import Sequence

import numpy as np

from cutgraph.retrieval.catalogue import Catalogue
from cutgraph.tools.options import Option

SAME_PICTURE = 3.5  # Mean difference of 8-bit pixels under which two shots look like one shown twice.
INVISIBLE_CUT = 14.0  # Under this, a cut reads as a glitch in one shot.
SAME_SET_UP = 28.0  # With layouts closer than this, the camera stood in the same place.
UNLIKE_LAYOUT = 60.0  # About the difference between two shots taken at random.
LAYOUT_WEIGHT = 4.0
SAME_MOMENT_S = 6.0
JUMP_CUT_COST = 0.8


class Lineup:
    """Options as arrays, so that all pairs of two lineups are compared at once. Results are (mine, theirs)."""

    def __init__(self, options: Sequence[Option], catalogue: Catalogue) -> None:
        self.options = options
        self.file = np.array([catalogue.shots_of[option.shot.file.path][0].id for option in options])
        self.shot = np.array([option.shot.id for option in options])
        self.take = np.array([option.shot.take for option in options])
        self.is_photo = np.array([option.shot.file.info.kind == "photo" for option in options], bool)
        self.start_s = np.array([catalogue.moment(option.shot.file.path, option.start_s) for option in options])
        self.end_s = self.start_s + [option.end_s - option.start_s for option in options]
        self.shot_size = np.array([option.shot_size for option in options])
        self.vectors = np.array([option.vector for option in options]).reshape(len(options), catalogue.vectors.shape[1])
        cells = catalogue.footage.layouts[0].size
        self.layouts = np.array([option.layout for option in options], float).reshape(len(options), cells)
        self.pan = np.array([option.pan for option in options]).reshape(-1, 2, 2)
        self.eye = np.array([option.eye for option in options]).reshape(-1, 2, 2)
        self.measured = np.flatnonzero([option.thumbnail is not None for option in options])
        self.thumbnails = np.array([option.thumbnail for option in options if option.thumbnail is not None])

    def clashes(self, other: "Lineup") -> np.ndarray:
        """True where two options share footage or look the same, and so cannot both be used."""
        return np.isinf(self.echoes(other)[..., 0])

    def echoes(self, other: "Lineup") -> np.ndarray:
        """How each option repeats each other one, in three layers.

        First, how strongly a viewer would think "I have seen this shot": infinite where the two clash. Then how
        alike they are, in content and in colours. Last, whether they come from one file.
        """
        cosine, pixels = self.vectors @ other.vectors.T, self._pixel_difference(other)
        layouts = self._layout_difference(other)
        same_file = self.file[:, None] == other.file
        shared_s = np.minimum(self.end_s[:, None], other.end_s) - np.maximum(self.start_s[:, None], other.start_s)
        clash = (same_file & ((shared_s > 1e-3) | self.is_photo[:, None])) | (pixels < SAME_PICTURE)
        same_moment = (self.take[:, None] == other.take) & (shared_s > -SAME_MOMENT_S)
        twin = same_moment | (cosine > 0.945) | ((cosine > 0.88) & (layouts < SAME_SET_UP))
        seen = twin + 8 * np.clip(1 - pixels / INVISIBLE_CUT, 0, 1) * (cosine > 0.95)
        alike = np.clip((cosine - 0.84) / 0.12, 0, 1) ** 2 + LAYOUT_WEIGHT * np.clip(1 - layouts / UNLIKE_LAYOUT, 0, 1)
        return np.stack([np.where(clash, np.inf, seen), alike, same_file], axis=2)

    def jump_cuts(self, after: "Lineup") -> np.ndarray:
        """True where the cut would barely change the picture."""
        cosine, is_near = (
            self.vectors @ after.vectors.T,
            np.abs(self.end_s[:, None] - after.start_s) < 3 * SAME_MOMENT_S,
        )
        same_view = (self.take[:, None] == after.take) & (cosine > np.where(is_near, 0.8, 0.9))
        return same_view | (self._pixel_difference(after) < INVISIBLE_CUT)

    def cut_cost(self, after: "Lineup") -> np.ndarray:
        """The cost of cutting from each of these to each of those."""
        same_size = np.clip(1 - np.abs(self.shot_size[:, None] - after.shot_size) / 0.2, 0, 1)
        pan_reverses = np.clip(-(self.pan[:, 1] @ after.pan[:, 0].T) / 0.01, 0, 1)
        eye_travels = np.linalg.norm(self.eye[:, None, 1] - after.eye[:, 0], axis=2)
        alike = np.clip((self.vectors @ after.vectors.T - 0.85) / 0.1, 0, 1)
        unseen = self._pixel_difference(after) < INVISIBLE_CUT
        smooth = 0.06 * same_size + 0.08 * pan_reverses + 0.12 * eye_travels + 0.1 * alike
        return smooth + JUMP_CUT_COST * self.jump_cuts(after) + 0.15 * unseen

    def _layout_difference(self, other: "Lineup") -> np.ndarray:
        """Root mean square, in 8-bit levels. The index holds layouts, so this is known for guesses too."""
        squares = (self.layouts**2).sum(axis=1)[:, None] + (other.layouts**2).sum(axis=1)
        return np.sqrt(np.maximum(squares - 2 * self.layouts @ other.layouts.T, 0) / self.layouts.shape[1])

    def _pixel_difference(self, other: "Lineup") -> np.ndarray:
        """Infinite for guesses, whose pixels are not known."""
        difference = np.full((len(self.options), len(other.options)), np.inf)
        for row, thumbnail in zip(self.measured, self.thumbnails if len(other.measured) else [], strict=False):
            difference[row, other.measured] = np.abs(other.thumbnails - thumbnail).mean(axis=(1, 2, 3))
        return difference
