"""Head control: from points in the picture to pan and tilt. Times are on one steady clock."""

import math
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..geometry.kinematics import lagged
from .drive import PERIOD_S, Drive
from .experiment import DELAYS
from .joints import SILENCE_S, Joints
from .settings import FollowerSettings
from .sightings import Sightings
from .target import Target, fit_target
from .watch import Watch

_EXTRAPOLATION_S, _SLOWEST_FRAME_S = 0.15, 0.3
_SETTLING_S = 0.6  # The head rests once its target has been still for this long.
_SPEED_SHARE = 0.9  # Of the cap. A servo surges a little after each step.
_HOMING_SHARE = 0.3
_NEGLIGIBLE = math.radians(0.2)
_ABSENCE_S = 1.0
_PATIENCE_S = 1.5  # How long the head is stuck or held back before that is reported.


class Activity(Enum):
    """What the head is doing. From NO_TRACKER on, it is why the head has stopped."""

    WAITING = "waiting"
    FOLLOWING = "following"
    GOING_HOME = "going_home"
    NO_TRACKER = "no_tracker"
    NO_JOINTS = "no_joints"
    STUCK = "stuck"
    NO_ANSWER = "no_answer"
    WRONG_PAN_SIGN = "wrong_pan_sign"
    WRONG_TILT_SIGN = "wrong_tilt_sign"


class Command(NamedTuple):
    """Joint angles in radians, to be taken at once."""

    pan: float
    tilt: float


