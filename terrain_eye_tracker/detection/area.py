"""What one search covers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..image.orientation import from_upright, upright
from ..image.pyramid import Atlas, atlases

Box = tuple[int, int, int, int]  # Left, top, right and bottom; the last two are just outside.
Judged = tuple[np.ndarray, np.ndarray]  # (N, 2) poses in the frame, and their log odds.


class Area(NamedTuple):
    """A part of a frame, the eye spacings sought in it, and the turn that brings them upright."""

    box: Box
    smallest: float
    largest: float
    rotation: int
    heads: bool  # Whether heads that show no pair of eyes are sought too,
    long_shots: bool = True  # and pairs that the screen doubts.

    def atlases(self, grey: np.ndarray, pyramid: bool) -> Iterator[Atlas]:
        """Yield this part of a frame, upright, at each scale."""
        left, top, right, bottom = self.box
        return atlases(
            upright(grey[top:bottom, left:right], self.rotation),
            self.smallest,
            self.largest,
            pyramid,
        )

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        """Map complex points of the upright part to the frame."""
        left, top, right, bottom = self.box
        return from_upright(points, self.rotation, (right - left, bottom - top)) + complex(
            left, top
        )
