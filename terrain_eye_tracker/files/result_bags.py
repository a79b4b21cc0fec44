"""Results as a ROS 2 bag, under the tracker node's topics."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import Writer

from ..messages.results import ALL_TOPICS, LATCHED_TOPICS, result_messages
from ..person import TrackResult
from .ffmpeg import VideoError
from .recordings import TYPES
from .shots import Shot, is_bag_part

_NO_LIMIT = QosTime(0, 0)
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _NO_LIMIT,
    _NO_LIMIT,
    QosLiveliness.AUTOMATIC,
    _NO_LIMIT,
    False,
)


def _make(kind: str, **fields: Any) -> Any:
    return TYPES.types[kind](**fields)


def _header(shot: Shot) -> Any:
    seconds, rest = divmod(shot.recorded_ns, 10**9)
    time = _make("builtin_interfaces/msg/Time", sec=seconds, nanosec=rest)
    return _make("std_msgs/msg/Header", stamp=time, frame_id="camera_optical_frame")


def _is_only_a_bag(path: Path) -> bool:
    real_folder = path.is_dir() and not path.is_symlink()
    return real_folder and all(is_bag_part(part) for part in path.iterdir())


class BagWriter:
    """Writes a new sqlite3 bag. `overwrite` lets it replace a bag, but no other folder."""

    def __init__(self, path: Path, overwrite: bool = False) -> None:
        self._path = path
        self._writer: Writer | None = None
        self._connections: dict[str, Any] = {}
        if path.exists() and not _is_only_a_bag(path):
            raise VideoError(f"{path} exists and is more than a bag, so it is never overwritten")
        if path.exists() and not overwrite:
            raise VideoError(f"{path} exists, and a bag is never overwritten without --overwrite")

    @contextmanager
    def _naming_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each storage library has errors of its own.
            if self._writer:  # It commits only when it closes, so nothing in it could be read.
                self._writer = None
                shutil.rmtree(self._path, ignore_errors=True)
            raise VideoError(f"{self._path} cannot be written: {error}") from error

    def _open(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._path)
        self._writer = writer = Writer(self._path, version=8)
        writer.open()
        for topic, kind in ALL_TOPICS.items():
            profiles = [_LATCHED] if topic in LATCHED_TOPICS else []
            self._connections[topic] = writer.add_connection(
                f"/{topic.lstrip('/')}", kind, typestore=TYPES, offered_qos_profiles=profiles
            )

    def write(self, shot: Shot, result: TrackResult) -> None:
        """Add one frame's results, with the image's own header and time if it came from a bag."""
        messages = [*result_messages(_make, ALL_TOPICS, shot.header or _header(shot), result, {})]
        with self._naming_failure():
            if not self._writer:
                self._open()
            assert self._writer
            for topic, message in messages:
                data = TYPES.serialize_cdr(message, ALL_TOPICS[topic])
                self._writer.write(self._connections[topic], shot.recorded_ns, data)

    def close(self) -> None:
        """Finish the bag."""
        if self._writer:
            with self._naming_failure():
                self._writer.close()
