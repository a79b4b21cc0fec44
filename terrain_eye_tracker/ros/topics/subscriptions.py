"""Subscriptions that hear any camera, and keep only its newest frame."""

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image

from ...geometry.topics import is_camera_topic
from ...image.frame import ImageError
from .wire import read_image

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks  # type: ignore[no-redef]

_IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}
_SILENT_S = 0.5
_DEPTH = 5  # Only the newest is used; the queue is there so that the rest can be counted.


class ImageInput:
    """The newest image on a topic. Call `refresh` a few times a second while images are wanted.

    A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses
    large frames, so this is reliable exactly while every publisher is.
    """

    def __init__(
        self, node: Node, name: str, transport: str, callback: Callable[[Any], None]
    ) -> None:
        self._node, self._callback = node, callback
        self.topic, compressed = node.resolve_topic_name(name), transport == "compressed"
        if compressed and not self.topic.endswith("/compressed"):
            self.topic += "/compressed"
        self.compressed = self.topic.endswith(("/compressed", "/compressedDepth"))
        self._kind = CompressedImage if self.compressed else Image
        self._subscription: Subscription | None = None
        self._publishers: list[Any] = []
        self._reliable, self._sequence, self.crowding = True, 0, ""
        self._newest: bytes | None = None
        self._replaced: set[bytes] = set()
        self.arrived_at = -math.inf  # The last image's, on the steady clock.
        self.received = self.dropped = 0
        node.get_logger().info(f"Reading images from {self.topic}")
        self.refresh()

    def refresh(self) -> None:
        """Subscribe, or subscribe anew if the publishers' reliability has changed."""
        found = self._node.get_publishers_info_by_topic(self.topic)
        publishers = self._publishers = self._without_the_replaced(found)
        kinds = {publisher.qos_profile.reliability for publisher in found}
        reliable, self.crowding = ReliabilityPolicy.BEST_EFFORT not in kinds, ""
        if len(publishers) > 1:
            self.crowding = (
                f"{self.topic} has {len(publishers)} publishers ({self._publisher_names()}), whose "
                "frames mix; stop one, or give each a namespace"
            )
        if self._subscription and reliable == self._reliable:
            return
        self.close()
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self._reliable, self._sequence = reliable, 0
        self._subscription = self._node.create_subscription(
            self._kind,
            self.topic,
            self._on_data,
            QoSProfile(depth=_DEPTH, reliability=policy),
            raw=True,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )

    def close(self) -> None:
        """Stop receiving until the next `refresh`."""
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription, self._newest = None, None

    def poll(self) -> None:
        """Take now what has arrived, without waiting for the executor to get to it."""
        if self._subscription:
            with self._subscription.handle:
                taken = self._subscription.handle.take_message(self._kind, True)
            if taken:
                self._on_data(taken[0])
            self._deliver()

    def _without_the_replaced(self, found: list[Any]) -> list[Any]:
        """Leave out publishers that fell silent before another came: DDS lists a crashed one."""
        ids = [bytes(each.endpoint_gid) for each in found]
        known = {bytes(each.endpoint_gid) for each in self._publishers}
        silent = self.received and time.monotonic() - self.arrived_at > _SILENT_S
        if silent and {*ids} - known - self._replaced:
            self._replaced |= known
        # If nobody else is left, they were only paused.
        self._replaced = self._replaced & {*ids} if {*ids} - self._replaced else set()
        return [each for each, gid in zip(found, ids, strict=True) if gid not in self._replaced]

    def _publisher_names(self) -> str:
        return ", ".join(
            sorted(
                f"{each.node_namespace.rstrip('/')}/{each.node_name}" for each in self._publishers
            )
        )

    def _on_data(self, data: bytes) -> None:
        """Skip to the newest queued image. Sequence numbers reveal those that overflowed."""
        assert self._subscription is not None
        queue, arrived, sequence = self._subscription.handle, 1, 0
        with queue:
            while arrived <= _DEPTH and (newer := queue.take_message(self._kind, True)):
                data, arrived = newer[0], arrived + 1
                sequence = newer[1].get("publication_sequence_number") or 0  # Humble has none.
        if self._sequence and len(self._publishers) == 1:
            arrived = max(arrived, sequence - self._sequence)
        self._sequence = sequence or (self._sequence and self._sequence + arrived)
        scheduled, self._newest = self._newest is not None, data
        self.dropped += arrived - 1 + scheduled
        if scheduled:
            return
        if arrived == 1 or not self._node.executor:
            self._deliver()
        else:
            # The events executor has queued a call for each skipped image, and each would find a
            # fresh one. Its queue would grow for ever, so an overloaded node goes to the back.
            self._node.executor.create_task(self._deliver)

    def _deliver(self) -> None:
        data, self._newest = self._newest, None
        if data is None:
            return
        self.received, self.arrived_at = self.received + 1, time.monotonic()
        try:
            message = read_image(data, self.compressed)
        except ImageError as error:
            self._node.get_logger().error(f"Bad image: {error}", throttle_duration_sec=10)
        else:
            self._callback(message)

    def hint(self) -> str:
        """Say that nothing arrives, and either who should be sending or which topics exist."""
        kinds = {each.topic_type.rpartition("/")[2] for each in self._publishers}
        if kinds and self._kind.__name__ not in kinds:
            return f"{self.topic} carries {', '.join(sorted(kinds))}, not {self._kind.__name__}"
        if kinds:
            return (
                f"no images on {self.topic}: its publisher, {self._publisher_names()}, is paused "
                "or has failed, or its frames are lost on the way"
            )
        own = {self.topic, *(publisher.topic_name for publisher in self._node.publishers)}
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if _IMAGE_TYPES & set(types) and self._node.count_publishers(name)
            if name not in own and is_camera_topic(name)
        ]
        listed = ", ".join(others) or "none"
        return f"no images on {self.topic}; image topics with a publisher: {listed}"
