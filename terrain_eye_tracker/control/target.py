"""Where the person is heading, from recent bearings in the body's frame."""

import math
from collections import deque

import numpy as np

_WINDOW_S = 0.4
_SHORTEST_SPAN_S = 0.15  # Fewer sightings than this tell nothing about speed.
_JUMP = math.radians(5)  # A sighting this far from the prediction starts a new estimate.
# Slower than the first is a glance or noise; faster than the second is believed in full.
_SLOW, _FAST = math.radians(3), math.radians(9)


class Target:
    """A straight line fitted to the last fraction of a second."""

    def __init__(self) -> None:
        self._sightings: deque[tuple[float, float, float]] = deque(maxlen=100)
        self._time, self._bearing, self.velocity = 0.0, np.zeros(2), np.zeros(2)

    def add(self, time: float, bearing: np.ndarray) -> None:
        """Take the yaw and pitch at which the person was at `time`."""
        sightings = self._sightings
        if np.abs(bearing - self.at(time)).max() > _JUMP:
            sightings.clear()
        sightings.append((time, bearing[0], bearing[1]))
        while abs(sightings[0][0] - time) > _WINDOW_S:
            sightings.popleft()
        table = np.array(sightings)
        middle = table.mean(0)
        times, bearings = table[:, 0] - middle[0], table[:, 1:] - middle[1:]
        self._time, self._bearing, self.velocity = time, bearing, np.zeros(2)
        if np.ptp(times) >= _SHORTEST_SPAN_S:
            slope = times @ bearings / (times @ times)
            self._bearing = middle[1:] + slope * (time - middle[0])
            self.velocity = slope * np.interp(math.hypot(*slope), (_SLOW, _FAST), (0, 1))

    def at(self, time: float, share: float = 1.0) -> np.ndarray:
        """Return the bearing at `time`, leading by `share` of the motion since it was seen."""
        return self._bearing + share * self.velocity * (time - self._time)
