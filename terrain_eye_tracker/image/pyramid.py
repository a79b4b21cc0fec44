"""The picture at every scale that is searched, packed so that many scales cost one pass."""

import math
from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from ..terrain.labels import terrain_map
from ..terrain.soft import relief

# Each level serves eye spacings from this to 1.41 times this, in its pixels. No smaller is sought.
SMALLEST_SPACING = 9.6
PIT_SPACINGS = (7.5, 16.5)  # Pits are seldom on the pupils, so theirs may be further off.
MARGIN = 6  # At least half a pit's patch, which is cut with no check of the edges.
_PIXELS_ALONE = 12_000  # Smaller levels share an atlas, since each pass has a fixed cost.


class Atlas:
    """Levels side by side in one grey image, each with a replicated margin."""

    def __init__(
        self, levels: list[np.ndarray], size: tuple[int, int], spacings: tuple[float, float]
    ) -> None:
        """Pack `levels`, largest first, of a picture of `size` (w, h) to search for `spacings`."""
        self.spacings, self._labels = spacings, dict[float, np.ndarray]()
        heights, widths = np.array([level.shape for level in levels]).T
        tall = len(levels[0]) + MARGIN
        self.grey = cv2.hconcat(
            [
                cv2.copyMakeBorder(
                    level, MARGIN, tall - len(level), MARGIN, MARGIN, cv2.BORDER_REPLICATE
                )
                for level in levels
            ]
        )
        spans = widths + 2 * MARGIN
        self.level_of_column = np.arange(len(levels)).repeat(spans)
        self._left = spans.cumsum() - spans + MARGIN
        self.steps = size[0] / widths  # The picture's pixels in one of each level's.
        self._step_y = size[1] / heights
        self._bottom_of_column = np.zeros(self.grey.shape[1], int)
        for left, level in zip(self._left.tolist(), levels, strict=True):
            self._bottom_of_column[left : left + level.shape[1]] = MARGIN + len(level)

    @cached_property
    def relief(self) -> np.ndarray:
        """The heights with the light taken out."""
        return relief(self.grey)

    def labels(self, sigma: float) -> np.ndarray:
        """Return the terrain map under this smoothing."""
        if sigma not in self._labels:
            self._labels[sigma] = terrain_map(self.grey, sigma)
        return self._labels[sigma]

    def inside(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Tell which pixels are in a level and not in its margin."""
        return (rows >= MARGIN) & (rows < self._bottom_of_column[columns])

    def to_picture(self, points: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Map complex atlas points, in the given levels, to the picture's pixels."""
        x = (points.real - self._left[levels] + 0.5) * self.steps[levels] - 0.5
        y = (points.imag - MARGIN + 0.5) * self._step_y[levels] - 0.5
        return x + 1j * y


def _shrink(grey: np.ndarray, step: float) -> np.ndarray:
    size = max(1, round(grey.shape[1] * step)), max(1, round(grey.shape[0] * step))
    return cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR)


def _level(octaves: list[np.ndarray], halvings: float) -> np.ndarray:
    """Shrink the nearest octave, adding any that is missing: a step of two or less cannot alias."""
    whole = int(halvings + 1e-6)
    while len(octaves) <= whole:
        octaves.append(_shrink(octaves[-1], 0.5))
    return _shrink(octaves[whole], 2 ** (whole - halvings))


def atlases(grey: np.ndarray, smallest: float, largest: float, pyramid: bool) -> Iterator[Atlas]:
    """Yield atlases that cover eye spacings from `largest` down to `smallest` pixels.

    The finest levels hold most of the pixels, so they are made last and alone.
    """
    size = grey.shape[1], grey.shape[0]
    smallest = max(smallest, SMALLEST_SPACING)
    if smallest > largest:
        return
    if not pyramid:
        yield Atlas([grey], size, (smallest, largest))
        return
    finest, count = math.log2(smallest / SMALLEST_SPACING), 2 * math.log2(largest / smallest)
    halvings, octaves = [finest + index / 2 for index in range(math.ceil(count) or 1)], [grey]
    large = sum(grey.size / 4**each > _PIXELS_ALONE for each in halvings)
    alone = [[each] for each in reversed(halvings[:large])]
    for group in filter(None, [halvings[large:], *alone]):
        yield Atlas([_level(octaves, each) for each in group], size, PIT_SPACINGS)
