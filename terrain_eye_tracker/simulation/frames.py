"""Frames with known eye positions, made by moving a labelled picture."""

import cmath
import math
from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from ..person import EyePair
from .scene import Card, portrait

VGA = (640, 480)


@cache
def head() -> Card:
    """Return the portrait's head and shoulders."""
    picture, eyes = portrait()
    left, right = ((x - 130, y) for x, y in (eyes.left, eyes.right))
    return Card(picture[:250, 130:320].copy(), EyePair(left, right))


def wall(size: tuple[int, int] = VGA) -> np.ndarray:
    """Return a blank BGR frame."""
    return np.full((size[1], size[0], 3), 150, np.uint8)


def show(
    x: float = 320,
    y: float = 200,
    spacing: float = 60,
    roll_deg: float = 0,
    onto: np.ndarray | None = None,
    card: Card | None = None,
) -> tuple[np.ndarray, EyePair]:
    """Draw a face with the middle of its eyes at (x, y); return the frame and the true eyes."""
    picture, eyes = card or head()
    image = wall() if onto is None else onto
    axis = cmath.rect(spacing, math.radians(roll_deg))
    turn = axis / (complex(*eyes.left) - complex(*eyes.right))
    shift = complex(x, y) - turn * complex(*eyes.center)
    if abs(turn) < 0.7:
        picture = cv2.GaussianBlur(picture, (0, 0), 0.35 / abs(turn))
    matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    cv2.warpAffine(picture, matrix, image.shape[1::-1], image, borderMode=cv2.BORDER_TRANSPARENT)
    left, right = complex(x, y) + axis / 2, complex(x, y) - axis / 2
    return image, EyePair((left.real, left.imag), (right.real, right.imag))


def with_noise(image: np.ndarray, sigma: float, rng: np.random.Generator) -> np.ndarray:
    """Add sensor noise, the same in each channel so that turning grey does not average it away."""
    noise = sigma * rng.standard_normal(image.shape[:2], np.float32)
    return cv2.add(image, cv2.merge([noise] * 3) if image.ndim == 3 else noise, dtype=cv2.CV_8U)


def panned(picture: np.ndarray, frames: int, size: tuple[int, int] = VGA) -> Iterator[np.ndarray]:
    """Yield a camera's sweep across a picture."""
    wide = cv2.resize(picture, (size[0] * 5 // 4, size[1] * 5 // 4))
    for share in np.linspace(0, 1, frames):
        x, y = round(share * size[0] / 4), round(share * size[1] / 4)
        yield wide[y : y + size[1], x : x + size[0]]


def to_yuy2(image: np.ndarray) -> np.ndarray:
    """Return a BGR picture of even width as (H, W, 2) YUY2, as a webcam gives it."""
    luma, red, blue = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb))
    blue[:, 1::2] = red[:, ::2]
    return cv2.merge([cv2.convertScaleAbs(luma, alpha=219 / 255, beta=16), blue])
