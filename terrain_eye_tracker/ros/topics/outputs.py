"""The tracker's result topics. A message is built only while somebody reads it."""

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, Header
from visualization_msgs.msg import MarkerArray

from ...drawing.overlay import draw_result
from ...image.frame import Frame
from ...messages.results import RESULT_TOPICS, result_messages
from ...person import State, TrackResult
from .conversion import make, message_type, to_image
from .markers import markers


class Outputs:
    """Publishes results, reliably."""

    def __init__(self, node: Node) -> None:
        self._results = {
            topic: node.create_publisher(message_type(kind), topic, 10)
            for topic, kind in RESULT_TOPICS.items()
        }
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._tracking = node.create_publisher(Bool, "eyes/tracking", latched)
        self._markers = node.create_publisher(MarkerArray, "eyes/markers", 1)
        self._debug = node.create_publisher(Image, "eyes/debug_image", 1)
        self._usable = False
        self.repeat_tracking()

    def publish(
        self,
        header: Header,
        result: TrackResult,
        notes: dict[str, object],
        of_a_frame: bool,
    ) -> None:
        """Publish a result. Without a frame behind it, there is only a state to tell."""
        topics = self._results if of_a_frame else ["eyes/status"]
        read = [topic for topic in topics if self._results[topic].get_subscription_count()]
        for topic, message in result_messages(make, read, header, result, notes):
            self._results[topic].publish(message)
        self.set_tracking(result.state in (State.TRACKING, State.COASTING))
        if header.frame_id and self._markers.get_subscription_count():
            self._markers.publish(markers(header, result))

    def show(self, header: Header, frame: Frame, result: TrackResult) -> None:
        """Publish the annotated frame."""
        if self._debug.get_subscription_count():
            self._debug.publish(to_image(draw_result(frame, result), header))

    def set_tracking(self, usable: bool) -> None:
        """Publish `eyes/tracking` if it has changed."""
        if usable != self._usable:
            self._usable = usable
            self.repeat_tracking()

    def repeat_tracking(self) -> None:
        """Publish `eyes/tracking`, as a sign of life."""
        self._tracking.publish(Bool(data=self._usable))
