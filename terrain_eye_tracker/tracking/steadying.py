"""Smoothing that steadies a still face and lets a moving one through."""

import math

from ..face.head_pose import HeadPose
from ..face.sighting import Sighting

# A step this large is motion, not noise, and is not delayed at all.
_EYES_MOVING, _HEAD_MOVING = 0.025, 0.12  # In head sizes.
_GROWING = 0.06  # As a share of the size.
_GLANCING = 0.1  # In radians.


def steadied(shown: Sighting, measured: Sighting, elapsed_s: float, steadying_s: float) -> Sighting:
    """Move what is shown toward what was measured, by more the further apart they are.

    Each part moves by the share min(1, 1 - exp(-elapsed / steadying) + (step / moving) ** 2).
    """
    if not steadying_s or shown is measured:
        return measured
    still = 1 - math.exp(-elapsed_s / steadying_s)
    head, (first, second), seen, closed, openness, gaze = measured
    centre, size = shown.head.centre, shown.head.size
    steps = first - shown.pose[0], second - shown.pose[1]
    moving = _EYES_MOVING if seen[0] or seen[1] else _HEAD_MOVING
    share = min(1.0, still + ((abs(steps[0]) + abs(steps[1])) / (2 * moving * head.size)) ** 2)
    share = share if seen == shown.seen else 1.0  # An estimate must not pass for a pupil.
    pose = shown.pose[0] + share * steps[0], shown.pose[1] + share * steps[1]
    centre += share * (head.centre - centre)
    if not (closed[0] or closed[1]) or abs(head.size / size - 1) > _GROWING:  # Lids hide the size.
        size += min(1.0, still / 2 + ((head.size / size - 1) / _GROWING) ** 2) * (head.size - size)
    if gaze is not None and shown.gaze is not None:
        glance = gaze - shown.gaze
        gaze = shown.gaze + min(1.0, still + abs(glance / _GLANCING) ** 2) * glance
    return Sighting(HeadPose(centre, size, *head[2:]), pose, seen, closed, openness, gaze)
