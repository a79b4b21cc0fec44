"""Heads and gazes as (x, y, z, w) quaternions in the camera's optical frame.

Each is a product of four turns, in SciPy's terms

    align_vectors(head.point, z) * from_euler("z", -camera_turn) * FACING * from_euler("ZYX", ...)

They are multiplied out here because they run for every frame: importing SciPy's `Rotation` costs
a node a third more memory. The tests hold these to it.
"""

import math

from ..person import Gaze, Head, Vector

Quaternion = tuple[float, float, float, float]
# A head that faces the camera has x along the optical -z, y along +x and z along -y.
_FACING: Quaternion = (0.5, 0.5, -0.5, 0.5)
# From axes with x ahead and z up to optical ones: z ahead, x right and y down.
_TO_OPTICAL: Quaternion = (-0.5, 0.5, -0.5, 0.5)


def _product(first: Quaternion, second: Quaternion) -> Quaternion:
    (a, b, c, d), (x, y, z, w) = first, second
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )


def _from_angles(yaw: float, pitch: float, roll: float) -> Quaternion:
    z, y, x = math.radians(yaw) / 2, math.radians(pitch) / 2, math.radians(roll) / 2
    turned = _product((0, 0, math.sin(z), math.cos(z)), (0, math.sin(y), 0, math.cos(y)))
    return _product(turned, (math.sin(x), 0, 0, math.cos(x)))


def _squarely_facing(head: Head) -> Quaternion:
    """Return the orientation that a head at this place has when all its angles are zero."""
    x, y, z = head.point
    w = z + math.hypot(x, y, z)
    norm, turn = math.hypot(x, y, w), math.radians(-head.camera_turn_deg) / 2
    along_ray = -y / norm, x / norm, 0.0, w / norm
    return _product(_product(along_ray, (0, 0, math.sin(turn), math.cos(turn))), _FACING)


def head_orientation(head: Head) -> Quaternion:
    """Return the head's axes: x out of the face, y to their left, z to the scalp."""
    return _product(_squarely_facing(head), _from_angles(head.yaw, head.pitch, head.roll))


def gaze_orientation(head: Head, gaze: Gaze) -> Quaternion:
    """Return axes with x along the gaze, y to their left and z up."""
    return _product(_squarely_facing(head), _from_angles(gaze.yaw, gaze.pitch, 0.0))


def as_optical(orientation: Quaternion) -> Quaternion:
    """Return the same direction with z ahead, x right and y down, as REP-155 has a gaze."""
    return _product(orientation, _TO_OPTICAL)


def forward(orientation: Quaternion) -> Vector:
    """Return the unit vector along an orientation's x."""
    x, y, z, w = orientation
    return 1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)
