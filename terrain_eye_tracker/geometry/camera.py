"""From pixels to metres in the camera's optical frame: x right, y down, z forward."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from .settings import CameraSettings
from .topics import is_rectified

_UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 0.01)
_COEFFICIENTS = {"plumb_bob": (4, 5, 8), "rational_polynomial": (5, 8, 12, 14), "equidistant": (4,)}
# OpenCV 5 merged the iterating variant into the plain one.
_undistort: Any = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)


@dataclass(frozen=True)
class Camera:
    """A camera matrix and lens for images of one size. `source` says where they came from."""

    matrix: np.ndarray
    source: str
    distortion: np.ndarray | None = None
    fisheye: bool = False

    def __post_init__(self) -> None:
        _check_layout(self.matrix)

    @classmethod
    def from_view(cls, size: tuple[int, int], view_deg: float, source: str = "") -> "Camera":
        """Return a pinhole camera with this horizontal field of view."""
        focal = size[0] / 2 / math.tan(math.radians(view_deg) / 2)
        matrix = [[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]]
        return cls(np.array(matrix), source)

    @cached_property
    def _pinhole(self) -> tuple[float, float, float, float]:
        (fx, _, cx), (_, fy, cy), _ = self.matrix.tolist()
        return fx, fy, cx, cy

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """Return (x / z, y / z) for (N, 2) pixels."""
        arguments: Any = pixels[:, None].astype(float), self.matrix, self.distortion
        if self.fisheye:
            return cv2.fisheye.undistortPoints(*arguments)[:, 0]
        return _undistort(*arguments, R=None, P=None, criteria=_UNTIL_EXACT)[:, 0]

    def rays_at(self, points: Sequence[complex]) -> list[tuple[float, float]]:
        """Return `rays` for a face's few points x + iy. With no lens, arrays would cost more."""
        if self.distortion is not None:
            return self.rays(np.array(points).view(float).reshape(-1, 2)).tolist()
        fx, fy, cx, cy = self._pinhole
        return [((point.real - cx) / fx, (point.imag - cy) / fy) for point in points]


def _check_layout(matrix: np.ndarray) -> None:
    if matrix[2, 0] or matrix[2, 1]:
        raise ValueError("the camera matrix is transposed; its last row must be 0, 0, 1")


def camera_for(info: Any, size: tuple[int, int], settings: CameraSettings, topic: str) -> Camera:
    """Return the camera that a `CameraInfo` (or None) gives for images of `size` on `topic`.

    If it is missing or unusable, the field of view stands in, and `source` says why.
    """
    kind = settings.image_kind
    rectified = is_rectified(topic) if kind == "auto" else kind == "rectified"
    try:
        return _calibrated(info, size, rectified)
    except ValueError as error:
        return Camera.from_view(size, settings.field_of_view_deg, f"field_of_view ({error})")


def _calibrated(info: Any, size: tuple[int, int], rectified: bool) -> Camera:
    if info is None:
        raise ValueError("no camera_info")
    matrix = np.reshape(info.p, (3, 4))[:, :3] if rectified else np.reshape(info.k, (3, 3))
    distortion = np.array([] if rectified else info.d, float)
    if not (np.isfinite([*matrix.flat, *distortion]).all() and min(matrix.diagonal()[:2]) > 1):
        raise ValueError("camera_info is not calibrated")
    _check_layout(matrix)
    model = info.distortion_model
    fisheye = model == "equidistant" and not rectified
    if fisheye and not distortion.any():
        distortion = np.zeros(4)
    elif distortion.any() and len(distortion) not in _COEFFICIENTS.get(model, ()):
        raise ValueError(f"camera_info has {len(distortion)} coefficients of the model {model!r}")
    roi = info.roi
    window = np.array([roi.width or info.width or size[0], roi.height or info.height or size[1]])
    scale = size / window
    binned = window // np.maximum([info.binning_x, info.binning_y], 1)
    if tuple(binned) != size and abs(scale[0] / scale[1] - 1) > 0.01:
        raise ValueError(f"camera_info is for {binned[0]}x{binned[1]}, not {size[0]}x{size[1]}")
    fx, fy = matrix.diagonal()[:2] * scale
    cx, cy = (matrix[:2, 2] - (roi.x_offset, roi.y_offset) + 0.5) * scale - 0.5
    return Camera(
        np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]),
        "camera_info"
        + ("" if tuple(binned) == size else f" (scaled from {binned[0]}x{binned[1]})"),
        distortion if fisheye or distortion.any() else None,
        fisheye,
    )
