"""A person's true eye spacing, from a depth image that is aligned to the colour image."""

import math

import numpy as np

from ..person import RangeSource

# Where the face is sampled, in head sizes along and below the eye line: forehead to cheeks.
_SAMPLES = (np.linspace(-0.55, 0.55, 8) + 1j * np.linspace(-0.45, 0.5, 6)[:, None]).ravel()
_HUMAN_SPACINGS_M = (0.038, 0.082)  # A depth that implies another is of something else.
_SURFACE_M = 0.015  # Samples this near each other, and 1% of the range, are on one surface.
_ON_THE_FACE = 0.25  # The least share of the samples that must be.
_SAME_SPACING = 0.08  # A person's spacing seems to vary this much; a hand before them adds more.
_RELEARN_AFTER = 45  # Frames in which both eyes show and the depth disagrees.
_LEARNING_GAIN = 0.1


def check_depth(depth: np.ndarray) -> None:
    """Raise `ValueError` unless this is a depth image."""
    usable = isinstance(depth, np.ndarray) and depth.ndim == 2 and depth.size > 0
    if not (usable and (depth.dtype.kind == "f" or depth.dtype.str[1:] == "u2")):
        raise ValueError("depth must be an (H, W) array of uint16 millimetres or float metres")


def face_depths(
    depth: np.ndarray, size: tuple[int, int], centre: complex, across: complex, down: complex
) -> np.ndarray:
    """Return metres at points of a face in a picture of `size` (w, h); `depth` may have another."""
    points = centre + (0.5 + 0.5j) + _SAMPLES.real * across + _SAMPLES.imag * down
    rows = (points.imag * (depth.shape[0] / size[1])).astype(np.intp).clip(0, depth.shape[0] - 1)
    columns = (points.real * (depth.shape[1] / size[0])).astype(np.intp).clip(0, depth.shape[1] - 1)
    return depth[rows, columns] * (1.0 if depth.dtype.kind == "f" else 0.001)


def _farthest_surface(depths: np.ndarray, nearest: float, farthest: float) -> float | None:
    """Return the depth of the farthest large surface in a span. Hands and glasses lie before it."""
    values = np.sort(depths[(depths > nearest) & (depths < farthest)])
    needed, thickness = math.ceil(_ON_THE_FACE * len(depths)), 2 * _SURFACE_M + 0.01 * farthest
    if len(values) < needed:
        return None
    tight = np.flatnonzero(values[needed - 1 :] - values[: len(values) - needed + 1] < thickness)
    if not len(tight):
        return None
    back = values[tight[-1] + needed - 1]
    surface = values[(values > back - thickness) & (values <= back)]
    return float(surface[len(surface) // 2])


class Ranging:
    """The eye spacing that turns one person's size in the picture into metres."""

    def __init__(self) -> None:
        self._learnt: float | None = None
        self._disagreements = 0

    def spacing(
        self, assumed_m: float, z_in_spacings: float, depths: np.ndarray | None, eyes_seen: bool
    ) -> tuple[float, RangeSource]:
        """Return the spacing in metres that puts the head at its depth, or the best stand-in."""
        if depths is not None:
            low, high = _HUMAN_SPACINGS_M
            if self._learnt and self._disagreements < _RELEARN_AFTER:
                low, high = self._learnt * (1 - _SAME_SPACING), self._learnt * (1 + _SAME_SPACING)
            if z := _farthest_surface(depths, low * z_in_spacings, high * z_in_spacings):
                spacing = z / z_in_spacings
                if self._learnt is None or self._disagreements >= _RELEARN_AFTER:
                    self._learnt = spacing
                elif eyes_seen:
                    self._learnt += _LEARNING_GAIN * (spacing - self._learnt)
                self._disagreements = 0
                return spacing, RangeSource.DEPTH
            if eyes_seen and np.mean(depths > 0) > 0.5:
                self._disagreements += 1
        if self._learnt:
            return self._learnt, RangeSource.MEASURED_SPACING
        return assumed_m, RangeSource.ASSUMED_SPACING
