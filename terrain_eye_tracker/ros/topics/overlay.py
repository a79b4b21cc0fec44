"""`eyes/debug_image`, which shows the true state with or without frames."""

import textwrap

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ...drawing.overlay import STATE_COLOURS, draw_result
from ...drawing.pen import caption
from ...image.frame import Frame
from ...person import Reason, TrackResult
from .conversion import to_image

_BLANK_SHAPE, _BLANK_GREY = (480, 640), 40


class Overlay:
    """Draws only while somebody looks."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(Image, "eyes/debug_image", 1)
        self._last: Frame | None = None

    def show(
        self, header: Header, frame: Frame | None, result: TrackResult, detail: str, mirrored: bool
    ) -> None:
        """Publish the annotated frame. Without one, the last is shown grey and dim."""
        read = self._publisher.get_subscription_count()
        if not read or result.reason is Reason.DISABLED:
            self._last = None
        if not read:
            return
        if frame:
            self._last = frame
        elif self._last:
            frame = Frame(self._last.grey() // 2)
        else:
            frame = Frame(np.full(_BLANK_SHAPE, _BLANK_GREY, np.uint8))
        image, scale = draw_result(frame, result, mirrored), frame.width / 1200
        for row, line in enumerate(textwrap.wrap(detail, 62)):
            place = 6, 0.75 * frame.height + 44 * scale * row
            caption(image, line, place, STATE_COLOURS[result.state], scale)
        self._publisher.publish(to_image(image, header))
