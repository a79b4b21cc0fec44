"""Answers each image with the eye pairs in it."""

from typing import Any

from geometry_msgs.msg import PolygonStamped

from ...declare import Declared
from ...detection.detector import EyeDetector
from ...image.frame import ImageError
from ...messages.results import polygon
from ...settings import DetectorSettings
from ..settings import KNOWN_NAMES, AnswerSettings, InputSettings
from ..topics.conversion import make, to_frame
from ..topics.searches import smallest_asked
from ..topics.subscriptions import ImageInput
from .base import SettingsNode


class DetectorNode(SettingsNode):
    """See docs/nodes.md."""

    def __init__(self) -> None:
        super().__init__("detector_node", live=KNOWN_NAMES - {"image_transport"})
        self._detector = EyeDetector(self.settings(DetectorSettings))
        self._answers = self.create_publisher(PolygonStamped, "eyes/detections", 5)
        name = "eyes/search_image"
        # The tracker's requests are always raw, whatever a shared parameter file says.
        alone = self._alone = self.resolve_topic_name(name) != self.resolve_topic_name(
            name, only_expand=True
        )
        transport = self.settings(InputSettings).image_transport if alone else "raw"
        self._images = ImageInput(self, name, transport, self._on_image)
        self._unread = False
        self.every(0.25 if alone else 2.0, self._refresh)

    def apply(self, changed: Declared) -> None:
        if isinstance(changed, DetectorSettings):
            self._detector = EyeDetector(changed)

    def _refresh(self) -> None:
        """Even receiving costs CPU, so let go of a stream whose answers nobody reads."""
        if self._answers.get_subscription_count():
            self._unread = False
        if self._unread:
            self._images.close()
        else:
            self._images.refresh()

    def _on_image(self, message: Any) -> None:
        self._unread = self._alone and not self._answers.get_subscription_count()
        if self._unread:
            return
        most = self.settings(AnswerSettings).max_pairs or None
        try:
            frame = to_frame(message)
            if self._alone:
                pairs = self._detector.detect(frame, most)
            else:
                pairs = self._detector.search(frame, smallest_asked(message.header))[:most]
        except ImageError as error:
            self.get_logger().error(f"Bad image: {error}", throttle_duration_sec=10)
            pairs = []
        self._answers.publish(polygon(make, message.header, [(pair, pair.score) for pair in pairs]))
