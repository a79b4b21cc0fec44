"""What users get: people, their eyes, and the states."""

import math
from dataclasses import dataclass
from enum import Enum

Point = tuple[float, float]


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


class State(Enum):
    """How far the target can be trusted. NO_IMAGE comes only from the ROS node."""

    SEARCHING = "SEARCHING"
    TRACKING = "TRACKING"
    COASTING = "COASTING"
    LOST = "LOST"
    NO_IMAGE = "NO_IMAGE"


class Reason(Enum):
    """Why the state is what it is. The last four come only from the ROS node."""

    OK = "ok"
    NO_FACE = "no_face"
    BLINK = "blink"
    EYES_CLOSED = "eyes_closed"
    EYES_HIDDEN = "eyes_hidden"
    LEFT_VIEW = "left_view"
    NO_FRAMES = "no_frames"
    BAD_IMAGE = "bad_image"
    NO_DETECTOR = "no_detector"
    DISABLED = "disabled"


@dataclass(frozen=True)
class Person:
    """One followed person: measured eyes in TRACKING, their last known place in COASTING."""

    track_id: int
    state: State
    reason: Reason
    eyes: EyePair


@dataclass(frozen=True)
class TrackResult:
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
