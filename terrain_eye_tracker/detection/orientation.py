"""Turned and mirrored cameras."""

import cv2
import numpy as np

from ..face.pupils import Pose
from ..person import EyePair
from ..settings import DetectorSettings

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def upright(grey: np.ndarray, rotation: int) -> np.ndarray:
    """Return the picture turned clockwise by `rotation` degrees."""
    return cv2.rotate(grey, _TURNS[rotation]) if rotation else grey


def from_upright(points: np.ndarray, rotation: int, size: tuple[int, int]) -> np.ndarray:
    """Map complex points of the upright picture back to the original of `size` (w, h)."""
    right, bottom = size[0] - 1, (size[1] - 1) * 1j
    turn, origin = {0: (1, 0), 90: (-1j, bottom), 180: (-1, right + bottom), 270: (1j, right)}[
        rotation
    ]
    return points * turn + origin


def to_pair(pose: Pose, score: float, settings: DetectorSettings) -> EyePair:
    """Name a pose's eyes as the person's own left and right."""
    right, left = pose[::-1] if settings.mirrored else pose
    return EyePair((left.real, left.imag), (right.real, right.imag), score)


def to_pose(pair: EyePair, settings: DetectorSettings) -> Pose:
    """Undo `to_pair`."""
    right, left = complex(*pair.right), complex(*pair.left)
    return (left, right) if settings.mirrored else (right, left)
