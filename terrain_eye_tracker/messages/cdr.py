"""Result messages written straight into their serialised form (little-endian CDR).

rclpy publishes such bytes as they are. Building its message objects and converting them costs
more than tracking the frame does. The tests hold these bytes to rclpy's and to those of rosbags.

In CDR a number is aligned to its size. Every piece here is padded to four bytes, so pieces can be
joined, and only doubles and single bytes need to know what comes before them.
"""

from collections.abc import Callable
from functools import lru_cache
from struct import Struct
from typing import Any

LITTLE_ENDIAN = b"\0\1\0\0"  # The tag that comes before a whole message.
_COUNT, _STAMP = Struct("<I").pack, Struct("<iI").pack
_FLOATS, _DOUBLES, _QUATERNION = Struct("<3f").pack, Struct("<3d").pack, Struct("<4d").pack


@lru_cache(maxsize=256)
def _text(text: str) -> bytes:
    data = text.encode()
    return _COUNT(len(data) + 1) + data + bytes(4 - len(data) % 4)


def _header(header: Any) -> bytes:
    stamp = header.stamp
    return _STAMP(stamp.sec, stamp.nanosec) + _text(header.frame_id)


def _list(items: list[bytes]) -> bytes:
    return _COUNT(len(items)) + b"".join(items)


def _then_doubles(start: bytes, doubles: bytes) -> bytes:
    return start + bytes(len(start) % 8) + doubles


@lru_cache(maxsize=256)
def _key_value(key: str, value: str) -> tuple[bytes, int]:
    """Return the piece, and how many of its last bytes are padding."""
    return _text(key) + _text(value), 3 - len(value.encode()) % 4


def _status(
    level: int, name: str, message: str, hardware_id: str, values: list[tuple[bytes, int]]
) -> tuple[int, bytes, int]:
    pairs = _list([piece for piece, _ in values])
    padding = values[-1][1] if values else 0
    return level, _text(name) + _text(message) + _text(hardware_id) + pairs, padding


def _diagnostics(header: Any, status: list[tuple[int, bytes, int]]) -> bytes:
    data, spare = _header(header) + _COUNT(len(status)), 0
    for level, rest, padding in status:
        # A level is one byte, so it takes the place of padding if there is any.
        start = data[:-spare] + _COUNT(level)[:spare] if spare else data + _COUNT(level)
        data, spare = start + rest, padding
    return data


def _transforms(transforms: list[tuple[bytes, bytes]]) -> bytes:
    data = _COUNT(len(transforms))
    for names, doubles in transforms:
        data = _then_doubles(data + names, doubles)
    return data


_GEOMETRY: dict[str, Callable[..., Any]] = {
    "Point": lambda x, y, z: _DOUBLES(x, y, z),
    "Vector3": lambda x, y, z: _DOUBLES(x, y, z),
    "Point32": lambda x, y, z: _FLOATS(x, y, z),
    "Quaternion": lambda x, y, z, w: _QUATERNION(x, y, z, w),
    "Pose": lambda position, orientation: position + orientation,
    "Transform": lambda translation, rotation: translation + rotation,
    "Polygon": lambda points: _list(points),
    "PointStamped": lambda header, point: _then_doubles(_header(header), point),
    "PoseStamped": lambda header, pose: _then_doubles(_header(header), pose),
    "PolygonStamped": lambda header, polygon: _header(header) + polygon,
    "TransformStamped": lambda header, child_frame_id, transform: (
        _header(header) + _text(child_frame_id),
        transform,
    ),
}
_WRITERS: dict[str, Callable[..., Any]] = {
    **{f"geometry_msgs/msg/{name}": write for name, write in _GEOMETRY.items()},
    "diagnostic_msgs/msg/KeyValue": _key_value,
    "diagnostic_msgs/msg/DiagnosticStatus": _status,
    "diagnostic_msgs/msg/DiagnosticArray": _diagnostics,
    "tf2_msgs/msg/TFMessage": _transforms,
    "std_msgs/msg/Bool": lambda data: _COUNT(data),
}


def write(kind: str, **fields: Any) -> Any:
    """A `Make` for `result_messages`. Put `LITTLE_ENDIAN` before a whole message."""
    return _WRITERS[kind](**fields)
