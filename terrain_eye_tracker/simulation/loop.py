"""The closed loop with no ROS: a simulated rig and the follower, on one clock."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..control.follower import Activity, Follower
from ..control.settings import FollowerSettings
from ..person import TrackResult
from ..tracking.tracker import EyeTracker
from .neck import Neck
from .scene import Card, Motion
from .settings import SimSettings
from .simulator import Shot, Simulator, position, to_optical

TICK_S = 0.01
NOWHERE = np.full(3, math.nan)


class Sighting(NamedTuple):
    """A frame's time of capture, and the true and the reported head; NaN where there is none."""

    time: float
    truth: np.ndarray
    point: np.ndarray
    track_id: int = 1


class Run(NamedTuple):
    """By frame: the fields of its sighting. By tick: time, pan and tilt in degrees; activity."""

    times: np.ndarray
    truths: np.ndarray
    points: np.ndarray
    angles: np.ndarray
    activities: list[Activity]


def degrees_between(one: Any, other: Any) -> np.ndarray:
    """Return the angles between rows of two arrays of directions."""
    across = np.linalg.norm(np.cross(one, other), axis=-1)
    return np.degrees(np.arctan2(across, np.sum(np.multiply(one, other), axis=-1)))


class Loop:
    """A loop in which the person is only a point, and the tracker only adds noise.

    Its attributes are the faults that a rig can have, and may be changed between calls of `run`.
    """

    def __init__(self, motion: Motion, seed: int = 0, **settings: Any) -> None:
        """`settings` go to both the rig and the follower."""
        self.settings = SimSettings().adopt(settings)
        self.neck, self.follower = Neck(self.settings), Follower(FollowerSettings().adopt(settings))
        self.stamp_offset_s = 0.0  # How much older than they are the stamps make frames seem.
        self.noise_deg = 0.03
        self.jitter_s = 0.0  # A frame is delayed by up to this much more.
        # The share that is lost of each kind of message, and of the follower's turns to command.
        self.lost = {"frames": 0.0, "joints": 0.0, "commands": 0.0, "ticks": 0.0}
        self.report: Callable[[Sighting], Sighting] = lambda sighting: sighting
        self._motion, self._rng = motion, np.random.default_rng(seed)
        self._ticks = self._frames = 0
        self._under_way: deque[tuple[float, Sighting]] = deque()
        self._sightings: list[Sighting] = []
        self._angles: list[tuple[float, ...]] = []
        self._activities: list[Activity] = []

    def run(self, seconds: float) -> Run:
        """Go on for this long, and return everything since the start."""
        for _ in range(round(seconds / TICK_S)):
            self._tick(self._ticks * TICK_S)
            self._ticks += 1
        times, truths, points = (np.array([each[i] for each in self._sightings]) for i in range(3))
        return Run(times, truths, points, np.array(self._angles), list(self._activities))

    def _arrives(self, kind: str) -> bool:
        return self._rng.random() >= self.lost[kind]

    def _tick(self, now: float) -> None:
        follower = self.follower
        while (due := self._frames / self.settings.rate_hz) <= now + 1e-9:
            self.neck.advance(due)
            late = self.settings.camera_delay_s + self.jitter_s * self._rng.random()
            self._under_way.append((due + late, self._look(due)))
            self._frames += 1
        self.neck.advance(now)
        if follower.settings.joint_feedback and self._arrives("joints"):
            follower.hear_joints(now, *self.neck.angles)
        while self._under_way and self._under_way[0][0] <= now + 1e-9:
            sighting = self.report(self._under_way.popleft()[1])
            self._sightings.append(sighting)
            if self._arrives("frames"):
                follower.hear_status(now, str(sighting.track_id))
                age_s = now - sighting.time + self.stamp_offset_s
                follower.hear_point(now, age_s, sighting.point.tolist())
        command = follower.command(now) if self._ticks % 2 == 0 and self._arrives("ticks") else None
        if command and self._arrives("commands"):
            self.neck.forward(command)
        self._angles.append((now, *np.degrees(self.neck.angles[:2])))
        self._activities.append(follower.activity)

    def _look(self, time: float) -> Sighting:
        settings, place = self.settings, self._motion(time)
        if place is None:
            return Sighting(time, NOWHERE, NOWHERE, 0)
        truth = to_optical(settings, self.neck.angles) @ position(settings, place)
        half_width = truth[2] * math.tan(math.radians(settings.lens_view_deg) / 2)
        half_height = half_width * settings.image_height / settings.image_width
        if abs(truth[0]) > half_width or abs(truth[1]) > half_height:
            return Sighting(time, truth, NOWHERE, 0)
        noise = self._rng.normal(0, math.radians(self.noise_deg) * truth[2], 3)
        return Sighting(time, truth, truth + noise)


class PictureLoop(Loop):
    """The same loop through rendered pictures and the real tracker. `watch` sees each frame."""

    def __init__(
        self, motion: Motion | None, card: Callable[[float], Card] | None = None, **settings: Any
    ) -> None:
        """See `Simulator` for `motion` and `card`."""
        super().__init__(motion or (lambda time: None), **settings)
        self.rig, self.tracker = Simulator(self.settings, card, motion), EyeTracker()
        self.neck = self.rig.neck
        self.watch: Callable[[Shot, TrackResult], None] = lambda shot, result: None

    def _look(self, time: float) -> Sighting:
        shot = self.rig.shoot(time)
        result = self.tracker.update(shot.image, time, self.rig.camera)
        self.watch(shot, result)
        head = result.chosen.head if result.chosen else None
        point = np.array(head.point) if head and head.measured else NOWHERE
        return Sighting(time, NOWHERE if shot.truth is None else shot.truth, point, result.track_id)


def closed_loop(
    motion: Motion | None,
    seconds: float,
    card: Callable[[float], Card] | None = None,
    stamp_offset_s: float = 0.0,
    move: bool = True,
    **settings: Any,
) -> Run:
    """Run a `PictureLoop`; by default at 30 Hz, with 150 ms of delay and 100 ms servos."""
    loop = PictureLoop(motion, card, **settings)
    loop.stamp_offset_s, loop.neck.active = stamp_offset_s, move
    return loop.run(seconds)
