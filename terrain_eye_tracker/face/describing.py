"""From a sighting to what users get: their own left and right, degrees and metres."""

import math
from collections.abc import Callable

from ..geometry.camera import Camera
from ..geometry.placing import place
from ..image.orientation import TO_UPRIGHT
from ..image.patches import NO_STRETCH, Stretch, stretched
from ..person import Eye, Face, Gaze, Head, RangeSource
from ..settings import DetectorSettings
from .sighting import Sighting

# From a head's depth in eye spacings to that spacing in metres, and what it rests on.
Scale = Callable[[float], tuple[float, RangeSource]]


def gaze_angles(gaze: complex, settings: DetectorSettings) -> Gaze:
    """Return the yaw and pitch of a gaze with this part across the picture."""
    gaze *= TO_UPRIGHT[settings.rotation]
    toward = math.sqrt(max(1 - abs(gaze) ** 2, 0.0))
    yaw = math.degrees(math.atan2(gaze.real, toward))
    pitch = math.degrees(math.atan2(gaze.imag, math.hypot(gaze.real, toward)))
    return Gaze(-yaw if settings.mirrored else yaw, pitch)


def describe(
    sighting: Sighting,
    measured: bool,
    camera: Camera,
    stretch: Stretch,
    settings: DetectorSettings,
    scale: Scale | None = None,
) -> Face:
    """Return a sighting as a `Face`. Without `scale`, the assumed eye spacing gives the metres."""
    head, pose, seen, closed, openness, gaze = sighting
    axis = stretched(head.axis, stretch)
    placing = place(camera, head.centre, axis, pose, head.side_toward)
    if placing is None:  # The calibration does not reach this far out.
        size = (2 * camera.matrix[:2, 2] + 1).tolist()
        return describe(
            sighting,
            measured,
            Camera.from_view(size, settings.field_of_view_deg),
            NO_STRETCH,
            settings,
            scale,
        )
    metres, source = settings.eye_spacing_m, RangeSource.ASSUMED_SPACING
    if scale:
        metres, source = scale(placing.centre[2])
    hand = -1 if settings.mirrored else 1
    centre, *points = [(hand * metres * x, metres * y, metres * z) for x, y, z in placing]
    yaw, pitch, roll = head.angles(TO_UPRIGHT[settings.rotation])
    right, left = [
        Eye((pose[at].real, pose[at].imag), points[at], min(openness[at], 1.0), closed[at])
        if seen[at]
        else None
        for at in (0, 1)[::hand]
    ]
    pixel, turn = (head.centre.real, head.centre.imag), hand * settings.rotation % 360
    return Face(
        Head(pixel, abs(axis), hand * yaw, pitch, hand * roll, centre, measured, source, turn),
        left,
        right,
        None if gaze is None else gaze_angles(gaze, settings),
    )
