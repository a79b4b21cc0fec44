"""Image messages read in place from their serialised (CDR) bytes.

rclpy's own unpacking copies the pixels several times, which at 1080p costs more than all the rest.
"""

import struct
from typing import NamedTuple

from builtin_interfaces.msg import Time
from std_msgs.msg import Header

from ...image.frame import ImageError


class RawImage(NamedTuple):
    """The fields of `sensor_msgs/Image`."""

    header: Header
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: memoryview


class RawCompressedImage(NamedTuple):
    """The fields of `sensor_msgs/CompressedImage`."""

    header: Header
    format: str
    data: memoryview


class _Cursor:
    """Reads fields in order. Each number is aligned to its size, after a four-byte tag."""

    def __init__(self, data: bytes) -> None:
        self._order, self._data, self._at = "><"[data[1] & 1], memoryview(data), 4

    def number(self, code: str = "I") -> int:
        size = struct.calcsize(code)
        self._at += -self._at % size + size
        return struct.unpack_from(self._order + code, self._data, self._at - size)[0]

    def block(self) -> memoryview:
        length = self.number()
        self._at += length
        return self._data[self._at - length : self._at]

    def text(self) -> str:
        return str(self.block()[:-1], "utf-8", "replace")


def read_image(data: bytes, compressed: bool) -> RawImage | RawCompressedImage:
    """Return a serialised image's fields, or raise `ImageError`."""
    try:
        read = _Cursor(data)
        stamp = Time(sec=read.number("i"), nanosec=read.number())
        header = Header(stamp=stamp, frame_id=read.text())
        if compressed:
            return RawCompressedImage(header, read.text(), read.block())
        height, width, encoding = read.number(), read.number(), read.text()
        return RawImage(
            header, height, width, encoding, read.number("B"), read.number(), read.block()
        )
    except (struct.error, IndexError) as error:
        raise ImageError("the message is cut off") from error
