"""Between rclpy messages and the core's types."""

import array
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ...image.encodings import frame_from_compressed, frame_from_image
from ...image.frame import Frame
from ...person import EyePair
from .wire import RawCompressedImage, RawImage


@cache
def message_type(kind: str) -> Any:
    """Return the class of a type such as "std_msgs/msg/Bool"."""
    package, _, name = kind.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def make(kind: str, **fields: Any) -> Any:
    """Build a message. rclpy holds a `byte`, such as a status level, as bytes."""
    if "level" in fields:
        fields["level"] = bytes([fields["level"]])
    return message_type(kind)(**fields)


@cache
def _bridge() -> Callable[[RawImage], np.ndarray | None] | None:
    """Return cv_bridge's passthrough, the one part of it that every NumPy and OpenCV supports."""
    try:
        from cv_bridge import CvBridge, CvBridgeError
    except ImportError:
        return None
    bridge = CvBridge()

    def passthrough(message: RawImage) -> np.ndarray | None:
        try:
            return bridge.imgmsg_to_cv2(message, "passthrough")
        except (
            CvBridgeError,
            KeyError,
            TypeError,
            SystemError,
        ):  # An encoding it lacks or misreads.
            return None

    return passthrough


def to_frame(message: RawImage | RawCompressedImage) -> Frame:
    """Return a message's frame, or raise `ImageError`."""
    if isinstance(message, RawCompressedImage):
        return frame_from_compressed(message)
    return frame_from_image(message, _bridge())


def to_image(pixels: np.ndarray, header: Header, encoding: str = "") -> Image:
    """Return pixels as a message; 8-bit grey and BGR need no `encoding`."""
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    height, width = pixels.shape[:2]
    encoding = encoding or ("mono8" if pixels.ndim == 2 else "bgr8")
    step = len(data) // height
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=data)


def to_pairs(points: list[Any]) -> list[EyePair]:
    """Return the pairs in a polygon of [left, right, ...] points, leaving out impossible ones."""
    pairs = [
        EyePair((left.x, left.y), (right.x, right.y), left.z)
        for left, right in zip(points[::2], points[1::2], strict=False)
    ]
    return [pair for pair in pairs if 1 < pair.spacing < 1e5 and 0 <= pair.score <= 1]
