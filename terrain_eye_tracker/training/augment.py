"""Training scenes: a face or a background as some other camera, in other light, might see it."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from .chance import Rng, log_uniform, smooth_field
from .corpus import Corpus
from .retouch import add_cover, add_glare, add_glints, add_rims, shift_gaze


class Scene(NamedTuple):
    """A grey picture, its face's pose, which of the two eyes are covered, and how open."""

    grey: np.ndarray
    pose: np.ndarray
    covered: tuple[bool, bool]
    openness: float


def photograph(image: np.ndarray, rng: Rng, spacing: float) -> np.ndarray:
    """Return uint8 after side light, blur, exposure, noise and compression, each by chance."""
    image = np.maximum(image, 0, dtype=np.float32)
    if rng.random() < 0.5:
        cells = max(2, round(max(image.shape) / spacing * rng.uniform(0.5, 1.5)))
        image *= np.exp(rng.uniform(0, 0.5) * smooth_field(rng, image.shape, cells) - 0.1)
    chance = rng.random()
    if chance < 0.25:
        image = cv2.GaussianBlur(image, (0, 0), 0.3 + rng.uniform(0, 0.03) * spacing)
    elif chance < 0.37:
        length = max(2, round(rng.uniform(0.03, 0.22) * spacing)) | 1
        image = cv2.blur(image, (length, 1) if rng.random() < 0.7 else (1, length))
    elif chance < 0.47:
        image = np.maximum(2 * image - cv2.blur(image, (3, 3)), 0)
    if rng.random() < 0.7:
        image = cv2.pow(image / 255 + 1e-6, log_uniform(rng, 0.6, 1.7))
        mean = log_uniform(rng, 25, 170) if rng.random() < 0.92 else rng.uniform(170, 300)
        image *= mean / (cv2.mean(image)[0] + 1e-3)
    if rng.random() < 0.55:
        noise = min(log_uniform(rng, 0.7, 7), 0.25 * cv2.meanStdDev(image)[1][0, 0])
        image += float(noise) * rng.standard_normal(image.shape, np.float32)
    grey = np.clip(image + 0.5, 0, 255).astype(np.uint8)
    if rng.random() < 0.2:
        coded = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))))
        return np.asarray(cv2.imdecode(coded[1], cv2.IMREAD_GRAYSCALE))
    return grey


def _view(grey: np.ndarray, matrix: np.ndarray, size: tuple[int, int], border: int) -> np.ndarray:
    """Warp by `matrix`, from picture to view, halving first where the view is much smaller."""
    while abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]) < 0.16:
        grey, matrix = cv2.pyrDown(grey), matrix * (2, 2, 1)
    return cv2.warpAffine(grey, matrix, size, borderMode=border).astype(np.float32)


def face_scene(
    corpus: Corpus, rng: Rng, spacing: float, roll_deg: float, eyes_only: bool = False
) -> Scene:
    """Show a face at about `spacing` pixels, rolled by up to `roll_deg`, whole or just its eyes."""
    portrait = corpus.portrait(rng)
    first, second = portrait.pose.tolist()
    mirror = rng.random() < 0.5
    roll = math.radians(roll_deg) * rng.uniform(-1, 1) * (1 if rng.random() < 0.5 else 0.3)
    axis = cmath.rect(spacing, roll)
    down = axis * complex(rng.normal(0, 0.05), log_uniform(rng, 0.88, 1.16))
    wide, tall, above = (2.1, 1.3, 0.65) if eyes_only else (3.0, 3.0, 1.1)
    centre = complex(wide / 2, above) * spacing
    if not eyes_only and rng.random() < 0.15:  # At the picture's edge.
        centre += complex(rng.uniform(-0.9, 0.9), rng.uniform(-1.0, 0.9)) * spacing
        roll_room = abs(axis.imag) / 2 + 0.08 * spacing
        centre = complex(centre.real, max(centre.imag, roll_room))

    def place(point: complex) -> complex:
        upright = (point - (first + second) / 2) / (second - first)
        return centre + (-axis if mirror else axis) * upright.real + down * upright.imag

    columns = np.array([place(1) - place(0), place(1j) - place(0), place(0)])
    size = round(wide * spacing), round(tall * spacing)
    image = _view(portrait.grey, np.array([columns.real, columns.imag]), size, cv2.BORDER_REPLICATE)
    pose = np.array([centre - axis / 2, centre + axis / 2])
    if eyes_only and rng.random() < 0.4:
        image, pose = shift_gaze(image, pose, rng)
    rims = not portrait.glasses and rng.random() < 0.15
    if rims:
        add_rims(image, pose, rng)
    if rng.random() < (0.45 if rims or portrait.glasses else 0.05):
        add_glare(image, pose, rng)
    if rng.random() < (0.5 if rims or portrait.glasses else 0.1):
        add_glints(image, pose, rng)
    covered = (False, False)
    if rng.random() < (0.2 if eyes_only else 0.12):
        covered = add_cover(image, pose, rng, 0.4 if eyes_only else 1.6, corpus.background(rng))
    return Scene(photograph(image, rng, spacing), pose, covered, portrait.openness)


def background_scene(grey: np.ndarray, rng: Rng, side: int) -> np.ndarray:
    """Show part of a face-free picture, turned, stretched and perhaps inverted, `side` square."""
    turn = rng.integers(4) * math.pi / 2 + rng.normal(0, 0.05 if rng.random() < 0.6 else 0.5)
    across = cmath.rect(log_uniform(rng, 0.7, 1.8), turn)
    down = across * 1j * rng.choice((-1, 1)) * log_uniform(rng, 0.75, 1.33)
    x, y = rng.uniform(0.3, 0.7, 2) * grey.shape[::-1]
    columns = np.array([across, down, side / 2 * (1 + 1j) - across * x - down * y])
    image = _view(grey, np.array([columns.real, columns.imag]), (side, side), cv2.BORDER_REFLECT)
    return photograph(255 - image if rng.random() < 0.2 else image, rng, 24)
