"""Count a person's blinks."""

import math

from ..face.sighting import Sighting

# As shares of that person's usual openness, so that narrow eyes and a smile do not count.
_SHUT, _HALF_SHUT, _OPEN_AGAIN = 0.3, 0.7, 0.85
_LONGEST_HALF_BLINK_S = 0.2  # Lids that stay half shut for longer are a smile or a look down.
_USUAL_S = 0.4  # How soon lids that stay lowered become the usual.
_LEAST_USUAL = 0.3  # Eyes narrower than this are not seen to blink.


class Blinks:
    """A blink counts as both eyes shut, or as they open again from a quick half blink."""

    def __init__(self) -> None:
        self.count = 0
        self._usual: float | None = None
        self._open_at = self._half_shut_at = -math.inf
        self._counted, self._closed_since = False, math.inf

    def update(self, sighting: Sighting, now: float, elapsed_s: float) -> None:
        """Take a frame's eyes."""
        both_closed = sighting.closed[0] and sighting.closed[1]
        self._closed_since = min(self._closed_since, now) if both_closed else math.inf
        if not (sighting.seen[0] and sighting.seen[1]):
            return
        openness = max(sighting.openness)  # A wink is no blink.
        usual = openness if self._usual is None else self._usual
        if usual > _LEAST_USUAL:
            self._count(openness / usual, both_closed, now)
        if openness > _SHUT * usual or not both_closed:
            slower = 1 if openness > _OPEN_AGAIN * usual else 2
            usual += (1 - math.exp(-elapsed_s / (slower * _USUAL_S))) * (openness - usual)
        self._usual = usual

    def _count(self, share: float, both_closed: bool, now: float) -> None:
        if share > _OPEN_AGAIN:
            quick_dip = self._half_shut_at > self._open_at > now - _LONGEST_HALF_BLINK_S
            self.count += quick_dip and not self._counted
            self._open_at, self._counted = now, False
        elif share < _HALF_SHUT:
            self._half_shut_at = now
            if share < _SHUT and both_closed and not self._counted:
                self.count, self._counted = self.count + 1, True

    def closed_for(self, now: float) -> float:
        """Return the seconds for which both eyes have been closed."""
        return max(now - self._closed_since, 0.0)
