"""Keeps watch on a camera that is on the head: its delay, and whether it is to be believed."""

import math

import numpy as np

from .experiment import DELAYS, Outcome, examine, since_last_jump
from .joints import Joints
from .leash import Leash
from .response import Response
from .settings import FollowerSettings
from .sightings import Sightings

_STILL = math.radians(0.2)
_TURN = math.radians(2)  # A turn of the head, or a change in the picture, that is beyond doubt.
_FROZEN_S = 0.9  # By then a hesitation would have shown in a live picture.
_STUDY_EVERY_S = 0.09  # Once the delay is known. Every frame would double the node's work.


class Watch:
    """After the picture fails to answer, the head gets one more try when the picture changes."""

    def __init__(self, joints: Joints) -> None:
        self._joints = joints
        self.response, self.leash = Response(), Leash(np.zeros(2))
        self.delays = DELAYS  # Those that are still possible.
        self._errors = np.zeros(2)  # How far from the aim the person is in the picture.
        self._frozen_errors: np.ndarray | None = None
        self._freezes = 0  # Since the picture last answered.
        self._studied_at = -math.inf

    @property
    def frozen(self) -> bool:
        """Whether the picture has failed to answer the head."""
        return self._frozen_errors is not None

    @property
    def thawed(self) -> bool:
        """Whether a frozen picture has changed, and has earned another try."""
        if self._frozen_errors is None or self._freezes > 1:
            return False
        return bool(np.abs(self._errors - self._frozen_errors).max() > _TURN)

    def tie(self) -> None:
        """Tie the leash where the head is now."""
        self.leash = Leash(self._joints.latest)

    def try_again(self, forgive: bool) -> None:
        """Let the head move, as warily as at the start. `forgive` restores its second try."""
        self.response.doubt()
        self.tie()
        self.delays, self._frozen_errors = DELAYS, None
        self._freezes *= not forgive

    def see(self, sightings: Sightings, settings: FollowerSettings, aim: np.ndarray) -> None:
        """Learn from the newest of `sightings`. `aim` is the wanted offset from the person."""
        response, now, unchanged_s = self.response, sightings.times[-1], sightings.unchanged_s()
        present = self._joints.at(np.array([[now]]))
        picture = sightings.bearings(settings, present)  # As if the head had stood where it is.
        self._errors = picture[:, 0, -1] + aim - present[:2, 0, 0]
        urgent = not response.settled or (self.leash.receding & ~response.answered).any()
        due = urgent or abs(now - self._studied_at) > _STUDY_EVERY_S
        answered = self._study(sightings, settings, picture) if due else np.zeros(2, bool)
        response.excuse(self.leash.see(self._joints.latest, self._errors, answered, unchanged_s))
        if answered.any():
            self._frozen_errors, self._freezes = None, 0
        if due:
            possible, self._studied_at = response.possible(sightings.usual_age_s), now
            self.delays = DELAYS[possible]
            if not self.frozen and response.is_silent(possible):
                self._frozen_errors, self._freezes = self._errors, self._freezes + 1

    def _study(
        self, sightings: Sightings, settings: FollowerSettings, picture: np.ndarray
    ) -> np.ndarray:
        """Run an experiment for each joint that has moved, and return which were answered."""
        response, times, answered = self.response, sightings.times, np.zeros(2, bool)
        angles = sightings.angles(self._joints, DELAYS)
        moved = np.flatnonzero(np.ptp(angles[:2], axis=(1, 2)) > _STILL).tolist()
        if not moved:
            return answered
        bearings, unchanged_s = sightings.bearings(settings, angles), sightings.unchanged_s()
        part = since_last_jump(times, np.concatenate([picture, bearings], 1))
        for joint in moved:
            if unchanged_s > _FROZEN_S:
                turns = np.ptp(angles[joint][:, times >= times[-1] - unchanged_s], axis=1)
                outcome = Outcome(math.nan, math.nan, turns > _TURN, sure=True)
            else:
                seen, head = picture[joint, 0, part], (bearings - picture)[joint, :, part]
                outcome = examine(times[part], seen, head, not response.answered[joint])
            response.take(joint, outcome, sightings.usual_age_s)
            answered[joint] = outcome.gain > 0
        return answered
