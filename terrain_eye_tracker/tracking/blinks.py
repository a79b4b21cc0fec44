"""Count a person's blinks."""

import math

from ..face.sighting import Sighting

# As shares of that person's usual openness, so that narrow eyes and a smile do not count.
_SHUT, _HALF_SHUT, _OPEN_AGAIN = 0.3, 0.6, 0.85
# Lids that take longer to shut, or stay half shut for longer, are a smile or a look down.
_SHUTTING_S, _HALF_BLINK_S = 0.28, 0.45
_USUAL_S = 0.5  # How soon lids that stay lowered become the usual.
_LEAST_USUAL = 0.4  # Eyes narrower than this are not seen to blink.
# A small or squinting eye's openness wavers from frame to frame. A blink must dip by many times
# that. Single steps count only up to a limit, so that blinks themselves add little.
_CLEAR_OF_WAVER, _MOST_WAVER, _WAVER_GAIN = 7.0, 0.2, 0.04


class Blinks:
    """A blink counts as both eyes shut, or as they open again from a quick half blink."""

    def __init__(self) -> None:
        self.count = 0
        self._usual: float | None = None
        self._last, self._waver = 1.0, 0.03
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
            self._count(openness, usual, now, elapsed_s)
        if not self._counted:
            self._waver += _WAVER_GAIN * (
                min(abs(openness - self._last), _MOST_WAVER) - self._waver
            )
        if not (both_closed and self._counted):
            usual += (1 - math.exp(-elapsed_s / _USUAL_S)) * (openness - usual)
        self._usual, self._last = usual, openness

    def _count(self, openness: float, usual: float, now: float, elapsed_s: float) -> None:
        since_open = now - self._open_at
        if openness > _OPEN_AGAIN * usual:
            half_blink = self._half_shut_at > self._open_at and since_open < _HALF_BLINK_S
            self.count += half_blink and not self._counted
            self._open_at, self._counted = now, False
        elif openness < _HALF_SHUT * usual and usual - openness > _CLEAR_OF_WAVER * self._waver:
            self._half_shut_at = now
            quick = since_open < max(_SHUTTING_S, 1.5 * elapsed_s)
            if quick and openness < _SHUT * usual and not self._counted:
                self.count, self._counted = self.count + 1, True

    def blinking(self, now: float, longest_s: float) -> bool:
        """Tell whether closed eyes shut as in a blink, and not too long ago."""
        return self._counted and now - self._closed_since <= longest_s
