"""A face or a background as some other camera, in other light, might see it."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from ..face.head_pose import HeadPose
from .chance import Rng, log_uniform, smooth_field


class Staging(NamedTuple):
    """Where a face goes: from `source` along `source_axis`, to `centre` along `axis` and `down`."""

    source: complex
    source_axis: complex
    centre: complex
    axis: complex
    down: complex
    mirror: bool

    @classmethod
    def by_chance(
        cls,
        rng: Rng,
        source: complex,
        source_axis: complex,
        centre: complex,
        spacing: float,
        roll_deg: float,
        squash: float,
    ) -> "Staging":
        """Roll by up to `roll_deg`, shear and stretch by about `squash`, and perhaps mirror."""
        roll = math.radians(roll_deg) * rng.uniform(-1, 1) * (1 if rng.random() < 0.5 else 0.3)
        axis = cmath.rect(spacing, roll)
        down = axis * complex(rng.normal(0, squash / 3), math.exp(rng.uniform(-squash, squash)))
        return cls(source, source_axis, centre, axis, down, rng.random() < 0.5)

    def point(self, point: complex) -> complex:
        """Return where a point of the picture goes."""
        upright = (point - self.source) / self.source_axis
        along = -upright.real if self.mirror else upright.real
        return self.centre + self.axis * along + self.down * upright.imag

    def direction(self, part: complex) -> complex:
        """Return what becomes of a unit vector's part across the picture."""
        upright = part * abs(self.source_axis) / self.source_axis
        return (-upright.conjugate() if self.mirror else upright) * self.axis / abs(self.axis)

    def head(self, head: HeadPose) -> HeadPose:
        """Return what becomes of a head."""
        size = head.size * abs(self.axis / self.source_axis)
        ahead, up = self.direction(head.ahead), self.direction(head.up)
        return HeadPose(self.point(head.centre), size, ahead, head.ahead_toward, up, head.up_toward)

    def view(
        self, grey: np.ndarray, size: tuple[int, int], border: int = cv2.BORDER_REPLICATE
    ) -> np.ndarray:
        """Return the staged picture, as float32 of `size` (w, h)."""
        origin = self.point(0j)
        columns = np.array([self.point(1) - origin, self.point(1j) - origin, origin])
        return _view(grey, np.array([columns.real, columns.imag]), size, border)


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


def background_view(grey: np.ndarray, rng: Rng, side: int) -> np.ndarray:
    """Show part of a face-free picture, turned, stretched and perhaps inverted, `side` square."""
    turn = rng.integers(4) * math.pi / 2 + rng.normal(0, 0.05 if rng.random() < 0.6 else 0.5)
    across = cmath.rect(log_uniform(rng, 0.7, 1.8), turn)
    down = across * (1j if rng.random() < 0.5 else -1j) * log_uniform(rng, 0.75, 1.33)
    x, y = rng.uniform(0.3, 0.7, 2) * grey.shape[::-1]
    columns = np.array([across, down, side / 2 * (1 + 1j) - across * x - down * y])
    image = _view(grey, np.array([columns.real, columns.imag]), (side, side), cv2.BORDER_REFLECT)
    return 255 - image if rng.random() < 0.2 else image


def background_scene(grey: np.ndarray, rng: Rng, side: int) -> np.ndarray:
    """Photograph a `background_view`."""
    return photograph(background_view(grey, rng, side), rng, 24)
