"""How a stored picture must be turned and mirrored to stand upright."""

import struct
from typing import NamedTuple, Self

import av

from cutgraph.timeline import Box


class Orientation(NamedTuple):
    """Swap the axes first, then mirror. The three switches give all eight ways that a picture can lie."""

    swap_axes: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @classmethod
    def of(cls, picture: av.VideoFrame) -> Self:
        matrix = picture.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        # The matrix sends a stored (x, y) to (a·x + c·y, b·x + d·y).
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def swapped(self, width: int, height: int) -> tuple[int, int]:
        """A stored size as an upright one, or the other way round."""
        return (height, width) if self.swap_axes else (width, height)

    def stored_box(self, box: Box) -> Box:
        left, right = (1 - box.right, 1 - box.left) if self.mirror_x else (box.left, box.right)
        top, bottom = (1 - box.bottom, 1 - box.top) if self.mirror_y else (box.top, box.bottom)
        if self.swap_axes:
            return Box(left=top, top=left, right=bottom, bottom=right)
        return Box(left=left, top=top, right=right, bottom=bottom)
