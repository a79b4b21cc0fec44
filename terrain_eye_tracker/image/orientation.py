"""Turned and mirrored cameras."""

import cv2
import numpy as np

from ..person import EyePair
from .patches import Pose

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
TO_UPRIGHT = {0: 1 + 0j, 90: 1j, 180: -1 + 0j, 270: -1j}  # What a step is multiplied by.


def upright(grey: np.ndarray, rotation: int) -> np.ndarray:
    """Return the picture turned clockwise by `rotation` degrees."""
    return cv2.rotate(grey, _TURNS[rotation]) if rotation else grey


def from_upright(points: np.ndarray, rotation: int, size: tuple[int, int]) -> np.ndarray:
    """Map complex points of the upright picture back to the original of `size` (w, h)."""
    right, bottom = size[0] - 1, (size[1] - 1) * 1j
    origin = {0: 0, 90: bottom, 180: right + bottom, 270: right}[rotation]
    return points / TO_UPRIGHT[rotation] + origin


def to_pair(pose: Pose, score: float, mirrored: bool) -> EyePair:
    """Name a pose's eyes as the person's own left and right."""
    right, left = pose[::-1] if mirrored else pose
    return EyePair((left.real, left.imag), (right.real, right.imag), score)


def to_pose(pair: EyePair, mirrored: bool) -> Pose:
    """Undo `to_pair`."""
    right, left = complex(*pair.right), complex(*pair.left)
    return (left, right) if mirrored else (right, left)
