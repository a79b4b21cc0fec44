"""The twelve topographic labels (Haralick, Watson and Laffey, 1983)."""

from enum import IntEnum

import cv2
import numpy as np

from .surface import Surface, fit_surface, smooth

# Slopes and curvatures count as zero below this share of the contrast, per smoothing length.
_FLATNESS = 0.02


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


_TABLE = np.array([_rule(code) for code in range(256)], np.uint8)
_BITS = (1 << np.arange(7)).astype(np.uint8)


def classify(surface: Surface, flat_slope: float, flat_curve: float) -> np.ndarray:
    """Return the (H, W) uint8 `Label` of each pixel.

    Along each principal direction i of the Hessian, with eigenvalues k1 >= k2, the surface curves
    up (ki > `flat_curve`), curves down or is straight. It is level if its slope gi along that
    direction vanishes within the pixel: |gi| < 0.7 |ki| + `flat_slope`.
    """
    dx, dy, dxx, dxy, dyy = surface
    mean = cv2.addWeighted(dxx, 0.5, dyy, 0.5, 0)
    radius, double_angle = cv2.cartToPolar(dxx - mean, dxy)
    slope, heading = cv2.cartToPolar(dx, dy)
    curves, slopes = np.empty((2, 2, *dx.shape), np.float32)
    np.add(mean, radius, out=curves[0])
    np.subtract(mean, radius, out=curves[1])
    cv2.polarToCart(slope, cv2.scaleAdd(double_angle, -0.5, heading), slopes[0], slopes[1])
    tests = np.empty((7, *dx.shape), bool)
    np.greater(curves, flat_curve, out=tests[0:2])
    np.less(curves, -flat_curve, out=tests[2:4])
    np.less(np.abs(slopes) - 0.7 * np.abs(curves), flat_slope, out=tests[4:6])
    np.greater(mean, 0, out=tests[6])
    return cv2.LUT(np.einsum("i,ijk->jk", _BITS, tests.view(np.uint8)), _TABLE)


def terrain_map(grey: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth, fit and label a grey picture. Gain and offset do not change the result.

    >>> y, x = np.mgrid[-10:11, -10:11]
    >>> Label(terrain_map((x * x + y * y).astype(np.uint8), 1.0)[10, 10]).name
    'PIT'
    """
    length = (sigma * sigma + 2) ** 0.5  # The 5x5 fit adds a variance of 2.
    flat = _FLATNESS * max(float(cv2.meanStdDev(grey)[1][0, 0]), 1.0) / length
    return classify(fit_surface(smooth(grey, sigma)), flat, flat / length)
