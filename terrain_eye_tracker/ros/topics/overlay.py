"""`eyes/debug_image`, which shows the true state with or without frames."""

import textwrap

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ...drawing.overlay import STATE_COLOURS, draw_result
from ...drawing.pen import caption
from ...image.frame import Frame
from ...person import TrackResult
from .conversion import to_image

_BLANK_WIDTH, _BLANK_GREY = 640, 40


class Overlay:
    """Draws only while somebody looks."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(Image, "eyes/debug_image", 1)
        self._aspect = 3 / 4

    def show(
        self, header: Header, frame: Frame | None, result: TrackResult, detail: str, mirrored: bool
    ) -> None:
        """Publish the annotated frame. Without one, the state and its cause fill a blank."""
        if frame:
            self._aspect = frame.height / frame.width
        if not self._publisher.get_subscription_count():
            return
        if frame is None:
            height = round(_BLANK_WIDTH * min(max(self._aspect, 0.5), 2))
            frame = Frame(np.full((height, _BLANK_WIDTH), _BLANK_GREY, np.uint8))
        image, scale = draw_result(frame, result, mirrored), frame.width / 1200
        for row, line in enumerate(textwrap.wrap(detail, 62)):
            place = 6, frame.height / 3 + 44 * scale * row
            caption(image, line, place, STATE_COLOURS[result.state], scale)
        self._publisher.publish(to_image(image, header))
