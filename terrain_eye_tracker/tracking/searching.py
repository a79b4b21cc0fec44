"""When a tracker's frames should be searched."""

import math
from collections.abc import Sequence

from ..face.head_pose import HeadPose
from ..image.changes import Changes
from ..image.frame import Frame

_NEWCOMER_PERIODS = 5  # With everybody in hand, others are looked for this much less often,
_QUIET_PERIODS = 20  # and a nearer person this much less if nothing has changed.
_BODY = 2.0  # Head sizes around a followed person in which change is their own doing.
_EARLY_EVERY = 3  # One search in this many comes a frame early, so no pulsed light stays in step.


class SearchTimer:
    """Keeps searches a period apart, and rarer while nobody is missing."""

    def __init__(self, period_s: float) -> None:
        self._period_s, self._changes, self._count = period_s, Changes(), 0
        self._searched_at = self._looked_at = -math.inf

    def hurry(self) -> None:
        """Let the next search be at once."""
        self._searched_at = self._looked_at = -math.inf

    def claim(self, now: float, frame_s: float) -> bool:
        """Tell whether to search for somebody who is missing."""
        early = frame_s if self._count % _EARLY_EVERY == 1 else 0.0
        return self._claim_if(now - self._searched_at + early >= 0.95 * self._period_s, now)

    def claim_for_newcomers(self, now: float) -> bool:
        """Tell whether to search for somebody to fill a free seat."""
        return self._claim_if(
            now - self._searched_at >= 0.95 * _NEWCOMER_PERIODS * self._period_s, now
        )

    def claim_for_rivals(
        self, now: float, frame: Frame, followed: Sequence[HeadPose], smallest: float
    ) -> bool:
        """Tell whether to search for a head of size `smallest` or more, beside those `followed`."""
        if (
            now - max(self._looked_at, self._searched_at)
            < 0.95 * _NEWCOMER_PERIODS * self._period_s
        ):
            return False
        self._looked_at = now
        changed, cell = self._changes.since_accepted(frame), self._changes.cell
        self._changes.accept()
        for head in followed:
            x, y, reach = head.centre.real / cell, head.centre.imag / cell, _BODY * head.size / cell
            changed[
                max(int(y - reach), 0) : int(y + 2 * reach),
                max(int(x - reach), 0) : int(x + reach) + 1,
            ] = False
        room_for_a_face = changed.sum() * cell**2 > 1.5 * smallest**2
        return self._claim_if(
            room_for_a_face or now - self._searched_at > _QUIET_PERIODS * self._period_s, now
        )

    def _claim_if(self, due: bool, now: float) -> bool:
        if due:
            self._searched_at, self._count = now, self._count + 1
        return bool(due)
