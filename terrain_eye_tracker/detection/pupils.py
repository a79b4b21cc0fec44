"""From somewhere on each eye to its pupil, and whether that eye is in sight and open."""

import math
from typing import NamedTuple

from ..terrain.frame import Frame
from ..terrain.patches import Grid
from ..terrain.soft import standardise
from .candidates import OFFSET_UNIT
from .network import Network

PUPIL_GRID = Grid(28, 20, 42.0)
Pose = tuple[complex, complex]


class Pupils(NamedTuple):
    """A refined pose. `seen` holds each eye's log odds of being in sight; `closed`, of both."""

    pose: Pose
    seen: tuple[float, float]
    closed: float
    error: float  # The worse eye's expected error, in spacings.


def find_pupils(network: Network, frame: Frame, pose: Pose, zoom: float = 1.0) -> Pupils:
    """Look once at both eyes. The second is mirrored, so that one network serves both."""
    first, second = pose
    axis = (second - first) * zoom
    patches = PUPIL_GRID.cut(frame, first, axis), PUPIL_GRID.cut(frame, second, axis, mirror=True)
    outputs = network(standardise(patches)).tolist()
    (u1, v1, spread1, seen1, closed1), (u2, v2, spread2, seen2, closed2) = outputs
    step = OFFSET_UNIT * axis
    return Pupils(
        (first + complex(u1, v1) * step, second + complex(-u2, v2) * step),
        (seen1, seen2),
        (closed1 + closed2) / 2,
        OFFSET_UNIT * math.exp(max(spread1, spread2)),
    )
