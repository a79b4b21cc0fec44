"""The twelve topographic labels (Haralick, Watson and Laffey, 1983)."""

from enum import IntEnum
from itertools import product

import cv2
import numpy as np

from .surface import fit_surface, footprint

# Slopes and curvatures count as zero below this share of the contrast, per smoothing length.
_FLATNESS = 0.02
_TILE = 96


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
# From (dxx, dxy, dyy) to the mean curvature and the two parts of the Hessian that turn with it.
_INVARIANTS = np.array([[0.5, 0, 0.5], [0.5, 0, -0.5], [0, 1, 0]], np.float32)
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
    rows = surface.reshape(5, -1)
    parts = _INVARIANTS.dot(rows[2:])
    radius, double_angle = cv2.cartToPolar(parts[1:2], parts[2:3])
    slope, heading = cv2.cartToPolar(rows[0:1], rows[1:2])
    terms = np.empty((8, rows.shape[1]), np.float32)
    np.add(parts[:1], radius, out=terms[0:1])
    np.subtract(parts[:1], radius, out=terms[1:2])
    terms[2:4], terms[6], terms[7] = terms[:2], flat_slope, flat_curve
    cv2.polarToCart(slope, heading - 0.5 * double_angle, terms[4:5], terms[5:6])
    np.abs(terms[2:6], out=terms[2:6])
    passed = cv2.threshold(_TESTS.dot(terms), 0, 1, cv2.THRESH_BINARY)[1]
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
