"""Soft terrain: the surface divided by its local strength, so that light drops out.

Label numbers have no order, which suits a histogram and not a Gaussian. These are the continuous
quantities that the labels are cut from.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from .surface import ORDERS_X, ORDERS_Y, derivative_matrices

RELIEF_ZERO, RELIEF_UNIT = 128, 32


def _coarse_mean(image: np.ndarray, halvings: int) -> np.ndarray:
    """Return the local mean at a lower resolution, where a wide blur costs little."""
    for _ in range(halvings):
        image = cv2.resize(image, (-(-image.shape[1] // 2), -(-image.shape[0] // 2)))
    return cv2.blur(image, (3, 3))


def relief(grey: np.ndarray) -> np.ndarray:
    """Return heights less their local mean, over their local strength, as uint8.

    So an eye on a lit slope is still a pit, and as deep in shade as in the sun.
    """
    height, size = grey.astype(np.float32), grey.shape[::-1]
    height -= cv2.resize(_coarse_mean(height, 1), size)
    height *= cv2.resize(RELIEF_UNIT / (_coarse_mean(np.abs(height), 2) + 0.7), size)
    return cv2.addWeighted(height, 1, height, 0, RELIEF_ZERO, dtype=cv2.CV_8U)


def standardise(patches: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """Return N grey patches as (N, H, W) float32, each of zero mean and about unit variance."""
    scaled = np.empty((len(patches), *patches[0].shape), np.float32)
    for index, patch in enumerate(patches):
        mean, deviation = cv2.meanStdDev(patch)
        gain = (deviation.item() ** 2 + 2) ** -0.5
        cv2.addWeighted(patch, gain, patch, 0, -gain * mean.item(), scaled[index], cv2.CV_32F)
    return scaled


@cache
def _operators(side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the fit at every second pixel as a matrix, where its results lie, and a blur."""
    cells = (side - 3) // 2
    weights = np.array([1, 2, 3], np.float32)[:, None, None]  # Gives the orders a like size.
    fit = derivative_matrices(side, 0)[:, 2:-2:2] * weights
    place = np.arange(9 * cells * cells).reshape(3, cells, 3, cells)
    chosen = place[[0, *ORDERS_Y], :, [0, *ORDERS_X]]
    blur = np.exp(-0.5 * (np.subtract.outer(range(cells), range(cells)) / 2.5) ** 2)
    return fit.reshape(-1, side), chosen, (blur / blur.sum(1, keepdims=True)).astype(np.float32)


def soft_terrain(patches: np.ndarray) -> np.ndarray:
    """Turn (N, S, S) grey patches into (N, C, C, 6), with C = (S - 3) // 2.

    The channels are the standardised height, then the gradient and Hessian of the 5x5 Chebyshev
    fit divided by their root mean square over the neighbourhood.
    """
    fit, chosen, blur = _operators(patches.shape[1])
    fitted = fit @ standardise(patches) @ fit.T
    terrain = fitted.reshape(len(patches), -1).take(chosen, 1, mode="clip")
    shape = terrain[:, 1:]
    energy = blur @ np.einsum("ncij,ncij->nij", shape, shape) @ blur.T
    shape /= np.sqrt(0.3 * energy + 0.01)[:, None]
    return np.ascontiguousarray(terrain.transpose(0, 2, 3, 1))
