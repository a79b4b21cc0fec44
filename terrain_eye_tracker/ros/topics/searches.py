"""The tracker's side of the exchange with the detector: one request at a time, never waited for."""

import time
from collections import deque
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
_KEPT = 5  # Unanswered frames, whose answers may yet come.
_MAX_BACK_OFF_S = 3.0  # Also the longest wait to notice that a cut link is whole again.
_LIMIT = " spacing>="  # An image has no other field in which a request could say this.


def smallest_asked(header: Header) -> float:
    """Return the least eye spacing in pixels that a request asks for, or 0."""
    _, limited, number = header.frame_id.rpartition(_LIMIT)
    return float(number) if limited and number.isdecimal() else 0.0


class _Request(NamedTuple):
    header: Header
    frame: Frame
    sent_at: float


class Searches:
    """Sends frames to the detector, and hands each answer back with the frame it belongs to.

    A request that times out is followed by another, after twice the wait each time. A late answer
    is still used, and teaches how long this detector needs.
    """

    def __init__(self, node: Node, answered: Callable[[Frame, list[EyePair]], object]) -> None:
        self._logger, self._answered = node.get_logger(), answered
        self._requests = node.create_publisher(Image, "eyes/search_image", 1)
        node.create_subscription(PolygonStamped, "eyes/detections", self._on_answer, 5)
        self._unanswered: deque[_Request] = deque(maxlen=_KEPT)
        self._waiting, self._patience_s, self._listeners = False, 0.0, 0
        self._started_at, self._timed_out, self.missing = time.monotonic(), False, False

    def ready(self, timeout_s: float) -> bool:
        """Tell whether a request can be sent now, and keep `missing` up to date."""
        now, listeners = time.monotonic(), self._requests.get_subscription_count()
        if listeners > self._listeners:  # A detector that has just started is asked soon.
            self._patience_s = 0.0
        self._listeners, wait_s = listeners, max(timeout_s, self._patience_s)
        if self._waiting and now - self._unanswered[-1].sent_at > wait_s:
            self._waiting, self._timed_out = False, True
            self._patience_s = min(2 * wait_s, _MAX_BACK_OFF_S)
        missing = (self._timed_out or not listeners) and now - self._started_at > _START_UP_S
        if missing and not self.missing:
            self._logger.warning("The detector does not answer; nobody new can be found")
        elif self.missing and not missing:
            self._logger.info("The detector is back")
        self.missing = missing
        return listeners > 0 and not self._waiting

    def ask(self, frame: Frame, header: Header, smallest_px: float) -> None:
        """Send a frame to be searched, for eyes at least `smallest_px` apart if that is not 0."""
        if smallest_px:
            header = Header(
                stamp=header.stamp, frame_id=f"{header.frame_id}{_LIMIT}{smallest_px:.0f}"
            )
        grey = frame.grey()
        self._unanswered.append(_Request(header, Frame(grey), time.monotonic()))
        self._waiting = True
        self._requests.publish(to_image(grey, header))

    def forget(self) -> None:
        """Drop the answers to the outstanding requests, whose frames no longer apply."""
        self._unanswered.clear()
        self._waiting = False

    def _on_answer(self, answer: PolygonStamped) -> None:
        if not any(request.header == answer.header for request in self._unanswered):
            return
        # Those before it were skipped. Among equal headers, the last is the likeliest.
        while any(request.header == answer.header for request in self._unanswered):
            request = self._unanswered.popleft()
        self._waiting, self._timed_out = self._waiting and bool(self._unanswered), False
        self._patience_s = 2 * (time.monotonic() - request.sent_at)
        self._answered(request.frame, to_pairs(list(answer.polygon.points)))
