"""Steps toward a goal that keep the head's own motion under the speed cap.

Limiting each step is not enough. If the head has been pushed, or its controller has missed some
steps, the next command is far from where the head is, and the servos close that gap at full power.
So a command may lead the measured angle only by what the measured speed accounts for.
"""

import math
import statistics
from collections import deque

import numpy as np

from .joints import Joints

PERIOD_S = 0.02  # How often to ask for a command.
# A head at rest may be led by this much, to overcome friction and sag: the lesser of the two.
_SLACK, _SLACK_S = math.radians(2), 0.04
_LAG_ALLOWANCE = 1.3
_OLDEST_REPORT_S = 0.15  # The head is not assumed to have kept moving for longer, unreported.
_MOVING = math.radians(3)  # Per second.
_LONGEST_STEP_S = 0.1  # A busy computer makes up for this much of a late command.
_STUCK_S = 0.15
_PUSHED = math.radians(3)


class Drive:
    """Makes the commands, and learns how long the servos take to follow them."""

    def __init__(self, joints: Joints, lag_s: float) -> None:
        """`lag_s` is the first guess at the servos' time constant."""
        self._joints = joints
        self.sent: np.ndarray | None = None
        self.velocity = np.zeros(2)  # Of the commands, smoothed.
        self.stuck_s = 0.0  # For how long the head has stood still against the commands.
        self._sent_at = self._resume_at = -math.inf
        self._stepping = False
        self._lags = deque([max(lag_s - PERIOD_S / 2, 0.0)] * 5, maxlen=75)

    @property
    def lag_s(self) -> float:
        """How long after a command the head passes through its angles."""
        return statistics.median(self._lags) + PERIOD_S

    def was_moved(self, now: float) -> bool:
        """Tell whether something else has moved the head since the last command."""
        rested = now - self._sent_at > 5 * self.lag_s
        return self.sent is not None and rested and self.gap(self.sent) > _PUSHED

    def gap(self, angles: np.ndarray) -> float:
        """Return how far the further joint is from `angles`."""
        return float(np.abs(angles - self._joints.latest).max())

    def rest(self) -> None:
        """Note that no command is sent this time."""
        self.velocity, self.stuck_s, self._stepping = np.zeros(2), 0.0, False

    def step(self, now: float, goal: np.ndarray, speeds: np.ndarray, cap: float) -> np.ndarray:
        """Return the next command: toward `goal` at `speeds`, which are no more than `cap`."""
        angles, turning = self._joints.latest, self._joints.speeds()
        ages = np.clip(self._joints.ages(now), 0, _OLDEST_REPORT_S)
        start = angles if self.sent is None else self.sent
        elapsed = PERIOD_S
        if self._stepping:
            elapsed = min(max(now - self._sent_at, 1e-12), _LONGEST_STEP_S)
            self._learn_lag(start - angles, turning, ages, cap)
        slack = max(min(_SLACK, cap * _SLACK_S), cap * PERIOD_S)
        earned = np.clip(turning, -cap, cap) * (_LAG_ALLOWANCE * (self.lag_s - PERIOD_S) + ages)
        low, high = angles - slack + np.minimum(earned, 0), angles + slack + np.maximum(earned, 0)
        astray = (start < low - slack) | (start > high + slack)
        start = np.where(astray, angles + earned * (earned * (start - angles) > 0), start)

        reach = speeds * elapsed * (now >= self._resume_at)
        sent = np.clip(np.clip(goal, start - reach, start + reach), low, high)
        held_back = (np.abs(sent - angles) > 0.9 * slack) & (
            np.abs(turning) < min(_MOVING, cap / 4)
        )
        self.stuck_s = self.stuck_s + elapsed if held_back.any() else 0.0
        if self.stuck_s > _STUCK_S and np.abs(turning).max() < min(_MOVING, cap / 4):
            self._resume_at = now + slack / cap  # Once freed it takes up the slack; let it.
        self.velocity += 0.25 * ((sent - start) / elapsed - self.velocity)
        self.sent, self._sent_at, self._stepping = sent, now, True
        return sent

    def _learn_lag(
        self, lead: np.ndarray, turning: np.ndarray, ages: np.ndarray, cap: float
    ) -> None:
        """Note the lag of the faster joint, while it keeps pace with the commands."""
        joint = np.abs(turning).argmax()
        speed, asked = turning[joint], self.velocity[joint]
        if abs(speed) > min(2 * _MOVING, cap / 4) and abs(speed - asked) < 0.3 * abs(asked):
            self._lags.append(min(max(lead[joint] / speed - ages[joint], 0.0), 1.0))
