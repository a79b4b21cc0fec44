"""Pits of a whole picture, found without labelling every pixel."""

import cv2
import numpy as np

_MIN_DEPTH = 0.04  # Grey levels.


def find_pits(
    height: np.ndarray, merge_px: int, ceiling: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns and rows of the pits of (H, W) float32 `height`.

    A pit has no slope and curves up in every direction, so it is a local minimum. Pits within
    `merge_px` of each other merge into the lowest, which must lie below `ceiling`: by default,
    just under the mean of that neighbourhood.

    >>> y, x = np.mgrid[:9, :9].astype(np.float32)
    >>> [int(axis[0]) for axis in find_pits((x - 5) ** 2 + (y - 3) ** 2, 1)]
    [5, 3]
    """
    side = 2 * merge_px + 1
    lowest = height == cv2.erode(height, np.ones((side, side), np.uint8))
    lowest &= height < (cv2.blur(height, (side, side)) - _MIN_DEPTH if ceiling is None else ceiling)
    rows, columns = np.divmod(lowest.ravel().nonzero()[0], height.shape[1])
    return columns, rows
