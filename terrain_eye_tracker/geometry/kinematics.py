"""Turning and lagging, in REP-103 axes: x forward, y left, z up. Angles are radians."""

import math

import numpy as np

FROM_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def rotation(yaw: float, pitch: float, roll: float = 0.0) -> np.ndarray:
    """Return the matrix that turns left by `yaw`, then down by `pitch`, then rolls clockwise."""
    (cy, sy), (cp, sp), (cr, sr) = [(math.cos(a), math.sin(a)) for a in (yaw, pitch, roll)]
    about_z = np.array([[cy, -sy, 0], [sy, cy, 0], [0, 0, 1]])
    return about_z @ [[cp, 0, sp], [0, 1, 0], [-sp, 0, cp]] @ [[1, 0, 0], [0, cr, -sr], [0, sr, cr]]


def turned(points: np.ndarray, pitch: np.ndarray, roll: np.ndarray) -> np.ndarray:
    """Return `rotation(0, pitch, roll) @ points` for (3, ...) points, each with its own angles."""
    x, y, z = points
    y, z = y * np.cos(roll) - z * np.sin(roll), y * np.sin(roll) + z * np.cos(roll)
    return np.array(
        [x * np.cos(pitch) + z * np.sin(pitch), y, z * np.cos(pitch) - x * np.sin(pitch)]
    )


def bearing(points: np.ndarray) -> np.ndarray:
    """Return the yaw and pitch that look at (3, ...) points."""
    x, y, z = points
    return np.array([np.arctan2(y, x), np.arctan2(-z, np.hypot(x, y))])


def lagged(angles: np.ndarray, command: np.ndarray, elapsed_s: float, lag_s: float) -> np.ndarray:
    """Return where first-order servos are after `elapsed_s` of following `command`."""
    return command + (angles - command) * (math.exp(-elapsed_s / lag_s) if lag_s else 0.0)
