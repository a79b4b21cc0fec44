"""Where a head is heading."""

import math

from .thresholds import PREDICTION_S

_GAIN = 0.7
_SHORTEST_STEP_S = 0.004  # Stamps closer than this would turn noise into speed.


class Motion:
    """A point's smoothed velocity, in pixels a second."""

    def __init__(self, predicts: bool) -> None:
        self._predicts, self._velocity = predicts, 0j
        self._place, self._time = 0j, -math.inf

    def step(self, now: float) -> complex:
        """Return how far the point should have moved since it was last seen."""
        return self._velocity * min(now - self._time, PREDICTION_S)

    def arrive(self, place: complex, now: float) -> None:
        """Take the point's place at this time."""
        elapsed = now - self._time
        if self._predicts and elapsed > 0:
            velocity = (place - self._place) / max(elapsed, _SHORTEST_STEP_S)
            self._velocity += _GAIN * (velocity - self._velocity)
        self._place, self._time = place, now
