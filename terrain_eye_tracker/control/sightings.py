"""The last second of points from the tracker, and where they put the person for any delay."""

import math
import statistics
from collections import deque
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..geometry.kinematics import FROM_OPTICAL, bearing, rotation, turned
from .joints import Joints
from .settings import FollowerSettings

_WINDOW_S = 1.0
_FEWEST, _LONGEST_WINDOW_S = 12, 3.0  # A slow camera gets a longer window.
_SAME_M = 1e-4
_LATENESS_S = -0.1, 0.5  # A point that is earlier or later than this has a slipped stamp.


@lru_cache(maxsize=1)
def _from_optical(mount_deg: tuple[float, float, float]) -> np.ndarray:
    return rotation(*np.radians(mount_deg)) @ FROM_OPTICAL


class Sightings:
    """One person's points, oldest first.

    A stamp may be offset by any amount, so stamps only say how much later than usual a point came.
    The usual delay is the caller's to supply.
    """

    def __init__(self) -> None:
        self._rows: deque[tuple[float, ...]] = deque(maxlen=120)
        self.times = np.zeros(0)  # When each would have arrived, after the usual delay.
        self.usual_age_s = math.nan  # By the stamps; NaN without them.
        self._points = np.zeros((0, 3))

    def add(self, now: float, age_s: float, point: Sequence[float]) -> None:
        """Take a point in the optical frame. `age_s` is by its stamp, or NaN."""
        rows = self._rows
        stamp_stands = bool(rows) and abs((now - age_s) - (rows[-1][0] - rows[-1][1])) < 1e-3
        rows.append((now, age_s, float(stamp_stands), *point))
        while now - rows[0][0] > (_WINDOW_S if len(rows) > _FEWEST else _LONGEST_WINDOW_S):
            rows.popleft()
        table = np.array(rows)
        arrivals, ages, self._points = table[:, 0], table[:, 1], table[:, 3:]
        self.times, self.usual_age_s = arrivals, math.nan
        if np.isfinite(ages).all() and not table[:, 2].any():
            self.usual_age_s = statistics.median(ages.tolist())
            late = ages - self.usual_age_s
            self.times = arrivals - late * ((late > _LATENESS_S[0]) & (late < _LATENESS_S[1]))

    def unchanged_s(self) -> float:
        """Return for how long the point has been the very same."""
        changed = np.abs(self._points - self._points[-1]).max(1) > _SAME_M
        return float(self.times[-1] - self.times[np.flatnonzero(changed).max(initial=-1) + 1])

    def bearings(
        self, settings: FollowerSettings, angles: np.ndarray, gain: float = 1.0
    ) -> np.ndarray:
        """Return the pan and tilt that look at each point, as (2, ..., N).

        `angles` are the joints when each was captured, as (3, ..., N). `gain` is how much the
        picture overstates angles.
        """
        mount = settings.camera_yaw_deg, settings.camera_pitch_deg, settings.camera_roll_deg
        places = self._points * (1, 1, gain) @ _from_optical(mount).T
        places += settings.camera_forward_m, settings.camera_left_m, settings.camera_up_m
        pan, tilt, roll = angles * (settings.camera_mount == "head")
        # Pan is added afterwards, so that a bearing does not wrap behind the robot.
        left, down = bearing(turned(places.T, settings.tilt_sign * tilt, roll))
        return np.array([pan + settings.pan_sign * left, settings.tilt_sign * down])

    def angles(self, joints: Joints, delays: np.ndarray) -> np.ndarray:
        """Return the joints at each capture for each of `delays`, as (3, delays, N)."""
        return joints.at(self.times - delays[:, None])
