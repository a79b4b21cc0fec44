"""One picture in every encoding that cameras publish."""

from types import SimpleNamespace

import cv2
import numpy as np

ENCODINGS = [
    *("mono8", "8UC1", "8UC3", "bgr8", "rgb8", "bgra8", "rgba8", "rgb16"),
    *("mono16", "mono16 big", "mono16 10", "mono16 12", "mono16 big 12"),
    *("yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21", "nv24"),
    *(f"bayer_{order}{bits}" for order in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)),
]


def _pixels(bgr, name):
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    planes = dict(zip("bgra", [*cv2.split(bgr), np.full_like(grey, 255)], strict=True))
    if name.startswith("bayer"):
        mosaic = np.empty_like(grey)
        for (y, x), colour in zip(np.ndindex(2, 2), name[6:10], strict=True):
            mosaic[y::2, x::2] = planes[colour][y::2, x::2]
        return mosaic
    if name.startswith(("yuv", "uyvy", "yuyv")):
        return np.dstack([grey, np.full_like(grey, 128)][:: 1 if "yuy" in name else -1])
    if name.startswith(("bgr", "rgb")):
        return np.dstack([planes[colour] for colour in name.rstrip("816")])
    return bgr if name == "8UC3" else grey


def encode(bgr, spelling, padding=0):
    """Return the fields of an Image; `spelling` may add "big" and the bits in use."""
    name, *options = spelling.split()
    pixels = _pixels(bgr, name)
    if name.endswith("16"):
        bits = int(options[-1]) if options and options[-1].isdigit() else 16
        pixels = (pixels * ((2**bits - 1) / 255)).astype(">u2" if "big" in options else "<u2")
    height, width = bgr.shape[:2]
    lines = np.ascontiguousarray(pixels).reshape(height, -1).view(np.uint8)
    lines = np.pad(lines, ((0, 0), (0, padding)), constant_values=255)
    chroma_rows = {"nv12": (height + 1) // 2, "nv21": (height + 1) // 2, "nv24": 2 * height}
    data = lines.tobytes() + b"\x80" * lines.shape[1] * chroma_rows.get(name, 0)
    return SimpleNamespace(
        height=height,
        width=width,
        encoding=name,
        is_bigendian=int("big" in options),
        step=lines.shape[1],
        data=data,
    )
