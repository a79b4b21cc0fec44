"""The local quadratic surface under each pixel, fitted with discrete Chebyshev polynomials."""

from functools import cache, lru_cache

import cv2
import numpy as np

_X = np.arange(-2, 3, dtype=np.float32)
# The polynomials 1, x and x^2 - 2 are orthogonal on five points, so each least-squares coefficient
# is one correlation. Row n gives the n-th derivative.
_CHEBYSHEV = np.stack([_X**0 / 5, _X / 10, (_X**2 - 2) / 7])
# The orders in x and in y of dx, dy, dxx, dxy and dyy.
ORDERS_X, ORDERS_Y = [1, 0, 2, 1, 0], [0, 1, 0, 1, 2]


@cache
def _gaussian(sigma: float) -> np.ndarray:
    return cv2.getGaussianKernel(2 * max(1, int(2.8 * sigma)) + 1, sigma, cv2.CV_32F)


def _filter(image: np.ndarray, along_x: np.ndarray, along_y: np.ndarray) -> np.ndarray:
    return cv2.sepFilter2D(image, cv2.CV_32F, along_x, along_y, borderType=cv2.BORDER_REPLICATE)


def smooth(image: np.ndarray, sigma: float) -> np.ndarray:
    """Return (H, W) float32 heights under a Gaussian; sigma 2.5 gives the papers' 15x15 kernel."""
    return _filter(image, _gaussian(sigma), _gaussian(sigma))


def footprint(sigma: float) -> int:
    """Return how many pixels away a height can still affect the fit."""
    return len(_gaussian(sigma)) // 2 + 2


def derivative_matrices(length: int, sigma: float) -> np.ndarray:
    """Return (3, length, length) matrices: matrix n takes a line of heights to its n-th derivative.

    Each smooths (unless `sigma` is 0) and then fits; the line's ends are repeated.
    """
    heights, one = np.eye(length, dtype=np.float32), _CHEBYSHEV[0, :1] * 5
    heights = _filter(heights, one, _gaussian(sigma)) if sigma else heights
    return np.stack([_filter(heights, one, kernel) for kernel in _CHEBYSHEV])


@lru_cache(maxsize=16)
def _operators(shape: tuple[int, int], sigma: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a matrix for all three orders in x, and one that applies each derivative's y order."""
    tall, wide = shape
    down = np.zeros((5, tall, tall, 3), np.float32)
    down[range(5), :, :, ORDERS_X] = derivative_matrices(tall, sigma)[ORDERS_Y]
    across = derivative_matrices(wide, sigma).reshape(-1, wide).T.copy()
    return across, down.reshape(5 * tall, -1)


def fit_surface(height: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth, fit z = f(x, y) to the 5x5 heights around each pixel, and return its derivatives.

    The result is (5, H, W): dx, dy, dxx, dxy, dyy. It takes two matrix products, which suits
    small patches; `terrain_map` cuts large pictures into tiles.

    >>> y, x = np.mgrid[-6:7, -6:7]
    >>> fit_surface(3 * x * x + y, 1.0)[1:3, 6, 6].round(3).tolist()
    [1.0, 6.0]
    """
    tall, wide = shape = height.shape
    across, down = _operators(shape, sigma)
    return down.dot(height.astype(np.float32).dot(across).reshape(-1, wide)).reshape(5, tall, wide)
