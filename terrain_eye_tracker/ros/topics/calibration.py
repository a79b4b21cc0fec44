"""The camera model, kept up to date from `camera_info`."""

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo

from ...geometry.camera import Camera, camera_for
from ...geometry.settings import CameraSettings
from ...geometry.topics import info_topic

_AFTER_STAMP = 12  # Serialised bytes: the encoding's tag, then seconds and nanoseconds.


class Calibration:
    """Reads the `camera_info` beside the image topic, unless that name is remapped."""

    def __init__(self, node: Node, image_topic: str) -> None:
        self._logger, self._image_topic = node.get_logger(), image_topic
        topic = node.resolve_topic_name("camera_info")
        if topic == node.resolve_topic_name("camera_info", only_expand=True):
            topic = info_topic(image_topic)
        self._content, self._info = b"", None
        self._made_for: tuple | None = None
        self.source = "none yet"
        # It comes with every frame and seldom changes, so it is unpacked only when it does.
        qos = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        node.create_subscription(CameraInfo, topic, self._on_info, qos, raw=True)

    def _on_info(self, data: bytes) -> None:
        if data[_AFTER_STAMP:] != self._content:
            self._content, self._made_for = data[_AFTER_STAMP:], None
            self._info = deserialize_message(data, CameraInfo)

    def camera(self, size: tuple[int, int], settings: CameraSettings) -> Camera:
        """Return the camera for images of this size, and log when its source changes."""
        if self._made_for != (size, settings):
            self._made_for = size, settings
            self._camera = camera_for(self._info, size, settings, self._image_topic)
            if self._camera.source != self.source:
                self.source = self._camera.source
                self._logger.info(f"3D points use {self.source}")
        return self._camera
