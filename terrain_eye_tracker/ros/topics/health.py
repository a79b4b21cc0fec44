"""The tracker's `/diagnostics`."""

import time

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from std_msgs.msg import Header

from ...messages import cdr
from ...messages.results import DIAGNOSTICS, status
from ...person import State
from .subscriptions import ImageInput


class Health:
    """Collects each frame's cost and age, and reports them for the time since the last report."""

    def __init__(self, node: Node, images: ImageInput) -> None:
        self._node, self._images = node, images
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._since, self._counted, self._costs = time.monotonic(), 0, list[float]()
        self._age_s, self.bad_frames = 0.0, 0

    def processed(self, cost_s: float, stamp: float) -> None:
        """Note a frame's processing time and stamp."""
        if not self._costs:  # Reading the ROS clock is slow enough to do only once a report.
            self._age_s = self._node.get_clock().now().nanoseconds * 1e-9 - stamp
        self._costs.append(cost_s)

    def report(self, state: State, notes: dict[str, object]) -> None:
        """Publish and start a new period."""
        now, images, costs = time.monotonic(), self._images, self._costs or [0.0]
        counted = images.received + images.dropped
        values = {
            "input_rate_hz": f"{(counted - self._counted) / (now - self._since):.1f}",
            "frames_received": images.received,
            "frames_dropped": images.dropped,
            "frames_bad": self.bad_frames,
            "processing_ms": f"{1e3 * sum(costs) / len(costs):.2f}",
            "processing_max_ms": f"{1e3 * max(costs):.2f}",
            "frame_age_ms": f"{1e3 * self._age_s:.1f}",
        }
        if self._publisher.get_subscription_count():
            header = Header(stamp=self._node.get_clock().now().to_msg())
            name = f"{self._node.get_fully_qualified_name()}: eyes"
            report = status(cdr.write, header, name, state, values | notes)
            data = cdr.write(DIAGNOSTICS, header=header, status=[report])
            self._publisher.publish(cdr.LITTLE_ENDIAN + data)
        self._since, self._counted, self._costs = now, counted, []
