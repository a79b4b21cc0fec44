"""Pan, tilt and roll servos under a controller that behaves as ros2_control's do.

joint_trajectory_controller, at its default settings, starts each message from the *measured* state.
Up to 4.16 it then commands the trajectory's value at the present update, and since then the value
one update later. A stream of short segments therefore barely moves an old one.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..geometry.kinematics import lagged
from .settings import SimSettings

_SWAY_PERIOD_S = 4.0


class Waypoint(NamedTuple):
    """Joint angles in radians, at a time from the trajectory's start."""

    time_s: float
    angles: np.ndarray
    velocities: np.ndarray | None = None


def _sample(points: Sequence[Waypoint], time_s: float) -> np.ndarray:
    """Interpolate by a cubic between points that have velocities, and otherwise by a line."""
    for before, after in pairwise(points):
        if time_s < after.time_s:
            span = after.time_s - before.time_s
            share, change = (time_s - before.time_s) / span, after.angles - before.angles
            if before.velocities is None or after.velocities is None:
                return before.angles + share * change
            bend = (1 - share) * before.velocities - share * after.velocities
            eased = share**2 * (3 - 2 * share)
            return before.angles + eased * change + share * (1 - share) * span * bend
    return points[-1].angles


class Neck:
    """Call `advance` with the time in seconds since the start, and send commands at will."""

    def __init__(self, settings: SimSettings) -> None:
        self._settings = settings
        self.angles, self._velocities, self._command = np.zeros(3), np.zeros(3), np.zeros(3)
        self.active = True  # An inactive controller holds its place and ignores messages.
        self._now, self._updates = 0.0, 0
        self._joints: list[int] = []
        self._received: list[Waypoint] = []
        self._points: list[Waypoint] = []
        self._started_at = 0.0

    def follow(self, joints: Sequence[int], points: Sequence[Waypoint]) -> None:
        """Take a trajectory for some of joints 0 (pan), 1 (tilt) and 2 (roll)."""
        times = [point.time_s for point in points]
        whole = all(
            len(values) == len(joints) and np.isfinite(values).all()
            for point in points
            for values in (point.angles, point.velocities)
            if values is not None
        )
        if self.active and points and whole and (np.diff(times) > 0).all():
            self._joints, self._received = list(joints), list(points)

    def forward(self, angles: Sequence[float]) -> None:
        """Take angles for the first joints, as a forward position controller does."""
        self.follow(range(len(angles[:3])), [Waypoint(0.0, np.array(angles[:3]))])

    def place(self, angles: Sequence[float]) -> None:
        """Put the first joints somewhere and leave them, as a hand or other hardware would."""
        self.angles[: len(angles)] = angles
        self._command, self._received, self._points = self.angles.copy(), [], []

    def advance(self, now: float) -> None:
        """Run the controller's updates and the servos until `now`."""
        period = 1 / self._settings.controller_rate_hz
        self._updates = max(self._updates, math.floor((now - 1) / period))  # Skip a long stall.
        while (due := self._updates * period) <= now + 1e-9:
            self._move(due)
            self._update(period)
            self._updates += 1
        self._move(now)

    def _update(self, period: float) -> None:
        joints = self._joints
        if self._received:
            measured = Waypoint(0.0, self.angles[joints], self._velocities[joints])
            self._points, self._received = [measured, *self._received], []
            self._started_at = self._now
        if not self.active:
            self._points = []
        if self._points:
            ahead = period if self._settings.controller_version == "new" else 0.0
            self._command[joints] = _sample(self._points, self._now - self._started_at + ahead)

    def _move(self, time: float) -> None:
        settings, elapsed = self._settings, time - self._now
        if elapsed > 1e-9:
            sway = math.radians(settings.sway_deg) * math.sin(math.tau * time / _SWAY_PERIOD_S)
            goal = self._command + np.array([0, 0, sway])
            angles = lagged(self.angles, goal, elapsed, settings.servo_lag_s)
            self.angles, self._velocities = angles, (angles - self.angles) / elapsed
            self._now = time
