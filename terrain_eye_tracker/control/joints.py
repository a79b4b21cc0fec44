"""Where the joints have been. Angles are radians, and times are on one steady clock."""

import math

import numpy as np

SILENCE_S = 0.5  # A tracker or a joint that is quiet for this long is taken for dead.
_SHORTEST_GAP_S, _KEPT = 0.004, 1000  # At least four seconds.


class Joints:
    """The recent angles of pan, tilt and roll, each of which may report on its own."""

    def __init__(self) -> None:
        self._times = np.full((3, _KEPT), -math.inf)
        self._angles = np.zeros((3, _KEPT))

    def add(self, time: float, angles: tuple[float, float, float]) -> None:
        """Take the angles at `time`. A joint that did not report has NaN."""
        for times, past, angle in zip(self._times, self._angles, angles, strict=True):
            if not abs(angle) < 100 or time < times[-1] + _SHORTEST_GAP_S:
                continue
            if time - times[-1] > SILENCE_S:  # What it did meanwhile is unknown.
                times[:], past[:] = time - _SHORTEST_GAP_S * np.arange(_KEPT, 0, -1), angle
            times[:-1], past[:-1] = times[1:], past[1:]
            times[-1], past[-1] = time, angle

    @property
    def latest(self) -> np.ndarray:
        """Pan and tilt as last reported."""
        return self._angles[:2, -1].copy()

    def ages(self, now: float) -> np.ndarray:
        """Return how long ago pan and tilt reported; infinite if they never have."""
        return now - self._times[:2, -1]

    def speeds(self, span_s: float = 0.03) -> np.ndarray:
        """Return how fast pan and tilt turned in the time up to their last reports."""
        before = [
            np.interp(times[-1] - span_s, times, past)
            for times, past in zip(self._times[:2], self._angles[:2], strict=True)
        ]
        return (self.latest - before) / span_s

    def at(self, when: np.ndarray) -> np.ndarray:
        """Return pan, tilt and roll at an array of times, along a new first axis."""
        return np.array(
            [
                np.interp(when, times, past) if times[-1] > -math.inf else np.zeros(when.shape)
                for times, past in zip(self._times, self._angles, strict=True)
            ]
        )
