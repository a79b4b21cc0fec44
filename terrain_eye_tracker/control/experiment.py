"""What a second of sightings says about how the picture answers one joint.

A person moves smoothly, and a servo starts and stops sharply. With a smooth curve taken out of
both, what is left of the picture's motion is the head's, reversed and delayed:

    picture(t) = -gain * head(t - delay)

The gain is 1 for a calibrated camera on the head, 0 for a frozen one, and -1 for a wrong sign.
"""

import math
from typing import NamedTuple

import numpy as np

DELAYS = np.arange(81) * 0.01  # Every delay that is considered, in seconds.
_FEWEST, _NEWEST = 8, 13
# Between frames, a person who moves by more than this angle and speed has jumped.
_JUMP, _JUMP_SPEED = math.radians(2), math.radians(60)
_GAINS = 0.45, 1.8  # What a wrong field of view can account for.
_FAINTEST = math.radians(0.06)  # Less motion than this, as a root mean square, proves nothing.
_UNEXPLAINED = 0.1  # Of the picture's variance, at most.
_UNEXPLAINED_BACKWARD = 0.05  # Stricter, since a wrong sign stops the head for good.
_CLEAN, _CLEAR = 0.1, math.radians(0.3)
_JERK, _QUIET = math.radians(0.16), 0.25
_WIDEST_S = 0.08  # Delays that fit about as well must lie this close together.


class Outcome(NamedTuple):
    """The delay and gain, or NaN if none stands out; and the delays at which nothing answered."""

    delay_s: float
    gain: float
    silent: np.ndarray
    sure: bool = False  # Whether the silence cannot be chance.
    clean: bool = False  # Whether the fit is close enough to measure the gain by.


def since_last_jump(times: np.ndarray, bearings: np.ndarray) -> slice:
    """Return the sightings after the last jump that no delay explains; see `fit_target`."""
    steps = np.abs(np.diff(bearings)).max(0).min(0)
    (jumps,) = (steps > _JUMP + _JUMP_SPEED * np.diff(times)).nonzero()
    return slice(jumps[-1] + 1 if len(jumps) else 0, None)


def _regress(
    times: np.ndarray, picture: np.ndarray, head: np.ndarray, degree: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Return by delay the gain, the variance left and the head's; and the picture's variance."""
    smooth = np.linalg.qr(np.vander(times - times.mean(), degree + 1))[0]
    picture, head = (each - each @ smooth @ smooth.T for each in (picture, head))
    moved, seen = (head**2).mean(1) + 1e-12, float((picture**2).mean())
    gains = -(head * picture).mean(1) / moved
    return gains, np.maximum(seen - gains**2 * moved, 0), moved, seen


def _silent(picture: np.ndarray, gains: np.ndarray, moved: np.ndarray, seen: float) -> np.ndarray:
    """Return the delays at which the head jerked, and the picture showed only noise."""
    noise = (
        np.diff(picture, 3).var() / 20
    )  # Third differences have 20 times white noise's variance.
    quiet = seen - 1.5 * noise < _QUIET**2 * moved
    doubt = 2 * np.sqrt(noise / moved / len(picture))
    return (moved > _JERK**2) & quiet & (np.abs(gains) + doubt < _GAINS[0])


def examine(times: np.ndarray, picture: np.ndarray, head: np.ndarray, eager: bool) -> Outcome:
    """Compare the picture's motion (N) with the head's for each of `DELAYS` (delays, N).

    If `eager`, it does not wait for a sudden start of the person's own to leave the window.
    """
    outcome = _examine(times, picture, head)
    if eager and math.isnan(outcome.gain) and len(times) > _NEWEST:
        newest = _examine(times[-_NEWEST:], picture[-_NEWEST:], head[:, -_NEWEST:])
        if newest.gain > 0:
            return newest
    return outcome


def _examine(times: np.ndarray, picture: np.ndarray, head: np.ndarray) -> Outcome:
    if len(times) < _FEWEST:
        return Outcome(math.nan, math.nan, np.zeros(len(DELAYS), bool))
    degree = 2 if len(times) < 14 else 3
    gains, left, moved, seen = _regress(times, picture, head, degree)
    telling = moved > _FAINTEST**2
    silent = _silent(picture, gains, moved, seen)
    left = np.where(telling & (np.abs(gains) > _GAINS[0]) & (np.abs(gains) < _GAINS[1]), left, seen)
    best = int(left.argmin())
    rivals = DELAYS[left <= 2 * left[best] + 0.005 * seen]
    unexplained = _UNEXPLAINED if gains[best] > 0 else _UNEXPLAINED_BACKWARD
    if left[best] < unexplained * seen and np.ptp(rivals) <= _WIDEST_S:
        # A person who sways is followed by a head that sways, which fits at some false delay too.
        # Only at the true one does the finer detail fit as well.
        fine_gains, fine_left, _, fine_seen = _regress(times, picture, head, degree + 2)
        near = abs(int(fine_left.argmin()) - best) <= 2
        if near and fine_left[best] < 0.5 * fine_seen and fine_gains[best] * gains[best] > 0:
            clean = seen > _CLEAR**2 and abs(fine_gains[best] / gains[best] - 1) < _CLEAN
            return Outcome(float(DELAYS[best]), float(gains[best]), silent, clean=clean)
    return Outcome(math.nan, math.nan, silent)
