"""A head in the picture: where it is, how large, and which way it is turned."""

import math
from typing import NamedTuple

from ..image.patches import NO_STRETCH, Pose, Stretch, stretched, unstretched

_NARROWEST = (
    0.6  # Head sizes between the places at which eyes are looked for, however it is turned.
)


class HeadPose(NamedTuple):
    """A head as the picture shows it, so a mirrored head is another head.

    `ahead` and `up` are unit vectors out of the face and to the scalp. Each is given as its part
    across the picture (complex, like a point) and its part toward the camera.
    """

    centre: complex  # Midway between the eyes.
    size: float  # The eye spacing in pixels, if the face were square on.
    ahead: complex = 0j
    ahead_toward: float = 1.0
    up: complex = -1j
    up_toward: float = 0.0

    @classmethod
    def facing(cls, pose: Pose, stretch: Stretch = NO_STRETCH) -> "HeadPose":
        """Return the head that has these eyes and faces the camera."""
        axis = unstretched(pose[1] - pose[0], stretch)
        return cls((pose[0] + pose[1]) / 2, abs(axis), up=-1j * axis / abs(axis))

    @classmethod
    def from_angles(
        cls, centre: complex, size: float, yaw: float, pitch: float, roll: float
    ) -> "HeadPose":
        """Undo `angles`."""
        (cy, sy), (cp, sp), (cr, sr) = [
            (math.cos(angle), math.sin(angle)) for angle in map(math.radians, (yaw, pitch, roll))
        ]
        up = complex(sy * sp * cr - cy * sr, -cp * cr)
        return cls(centre, size, complex(sy * cp, sp), cy * cp, up, cy * sp * cr + sy * sr)

    @property
    def side(self) -> complex:
        """The eye line in head sizes, from left to right on an upright face: up x ahead."""
        return 1j * (self.ahead_toward * self.up - self.up_toward * self.ahead)

    @property
    def side_toward(self) -> float:
        """How much nearer the second eye is than the first, in head sizes."""
        return (self.ahead.conjugate() * self.up).imag

    @property
    def axis(self) -> complex:
        """One head size, square to the scalp's direction. Unlike `side`, a profile has one."""
        return 1j * self.size * self.up / (abs(self.up) or 1.0)

    @property
    def own_ahead(self) -> complex:
        """`ahead` with the roll taken out."""
        return self.ahead * self.size / self.axis

    def turn_from(self, other: "HeadPose") -> float:
        """Return about how many radians two heads are turned apart, whatever their rolls."""
        return math.hypot(
            abs(self.own_ahead - other.own_ahead), self.ahead_toward - other.ahead_toward
        )

    def angles(self, to_upright: complex = 1) -> tuple[float, float, float]:
        """Return yaw, pitch and roll in degrees, once the picture is multiplied by `to_upright`."""
        ahead = self.ahead * to_upright
        yaw = math.atan2(ahead.real, self.ahead_toward)
        pitch = math.atan2(ahead.imag, math.hypot(ahead.real, self.ahead_toward))
        roll = math.atan2(-(self.side * to_upright).imag, -(self.up * to_upright).imag)
        return math.degrees(yaw), math.degrees(pitch), math.degrees(roll)

    def moved(self, centre: complex, change: complex = 1) -> "HeadPose":
        """Return this head at `centre`, zoomed and turned in the picture by a complex factor."""
        zoom = abs(change)
        ahead, up = self.ahead * change / zoom, self.up * change / zoom
        return HeadPose(centre, self.size * zoom, ahead, self.ahead_toward, up, self.up_toward)

    def turned_to(self, ahead: complex) -> "HeadPose":
        """Return the head that has this frontal one's eyes, but points along `ahead`."""
        along = self.axis / self.size
        turn = ahead / along / max(1.0, abs(ahead) / 0.85)
        pitch = math.asin(turn.imag)
        yaw = math.asin(turn.real / math.cos(pitch))
        head = self.from_angles(
            0j, self.size / math.cos(yaw), math.degrees(yaw), math.degrees(pitch), 0
        )
        return head.moved(self.centre, along)

    def gap(self, other: "HeadPose") -> float:
        """Return how far this head is from `other`, in place or size or roll, in its sizes."""
        return max(abs(self.centre - other.centre), abs(self.axis - other.axis)) / other.size

    def eyes(self, stretch: Stretch = NO_STRETCH) -> Pose:
        """Return where the eyes would be, seen or not."""
        half = stretched(self.side * self.size / 2, stretch)
        return self.centre - half, self.centre + half

    def where_to_look(self, stretch: Stretch = NO_STRETCH) -> Pose:
        """Return `eyes`, but with the far one moved out so that the near one keeps its size."""
        first, second = self.eyes(stretch)
        width = abs(self.side)
        if width >= _NARROWEST:
            return first, second
        along = self.side * self.size + (_NARROWEST - width) * self.axis
        along = stretched(along * _NARROWEST * self.size / abs(along), stretch)
        return (second - along, second) if self.side_toward > 0 else (first, first + along)
