"""Frames from image messages, whether rclpy or a bag reader made them. No pixel is copied."""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np

from .frame import VIDEO, Frame, ImageError, check_size, grey_converter


class _Layout(NamedTuple):
    channels: int
    depth: int = 1  # Bytes a channel.
    grey_code: int | None = None
    bgr_code: int | None = None
    luma: int | None = None  # The channel that is grey already.
    planes: float = 1  # The buffer's size over that of its first plane.


def _layouts() -> dict[str, _Layout]:
    uyvy = _Layout(2, bgr_code=cv2.COLOR_YUV2BGR_UYVY, luma=1)
    yuyv = _Layout(2, bgr_code=cv2.COLOR_YUV2BGR_YUY2, luma=0)
    layouts = {"yuv422": uyvy, "uyvy": uyvy, "yuv422_yuy2": yuyv, "yuyv": yuyv}
    layouts |= {
        name: _Layout(1, planes=n) for name, n in (("nv12", 1.5), ("nv21", 1.5), ("nv24", 3))
    }
    layouts |= {f"8uc{channels}": _Layout(channels) for channels in (1, 3, 4)}
    for depth in (1, 2):
        bits = 8 * depth
        for name, channels in (("mono", 1), ("bgr", 3), ("bgra", 4)):
            layouts[f"{name}{bits}"] = _Layout(channels, depth)
        # OpenCV names a mosaic by its second row, and ROS by its first.
        for name, channels, code in (
            *(("rgb", 3, "RGB"), ("rgba", 4, "RGBA")),
            *(("bayer_rggb", 1, "BayerBG"), ("bayer_bggr", 1, "BayerRG")),
            *(("bayer_gbrg", 1, "BayerGR"), ("bayer_grbg", 1, "BayerGB")),
        ):
            codes = getattr(cv2, f"COLOR_{code}2GRAY"), getattr(cv2, f"COLOR_{code}2BGR")
            layouts[f"{name}{bits}"] = _Layout(channels, depth, *codes)
    return layouts


_LAYOUTS = _layouts()
_DEPTH_IMAGES = ("16uc1", "32fc1")
_DEPTH_TYPES = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
_DEPTH_HEADER = struct.Struct("<iff")  # compressedDepth: its kind, and how depth was quantised.


def _row_bytes(message: Any, layout: _Layout) -> int:
    """Return the distance between rows, once the buffer is known to hold them all."""
    width, height, step, size = message.width, message.height, message.step, len(message.data)
    packed = width * layout.channels * layout.depth
    if layout.planes > 1 and step * height == size and step >= int(packed * layout.planes):
        step = round(step / layout.planes)  # This driver counts the colour planes into `step`.
    if step < packed:
        raise ImageError(
            f"step is {step} bytes, but {width} {message.encoding} pixels need {packed}"
        )
    needed = int(step * height * layout.planes)
    if size < needed:
        raise ImageError(
            f"the buffer has {size} bytes, but {width}x{height} {message.encoding} needs {needed}"
        )
    return step


def frame_from_image(
    message: Any, bridge: Callable[[Any], np.ndarray | None] | None = None
) -> Frame:
    """Return the frame in a `sensor_msgs/Image`, or raise `ImageError`.

    `bridge` supplies the pixels of plainly packed images, or None to leave them to a strided view.
    """
    name = message.encoding.lower()
    check_size(message.width, message.height)
    if name in _DEPTH_IMAGES:
        raise ImageError(f"{message.encoding} is a depth image; use the colour or infrared topic")
    if name not in _LAYOUTS:
        raise ImageError(f"the encoding {message.encoding!r} is unknown; use {', '.join(_LAYOUTS)}")
    layout, mosaic = _LAYOUTS[name], name.startswith("bayer")
    if min(message.width, message.height) < 4:
        raise ImageError(f"the image is only {message.width}x{message.height}")
    step, pixel = _row_bytes(message, layout), layout.channels * layout.depth
    kind = np.dtype(f"{'>' if message.is_bigendian else '<'}u{layout.depth}")
    shape = (message.height, message.width, layout.channels)[: 2 + (layout.channels > 1)]
    plain = step == message.width * pixel and layout.planes == 1 and kind.isnative
    pixels = bridge(message) if bridge and plain else None
    if pixels is None or pixels.shape != shape or pixels.dtype != kind:
        strides = (step, pixel, layout.depth)[: len(shape)]
        pixels = np.ndarray(shape, kind, message.data, strides=strides)
    if (luma := layout.luma) is None:
        return Frame(pixels, grey_converter(pixels, layout.grey_code), mosaic, layout.bgr_code)
    bgr_code = None if message.width % 2 else layout.bgr_code
    return Frame(pixels, lambda part: cv2.extractChannel(part, luma), bgr_code=bgr_code)


def is_depth(message: Any) -> bool:
    """Tell whether an `Image` or a `CompressedImage` says that it holds depth."""
    kind = getattr(message, "format", getattr(message, "encoding", "")).lower()
    return "compresseddepth" in kind or kind.startswith(_DEPTH_IMAGES)


def _decoded(data: Any) -> Frame:
    from .compressed import decode_compressed  # A node that gets raw images never loads Pillow.

    return decode_compressed(bytes(data), VIDEO)


def frame_from_compressed(message: Any) -> Frame:
    """Return the frame in a `sensor_msgs/CompressedImage`, or raise `ImageError`.

    Its pixels are grey; colour is decoded only if `bgr` is called.
    """
    if is_depth(message):
        raise ImageError(f"{message.format!r} is a depth image; use the colour or infrared topic")
    return _decoded(message.data)


def depth_from_image(message: Any) -> np.ndarray:
    """Return an `Image` as uint16 millimetres or float32 metres, or raise `ImageError`."""
    if not (code := _DEPTH_TYPES.get(message.encoding.lower())):
        raise ImageError(f"{message.encoding} is not a depth image; use 16UC1 or 32FC1")
    check_size(message.width, message.height)
    kind = np.dtype(f"{'>' if message.is_bigendian else '<'}{code}")
    strides = _row_bytes(message, _Layout(1, kind.itemsize)), kind.itemsize
    depth = np.ndarray((message.height, message.width), kind, message.data, strides=strides)
    return depth.astype(code, copy=False)


def depth_from_compressed(message: Any) -> np.ndarray:
    """Return a compressedDepth PNG as `depth_from_image` would, or raise `ImageError`."""
    kind = message.format.lower()
    if "compresseddepth" not in kind or "rvl" in kind:
        raise ImageError(f"{message.format!r} is not read as depth; use compressedDepth's png")
    stored = _decoded(message.data[_DEPTH_HEADER.size :]).pixels
    if not kind.startswith("32fc1"):
        return stored
    _, scale, offset = _DEPTH_HEADER.unpack_from(message.data)
    metres = np.zeros(stored.shape, np.float32)
    return np.divide(scale, stored - np.float32(offset), out=metres, where=stored > 0)


def stamp_seconds(stamp: Any) -> float:
    """Return a `builtin_interfaces/Time` in seconds."""
    return stamp.sec + stamp.nanosec * 1e-9
