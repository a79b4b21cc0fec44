"""Where a stream's picture has changed, told from a thumbnail."""

import cv2
import numpy as np

from .frame import Frame
from .patches import shrunken

_CELLS = 32  # Along the shorter side.
_NOTICED = 10  # Grey levels. Fewer would take noise for change; more would miss a dim face.


class Changes:
    """Compares frames with the last one that was accepted."""

    def __init__(self) -> None:
        self._accepted = self._latest = np.zeros((0, 0), np.uint8)
        self.cell = 1.0  # In the frame's pixels.

    def since_accepted(self, frame: Frame) -> np.ndarray:
        """Return which cells of this frame differ; at first, all of them."""
        self.cell = max(min(frame.width, frame.height) / _CELLS, 1.0)
        self._latest = shrunken(frame, self.cell)
        if self._latest.shape != self._accepted.shape:
            return np.ones(self._latest.shape, bool)
        return cv2.absdiff(self._latest, self._accepted) > _NOTICED

    def accept(self) -> None:
        """Compare with the latest frame from now on."""
        self._accepted = self._latest
