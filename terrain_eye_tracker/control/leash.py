"""How far the head may go on the word of a picture that has not shown it moving.

A frozen picture says "further" for ever. So does a person who walks at a steady pace and is
followed exactly; the head tells the two apart by hesitating, and seeing whether that shows.
"""

import math

import numpy as np

from .drive import Drive

_UNPROVEN = math.radians(3)  # Past where the person was seen, while the delay is unknown.
_UNTRIED = math.radians(7)  # More, for a joint whose sign has yet to be borne out.
_NOTCH = math.radians(4)  # The leash is let out in jerks, which are easy to see in the picture.
_PROVEN, _PROVEN_SPEED = math.radians(27), math.radians(50)  # The second is times the delay.
_CAUGHT_UP, _LEAST_GAIN = 0.3, math.radians(1)
_RECEDING = math.radians(0.2)
_WARY_SPEEDS = np.radians([60, 40])  # A picture is wider than it is tall.
_SUSPECT_S = 0.15  # A point that does not change at all for this long may be frozen.
_HESITATE_AFTER = math.radians(10)
# How far the commands fall behind: further for slow servos, which blur the hesitation.
_HESITATION, _HESITATION_PER_LAG = math.radians(1.3), math.radians(9)
_HESITATION_S, _HESITATION_GAP_S = 0.3, 1.0


class Leash:
    """Ties pan and tilt to where the picture last answered them."""

    def __init__(self, angles: np.ndarray) -> None:
        self._anchor = angles.copy()
        self._furthest = np.zeros(2)  # That the person has been from the aim, since then.
        self._length = np.zeros(2)
        self._errors, self.receding = np.full(2, math.inf), np.zeros(2, bool)
        self._suspect = self._off_centre = False
        self._hesitated_at, self._slowed = -math.inf, np.full(2, math.inf)

    def see(
        self, angles: np.ndarray, errors: np.ndarray, answered: np.ndarray, unchanged_s: float
    ) -> np.ndarray:
        """Take how far off the person is in the picture, and which joints it has just answered.

        Return which joints have caught up with the person, which is an answer too, if a rough one.
        """
        errors = np.abs(errors)
        self.receding, self._errors = errors > self._errors + _RECEDING, errors
        self._suspect = unchanged_s > _SUSPECT_S
        self._off_centre = errors.max() > _UNPROVEN
        caught_up = errors < np.minimum(_CAUGHT_UP * self._furthest, self._furthest - _LEAST_GAIN)
        afresh = (answered & (not self._suspect)) | caught_up
        self._anchor = np.where(afresh, angles, self._anchor)
        self._furthest = np.where(afresh, errors, np.maximum(errors, self._furthest))
        let_out = afresh | (self._furthest > self._length + np.minimum(_NOTCH, self._length))
        self._length = np.where(let_out, self._furthest, self._length)
        return caught_up

    def hold(
        self, goal: np.ndarray, start: np.ndarray, proven: np.ndarray, delay_s: float
    ) -> np.ndarray:
        """Return as much of the way from `start` to `goal` as is allowed."""
        reach = self._length + _UNPROVEN
        if math.isfinite(delay_s) and not (self._suspect and self._off_centre):
            reach += np.where(proven, _PROVEN + _PROVEN_SPEED * delay_s, _UNTRIED)
        low, high = self._anchor - reach, self._anchor + reach
        return np.clip(goal, np.minimum(low, start), np.maximum(high, start))

    def speeds(
        self, now: float, angles: np.ndarray, drive: Drive, proven: np.ndarray
    ) -> np.ndarray:
        """Return each joint's greatest speed, which is infinite unless there is cause for care."""
        allowed = self._furthest + (_UNPROVEN if self._suspect else _HESITATE_AFTER)
        far = np.abs(angles - self._anchor) > allowed
        since = now - self._hesitated_at
        if far.any() and since > (_HESITATION_S if self._suspect else _HESITATION_GAP_S):
            behind = _HESITATION + _HESITATION_PER_LAG * min(drive.lag_s, 0.15)
            slower = np.maximum(np.abs(drive.velocity) - behind / _HESITATION_S, 0)
            self._hesitated_at, self._slowed = now, np.where(far, slower, math.inf)
        # With a wrong sign, a fast head would lose the person before it could tell.
        speeds = np.where(self.receding & ~proven, _WARY_SPEEDS, math.inf)
        hesitating = now - self._hesitated_at <= _HESITATION_S
        return np.minimum(speeds, self._slowed) if hesitating else speeds
