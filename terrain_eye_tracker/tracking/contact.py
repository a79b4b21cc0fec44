"""Whether a person is looking into the camera, and their own constant error of gaze."""

import math
from collections import deque

from ..face.thresholds import CONTACT_DEG
from ..person import Gaze

_LET_GO_DEG = CONTACT_DEG + 3  # The gap, and the delays, keep it from flickering at the edge.
_ON_AFTER_S, _OFF_AFTER_S = 0.12, 0.2
_LONGEST_BLINK_S = 0.5
_CALIBRATION_S = 0.5
_MOST_ERROR_DEG = 20.0  # More than this is somebody looking elsewhere.


class Contact:
    """One person's eye contact over time."""

    def __init__(self) -> None:
        self.on, self.since = False, -math.inf  # `since` is when `on` last changed.
        self._error = Gaze(0.0, 0.0)
        self._recent: deque[tuple[float, Gaze]] = deque(maxlen=30)
        self._agreed_at = self._gazed_at = -math.inf

    def update(self, gaze: Gaze | None, lids_closed: bool, now: float) -> Gaze | None:
        """Take a frame's gaze, and return it less this person's error."""
        if gaze is None:
            self._agreed_at = now
            self._set(self.on and lids_closed and now - self._gazed_at < _LONGEST_BLINK_S, now)
            return None
        self._recent.append((now, gaze))
        if self._gazed_at == -math.inf:
            self._agreed_at = now
        self._gazed_at, gaze = now, Gaze(gaze.yaw - self._error.yaw, gaze.pitch - self._error.pitch)
        looking = math.hypot(*gaze) < (_LET_GO_DEG if self.on else CONTACT_DEG)
        if looking == self.on or now - self._agreed_at >= (
            _OFF_AFTER_S if self.on else _ON_AFTER_S
        ):
            self._agreed_at = now
            self._set(looking, now)
        return gaze

    def _set(self, on: bool, now: float) -> None:
        if on != self.on:
            self.on, self.since = on, now

    def calibrate(self, now: float) -> Gaze:
        """Take the last half second's gaze for (0, 0) and return it, or raise `ValueError`."""
        recent = [gaze for time, gaze in self._recent if now - time <= _CALIBRATION_S]
        if not recent:
            raise ValueError(
                "no gaze was measured in the last half second; both eyes must be open and near"
            )
        error = Gaze(*(sorted(angles)[len(recent) // 2] for angles in zip(*recent, strict=True)))
        if math.hypot(*error) > _MOST_ERROR_DEG:
            raise ValueError(
                f"the gaze is {math.hypot(*error):.0f} degrees from the camera, too far to be an "
                "error of measurement; look into the lens and try again"
            )
        self._error = error
        return error
