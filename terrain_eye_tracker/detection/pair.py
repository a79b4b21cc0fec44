"""The detector's result."""

import math
from dataclasses import dataclass

Point = tuple[float, float]


@dataclass(frozen=True)
class EyePair:
    """A person's own left and right pupil as (x, y) pixels, with a score from 0 to 1."""

    left: Point
    right: Point
    score: float = 1.0

    @property
    def center(self) -> Point:
        """The point midway between the pupils."""
        return (self.left[0] + self.right[0]) / 2, (self.left[1] + self.right[1]) / 2

    @property
    def spacing(self) -> float:
        """The distance between the pupils in pixels."""
        return math.dist(self.left, self.right)
