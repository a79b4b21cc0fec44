"""Random draws that the training scenes share."""

import cv2
import numpy as np

Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float) -> float:
    """Draw so that each octave is equally likely."""
    return low * (high / low) ** rng.random()


def scatter(rng: Rng, *shape: int) -> np.ndarray:
    """Draw complex points with a standard normal x and y."""
    return rng.standard_normal((*shape, 2)).view(complex)[..., 0]


def smooth_field(rng: Rng, shape: tuple[int, ...], cells: int) -> np.ndarray:
    """Draw a picture that varies smoothly between `cells` normal values a side."""
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), shape[::-1])
