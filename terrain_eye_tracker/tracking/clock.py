"""Elapsed time from camera stamps, which may be zero, repeated, out of order or slipping."""

import math

_MAX_SLIP_S = 1.0  # usb_cam's stamps can slip by 0.9 s; further back, a bag has looped or sought.
_MIN_SLIP_S = 0.25  # A shorter step is a few dropped frames.
_SLIP_PERIODS = 3  # A step is only suspect if it is this many times the usual one.
# In milliseconds, a camera of up to 140 Hz steps by more than this; hardly any does in seconds.
_WRONG_UNIT_STEP, _WRONG_UNIT_FRAMES = 7.0, 3


class FrameClock:
    """A time that only moves forward: by the stamps while they are plausible.

    Where they are not, it moves by the frames' times of arrival, or without those by the usual
    frame period.

    >>> clock = FrameClock()
    >>> for stamp in (5.0, 5.04, 5.98, 6.02):  # The third slips forward by 0.9 s.
    ...     clock.advance(stamp)
    >>> round(clock.now, 2)
    0.15
    """

    def __init__(self) -> None:
        self.now = 0.0
        self._stamp: float | None = None
        self._arrival: float | None = None
        self._period: float | None = None
        self._last_step, self._huge_steps = 0.0, 0

    def jumped_back(self, stamp: float) -> bool:
        """Tell whether `stamp` starts another recording. Zero means that there is no stamp."""
        return self._stamp is not None and stamp != 0 and stamp < self._stamp - _MAX_SLIP_S

    def advance(self, stamp: float, arrival: float | None = None) -> None:
        """Move on to the frame with this stamp, which arrived at `arrival` on any steady clock.

        Raises `ValueError` for stamps that cannot be seconds.
        """
        if not math.isfinite(stamp):
            raise ValueError(f"the stamp must be a finite number of seconds, not {stamp}")
        step = stamp - self._stamp if stamp and self._stamp is not None else 0.0
        if arrival is None:
            self._check_unit(step)
        otherwise = self._period or 1 / 30
        if arrival is not None and self._arrival is not None and arrival > self._arrival:
            otherwise = arrival - self._arrival
        if step <= 0:
            self.now += otherwise
        elif self._could_be_a_slip(step):
            self.now += min(step, otherwise)
        else:
            self.now += step
            if step <= 2 * _MAX_SLIP_S:  # Longer is a pause, and says nothing of the frame rate.
                self._period = step if self._period is None else 0.9 * self._period + 0.1 * step
        self._stamp = stamp if self._stamp is None else stamp or self._stamp
        self._arrival, self._last_step = arrival, step

    def _could_be_a_slip(self, step: float) -> bool:
        """Tell whether a step is a lone long one. Two in a row are a slower camera."""
        if self._period is None:
            return False
        usual = max(self._period, self._last_step)
        return max(_MIN_SLIP_S, _SLIP_PERIODS * usual) < step < _MAX_SLIP_S + usual

    def _check_unit(self, step: float) -> None:
        if step:
            self._huge_steps = self._huge_steps + 1 if step > _WRONG_UNIT_STEP else 0
        if self._huge_steps >= _WRONG_UNIT_FRAMES:
            raise ValueError(
                f"stamps must be in seconds, but these are {step:g} apart, like milliseconds or "
                "a smaller unit. If the frames really are that far apart, also pass arrival=stamp"
            )
