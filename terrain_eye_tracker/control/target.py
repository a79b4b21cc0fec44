"""Where the person is heading, from their recent bearings."""

import math
from typing import NamedTuple

import numpy as np

_WINDOW_S, _FEWEST = 0.4, 4
_RECENT_S = 0.15  # Sightings that span less than this tell nothing about speed.
_PLACE_S = 0.09
# Slower than the first is a glance or noise; faster than the second is believed in full.
_SLOW, _FAST = math.radians(3), math.radians(9)
_LEEWAY = 1.3  # The rougher speeds only overrule the fitted one when they are this much lower.


class Target(NamedTuple):
    """Bearings and velocities at the time of the newest sighting, each (2, delays)."""

    bearing: np.ndarray
    velocity: np.ndarray


def _slope(times: np.ndarray, bearings: np.ndarray) -> np.ndarray:
    centred = times - times.mean()
    return bearings @ centred / max(centred @ centred, 1e-9)


def _without_largest_step(times: np.ndarray, bearings: np.ndarray) -> np.ndarray:
    """Return the mean velocity but for the fastest step, so that one jump is no motion."""
    steps, gaps = np.diff(bearings), np.maximum(np.diff(times), 1e-3)
    fastest = np.abs(steps / gaps).argmax(-1)
    step = np.take_along_axis(steps, fastest[..., None], -1)[..., 0]
    return (steps.sum(-1) - step) / (gaps.sum() - gaps[fastest])


def fit_target(times: np.ndarray, bearings: np.ndarray) -> Target:
    """Fit a line to the newest of `bearings`, which are (2, delays, N).

    Leading a person who has stopped is what overshoots, so the line's slope is believed only as
    far as the very latest motion bears it out.
    """

    def newest(span_s: float, fewest: int) -> tuple[np.ndarray, np.ndarray]:
        count = max(int((times >= times[-1] - span_s).sum()), fewest)
        return times[-count:] - times[-1], bearings[..., -count:]

    window, velocity = newest(_WINDOW_S, _FEWEST), np.zeros(bearings.shape[:-1])
    if len(window[0]) >= _FEWEST and np.ptp(window[0]) >= _RECENT_S:
        velocity = _slope(*window)
        for rough in (_without_largest_step(*window), _slope(*newest(_RECENT_S, 2))):
            bound = _LEEWAY * rough
            velocity = np.clip(velocity, np.minimum(bound, 0), np.maximum(bound, 0))
        velocity *= np.interp(np.hypot(*velocity), (_SLOW, _FAST), (0, 1))
    ago, places = newest(_PLACE_S, 1)
    return Target(places.mean(-1) - velocity * ago.mean(), velocity)
