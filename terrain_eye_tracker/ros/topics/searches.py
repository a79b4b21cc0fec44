"""The tracker's side of the exchange with the detector: one request at a time, never waited for."""

import time
from collections.abc import Callable
from typing import NamedTuple

from geometry_msgs.msg import PolygonStamped
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ...image.frame import Frame
from ...person import EyePair
from .conversion import to_image, to_pairs

_START_UP_S = 2.0  # The detector gets this long to appear before it counts as missing.


class _Request(NamedTuple):
    header: Header
    frame: Frame
    sent_at: float


class Searches:
    """Sends frames to the detector, and hands each answer back with the frame it belongs to."""

    def __init__(self, node: Node, answered: Callable[[Frame, list[EyePair]], object]) -> None:
        self._logger, self._answered = node.get_logger(), answered
        self._requests = node.create_publisher(Image, "eyes/search_image", 1)
        node.create_subscription(PolygonStamped, "eyes/detections", self._on_answer, 5)
        self._pending: _Request | None = None
        self._started_at, self._timed_out, self.missing = time.monotonic(), False, False

    def ready(self, timeout_s: float) -> bool:
        """Tell whether a request can be sent now, and keep `missing` up to date."""
        now, listening = time.monotonic(), self._requests.get_subscription_count() > 0
        if self._pending and now - self._pending.sent_at > timeout_s:
            self._pending, self._timed_out = None, True
        missing = (self._timed_out or not listening) and now - self._started_at > _START_UP_S
        if missing and not self.missing:
            self._logger.warning("The detector does not answer; nobody new can be found")
        elif self.missing and not missing:
            self._logger.info("The detector is back")
        self.missing = missing
        return listening and not self._pending

    def ask(self, frame: Frame, header: Header) -> None:
        """Send a frame to be searched."""
        grey = frame.grey()
        self._pending = _Request(header, Frame(grey), time.monotonic())
        self._requests.publish(to_image(grey, header))

    def forget(self) -> None:
        """Drop the answer to the outstanding request, whose frame no longer applies."""
        self._pending = None

    def _on_answer(self, answer: PolygonStamped) -> None:
        if self._pending and answer.header == self._pending.header:
            frame, self._pending, self._timed_out = self._pending.frame, None, False
            self._answered(frame, to_pairs(list(answer.polygon.points)))
