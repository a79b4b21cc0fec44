"""A picture in the camera's own format, turned to grey only where it is read."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
_TO_GREY = {3: cv2.COLOR_BGR2GRAY, 4: cv2.COLOR_BGRA2GRAY}


class ImageError(ValueError):
    """A picture cannot be used; the message names the cause."""


class Limit(NamedTuple):
    """The most pixels that an image may have, in all and on a side."""

    pixels: int
    side: int
    words: str


VIDEO = Limit(8192 * 4320, 16384, "8K (as many pixels as 8192x4320, and 16384 a side)")
PHOTO = Limit(128_000_000, 32_000, "128 megapixels, and 32000 a side")


def check_size(width: int, height: int, limit: Limit = VIDEO) -> None:
    """Raise `ImageError` for an empty picture or one above the limit."""
    if width <= 0 or height <= 0:
        raise ImageError(f"the image is empty ({width}x{height})")
    if width * height > limit.pixels or max(width, height) > limit.side:
        raise ImageError(f"the image is {width}x{height}; the limit is {limit.words}")


class Frame:
    """Pixels (H, W) or (H, W, C), never copied, and the step that makes any part of them grey.

    `to_grey` maps an array laid out like `pixels` to (h, w) uint8. The default reads grey, BGR or
    BGRA of 8 or 16 bits. Set `mosaic` for Bayer data, which cannot be interpolated before that.
    `bgr_code` is the `cv2.COLOR_*2BGR` that shows 8-bit pixels of another layout in colour.
    `to_bgr` makes the colour picture, where that is kept apart from `pixels`.
    """

    def __init__(
        self,
        pixels: np.ndarray,
        to_grey: Callable[[np.ndarray], np.ndarray] | None = None,
        mosaic: bool = False,
        bgr_code: int | None = None,
        to_bgr: Callable[[], np.ndarray] | None = None,
    ) -> None:
        if not isinstance(pixels, np.ndarray):
            hint = " (cv2.imread gives None for a file it cannot read)" if pixels is None else ""
            raise ImageError(f"the image must be a NumPy array, not {type(pixels).__name__}{hint}")
        if pixels.ndim not in (2, 3):
            raise ImageError(f"the image must be (H, W) or (H, W, C), not {pixels.shape}")
        self.height, self.width = pixels.shape[:2]
        check_size(self.width, self.height, PHOTO)
        self.pixels, self._bgr_code, self._to_bgr = pixels, bgr_code, to_bgr
        self._to_grey = to_grey or grey_converter(pixels)
        # OpenCV would copy the whole of a strided or byte-swapped array on each call.
        flags = pixels.flags
        packed = flags.c_contiguous or (pixels[0].flags.c_contiguous and pixels.strides[0] > 0)
        self._crop_first = mosaic or not (packed and flags.aligned and pixels.dtype.isnative)

    @classmethod
    def of(cls, image: "np.ndarray | Frame") -> "Frame":
        """Return `image` as a frame."""
        return image if isinstance(image, Frame) else cls(image)

    def grey(self) -> np.ndarray:
        """Return the whole picture as (H, W) uint8."""
        return self._to_grey(self.pixels)

    def bgr(self) -> np.ndarray:
        """Return a new (H, W, 3) uint8 picture to draw on; 16-bit pictures come out grey."""
        if self._to_bgr:
            return self._to_bgr()
        if self.pixels.itemsize == 1 and self._bgr_code is not None:
            return cv2.cvtColor(self.pixels, self._bgr_code)
        if self.pixels.itemsize == 1 and self.pixels.shape[2:] in ((3,), (4,)):
            return self.pixels[..., :3].copy()
        return cv2.cvtColor(self.grey(), cv2.COLOR_GRAY2BGR)

    def sample(
        self, matrix: np.ndarray, size: tuple[int, int], bend: np.ndarray | None = None
    ) -> np.ndarray:
        """Return a grey view of `size` (w, h) whose pixel p is the picture at `matrix` @ (p, 1).

        `bend` is a slight 3x3 homography that moves p first.
        Where the view's pixels are two or more of the picture's apart, interpolation would skip
        some and keep their neighbours' noise. That part of the picture is then averaged first.
        """
        (a, b, x), (c, d, y) = matrix.tolist()
        halvings = int(math.log2(max(math.hypot(a, c), 1.0)))
        if not halvings and not self._crop_first:
            return self._to_grey(_warp(self.pixels, matrix, size, bend))
        cell = 2**halvings
        left, right = _span(x, a * size[0], b * size[1], cell, self.width)
        top, bottom = _span(y, c * size[0], d * size[1], cell, self.height)
        crop, owed = self.pixels[top:bottom, left:right], cell
        if cell > 2 and not self._crop_first:  # Reads 2x2 pixels a step, however large the step.
            crop, owed = _shrunk(crop, cell // 2, cv2.INTER_LINEAR), 2
        crop = _shrunk(self._to_grey(crop), owed, cv2.INTER_AREA)
        x, y = (x - left + 0.5) / cell - 0.5, (y - top + 0.5) / cell - 0.5
        return _warp(crop, np.array(((a / cell, b / cell, x), (c / cell, d / cell, y))), size, bend)


def _shrunk(pixels: np.ndarray, factor: int, method: int) -> np.ndarray:
    if factor == 1 or min(pixels.shape[:2]) < factor:
        return pixels
    return cv2.resize(pixels, None, None, 1 / factor, 1 / factor, method)


def _span(start: float, across: float, down: float, cell: int, length: int) -> tuple[int, int]:
    """Return the pixels along one axis that a view reads, in whole cells and with a rim.

    They start at a multiple of the cell and of two, which keeps the Bayer phase, and lets the
    same pixels be averaged from one frame to the next.
    """
    unit = 2 if cell == 1 else cell
    low = start + (across if across < 0 else 0) + (down if down < 0 else 0)
    high = low + abs(across) + abs(down)
    first = max(min(int(low) - 2, length - 2 * unit) // unit - 1, 0) * unit
    return first, max(int(high) // unit * unit + 2 * unit, first + 2 * unit)


def _bits_in_use(pixels: np.ndarray) -> int:
    """Return the bits of the brightest of some samples, and 8 at least.

    A sample counts only as far as the next pixel of its Bayer colour, down and across, bears it
    out. A hot pixel, row or column would otherwise darken all the rest.
    """
    step = max(1, min(pixels.shape[:2]) // 48) | 1
    samples = np.minimum(pixels[:-2:step, :-2:step], pixels[2::step, 2::step])
    return max(8, int(samples.max(initial=0)).bit_length())


def grey_converter(
    pixels: np.ndarray, code: int | None = None
) -> Callable[[np.ndarray], np.ndarray]:
    """Return the step from any part of `pixels` to 8-bit grey.

    `code` is a `cv2.COLOR_*2GRAY`; by default the channel count selects grey, BGR or BGRA.
    16-bit data is scaled by the bits in use, since 10- and 12-bit cameras leave the top ones empty.
    """
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if code is None and channels != 1:
        if channels not in _TO_GREY:
            raise ImageError(f"the image must have 1, 3 or 4 channels, not {channels}")
        code = _TO_GREY[channels]
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise ImageError(f"the image must be uint8 or uint16, not {pixels.dtype}")
    gain = 255 / (2 ** _bits_in_use(pixels) - 1) if pixels.itemsize == 2 else None

    def to_grey(part: np.ndarray) -> np.ndarray:
        if gain is not None:
            part = np.ascontiguousarray(part, np.uint16)
        part = part.reshape(part.shape[:2]) if code is None else cv2.cvtColor(part, code)
        return part if gain is None else cv2.convertScaleAbs(part, alpha=gain)

    return to_grey


def _warp(
    pixels: np.ndarray, matrix: np.ndarray, size: tuple[int, int], bend: np.ndarray | None
) -> np.ndarray:
    if bend is not None:
        whole = np.concatenate((matrix.dot(bend), bend[2:]))
        return cv2.warpPerspective(pixels, whole, size, None, _WARP, cv2.BORDER_REPLICATE)
    return cv2.warpAffine(pixels, matrix, size, flags=_WARP, borderMode=cv2.BORDER_REPLICATE)
