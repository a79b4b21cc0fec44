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


def detrend(grey: np.ndarray) -> np.ndarray:
    """Return float32 heights less their 7x7 mean, so that an eye on a lit slope is still a pit."""
    height = grey.astype(np.float32)
    height -= cv2.blur(height, (7, 7))
    return height


def relief(detrended: np.ndarray) -> np.ndarray:
    """Return heights over their local strength, as uint8 around `RELIEF_ZERO`."""
    strength = cv2.blur(np.abs(detrended), (13, 13))
    strength += 0.7
    scaled = np.divide(detrended, strength, out=strength)
    return cv2.addWeighted(scaled, RELIEF_UNIT, scaled, 0, RELIEF_ZERO, dtype=cv2.CV_8U)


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
