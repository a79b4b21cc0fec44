"""A new head is followed for a while, unannounced, if it may be clutter or somebody known."""

import math

from ..face.head_pose import HeadPose
from . import thresholds as limit

_RECOGNISABLE = math.cos(math.radians(limit.COMPARABLE_DEG))  # Of the direction, toward the camera.


class Trial:
    """Gathers a head's odds over frames."""

    def __init__(
        self, pair_odds: float, sure: bool, now: float, may_be_known: bool, just_here: bool
    ) -> None:
        """A `sure` pair needs no witnesses. A head that `may_be_known` gets time to face us.

        If somebody missing was `just_here`, it gets that time even if it does face us.
        """
        self._bonus, self._real, self._began_at = (
            min(max(pair_odds, 0.0), limit.MOST_FROM_THE_PAIR),
            sure,
            now,
        )
        self._wait_s = limit.RECOGNITION_WAIT_S if may_be_known or just_here else 0.0
        self._just_here = just_here
        self._odds: list[float] = []

    @property
    def real(self) -> bool:
        """Whether enough frames have agreed that there is a head."""
        return self._real

    def hear(self, head: HeadPose, odds: float, now: float) -> bool:
        """Take a frame's measurement, and tell whether the trial is passed."""
        self._odds.append(odds)
        mean = sum(self._odds) / len(self._odds)
        self._real |= (
            len(self._odds) >= limit.TRIAL_FRAMES and mean + self._bonus > limit.TRIAL_PASSED
        )
        recognisable = head.ahead_toward > _RECOGNISABLE and not self._just_here
        return self._real and (recognisable or now - self._began_at >= self._wait_s)

    @property
    def failed(self) -> bool:
        """Whether it has had its frames, and they did not agree."""
        return not self._real and len(self._odds) >= 2 * limit.TRIAL_FRAMES
