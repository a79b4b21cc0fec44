"""JPEG, PNG and other encoded pictures. Pillow tells their size before anything is decoded."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from .frame import PHOTO, Frame, ImageError, Limit, check_size

_COMMON = {b"\xff\xd8": "JPEG", b"\x89P": "PNG"}  # These need none of Pillow's other plugins.
_OTHERS = ("AVIF", "BMP", "GIF", "HEIF", "JPEG2000", "PPM", "SUN", "TIFF", "WEBP")
# What the brand in a file's header says, and what reads it.
_BRANDS = {
    b"avi": ("AVIF", 'pip install "Pillow>=11.3"'),
    **dict.fromkeys((b"hei", b"hev", b"mif", b"msf"), ("HEIF", "pip install pillow-heif")),
}
_BITS, _PHOTOMETRIC, _ORIENTATION, _PLANAR = 258, 262, 274, 284  # TIFF and EXIF tags.
# For each EXIF orientation: whether to transpose, then the steps through rows and columns.
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


@cache
def _other_formats() -> list[str]:
    Image.init()
    with suppress(ImportError):
        import pillow_heif

        pillow_heif.register_heif_opener()
    return [name for name in _OTHERS if name in Image.OPEN]


def _unknown(start: bytes) -> ImageError:
    """Return the error for data that Pillow did not recognise, given its first bytes."""
    if not start:
        return ImageError("the picture is empty (0 bytes)")
    if start[:2] in _COMMON:
        return ImageError(f"the {_COMMON[start[:2]]} is cut off or damaged")
    kind, remedy = _BRANDS.get(start[8:11], ("", ""))
    if start[4:8] == b"ftyp" and kind and kind not in _other_formats():
        return ImageError(f"to read {kind} photos, run: {remedy}")
    if start[:4] in (b"II*\0", b"MM\0*"):
        return ImageError("the TIFF is damaged, or of a kind that this Pillow does not read")
    return ImageError("the data is not a picture of a kind that is read, or is damaged")


@contextmanager
def _opened(file: BinaryIO, limit: Limit) -> Iterator[Image.Image]:
    """Yield a picture of which only the header is read. Any failure becomes an `ImageError`."""
    start = file.read(12)
    common = _COMMON.get(start[:2])
    try:
        with warnings.catch_warnings():  # Of odd metadata, and of sizes that we judge ourselves.
            warnings.simplefilter("ignore")
            picture = Image.open(file, formats=[common] if common else _other_formats())
            check_size(*picture.size, limit)
            yield picture
    except ImageError:
        raise
    except Image.DecompressionBombError as error:
        raise ImageError(f"the image is too large; the limit is {limit.words}") from error
    except UnidentifiedImageError as error:
        raise _unknown(start) from error
    except Exception as error:  # Each of Pillow's plugins has errors of its own.
        raise ImageError(f"the {common or 'picture'} is cut off or damaged ({error})") from error


def _turn(picture: Image.Image) -> tuple[bool, int, int]:
    """Return what brings a picture upright. Pillow turns a TIFF by itself."""
    orientation = None
    if picture.format != "TIFF":
        with suppress(SyntaxError, ValueError):  # Broken EXIF data does not spoil the pixels.
            orientation = Image.Image.getexif(picture).get(_ORIENTATION)  # PNG's own would decode.
    return _TURNS.get(orientation or 1, (False, 1, 1))


def upright_size(file: BinaryIO) -> tuple[int, int]:
    """Return the (width, height) that a picture will have, without decoding it."""
    with _opened(file, PHOTO) as picture:
        return (picture.height, picture.width) if _turn(picture)[0] else picture.size


def _is_deep_colour(picture: Image.Image) -> bool:
    """Tell whether OpenCV must decode this, as Pillow keeps only the top 8 bits of 16-bit colour.

    A 10-bit camera's picture has next to nothing there. OpenCV misreads planar TIFFs, though.
    """
    if picture.mode not in ("RGB", "RGBA"):
        return False
    tags, layout = getattr(picture, "tag_v2", {}), str(getattr(picture, "tile", "")[:1])
    if tags.get(_PLANAR) != 2:
        return ";16" in layout or picture.format == "PPM"
    if 16 in tags[_BITS] and ";16" not in layout:
        raise ImageError("to read planar 16-bit TIFFs, run: pip install --upgrade Pillow")
    return False


def _deep_grey(picture: Image.Image) -> np.ndarray:
    pixels = np.asarray(picture)
    if pixels.dtype.kind == "f" or pixels.min() < 0 or pixels.max() > 65535:
        raise ImageError(f"the picture must have 8 or 16 bits, not {pixels.dtype}")
    white_is_zero = getattr(picture, "tag_v2", {}).get(_PHOTOMETRIC) == 0
    return ~pixels.astype(np.uint16) if white_is_zero else pixels.astype(np.uint16)


def _decoded(data: bytes, limit: Limit, mode: str) -> np.ndarray:
    """Return upright pixels: grey for the mode "L" and BGR for "RGB", or 16 bits as they are."""
    with _opened(io.BytesIO(data), limit) as picture:
        if _is_deep_colour(picture):
            deep = cv2.imdecode(
                np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
            )
            if deep is None:
                raise ImageError(f"the {picture.format} is cut off or damaged")
            return deep
        picture.draft(mode, picture.size)  # A JPEG then skips its colour for grey.
        picture.load()
        if picture.mode.startswith(("I", "F")):
            pixels = _deep_grey(picture)
        else:
            pixels = np.asarray(picture if picture.mode == mode else picture.convert(mode))
        transposed, down, across = _turn(picture)
    pixels = (pixels.swapaxes(0, 1) if transposed else pixels)[::down, ::across]
    return np.ascontiguousarray(pixels[..., ::-1] if pixels.ndim == 3 else pixels)


def decode_compressed(data: bytes, limit: Limit = PHOTO) -> Frame:
    """Decode a picture of 8 or 16 bits, turned as its EXIF data says, or raise `ImageError`.

    Alpha is dropped, and colour is decoded only if the frame's `bgr` is called.
    """
    pixels = _decoded(data, limit, "L")
    if pixels.itemsize > 1 or pixels.ndim == 3:
        return Frame(pixels)
    return Frame(pixels, to_bgr=partial(_decoded, data, limit, "RGB"))
