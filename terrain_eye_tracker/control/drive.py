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
_LAG_ALLOWANCE, _LATELY = 1.3, 0.7
_OLDEST_REPORT_S = 0.15  # The head is not assumed to have kept moving for longer, unreported.
_MOVING = math.radians(3)  # Per second.
_LONGEST_STEP_S = 0.1  # A busy computer makes up for this much of a late command.
_ONE_WAY_S = 0.25
_STUCK_S = 0.15
_SINKING = math.radians(0.5), math.radians(40)  # The speeds at which a joint may sag.
_MOST_SAG = math.radians(4)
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
        self._sag = np.zeros(2)
        self._recent: deque[tuple[float, ...]] = deque(maxlen=50)  # Time, pan and tilt.
        self._lags = deque([lag_s + PERIOD_S] * 5, maxlen=75)

    @property
    def lag_s(self) -> float:
        """How long after a command the head passes through its angles."""
        return statistics.median(self._lags)

    def was_moved(self, now: float) -> bool:
        """Tell whether something else has moved the head since the last command."""
        rested = now - self._sent_at > 5 * self.lag_s
        return self.sent is not None and rested and self.gap(self.sent) > _PUSHED

    def gap(self, angles: np.ndarray) -> float:
        """Return how far the further joint is from `angles`."""
        return float(np.abs(angles - self._joints.latest).max())

    def rest(self) -> None:
        """Note that no command is sent this time."""
        self.velocity, self.stuck_s = np.zeros(2), 0.0
        self._recent.clear()

    def step(self, now: float, goal: np.ndarray, speeds: np.ndarray, cap: float) -> np.ndarray:
        """Return the next command: toward `goal` at `speeds`, which are no more than `cap`."""
        angles, turning = self._joints.latest, self._joints.speeds()
        start = angles if self.sent is None else self.sent
        slack, moving = max(min(_SLACK, cap * _SLACK_S), cap * PERIOD_S), min(_MOVING, cap / 4)
        elapsed = PERIOD_S
        if self._recent:
            elapsed = min(max(now - self._sent_at, 1e-12), _LONGEST_STEP_S)
            self._learn_lag(now, turning, moving)
            self._learn_sag(start - angles, turning, slack)

        ages = np.clip(self._joints.ages(now), 0, _OLDEST_REPORT_S)
        # Quick servos behind a slow bus move in bursts, and between those have not stopped.
        lately = _LATELY * self._joints.speeds(self.lag_s + PERIOD_S)
        speed = np.where(np.abs(lately) > np.abs(turning), lately, turning)
        earned = np.clip(speed, -cap, cap) * (_LAG_ALLOWANCE * (self.lag_s - PERIOD_S) + ages)
        low = angles - slack + np.minimum(earned, 0) + np.minimum(self._sag, 0)
        high = angles + slack + np.maximum(earned, 0) + np.maximum(self._sag, 0)
        if self._recent and self.stuck_s < _STUCK_S:
            # Wait a moment for a head that is merely late; calling it back would make it judder.
            late = (np.sign(start - angles) * turning > -moving) | self._echoes(now, angles)
            low = np.where(late, np.minimum(low, start), low)
            high = np.where(late, np.maximum(high, start), high)
        astray = (start < low - slack) | (start > high + slack)
        start = np.where(astray, angles + earned * (earned * (start - angles) > 0), start)
        reach = speeds * elapsed * (now >= self._resume_at)
        sent = np.clip(np.clip(goal, start - reach, start + reach), low, high)

        still = np.abs(turning) < moving
        pressing = np.abs(sent - angles) > 0.9 * slack + np.abs(self._sag)
        self.stuck_s = self.stuck_s + elapsed if (pressing & still).any() else 0.0
        if self.stuck_s > _STUCK_S and still.all():
            self._sag = np.zeros(2)
            self._resume_at = now + slack / cap  # Once freed it takes up the slack; let it.
        self.velocity += 0.25 * ((sent - start) / elapsed - self.velocity)
        self.sent, self._sent_at = sent, now
        self._recent.append((now, *sent.tolist()))
        return sent

    def _echoes(self, now: float, angles: np.ndarray) -> np.ndarray:
        """Tell for each joint whether it may be going backward only because the commands did."""
        table = np.array(self._recent)
        sent = table[table[:, 0] >= min(now - _ONE_WAY_S, table[-1, 0]), 1:]
        steps = np.diff(sent, axis=0)
        turned_back = (steps > 0).any(0) & (steps < 0).any(0)
        return turned_back & (angles >= sent.min(0)) & (angles <= sent.max(0))

    def _learn_lag(self, now: float, turning: np.ndarray, moving: float) -> None:
        """Note how long ago the faster joint was sent to where it is, while commands run on."""
        joint = int(np.abs(turning).argmax())
        way = math.copysign(1, turning[joint])
        if min(way * turning[joint], way * self.velocity[joint]) < moving:
            return
        table = np.array(self._recent)
        times, sent = table[:, 0], way * table[:, 1 + joint]
        # Since they last turned back, the commands have passed each angle only once.
        first = np.flatnonzero(np.diff(sent) < 0).max(initial=-1) + 1
        angle, reported_at = way * self._joints.latest[joint], now - self._joints.ages(now)[joint]
        if sent[first] < angle <= sent[-1] + 1e-6 and (
            first == 0 or now - times[first] > _ONE_WAY_S
        ):
            passed_at = float(np.interp(angle - 1e-6, sent[first:], times[first:]))
            self._lags.append(max(reported_at - passed_at, PERIOD_S))

    def _learn_sag(self, lead: np.ndarray, turning: np.ndarray, slack: float) -> None:
        """Allow for a joint that sinks under its load, which the commands must not follow down."""
        retreat = -np.sign(lead) * turning
        sinking = (np.abs(lead) > 0.9 * slack) & (retreat > _SINKING[0]) & (retreat < _SINKING[1])
        # A real sag keeps the commands at least that far ahead, and a push is further or faster.
        kept = np.clip(self._sag, np.minimum(lead, 0), np.maximum(lead, 0))
        self._sag = np.where(sinking, lead, kept) * (np.abs(lead) < _MOST_SAG)
