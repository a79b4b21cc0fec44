"""The depth image that goes with a colour frame, if it has come in time."""

import time
from collections import deque
from typing import Any

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header

from ...image.encodings import depth_from_compressed, depth_from_image, stamp_seconds
from ...image.frame import ImageError
from .subscriptions import ImageInput

_KEPT = 8  # Depth may run this many frames ahead of colour.
_MATCH_S = 0.05  # At 30 Hz the frame before will do; an older one shows the head elsewhere.
_STALE_S = 1.0  # By arrival, since stuck stamps would match for ever.


class DepthInput:
    """Keeps the last few depth images. Nothing ever waits for one."""

    def __init__(self, node: Node, topic: str) -> None:
        self._logger = node.get_logger()
        self._recent: deque[Any] = deque(maxlen=_KEPT)
        self.images = ImageInput(node, topic, "raw", self._recent.append)
        self.condition = "missing"

    def beside(self, header: Header) -> np.ndarray | None:
        """Return the depth taken with the image of this header, and set `condition`."""
        self.images.poll()
        if time.monotonic() - self.images.arrived_at > _STALE_S:
            self._recent.clear()
        if not self._recent:
            self.condition = "missing"
            return None
        stamp = stamp_seconds(header.stamp)

        def apart_s(message: Any) -> float:
            return abs(stamp_seconds(message.header.stamp) - stamp)

        nearest = min(reversed(self._recent), key=apart_s)
        if apart_s(nearest) > _MATCH_S:
            self.condition = "late"
            return None
        try:
            depth = (depth_from_compressed if self.images.compressed else depth_from_image)(nearest)
        except ImageError as error:
            self.condition = str(error)
            self._logger.error(f"Bad depth image: {error}", throttle_duration_sec=10)
            return None
        if nearest.header.frame_id != header.frame_id:
            self._logger.warning(
                f"Depth is in the frame {nearest.header.frame_id!r} and colour in "
                f"{header.frame_id!r}; depth_topic must be aligned to the colour image",
                once=True,
            )
        self.condition = "ok"
        return depth
