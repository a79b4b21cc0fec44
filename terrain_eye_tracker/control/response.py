"""What is known of the camera on the head: its delay, and whether it answers at all."""

import math
import statistics
from collections import deque

import numpy as np

from .experiment import DELAYS, Outcome

_MARGIN_S = 0.012  # The delay is never taken to be known better than this.
_KEPT = 15
_SILENCES = 2  # One quiet window may be chance.
_GAIN_DOUBT = 0.06  # A gain this near 1 is 1.


class Response:
    """Gathers the outcomes of experiments. Arrays of two are for pan and tilt."""

    def __init__(self) -> None:
        self.delay_s = math.nan  # From capture to a point's arrival; NaN until it is known.
        self.gain = 1.0  # How much the picture overstates angles, as with a wrong field of view.
        self.answered = np.zeros(2, bool)
        self.backward = np.zeros(2, bool)  # The picture moved with the joint, not against it.
        self._silent = np.zeros((2, len(DELAYS)), int)
        self._findings: deque[tuple[float, float]] = deque(maxlen=_KEPT)  # Delay, and age.
        self._gains: deque[float] = deque(maxlen=_KEPT)

    def take(self, joint: int, outcome: Outcome, age_s: float) -> None:
        """Take an outcome, from sightings whose stamps made them `age_s` old."""
        self._silent[joint] += outcome.silent * (_SILENCES if outcome.sure else 1)
        if outcome.gain > 0:
            self._findings.append((outcome.delay_s, age_s))
            self.delay_s = statistics.median(delay for delay, _ in self._findings)
            if outcome.clean:
                self._measure_gain(outcome.gain)
            self.answered[joint], self.backward[joint], self._silent[:] = True, False, 0
        elif outcome.gain < 0 and not self.answered[joint]:
            self.backward[joint] = True

    @property
    def settled(self) -> bool:
        """Whether the delay has been found often enough that the next finding can wait."""
        return len(self._findings) == _KEPT

    def _measure_gain(self, gain: float) -> None:
        self._gains.append(gain)
        if len(self._gains) >= _KEPT // 3:  # The start of a move does not tell gain from delay.
            excess = float(np.clip(1, *np.percentile(self._gains, (20, 80)))) - 1
            belief = np.interp(abs(excess), (_GAIN_DOUBT, 2 * _GAIN_DOUBT), (0, 1))
            self.gain = 1 + excess * float(belief)

    def possible(self, age_s: float) -> np.ndarray:
        """Return which of `DELAYS` may be the true one, now that stamps are `age_s` old."""
        if not self._findings:
            return np.ones(len(DELAYS), bool)
        delays, ages = np.array(self._findings).T
        # If the stamps have aged since, either they slipped or the delay grew with them.
        grown = delays + age_s - ages
        grown = grown[(grown >= 0) & (grown <= DELAYS[-1])]
        low, high = np.percentile(np.concatenate([delays, grown]), (20, 80))
        return np.abs(DELAYS - (low + high) / 2) <= (high - low) / 2 + _MARGIN_S

    def is_silent(self, possible: np.ndarray) -> bool:
        """Tell whether, at every possible delay, some joint has moved without an answer."""
        return bool((self._silent.max(0) >= _SILENCES)[possible].all())

    def excuse(self, joints: np.ndarray) -> None:
        """Forget the silence of these joints, which have brought the person to the middle."""
        self._silent[joints] = 0

    def doubt(self) -> None:
        """Forget the delay and the silence, so that both are found afresh."""
        self._findings.clear()
        self.delay_s = math.nan
        self._silent[:] = 0
