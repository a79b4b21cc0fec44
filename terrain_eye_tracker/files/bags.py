"""ROS 2 bags in and out through `rosbags`, with no ROS installed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from ..geometry.topics import info_topic
from ..image.encodings import frame_from_compressed, frame_from_image, stamp_seconds
from ..image.frame import Frame, ImageError
from ..messages.results import RESULT_TOPICS, result_messages
from ..person import State, TrackResult
from .video import VideoError

_RAW, _COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_INFO = "sensor_msgs/msg/CameraInfo"
_OWN_IMAGES = ("eyes/debug_image", "eyes/search_image")
_TYPES = get_typestore(Stores.ROS2_HUMBLE)  # For bags that do not carry their definitions.


class BagReader:
    """Yields (frame, stamp) from one image topic; an unusable image comes as its `ImageError`.

    While iterating, `header` and `recorded_ns` are the last image's, and `info` the last
    `camera_info` recorded beside it.
    """

    def __init__(self, path: Path, topic: str | None, colour: bool) -> None:
        self._path, self._colour = path, colour
        self.header: Any = None
        self.info: Any = None
        self.recorded_ns = 0
        try:
            self._reader = AnyReader([path], default_typestore=_TYPES)
            self._reader.open()
        except Exception as error:  # Each storage library has errors of its own.
            raise VideoError(f"{path} is damaged or is not a ROS 2 bag: {error}") from error
        self.topic = self._choose(topic)
        seconds = self._reader.duration * 1e-9
        frames = self._reader.topics[self.topic].msgcount
        self.fps = (frames - 1) / seconds if frames > 1 and seconds > 0.01 else 30.0

    def _choose(self, wanted: str | None) -> str:
        topics = self._reader.topics.items()
        images = [name for name, of in topics if of.msgtype in (_RAW, _COMPRESSED) and of.msgcount]
        if wanted:
            chosen = [name for name in images if name.lstrip("/") == wanted.lstrip("/")]
        else:
            chosen = [name for name in images if not name.endswith(_OWN_IMAGES)]
        if len(chosen) == 1:
            return chosen[0]
        self._reader.close()
        if not images:
            raise VideoError(f"{self._path} holds no images")
        raise VideoError(f"{self._path}: choose one with --topic: {', '.join(sorted(images))}")

    def __iter__(self) -> Iterator[tuple[Frame | ImageError, float]]:
        beside = info_topic(self.topic)
        connections = [
            each
            for each in self._reader.connections
            if each.topic == self.topic or (each.topic == beside and each.msgtype == _INFO)
        ]
        try:
            self.info = next(self._read([c for c in connections if c.msgtype == _INFO]), [None])[0]
            for message, kind, recorded_ns in self._read(connections):
                if kind == _INFO:
                    self.info = message
                    continue
                self.header, self.recorded_ns = message.header, recorded_ns
                yield (
                    self._frame(message, kind),
                    stamp_seconds(self.header.stamp) or recorded_ns / 1e9,
                )
        finally:
            self._reader.close()

    def _read(self, connections: list[Any]) -> Iterator[tuple[Any, str, int]]:
        try:
            for each, recorded_ns, data in (
                self._reader.messages(connections) if connections else ()
            ):
                yield self._reader.deserialize(data, each.msgtype), each.msgtype, recorded_ns
        except Exception as error:
            raise VideoError(f"{self._path} is cut off or damaged: {error}") from error

    def _frame(self, message: Any, kind: str) -> Frame | ImageError:
        try:
            if kind == _RAW:
                return frame_from_image(message)
            return frame_from_compressed(message, self._colour)
        except ImageError as error:
            return error


def _make(kind: str, **fields: Any) -> Any:
    return _TYPES.types[kind](**fields)


class BagWriter:
    """Writes results under the tracker node's topics, as a new sqlite3 bag."""

    def __init__(self, path: Path) -> None:
        if path.exists():
            raise VideoError(f"{path} exists, and a bag is never overwritten")
        self._path, self._writer = path, Writer(path, version=8)
        self._connections: dict[str, Any] = {}

    def write(self, source: object, stamp: float, result: TrackResult) -> None:
        """Add one frame's results, with its own header and time if `source` is a bag."""
        if not self._connections:
            self._writer.open()
            for topic, kind in (RESULT_TOPICS | {"eyes/tracking": "std_msgs/msg/Bool"}).items():
                self._connections[topic] = self._writer.add_connection(
                    f"/{topic}", kind, typestore=_TYPES
                )
        if isinstance(source, BagReader):
            header, at_ns = source.header, source.recorded_ns
        else:
            at_ns = round(stamp * 1e9)
            time = _make("builtin_interfaces/msg/Time", sec=at_ns // 10**9, nanosec=at_ns % 10**9)
            header = _make("std_msgs/msg/Header", stamp=time, frame_id="camera_optical_frame")
        usable = _make("std_msgs/msg/Bool", data=result.state in (State.TRACKING, State.COASTING))
        messages = dict(result_messages(_make, RESULT_TOPICS, header, result, {}))
        for topic, message in (messages | {"eyes/tracking": usable}).items():
            connection = self._connections[topic]
            self._writer.write(connection, at_ns, _TYPES.serialize_cdr(message, connection.msgtype))

    def close(self) -> None:
        """Finish the bag."""
        if self._connections:
            self._writer.close()
