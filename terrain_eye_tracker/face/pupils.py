"""From somewhere on each eye to its pupil, and whether that eye is in sight and open."""

from typing import NamedTuple

import cv2
import numpy as np

from ..detection.candidates import OFFSET_UNIT
from ..image.frame import Frame
from ..image.patches import Grid
from ..models.network import Network
from ..terrain.soft import standardise

PUPIL_GRID = Grid(68, 24, 40.0, drop=0.02)
_MOST_LOOKS = 3
_NUDGE = 0.02 + 0.02j
_UNMIRROR = np.kron([[0, 1], [1, 0]], np.diag([-1.0, 1, 1, 1, 1]))  # Swaps the eyes, negates u.
Pose = tuple[complex, complex]


class Pupils(NamedTuple):
    """A refined pose. `seen` holds each eye's log odds of being in sight; `closed`, of both."""

    pose: Pose
    seen: tuple[float, float]
    closed: float


def pose_gap(one: Pose, other: Pose) -> float:
    """Return the larger distance between corresponding eyes, in spacings of `other`."""
    return max(abs(one[0] - other[0]), abs(one[1] - other[1])) / abs(other[1] - other[0])


def find_pupils(network: Network, frame: Frame, pose: Pose) -> Pupils:
    """Look once at both eyes together, so that a clear one can place one behind glare."""
    first, second = pose
    patch = PUPIL_GRID.cut(frame, (first + second) / 2, second - first)
    return _read(pose, network(standardise([patch]))[0])


def polished(network: Network, frame: Frame, pose: Pose) -> Pose:
    """Average two looks from either side of `pose`, one in a mirror, whose errors differ."""
    first, second = pose
    middle, axis = (first + second) / 2, second - first
    one, other = (PUPIL_GRID.cut(frame, middle + by * axis, axis) for by in (_NUDGE, -_NUDGE))
    straight, mirrored = network(standardise([one, cv2.flip(other, 1)]))
    return _read(pose, (straight + mirrored.dot(_UNMIRROR)) / 2).pose


def _read(pose: Pose, outputs: np.ndarray) -> Pupils:
    # An eye's third output, its expected error, serves training: it discounts doubtful labels.
    u1, v1, _, seen1, closed1, u2, v2, _, seen2, closed2 = outputs.tolist()
    first, second = pose
    step = OFFSET_UNIT * (second - first)
    moved = first + complex(u1, v1) * step, second + complex(u2, v2) * step
    return Pupils(moved, (seen1, seen2), (closed1 + closed2) / 2)


def settle_on_pupils(network: Network, frame: Frame, pose: Pose, small_step: float) -> Pupils:
    """Look, and look again from there while the step exceeds `small_step` spacings."""
    for _ in range(_MOST_LOOKS):
        pupils = find_pupils(network, frame, pose)
        if pose_gap(pupils.pose, pose) <= small_step:
            break
        pose = pupils.pose
    return pupils