class Follower:
    """Aims a head at a person, through the joint angles at the time each picture was taken.

    That time is uncertain, so it aims for every delay that is still possible, and moves only as
    far as they all agree.
    """

    def __init__(self, settings: FollowerSettings) -> None:
        self.settings, self.activity = settings, Activity.WAITING
        self.joints = Joints()
        self.watch = Watch(self.joints)
        self.drive = Drive(self.joints, settings.servo_lag_s)
        self._sightings, self._track_id = Sightings(), ""
        self._target: Target | None = None
        self._delays = DELAYS
        self._goal: np.ndarray | None = None
        self._at_home = True
        self._heard_at = self._seen_at = self._asked_at = self._stirred_at = -math.inf
        self._held_back_s = self._frame_s = 0.0

    def hear_joints(self, time: float, pan: float, tilt: float, roll: float = math.nan) -> None:
        """Take the joints' angles at `time`; NaN for any that did not report."""
        self.joints.add(time, (pan, tilt, roll))

    def hear_status(self, now: float, track_id: str) -> None:
        """Note that the tracker is alive, and whom it follows."""
        self._heard_at = now
        if track_id != self._track_id:
            self._sightings, self._target, self._track_id = Sightings(), None, track_id

    def hear_point(self, now: float, age_s: float, point: Sequence[float]) -> None:
        """Take a point in the optical frame, whose stamp says that it is `age_s` old."""
        self._heard_at = now
        if not (self._has_joints(now) and all(abs(part) < 1e3 for part in point) and point[2] > 0):
            return
        settings, sightings = self.settings, self._sightings
        sightings.add(
            now, age_s if settings.trust_stamps and abs(age_s) < 1e12 else math.nan, point
        )
        if now - self._seen_at > _ABSENCE_S or self.drive.was_moved(now):
            self.watch.tie()
        self._frame_s += 0.2 * (min(now - self._seen_at, _SLOWEST_FRAME_S) - self._frame_s)
        self._seen_at, self._at_home = now, False
        if settings.camera_mount == "head":
            self.watch.see(sightings, settings, self._aim_offset)
            self._delays = self.watch.delays
        else:
            by_stamps = 0 <= sightings.usual_age_s <= DELAYS[-1]
            self._delays = np.array([sightings.usual_age_s if by_stamps else settings.latency_s])
        angles = sightings.angles(self.joints, self._delays)
        # Without feedback, a wrong servo_lag_s would pass for a wrong field of view.
        gain = self.watch.response.gain if settings.joint_feedback else 1.0
        bearings = sightings.bearings(settings, angles, gain)
        self._target = fit_target(sightings.times, bearings)
        if self.watch.thawed:
            self._try_again(forgive=False)

    def command(self, now: float) -> Command | None:
        """Return the next command, or None if the head should be left where it is."""
        if not self.settings.joint_feedback:
            self._estimate_joints(now)
        self._asked_at = now
        self.activity = self._choose_activity(now)
        cap = _SPEED_SHARE * math.radians(self.settings.max_speed_deg_s)
        speeds = np.full(2, cap)
        if self.activity is Activity.GOING_HOME:
            self._goal, speeds = self._home, _HOMING_SHARE * speeds
        elif self.activity is Activity.FOLLOWING:
            self._aim(now)
            if self._held_back_s > _PATIENCE_S:
                self.activity = Activity.NO_ANSWER
            if self.settings.camera_mount == "head":
                hesitant = self.watch.leash.speeds(
                    now, self.joints.latest, self.drive, self.watch.response.answered
                )
                speeds = np.minimum(speeds, hesitant)
        else:
            self._goal = None
        if self._goal is None:
            self.drive.rest()
            return None
        sent = self.drive.step(now, self._goal, speeds, cap)
        if self.activity is Activity.GOING_HOME:
            self._at_home = bool((sent == self._home).all())
        if self.drive.stuck_s > _PATIENCE_S:
            self.activity = Activity.STUCK
        return Command(*sent.tolist())

    @property
    def _home(self) -> np.ndarray:
        return np.radians([self.settings.pan_home_deg, self.settings.tilt_home_deg])

    @property
    def _aim_offset(self) -> np.ndarray:
        settings = self.settings
        left, down = settings.aim_left_deg, settings.aim_down_deg
        return np.radians([settings.pan_sign * left, settings.tilt_sign * down])

    def _has_joints(self, now: float) -> bool:
        return bool(self.joints.ages(now).max() < SILENCE_S)

    def _estimate_joints(self, now: float) -> None:
        angles, sent = self._home, self.drive.sent
        if sent is not None:
            elapsed = now - self._asked_at
            angles = lagged(self.joints.latest, sent, elapsed, self.settings.servo_lag_s)
        self.hear_joints(now, *angles)

    def _try_again(self, forgive: bool) -> None:
        self.watch.try_again(forgive)
        self._sightings, self._target = Sightings(), None

    def _choose_activity(self, now: float) -> Activity:
        gone = now - self._seen_at > max(self.settings.hold_s, _EXTRAPOLATION_S)
        if self.watch.frozen and now - self._seen_at > _ABSENCE_S and gone:
            self._try_again(forgive=True)
        if self.watch.response.backward.any():
            pan = self.watch.response.backward[0]
            return Activity.WRONG_PAN_SIGN if pan else Activity.WRONG_TILT_SIGN
        if not self._has_joints(now):
            return Activity.NO_JOINTS
        if now - self._heard_at > SILENCE_S:
            return Activity.NO_TRACKER
        if self.watch.frozen:
            return Activity.NO_ANSWER
        if gone:
            return Activity.WAITING if self._at_home else Activity.GOING_HOME
        return Activity.WAITING if self._target is None else Activity.FOLLOWING

    def _aim(self, now: float) -> None:
        """Lead the person by the delay and the servos' lag. At rest, ignore the dead zone."""
        settings, target = self.settings, self._target
        if target is None or now - self._seen_at > max(_EXTRAPOLATION_S, 1.2 * self._frame_s):
            if now - self._seen_at > _SETTLING_S:
                self._goal = None
            return
        angles = self.joints.latest
        start = angles if self._goal is None else self._goal
        ahead_s = now - self._sightings.times[-1] + self._delays + self.drive.lag_s
        aims = target.bearing + settings.prediction * target.velocity * ahead_s
        aim = np.clip(start - self._aim_offset, aims.min(1), aims.max(1)) + self._aim_offset
        low = np.radians([settings.pan_min_deg, settings.tilt_min_deg])
        high = np.radians([settings.pan_max_deg, settings.tilt_max_deg])
        goal = aim = np.clip(aim, low, high)
        if settings.camera_mount == "head":
            held = self.watch.leash.hold(
                aim, start, self.watch.response.answered, self.watch.response.delay_s
            )
            goal = np.clip(held, low, high)
        dead_zone = math.radians(settings.dead_zone_deg)
        held_back = np.abs(aim - goal).max() > max(dead_zone, _NEGLIGIBLE)
        self._held_back_s = self._held_back_s + PERIOD_S if held_back else 0.0
        moving = now - self._stirred_at < _SETTLING_S
        outside = math.hypot(*(goal - angles)) > dead_zone
        if outside or (moving and target.velocity.any(0).all()):
            self._stirred_at = now
        self._goal = goal if outside or moving else None
