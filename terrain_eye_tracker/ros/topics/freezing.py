"""Tells a driver that repeats its last message from a camera that looks at a still scene."""

from typing import Any

import numpy as np

_FROZEN_S = 1.0


class Freezing:
    """Watches for the same bytes under the same stamp."""

    def __init__(self) -> None:
        self._last: Any = None
        self._changed_at = 0.0

    def notice(self, message: Any, now: float) -> bool:
        """Take the next image, and tell whether nothing has changed for a second."""
        last, self._last = self._last, message
        same_stamp = last is not None and last.header.stamp == message.header.stamp
        if not (same_stamp and np.array_equal(last.data, message.data)):
            self._changed_at = now
        return now - self._changed_at >= _FROZEN_S
