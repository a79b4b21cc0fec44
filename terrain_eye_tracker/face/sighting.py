"""What one frame shows of a face, still in the picture's terms."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..image.frame import Frame
from ..image.patches import Pose, Stretch, unstretched
from ..models.model import Model
from ..models.odds import to_probability
from . import thresholds as limit
from .eyes import EyeLook, familiar, polished_eyes, settle_on_eyes
from .head import HeadLook, look_at_heads, polished_head
from .head_pose import HeadPose

_YAW_ERROR, _SIZE_ERROR = 0.07, 0.035  # The head network's, in radians and as a share.
_ROLL_FROM_EYES = 0.7  # The shortest eye line, in head sizes, that is better than the network's.
_MOST_HEAD_LOOKS = 3


class Sighting(NamedTuple):
    """A head and its eyes. Each pair has the pose's first eye, then its second."""

    head: HeadPose
    pose: Pose  # The pupil of an eye that is seen, and otherwise where the head has it.
    seen: tuple[bool, bool] = (False, False)
    closed: tuple[bool, bool] = (False, False)
    openness: tuple[float, float] = (0.0, 0.0)  # Above 1 for eyes that are wide open.
    gaze: complex | None = None  # The unit vector's part across the picture.


def in_view(point: complex, frame: Frame) -> bool:
    """Tell whether a point is inside the picture."""
    return 0 <= point.real < frame.width and 0 <= point.imag < frame.height


def eyes_may_show(head: HeadPose) -> bool:
    """Tell whether a head is turned little enough for its eyes to be looked for."""
    return abs(head.side_toward) < math.sin(math.radians(limit.NO_EYES_BEYOND_DEG))


def eyes_in_sight(
    model: Model,
    frame: Frame,
    look: EyeLook,
    head: HeadPose,
    stretch: Stretch,
    extra: Sequence[float] = (0.0, 0.0),
) -> tuple[bool, bool]:
    """Tell which eyes the network and the mixture accept, with `extra` odds, on this head."""
    first, second = (
        seen > limit.EYE_SEEN + more
        and known > limit.EYE_FAMILIAR + limit.MIXTURE_SCALE * more
        and abs(pupil - expected) < limit.EYES_ON_HEAD * head.size
        and in_view(pupil, frame)
        for seen, known, pupil, expected, more in zip(
            look.seen, familiar(model, look), look.pose, head.eyes(stretch), extra, strict=True
        )
    )
    return first, second


def trust_in_eye_line(head: HeadPose) -> float:
    """Return the weight, 0 to 1, of the pupils' spacing against the network's size.

    Each counts by the inverse of its variance. The spacing is divided by cos(yaw), so its error
    is tan(yaw) times that of the yaw.
    """
    from_yaw = _YAW_ERROR * head.side_toward / max(abs(head.side), 0.01)
    return _SIZE_ERROR**2 / (_SIZE_ERROR**2 + from_yaw**2)


def on_eye_line(head: HeadPose, pose: Pose, stretch: Stretch) -> HeadPose:
    """Return the head with the place, roll and size that two pupils give more exactly."""
    change = unstretched(pose[1] - pose[0], stretch) / (head.side * head.size)
    turn = change / abs(change) if abs(head.side) > _ROLL_FROM_EYES else 1
    return head.moved((pose[0] + pose[1]) / 2, turn * abs(change) ** trust_in_eye_line(head))


def sighting_of(
    head: HeadPose, look: EyeLook, seen: tuple[bool, bool], stretch: Stretch
) -> Sighting:
    """Put a head and a look at its eyes together."""
    first, second = look.closed
    both = seen[0] and seen[1]
    winking = abs(first - second) > limit.WINK and max(first, second) > limit.WINK_CLOSED
    if both and not winking:
        first = second = (first + second) / 2
    closed = seen[0] and first > limit.EYE_CLOSED, seen[1] and second > limit.EYE_CLOSED
    openness = _openness(look.lid_gaps[0], first), _openness(look.lid_gaps[1], second)
    pose, gaze = look.pose, None
    if not both:
        estimate = head.eyes(stretch)
        pose = pose[0] if seen[0] else estimate[0], pose[1] if seen[1] else estimate[1]
    elif not (closed[0] or closed[1]):
        clear = (
            head.size >= limit.SMALLEST_FOR_GAZE_PX and look.gaze_spread < limit.MOST_GAZE_SPREAD
        )
        gaze = look.gaze if clear and abs(look.gaze) < 1 else None
    return Sighting(head, pose, seen, closed, openness, gaze)


def _openness(lid_gap: float, closed_odds: float) -> float:
    return max(lid_gap / limit.OPEN_GAP, 0.0) * to_probability(-closed_odds)


def settle_on_head(
    model: Model, frame: Frame, start: HeadPose, stretch: Stretch, small_step: float
) -> HeadLook:
    """Look, and look again from there while the head moves or grows by over `small_step` sizes."""
    for _ in range(_MOST_HEAD_LOOKS):
        (look,) = look_at_heads(model, frame, [start], stretch)
        if look.pose.gap(start) <= small_step or look.odds < limit.HOPELESS_HEAD:
            break
        start = look.pose
    return look


def sight_still(model: Model, frame: Frame, pose: Pose, stretch: Stretch) -> tuple[Sighting, bool]:
    """Measure the face that has these eyes, with care, and tell whether its head was seen.

    A picture of only the eyes has no head to see; the eyes then tell roughly how it is turned.
    """
    facing = HeadPose.facing(pose, stretch)
    head = settle_on_head(model, frame, facing, stretch, 0.1).pose
    head, odds = polished_head(model, frame, head, stretch)
    whole = odds > limit.HEAD_SEEN and abs(head.centre - facing.centre) < 0.5 * head.size
    network = model.networks["eyes"]
    look = settle_on_eyes(network, frame, pose, 0.05, stretch)
    look = polished_eyes(network, frame, look.pose, stretch)
    if not whole:
        head = facing.turned_to(look.ahead)
    seen = eyes_in_sight(model, frame, look, head, stretch)
    if not eyes_may_show(head):
        seen = False, False
    if seen[0] and seen[1]:
        head = on_eye_line(head, look.pose, stretch)
    return sighting_of(head, look, seen, stretch), whole
