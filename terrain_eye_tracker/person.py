"""What users get: people, their heads, eyes and gaze, and the states.

Pixels are (x, y) in the picture as it was given. Points are metres in the camera's optical frame:
x right, y down, z forward. Angles are degrees, as REP-103 has them for the person's own head, and
count from squarely facing the camera: yaw is positive to their left, pitch down, and roll with
their left ear up. The results made for every frame are named tuples, which cost the least.
"""

import math
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

Point = tuple[float, float]
Vector = tuple[float, float, float]


class State(Enum):
    """How far a person can be trusted. NO_IMAGE means that there was no frame to look at."""

    SEARCHING = "SEARCHING"
    TRACKING = "TRACKING"
    COASTING = "COASTING"
    LOST = "LOST"
    NO_IMAGE = "NO_IMAGE"


class Reason(Enum):
    """Why the state is what it is. Those from NO_FRAMES on never come from `EyeTracker`."""

    OK = "ok"
    NO_FACE = "no_face"
    BLINK = "blink"
    EYES_CLOSED = "eyes_closed"
    ONE_EYE = "one_eye"
    EYES_HIDDEN = "eyes_hidden"
    TURNED_AWAY = "turned_away"
    LEFT_VIEW = "left_view"
    NO_FRAMES = "no_frames"
    BAD_IMAGE = "bad_image"
    FROZEN = "frozen"
    MANY_CAMERAS = "many_cameras"
    NO_DETECTOR = "no_detector"
    DISABLED = "disabled"


class RangeSource(Enum):
    """What a person's distance rests on."""

    ASSUMED_SPACING = "assumed_spacing"
    DEPTH = "depth"
    MEASURED_SPACING = "measured_spacing"  # Their own eye spacing, as depth last measured it.


@dataclass(frozen=True)
class EyePair:
    """A person's own left and right pupil as (x, y) pixels, with a score from 0 to 1."""

    left: Point
    right: Point
    score: float = 1.0

    @property
    def center(self) -> Point:
        """The point midway between the pupils."""
        return (self.left[0] + self.right[0]) / 2, (self.left[1] + self.right[1]) / 2

    @property
    def spacing(self) -> float:
        """The distance between the pupils in pixels."""
        return math.dist(self.left, self.right)


class Head(NamedTuple):
    """Where a head is, and how it is turned. `geometry.rotations` makes quaternions of it."""

    center: Point  # Midway between the eyes, seen or not.
    size: float  # The eye spacing in pixels, if the face were square on.
    yaw: float
    pitch: float
    roll: float
    point: Vector
    measured: bool = True  # False if this frame did not show it, and this is where it last was.
    range_source: RangeSource = RangeSource.ASSUMED_SPACING
    camera_turn_deg: int = 0  # The clockwise turn that brings the optical frame upright.


class Eye(NamedTuple):
    """An eye that is in sight. While `closed`, its pupil is placed by estimate."""

    pixel: Point
    point: Vector
    openness: float  # From 0, shut, to 1, open.
    closed: bool = False


class Gaze(NamedTuple):
    """Where the eyes look. (0, 0) is into the camera."""

    yaw: float
    pitch: float


class Face(NamedTuple):
    """What one picture shows of a face. An eye out of sight is None, as is an unknown gaze."""

    head: Head
    left_eye: Eye | None
    right_eye: Eye | None
    gaze: Gaze | None


class Person(NamedTuple):
    """One followed person. `eyes` is measured in TRACKING, and moves with the head in COASTING."""

    track_id: int
    state: State
    reason: Reason
    eyes: EyePair
    head: Head
    left_eye: Eye | None = None
    right_eye: Eye | None = None
    gaze: Gaze | None = None
    eye_contact: bool = False
    blinks: int = 0


class TrackResult(NamedTuple):
    """The chosen person's state, and everyone who is followed (the chosen person first).

    `eyes` is None in SEARCHING and LOST. `track_id` counts from 1, and is 0 while `eyes` is None.
    """

    state: State
    reason: Reason
    eyes: EyePair | None = None
    track_id: int = 0
    people: tuple[Person, ...] = ()

    @property
    def score(self) -> float:
        """The pair's score from 0 to 1; 0 without eyes."""
        return self.eyes.score if self.eyes else 0.0

    @property
    def chosen(self) -> Person | None:
        """The person who has the attention, if anyone does."""
        return next((one for one in self.people if one.track_id == self.track_id), None)
