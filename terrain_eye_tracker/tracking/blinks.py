"""Count a person's blinks."""

import math

from ..face.sighting import Sighting

# As shares of that person's usual openness, so that narrow eyes and a smile do not count.
_SHUT, _OPEN_AGAIN = 0.3, 0.6
_USUAL_S = 0.4  # How soon lids that stay lowered become the usual.
_LEAST_USUAL = 0.25  # Eyes narrower than this are not seen to blink.


class Blinks:
    """A blink is counted as both eyes shut, and they must open again before the next."""

    def __init__(self) -> None:
        self.count = 0
        self._usual: float | None = None
        self._shut, self._closed_since = False, math.inf

    def update(self, sighting: Sighting, now: float, elapsed_s: float) -> None:
        """Take a frame's eyes."""
        both_closed = sighting.closed[0] and sighting.closed[1]
        self._closed_since = min(self._closed_since, now) if both_closed else math.inf
        if not (sighting.seen[0] and sighting.seen[1]):
            return
        openness = max(sighting.openness)  # A wink is no blink.
        usual = openness if self._usual is None else self._usual
        if self._shut:
            self._shut = openness < _OPEN_AGAIN * usual
        elif openness < _SHUT * usual and usual > _LEAST_USUAL:
            self._shut, self.count = True, self.count + 1
        if not both_closed:
            usual += (1 - math.exp(-elapsed_s / _USUAL_S)) * (openness - usual)
        self._usual = usual

    def closed_for(self, now: float) -> float:
        """Return the seconds for which both eyes have been closed."""
        return max(now - self._closed_since, 0.0)
