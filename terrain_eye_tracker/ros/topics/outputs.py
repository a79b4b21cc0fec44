"""The tracker's result topics. A message is built only while somebody reads it."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool, Header
from visualization_msgs.msg import MarkerArray

from ...messages import cdr
from ...messages.results import (
    BOOL,
    LATCHED_TOPICS,
    RESULT_TOPICS,
    TRANSFORMS,
    flags,
    result_messages,
)
from ...person import TrackResult
from .conversion import message_type
from .markers import markers


class Outputs:
    """Publishes results, reliably. `frame_name` names the frame of a person's face or gaze."""

    def __init__(self, node: Node, frame_name: Callable[[str, int], str]) -> None:
        self._frame_name = frame_name
        self._results = {
            topic: node.create_publisher(message_type(kind), topic, 10)
            for topic, kind in RESULT_TOPICS.items()
        }
        try:
            self._results["/tf"] = node.create_publisher(message_type(TRANSFORMS), "/tf", 100)
        except ImportError:
            node.get_logger().info("tf2_msgs is not installed, so faces get no frames on /tf")
        self._latched = {
            topic: node.create_publisher(
                Bool, topic, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            )
            for topic in LATCHED_TOPICS
        }
        self._markers = node.create_publisher(MarkerArray, "eyes/markers", 1)
        self._flags = dict.fromkeys(LATCHED_TOPICS, False)
        self._send_flags(self._flags)

    def publish(
        self, header: Header, result: TrackResult, notes: dict[str, object], of_a_frame: bool
    ) -> None:
        """Publish a result. Without a frame behind it, there is only a state to tell."""
        topics = self._results if of_a_frame else ["eyes/status"]
        read = [topic for topic in topics if self._results[topic].get_subscription_count()]
        for topic, data in result_messages(
            cdr.write, read, header, result, notes, self._frame_name
        ):
            self._results[topic].publish(cdr.LITTLE_ENDIAN + data)
        self._send_flags(dict(flags(result).items() - self._flags.items()))
        if header.frame_id and self._markers.get_subscription_count():
            self._markers.publish(markers(header, result))

    def lower_flags(self) -> None:
        """Say that nobody is tracked, and nobody is in contact."""
        self._send_flags({topic: False for topic, raised in self._flags.items() if raised})

    def repeat_flags(self) -> None:
        """Publish the latched topics again, as a sign of life."""
        read = [topic for topic, each in self._latched.items() if each.get_subscription_count()]
        self._send_flags({topic: self._flags[topic] for topic in read})

    def _send_flags(self, values: dict[str, bool]) -> None:
        for topic, value in values.items():
            self._flags[topic] = value
            self._latched[topic].publish(cdr.LITTLE_ENDIAN + cdr.write(BOOL, data=value))
