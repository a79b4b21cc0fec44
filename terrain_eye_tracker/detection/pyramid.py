"""The picture at every scale that is searched, packed so that many scales cost one pass."""

import math
from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from ..terrain.soft import detrend, relief

LEVEL_SPACING = 11.5  # Each level serves eye spacings from this to 1.41 times this, in its pixels.
PIT_SPACINGS = (9.0, 20.0)  # Pits are seldom on the pupils, so theirs may be further off.
SMALLEST_SPACING = 9.6  # In the picture's own pixels.
MARGIN = 8


class Atlas:
    """Levels side by side in one grey image, each with a replicated margin."""

    def __init__(
        self, levels: list[np.ndarray], size: tuple[int, int], spacings: tuple[float, float]
    ) -> None:
        """Pack `levels`, largest first, of a picture of `size` (w, h) to search for `spacings`."""
        self.spacings = spacings
        heights, widths = np.array([level.shape for level in levels]).T
        tall = int(heights[0]) + MARGIN
        self.grey = cv2.hconcat(
            [
                cv2.copyMakeBorder(
                    level, MARGIN, tall - len(level), MARGIN, MARGIN, cv2.BORDER_REPLICATE
                )
                for level in levels
            ]
        )
        spans = widths + 2 * MARGIN
        self.level_of_column = np.repeat(np.arange(len(levels)), spans)
        self._left = np.cumsum(spans) - spans + MARGIN
        self._widths, self._heights = widths, heights
        self._step_x, self._step_y = size[0] / widths, size[1] / heights

    @cached_property
    def detrended(self) -> np.ndarray:
        """Heights less their local mean."""
        return detrend(self.grey)

    @cached_property
    def relief(self) -> np.ndarray:
        """Detrended heights over their local strength."""
        return relief(self.detrended)

    def inside(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Tell which pixels are in a level and not in its margin."""
        level = self.level_of_column[columns]
        x, y = columns - self._left[level], rows - MARGIN
        return (x >= 0) & (x < self._widths[level]) & (y >= 0) & (y < self._heights[level])

    def to_picture(self, points: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Map complex atlas points, in the given levels, to the picture's pixels."""
        x = (points.real - self._left[levels] + 0.5) * self._step_x[levels] - 0.5
        y = (points.imag - MARGIN + 0.5) * self._step_y[levels] - 0.5
        return x + 1j * y


def _rescale(grey: np.ndarray, scale: float) -> np.ndarray:
    """Halve while that is possible, since a bilinear step of two or less does not alias."""
    while True:
        step = max(scale, 0.5)
        size = (max(1, round(grey.shape[1] * step)), max(1, round(grey.shape[0] * step)))
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR)
        if scale >= 0.5:
            return grey
        scale *= 2


def atlases(grey: np.ndarray, smallest: float, largest: float, pyramid: bool) -> Iterator[Atlas]:
    """Yield atlases that cover eye spacings from `largest` down to `smallest` pixels.

    The three finest levels hold seven eighths of the pixels, so they come last and alone.
    """
    size = grey.shape[1], grey.shape[0]
    smallest = max(smallest, SMALLEST_SPACING)
    if smallest > largest:
        return
    if not pyramid:
        yield Atlas([grey], size, (smallest, largest))
        return
    levels = [_rescale(grey, LEVEL_SPACING / smallest)]
    for index in range(1, math.ceil(2 * math.log2(largest / smallest))):
        levels.append(_rescale(levels[-2], 0.5) if index > 1 else _rescale(levels[0], 0.5**0.5))
    for group in (levels[3:], levels[2:3], levels[1:2], levels[:1]):
        if group:
            yield Atlas(group, size, PIT_SPACINGS)
