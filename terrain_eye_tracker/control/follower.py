"""Head control: from eye points to pan and tilt commands. Times are on one steady clock."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..geometry.kinematics import FROM_OPTICAL, bearing, lagged, rotation
from .settings import FollowerSettings
from .target import Target

PERIOD_S = 0.02  # How often to ask for a command.
SILENCE_S = 0.5  # A tracker or joint_states that is quiet for this long is taken for dead.
_OLDEST_STAMP_S = 0.4
_DISTRUST_S = 5.0
_EXTRAPOLATION_S = 0.15
_SETTLING_S = 0.6  # The head rests once its target has been still for this long.
_HOMING_SHARE = 0.3  # Of the speed cap.


class Command(NamedTuple):
    """Joint angles in radians, and the least time in which to reach them."""

    pan: float
    tilt: float
    duration_s: float


class Follower:
    """Aims a head at the eyes, through the joint angles at the time each picture was taken."""

    def __init__(self, settings: FollowerSettings) -> None:
        self.settings = settings
        self._joints: deque[tuple[float, float, float, float]] = deque(maxlen=500)
        self._target, self._track_id = Target(), ""
        self._sent: np.ndarray | None = None
        self._goal: np.ndarray | None = None
        self._heard_at = self._seen_at = self._sent_at = -math.inf
        self._doubted_at = self._stirred_at = -math.inf

    def hear_joints(self, time: float, pan: float, tilt: float, roll: float = 0.0) -> None:
        """Take the joints' angles at `time`."""
        in_order = not self._joints or time >= self._joints[-1][0] + 0.004
        if in_order and math.isfinite(pan + tilt + roll):
            self._joints.append((time, pan, tilt, roll))

    def hear_status(self, now: float, track_id: str) -> None:
        """Note that the tracker is alive, and whom it follows."""
        self._heard_at = now
        if track_id != self._track_id:
            self._target, self._track_id = Target(), track_id

    def hear_eyes(self, now: float, age_s: float, point: Sequence[float]) -> None:
        """Take a point in the optical frame, whose stamp says that it is `age_s` old."""
        settings = self.settings
        if not (self.has_joints(now) and all(abs(part) < 1e3 for part in point) and point[2] > 0):
            return
        if not 0 <= age_s <= _OLDEST_STAMP_S:
            self._doubted_at = now
        trusted = settings.trust_stamps and now - self._doubted_at > _DISTRUST_S
        captured = now - (age_s if trusted else settings.latency_s)
        mount = settings.camera_yaw_deg, settings.camera_pitch_deg, settings.camera_roll_deg
        place = rotation(*np.radians(mount)) @ FROM_OPTICAL @ point
        place += settings.camera_forward_m, settings.camera_left_m, settings.camera_up_m
        if settings.camera_mount == "head":
            times, *angles = np.array(self._joints).T
            pan, tilt, roll = (float(np.interp(captured, times, each)) for each in angles)
            place = rotation(settings.pan_sign * pan, settings.tilt_sign * tilt, roll) @ place
        self._target.add(captured, bearing(place))
        self._seen_at = now

    def has_joints(self, now: float) -> bool:
        """Tell whether the joints' angles are known."""
        return bool(self._joints) and now - self._joints[-1][0] < SILENCE_S

    def command(self, now: float) -> Command | None:
        """Return the next command, or None if the head should be left where it is."""
        settings = self.settings
        elapsed = PERIOD_S if self._sent_at == -math.inf else now - self._sent_at
        self._sent_at = now
        home = np.radians([settings.pan_home_deg, settings.tilt_home_deg])
        if not settings.joint_feedback:
            angles = np.array(self._joints[-1][1:3]) if self._joints else home
            sent = angles if self._sent is None else self._sent
            self.hear_joints(now, *lagged(angles, sent, elapsed, settings.servo_lag_s))
        if now - self._heard_at > SILENCE_S or not self.has_joints(now):
            self._goal = None
            if settings.joint_feedback and not self.has_joints(now):
                self._sent = None  # The head may be anywhere when its driver returns.
            return None
        start = np.array(self._joints[-1][1:3]) if self._sent is None else self._sent
        speed = math.radians(settings.max_speed_deg_s)
        if now - self._seen_at < _EXTRAPOLATION_S:
            self._aim(now, start)
        elif self._seen_at > -math.inf and now - self._seen_at > settings.hold_s:
            self._goal, speed = home, _HOMING_SHARE * speed
        if self._goal is None or (self._sent is not None and (self._goal == self._sent).all()):
            return None
        reach = speed * min(max(elapsed, 0), 2 * PERIOD_S)
        sent = self._sent = self._within_limits(np.clip(self._goal, start - reach, start + reach))
        duration_s = max(PERIOD_S, float(np.abs(sent - start).max()) / speed)
        return Command(float(sent[0]), float(sent[1]), duration_s)

    def _aim(self, now: float, start: np.ndarray) -> None:
        """Lead the target by the servos' lag. A resting head ignores the dead zone."""
        settings = self.settings
        aim = self._target.at(now + settings.servo_lag_s + PERIOD_S / 2, settings.prediction)
        aim = aim + np.radians([settings.aim_left_deg, settings.aim_down_deg])
        goal = self._within_limits(aim * (settings.pan_sign, settings.tilt_sign))
        moving = now - self._stirred_at < _SETTLING_S
        outside = math.hypot(*(goal - start)) > math.radians(settings.dead_zone_deg)
        if outside or (moving and self._target.velocity.any()):
            self._stirred_at = now
        self._goal = goal if outside or moving else None

    def _within_limits(self, angles: np.ndarray) -> np.ndarray:
        settings = self.settings
        low = np.radians([settings.pan_min_deg, settings.tilt_min_deg])
        return np.clip(angles, low, np.radians([settings.pan_max_deg, settings.tilt_max_deg]))
