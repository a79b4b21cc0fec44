"""JPEG, PNG and other encoded pictures, checked for size and completeness before decoding."""

import re
import struct

import cv2
import numpy as np

from .frame import Frame, ImageError, check_size

_JPEG, _PNG = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_START_OF_SCAN = 0xDA
_SEGMENT = re.compile(rb"\xff[^\x00\xff]..", re.DOTALL)


def _check_jpeg(data: bytes) -> None:
    """Some decoders fill the missing part of a cut-off JPEG with grey and report success."""
    at = 2
    while segment := _SEGMENT.search(data, at):
        marker, length = struct.unpack(">xBH", segment.group())
        at = segment.start() + 2 + length
        if marker in _FRAME_MARKERS and segment.end() + 5 <= len(data):
            height, width = struct.unpack_from(">xHH", data, segment.end())
            check_size(width, height)
        if marker == _START_OF_SCAN:
            if data.rfind(b"\xff\xd9") >= at:
                return
            break
    raise ImageError("the JPEG is cut off")


def _check_png(data: bytes) -> None:
    if len(data) >= 24:
        check_size(*struct.unpack_from(">II", data, 16))
    if data.rfind(b"IEND") < 0:
        raise ImageError("the PNG is cut off")


def decode_compressed(data: bytes, colour: bool = True) -> Frame:
    """Decode a picture of 8 or 16 bits, dropping alpha. Without `colour` a JPEG decodes faster."""
    if not data:
        raise ImageError("the picture is empty (0 bytes)")
    if data.startswith(_JPEG):
        _check_jpeg(data)
    elif data.startswith(_PNG):
        _check_png(data)
    flags = cv2.IMREAD_ANYDEPTH | (cv2.IMREAD_ANYCOLOR if colour else cv2.IMREAD_GRAYSCALE)
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error as error:
        raise ImageError(f"the picture cannot be decoded: {error.err}") from error
    if pixels is None:
        raise ImageError("the data is damaged or is not a picture")
    return Frame(pixels)
