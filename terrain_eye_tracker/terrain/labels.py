"""The twelve topographic labels (Haralick, Watson and Laffey, 1983)."""

from enum import IntEnum
from itertools import product

import cv2
import numpy as np

from .surface import fit_surface, footprint

# Slopes and curvatures count as zero below this share of the contrast, per smoothing length.
_FLATNESS = 0.02
_TILE = 64


class Label(IntEnum):
    """Terrain types, in the order of the tracking paper's figure 2. Convex curves upward."""

    PEAK = 0
    PIT = 1
    RIDGE = 2
    RAVINE = 3
    RIDGE_SADDLE = 4
    RAVINE_SADDLE = 5
    CONVEX_HILL = 6
    CONCAVE_HILL = 7
    CONVEX_SADDLE_HILL = 8
    CONCAVE_SADDLE_HILL = 9
    SLOPE_HILL = 10
    FLAT = 11


def _rule(code: int) -> Label:
    """Name the terrain that a pixel's seven test bits describe (see `classify`)."""
    up1, up2, down1, down2, level1, level2, mean_up = (code >> bit & 1 for bit in range(7))
    if level1 and level2:
        if up1 and down2:
            return Label.RAVINE_SADDLE if mean_up else Label.RIDGE_SADDLE
        if up2 or down1:
            return Label.PIT if up2 else Label.PEAK
        if not (up1 or down2):
            return Label.FLAT
    if up1 and level1:
        return Label.RAVINE
    if down2 and level2:
        return Label.RIDGE
    if up1 and down2:
        return Label.CONVEX_SADDLE_HILL if mean_up else Label.CONCAVE_SADDLE_HILL
    if up1 or down2:
        return Label.CONVEX_HILL if up1 else Label.CONCAVE_HILL
    return Label.SLOPE_HILL


_TABLE = np.array([_rule(code) for code in range(128)], np.uint8)
_BITS = (2.0 ** np.arange(7)).astype(np.float32)
# From the surface to (dx, a, dy, b, mean curvature), where (a, b) is the part of the Hessian that
# turns with it, at twice the angle.
_PARTS = np.array(
    [[1, 0, 0, 0, 0], [0, 0, 0.5, 0, -0.5], [0, 1, 0, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0.5, 0, 0.5]],
    np.float32,
)
# From (mean curvature, slope, |(a, b)|, the slope's angle, that of (a, b)) to the slope's angle
# from the first principal direction, then k1 and k2 twice.
_PRINCIPAL = np.array([[0, 0, 0, 1, -0.5], *[[1, 0, 1, 0, 0], [1, 0, -1, 0, 0]] * 2], np.float32)
# From (k1, k2, |k1|, |k2|, |g1|, |g2|, flat_slope, flat_curve) to seven tests, passed if positive.
_TESTS = np.array(
    [
        [1, 0, 0, 0, 0, 0, 0, -1],
        [0, 1, 0, 0, 0, 0, 0, -1],
        [-1, 0, 0, 0, 0, 0, 0, -1],
        [0, -1, 0, 0, 0, 0, 0, -1],
        [0, 0, 0.7, 0, -1, 0, 1, 0],
        [0, 0, 0, 0.7, 0, -1, 1, 0],
        [1, 1, 0, 0, 0, 0, 0, 0],
    ],
    np.float32,
)


def classify(surface: np.ndarray, flat_slope: float, flat_curve: float) -> np.ndarray:
    """Return the (H, W) uint8 `Label` of each pixel of a (5, H, W) surface.

    Along each principal direction i of the Hessian, with eigenvalues k1 >= k2, the surface curves
    up (ki > `flat_curve`), curves down or is straight. It is level if its slope gi along that
    direction vanishes within the pixel: |gi| < 0.7 |ki| + `flat_slope`.
    """
    # Rows of one buffer, so that each step reads a run of those before it: 0-4 from _PARTS, 5-8
    # their polar forms, 9-13 from _PRINCIPAL, 14-15 g1 and g2, 16-17 the two thresholds.
    work = np.empty((18, surface[0].size), np.float32)
    _PARTS.dot(surface.reshape(5, -1), work[:5])
    cv2.cartToPolar(work[:2], work[2:4], work[5:7], work[7:9])
    _PRINCIPAL.dot(work[4:9], work[9:14])
    cv2.polarToCart(work[5:6], work[9:10], work[14:15], work[15:16])
    sizes = work[12:16]
    np.abs(sizes, sizes)
    work[16], work[17] = flat_slope, flat_curve
    passed = cv2.threshold(_TESTS.dot(work[10:]), 0, 1, cv2.THRESH_BINARY)[1]
    return _TABLE.take(_BITS.dot(passed).astype(np.intp)).reshape(surface.shape[1:])


def terrain_map(grey: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth, fit and label a grey picture. Gain and offset do not change the result.

    >>> y, x = np.mgrid[-10:11, -10:11]
    >>> Label(terrain_map((x * x + y * y).astype(np.uint8), 1.0)[10, 10]).name
    'PIT'
    """
    length = (sigma * sigma + 2) ** 0.5  # The 5x5 fit adds a variance of 2.
    flat = _FLATNESS * max(cv2.meanStdDev(grey)[1].item(), 1.0) / length
    if max(grey.shape) <= _TILE:
        return classify(fit_surface(grey, sigma), flat, flat / length)
    labels, rim = np.empty(grey.shape, np.uint8), footprint(sigma)
    for y, x in product(range(0, grey.shape[0], _TILE), range(0, grey.shape[1], _TILE)):
        top, left = min(y, rim), min(x, rim)
        tile = grey[y - top : y + _TILE + rim, x - left : x + _TILE + rim]
        inner = fit_surface(tile, sigma)[:, top : top + _TILE, left : left + _TILE]
        labels[y : y + _TILE, x : x + _TILE] = classify(inner, flat, flat / length)
    return labels
