"""From a head in the picture to metres, and how the lens draws it out."""

import math
from typing import NamedTuple

from ..image.patches import NO_STRETCH, Pose, Stretch
from ..person import Vector
from .camera import Camera

_STEP_PX = 16.0
_SLIGHT_SHEAR = 0.006  # The networks do not notice less, and a patch with none is cut faster.


class Placing(NamedTuple):
    """A head's centre and its eyes in the optical frame, in units of that person's eye spacing."""

    centre: Vector
    first_eye: Vector
    second_eye: Vector


def _unit_rays(camera: Camera, points: list[complex]) -> list[Vector]:
    units = []
    for x, y in camera.rays_at(points):
        length = math.hypot(x, y, 1)
        units.append((x / length, y / length, 1 / length))
    return units


def place(
    camera: Camera, centre: complex, axis: complex, pose: Pose, second_nearer: float
) -> Placing | None:
    """Place a head whose eyes would span `axis` if it faced the camera; None if the lens cannot.

    Its distance is that at which those two rays are one spacing apart. Each eye lies on its own
    ray, the second nearer than the first by `second_nearer` spacings.
    """
    rays = _unit_rays(camera, [centre - axis / 2, centre + axis / 2, *pose])
    (a, b, c), (d, e, f), (x, y, z), (u, v, w) = rays
    apart = math.dist(rays[0], rays[1])
    if not apart > 1e-6:  # Also when the lens model has no answer, which is NaN.
        return None
    half, far, near = 0.5 / apart, 1 / apart + second_nearer / 2, 1 / apart - second_nearer / 2
    middle = (a + d) * half, (b + e) * half, (c + f) * half
    return Placing(middle, (x * far, y * far, z * far), (u * near, v * near, w * near))


def stretch_at(camera: Camera, point: complex) -> Stretch:
    """Return how the lens draws out a face at this point of the picture."""
    (x, y, z), *others = _unit_rays(camera, [point + _STEP_PX * way for way in (0, 1, -1, 1j, -1j)])
    # Where a camera turned to the first ray, the shortest way, sees the others.
    right, left, below, above = (
        (complex(u, v) - complex(x, y) * ((u * x + v * y) / (1 + z) + w)) / (u * x + v * y + w * z)
        for u, v, w in others
    )
    across, down = right - left, below - above
    if not (abs(across) > 0 and abs(down) > 0):  # Also NaN, where the lens model has no answer.
        return NO_STRETCH
    shear = -(across + 1j * down) / (across - 1j * down).conjugate()
    taper = -complex(((right + left) / across).real, ((below + above) / down).real) / _STEP_PX
    return Stretch(shear, taper) if _SLIGHT_SHEAR < abs(shear) < 0.5 else NO_STRETCH
