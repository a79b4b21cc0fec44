"""Elapsed time from camera stamps, which may be zero, repeated, out of order or offset."""

import math

JUMP_BACK_S = 1.0  # usb_cam's stamps can slip by 0.9 s; further back, a bag has looped or sought.


class FrameClock:
    """A time that only moves forward: by the stamps while they do, else by a usual frame period."""

    def __init__(self) -> None:
        self.now = 0.0
        self._stamp: float | None = None
        self._period = 1 / 30

    def jumped_back(self, stamp: float) -> bool:
        """Tell whether `stamp` starts another recording. Zero means that there is no stamp."""
        return self._stamp is not None and stamp != 0 and stamp < self._stamp - JUMP_BACK_S

    def advance(self, stamp: float) -> None:
        """Move on to the frame with this stamp."""
        if not math.isfinite(stamp):
            raise ValueError(f"the stamp must be a finite number of seconds, not {stamp}")
        last = stamp if self._stamp is None else self._stamp
        elapsed = stamp - last if stamp else 0.0
        if 0 < elapsed < 0.25:
            self._period += 0.1 * (elapsed - self._period)
        self.now += elapsed if elapsed > 0 else self._period
        self._stamp = stamp or last
