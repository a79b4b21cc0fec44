"""Still pictures in and out."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ..image.compressed import decode_compressed, upright_size
from ..image.frame import Frame, ImageError
from .marks import PICTURE_END

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Kinds that are not read. A raw photo would pass for a TIFF of its thumbnail.
_UNREAD_SUFFIXES = {
    *(".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2", ".srw"),
    *(".exr", ".hdr", ".jxl", ".pcx", ".psd", ".qoi", ".tga", ".xcf"),
}
PICTURE_SUFFIXES = {
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"),
    *(".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp", *_UNREAD_SUFFIXES),
}
FIGURE_SUFFIXES = (".jpeg", ".jpg", ".pdf", ".png", ".svg", ".tif", ".tiff")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Turn any failure to read a picture into an `ImageError` that names it."""
    if path.suffix.lower() in _UNREAD_SUFFIXES:
        raise ImageError(f"{path}: {path.suffix} pictures are not read; export it as JPEG or PNG")
    try:
        yield
    except OSError as error:
        raise ImageError(f"{path}: {error.strerror}") from error
    except ImageError as error:
        raise ImageError(f"{path}: {error}") from error


def picture_size(path: Path) -> tuple[int, int]:
    """Return the (width, height) that `read_picture` would give, from the header alone."""
    with _naming(path), path.open("rb") as file:
        return upright_size(file)


def read_picture(path: Path) -> Frame:
    """Read a picture, turned as its EXIF data says, or raise `ImageError`."""
    picture_size(path)  # Refuses a video or a huge picture before all its bytes are read.
    with _naming(path):
        return decode_compressed(path.read_bytes())


def is_picture(path: Path) -> bool:
    """Tell whether a file is a picture by its suffix or, failing that, by its header."""
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return True
    try:
        return path.is_file() and bool(picture_size(path))
    except ImageError:
        return False


def _raise(error: OSError) -> None:
    raise error


def pictures_in(folder: Path) -> list[Path]:
    """Return the pictures in a folder and below it, sorted, leaving out hidden ones.

    Links to folders are followed, unless they lead back up.
    """
    pictures: list[Path] = []
    for name, below, files in os.walk(folder, onerror=_raise, followlinks=True):
        here = Path(name)
        above = {place.resolve() for place in (here, *here.parents)} | {*folder.resolve().parents}
        below[:] = [one for one in below if one[0] != "." and (here / one).resolve() not in above]
        pictures += filter(is_picture, (here / one for one in files if one[0] != "."))
    return sorted(pictures)


def check_picture_name(path: Path) -> None:
    """Raise `ValueError` unless `write_picture` knows the suffix."""
    if not cv2.haveImageWriter(f"picture{path.suffix}"):
        raise ValueError(f"{path}: cannot write that kind of picture; use .png or .jpg")


def check_figure_name(path: Path) -> None:
    """Raise `ValueError` unless `write_figure` knows the suffix."""
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise ValueError(f"{path}: a plot's name must end in {', '.join(FIGURE_SUFFIXES)}")


def _write(path: Path, data: bytes, marked: bool) -> None:
    """Write a picture whole, or leave none. If `marked`, a later command may replace it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("wb")
    try:
        with file:
            file.write(data + PICTURE_END * marked)
    except OSError as error:
        if path.is_file():
            path.unlink()
        raise OSError(f"{path} cannot be written: {error.strerror}") from error


def write_picture(path: Path, image: np.ndarray, marked: bool = False) -> None:
    """Write a picture in the format that its suffix names, making its folder if need be."""
    check_picture_name(path)
    _write(path, cv2.imencode(path.suffix, image)[1].tobytes(), marked)


def write_figure(path: Path, figure: "Figure", marked: bool = False) -> None:
    """Write a plot in the format that its suffix names, making its folder if need be."""
    check_figure_name(path)
    data = io.BytesIO()
    figure.savefig(data, format=path.suffix[1:].lower())
    _write(path, data.getvalue(), marked)
