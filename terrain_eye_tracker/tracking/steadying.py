"""Smoothing that steadies still eyes and lets moving ones through."""

import math

from ..face.pupils import Pose

_MOVING = 0.025  # A step of this many spacings is motion, not noise, and is not delayed at all.


def steadied(shown: Pose, measured: Pose, elapsed_s: float, steadying_s: float) -> Pose:
    """Move the shown pose toward the measured one, by more the further apart they are."""
    if not steadying_s:
        return measured
    first, second = measured[0] - shown[0], measured[1] - shown[1]
    step = (abs(first) + abs(second)) / 2 / abs(measured[1] - measured[0])
    gain = min(1.0, 1 - math.exp(-elapsed_s / steadying_s) + (step / _MOVING) ** 2)
    return shown[0] + gain * first, shown[1] + gain * second
