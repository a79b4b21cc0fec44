"""Patches cut along the eye line.

Inside the package a point (x, y) is the complex number x + iy, and a *pose* is two of them: the eye
on the left of an upright picture, then the one on its right. Their difference is the *axis*. The
point u spacings along the eye line and v below it, from `centre`, is `centre + (u + iv) * axis`.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .frame import Frame


@dataclass(frozen=True)
class Grid:
    """A patch layout: size, samples per eye spacing, and its middle's drop below the eye line."""

    width: int
    height: int
    spacing: float
    drop: float = 0.0

    @cached_property
    def corner(self) -> complex:
        """The first sample, in spacings from the centre."""
        return complex(1 - self.width, 1 - self.height) / (2 * self.spacing) + 1j * self.drop

    @cached_property
    def _basis(self) -> np.ndarray:
        """The (2, 4, P) matrices from a centre's and an axis's x and y to each sample's."""
        rows, columns = np.mgrid[: self.height, : self.width]
        points = self.corner + (columns + 1j * rows).ravel() / self.spacing
        ones = np.ones_like(points)
        basis = np.array([ones, 1j * ones, points, 1j * points])
        return np.array([basis.real, basis.imag], np.float32)

    def cut(self, frame: Frame, centre: complex, axis: complex) -> np.ndarray:
        """Return one (height, width) uint8 patch of a frame."""
        across = axis / self.spacing
        down = 1j * across
        start = centre + self.corner * axis
        matrix = ((across.real, down.real, start.real), (across.imag, down.imag, start.imag))
        return frame.sample(np.array(matrix), (self.width, self.height))

    def gather(
        self, image: np.ndarray, centres: np.ndarray, axes: np.ndarray, nearest: bool = False
    ) -> np.ndarray:
        """Return (N, height * width) patches of a one-channel map, for 0 < N < 32767."""
        placings = np.array([centres, axes]).T.astype(np.complex64, order="C").view(np.float32)
        xs, ys = placings @ self._basis
        method = cv2.INTER_NEAREST if nearest else cv2.INTER_LINEAR
        return cv2.remap(image, xs, ys, method, borderMode=cv2.BORDER_REPLICATE)


def centres_and_axes(poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the midpoints and axes of (N, 2) poses."""
    return (poses[:, 0] + poses[:, 1]) / 2, poses[:, 1] - poses[:, 0]


def moved(poses: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return (N, 2) poses moved by (N, 4) offsets (u, v, u, v) in spacings."""
    return poses + (offsets[:, 0::2] + 1j * offsets[:, 1::2]) * (poses[:, 1:] - poses[:, :1])
