"""When a tracker's frames should be searched."""

import math
from collections.abc import Sequence

from ..face.head_pose import HeadPose
from ..image.changes import Changes
from ..image.frame import Frame

_NEWCOMER_PERIODS = 5  # With everybody in hand, others are looked for this much less often,
_BODY_PERIODS = 20  # and a nearer person this much less if only a followed one's body has moved.
_HEAD, _BODY = 2.0, 3.5  # Half their widths, in head sizes.
_FACE_AREA = 3.5  # Square sizes that a new head changes at least; it covers about eight.
_RECEDED = 0.9  # A chosen person who has shrunk to this may have let somebody become nearer.
_EARLY_EVERY = 4  # One search in this many comes a frame early, so no pulsed light stays in step.


class SearchTimer:
    """Keeps searches a period apart, and rarer while nobody is missing."""

    def __init__(self, period_s: float) -> None:
        self._period_s, self._changes, self._count = period_s, Changes(), 0
        self._searched_at = self._looked_at = -math.inf
        self._smallest: float | None = None  # Sought by the last search for rivals.

    def hurry(self) -> None:
        """Let the next search be at once."""
        self._smallest = math.inf
        self._searched_at = self._looked_at = -math.inf

    def claim(self, now: float, frame_s: float) -> bool:
        """Tell whether to search for somebody who is missing."""
        self._smallest = None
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
        """Tell whether to search for a head of size `smallest` or more, beside those `followed`.

        One can only have come where the picture has changed since the last search.
        """
        if self._smallest is None:  # The search that found these people saw everyone.
            self._changes.since_accepted(frame)
            self._changes.accept()
            self._smallest = smallest
        if (
            now - max(self._looked_at, self._searched_at)
            < 0.95 * _NEWCOMER_PERIODS * self._period_s
        ):
            return False
        self._looked_at = now
        changed, cell = self._changes.since_accepted(frame), self._changes.cell
        bodies_too = now - self._searched_at > _BODY_PERIODS * self._period_s
        for head in followed:
            x, y, size = head.centre.real / cell, head.centre.imag / cell, head.size / cell
            reach, bottom = (
                (_HEAD * size, int(y + _HEAD * size) + 1) if bodies_too else (_BODY * size, None)
            )
            changed[
                max(int(y - _HEAD * size), 0) : bottom, max(int(x - reach), 0) : int(x + reach) + 1
            ] = False
        room_for_a_face = changed.sum() * cell**2 > _FACE_AREA * smallest**2
        due = room_for_a_face or smallest < _RECEDED * self._smallest
        if due:
            self._changes.accept()
            self._smallest = smallest
        return self._claim_if(due, now)

    def _claim_if(self, due: bool, now: float) -> bool:
        if due:
            self._searched_at, self._count = now, self._count + 1
        return bool(due)
