"""`eyes/terrain_image`: what the chosen person's eyes are being matched in."""

from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ...drawing.matches import draw_match
from ...person import State, TrackResult
from ...tracking.tracker import EyeTracker
from .conversion import to_image


class Terrain:
    """Publishes the picture in TRACKING, while somebody reads it."""

    def __init__(self, node: Node, tracker: EyeTracker) -> None:
        self._tracker = tracker
        self._publisher = node.create_publisher(Image, "eyes/terrain_image", 1)

    def show(self, header: Header, result: TrackResult) -> None:
        """Publish for the frame that gave `result`."""
        wanted = result.state is State.TRACKING and self._publisher.get_subscription_count()
        if wanted and (view := self._tracker.terrain_view()):
            self._publisher.publish(to_image(draw_match(view), header))
