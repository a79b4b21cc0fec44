"""Where a head is heading."""

import math

from .thresholds import PREDICTION_S

_GAIN = 0.7
_SHORTEST_STEP_S = 0.004  # Stamps closer than this would turn noise into speed.
_STRIDE_S, _RESTLESS_S = 0.2, 1.0


class Motion:
    """A point's smoothed velocity in pixels a second, and whether it has lately been darting."""

    def __init__(self, predicts: bool) -> None:
        self._predicts, self._velocity = predicts, 0j
        self._place, self._time = 0j, -math.inf
        self._stride_from, self._stride_began, self._darted_at = 0j, -math.inf, -math.inf

    def step(self, now: float) -> complex:
        """Return how far the point should have moved since it was last seen."""
        return self._velocity * min(now - self._time, PREDICTION_S)

    def stop(self) -> None:
        """Forget the velocity."""
        self._velocity, self._time = 0j, -math.inf

    def restless(self, now: float) -> bool:
        """Tell whether the point has darted within the last second."""
        return now - self._darted_at < _RESTLESS_S

    def arrive(self, place: complex, now: float, dart: float) -> None:
        """Take the point's place. To move `dart` pixels in a fifth of a second is to dart."""
        elapsed = now - self._time
        if self._predicts and elapsed > 0:
            velocity = (place - self._place) / max(elapsed, _SHORTEST_STEP_S)
            self._velocity += _GAIN * (velocity - self._velocity)
        self._place, self._time = place, now
        if now - self._stride_began > _STRIDE_S:
            self._stride_from, self._stride_began = place, now
        elif abs(place - self._stride_from) > dart:
            self._darted_at = now
