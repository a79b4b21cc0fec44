"""The local quadratic surface under each pixel, fitted with discrete Chebyshev polynomials."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

_X = np.arange(-2, 3, dtype=np.float32)
# The polynomials 1, x and x^2 - 2 are orthogonal on five points, so each least-squares coefficient
# is one correlation. Row n gives the n-th derivative.
CHEBYSHEV = np.stack([_X**0 / 5, _X / 10, (_X**2 - 2) / 7])
# (order in x, order in y) of each field of `Surface`.
ORDERS = ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2))


class Surface(NamedTuple):
    """Gradient and Hessian of the fitted surface, each (H, W) float32."""

    dx: np.ndarray
    dy: np.ndarray
    dxx: np.ndarray
    dxy: np.ndarray
    dyy: np.ndarray


@cache
def _gaussian(sigma: float) -> np.ndarray:
    return cv2.getGaussianKernel(2 * max(1, int(2.8 * sigma)) + 1, sigma, cv2.CV_32F)


def _filter(image: np.ndarray, along_x: np.ndarray, along_y: np.ndarray) -> np.ndarray:
    return cv2.sepFilter2D(image, cv2.CV_32F, along_x, along_y, borderType=cv2.BORDER_REPLICATE)


def smooth(image: np.ndarray, sigma: float) -> np.ndarray:
    """Return (H, W) float32 heights under a Gaussian; sigma 2.5 gives the papers' 15x15 kernel."""
    return _filter(image, _gaussian(sigma), _gaussian(sigma))


def fit_surface(height: np.ndarray) -> Surface:
    """Fit z = f(x, y) to the 5x5 heights around each pixel and return its derivatives.

    >>> y, x = np.mgrid[-4:5, -4:5].astype(np.float32)
    >>> round(float(fit_surface(3 * x * x + y).dxx[4, 4]), 3)
    6.0
    """
    return Surface(*[_filter(height, CHEBYSHEV[nx], CHEBYSHEV[ny]) for nx, ny in ORDERS])
