"""Patches cut along the eye line.

Inside the package a point (x, y) is the complex number x + iy, and a *pose* is two of them: the eye
on the left of an upright picture, then the one on its right. Their difference is the *axis*. The
point u spacings along the eye line and v below it, from `centre`, is `centre + (u + iv) * axis`.

"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from .frame import Frame

Pose = tuple[complex, complex]


class Stretch(NamedTuple):
    """How the lens draws out a face toward the picture's edge.

    A step z across the face, as a camera turned to it would see it, becomes a = z + shear * conj(z)
    and appears in the picture as a / (1 - taper . a), with a dot product and `taper` per pixel.
    """

    shear: complex = 0j
    taper: complex = 0j


NO_STRETCH = Stretch()
_SLIGHT_TAPER = (
    0.015  # Per spacing. Less turns a gaze by under a degree, and is not worth the time.
)


def stretched(step: complex, stretch: Stretch) -> complex:
    """Return how a small step across a face appears in the picture."""
    return step + stretch.shear * step.conjugate()


def unstretched(step: complex, stretch: Stretch) -> complex:
    """Undo `stretched`."""
    shear = stretch.shear
    return (step - shear * step.conjugate()) / (1 - abs(shear) ** 2) if shear else step


def square_to(axis: complex, stretch: Stretch) -> complex:
    """Return the step down a face that is as long as `axis` is across it."""
    return stretched(1j * unstretched(axis, stretch), stretch) if stretch.shear else 1j * axis


def axis_change(one: Pose, other: Pose) -> float:
    """Return how far the eye line has stretched or turned, as a share of `other`'s."""
    return abs((one[1] - one[0]) / (other[1] - other[0]) - 1)


def pose_gap(one: Pose, other: Pose) -> float:
    """Return the larger distance between corresponding eyes, in spacings of `other`."""
    return max(abs(one[0] - other[0]), abs(one[1] - other[1])) / abs(other[1] - other[0])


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

    def cut(
        self, frame: Frame, centre: complex, axis: complex, stretch: Stretch = NO_STRETCH
    ) -> np.ndarray:
        """Return one (height, width) uint8 patch of a frame, with the lens's `stretch` undone."""
        across = axis / self.spacing
        down = square_to(across, stretch)
        start = centre + self.spacing * (self.corner.real * across + self.corner.imag * down)
        matrix = ((across.real, down.real, start.real), (across.imag, down.imag, start.imag))
        size, taper = (self.width, self.height), stretch.taper.conjugate()
        if abs(taper * axis) < _SLIGHT_TAPER:
            return frame.sample(np.array(matrix), size)
        return frame.sample(
            np.array(matrix), size, self._tapered((taper * across).real, (taper * down).real)
        )

    def _tapered(self, across: float, down: float) -> np.ndarray:
        """Return the homography of a taper per sample, shifted so that the eyes stay in place."""
        x, y = -self.spacing * self.corner.real, -self.spacing * self.corner.imag
        shifted_x, last = x - across * (self.spacing / 2) ** 2, 1 + across * x + down * y
        return np.array(
            [
                [1 - shifted_x * across, -shifted_x * down, shifted_x * last - x],
                [-y * across, 1 - y * down, y * last - y],
                [-across, -down, last],
            ]
        )

    def gather(
        self, image: np.ndarray, centres: np.ndarray, axes: np.ndarray, nearest: bool = False
    ) -> np.ndarray:
        """Return (N, height * width) patches of a one-channel map, for 0 < N < 32767."""
        placings = np.array([centres, axes]).T.astype(np.complex64, order="C").view(np.float32)
        xs, ys = placings @ self._basis
        method = cv2.INTER_NEAREST if nearest else cv2.INTER_LINEAR
        return cv2.remap(image, xs, ys, method, borderMode=cv2.BORDER_REPLICATE)


def shrunken(frame: Frame, factor: float) -> np.ndarray:
    """Return a whole frame in grey, `factor` times smaller, without reading all its pixels."""
    matrix = np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2]])
    return frame.sample(
        matrix, (max(round(frame.width / factor), 1), max(round(frame.height / factor), 1))
    )


def centres_and_axes(poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the midpoints and axes of (N, 2) poses."""
    return (poses[:, 0] + poses[:, 1]) / 2, poses[:, 1] - poses[:, 0]


def moved(poses: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return (N, 2) poses moved by (N, 4) offsets (u, v, u, v) in spacings."""
    return poses + (offsets[:, 0::2] + 1j * offsets[:, 1::2]) * (poses[:, 1:] - poses[:, :1])
