"""Still pictures in and out."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from ..image.compressed import decode_compressed
from ..image.frame import Frame, ImageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = {
    *(".bmp", ".jpe", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".pnm", ".ppm"),
    *(".tif", ".tiff", ".webp"),
}


def pictures_in(folder: Path) -> list[Path]:
    """Return the pictures in a folder and below it, sorted, leaving out hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in PICTURE_SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def read_picture(path: Path) -> Frame:
    """Read a picture, turned as its EXIF data says, or raise `ImageError`."""
    try:
        return decode_compressed(path.read_bytes())
    except OSError as error:
        raise ImageError(f"{path}: {error.strerror}") from error
    except ImageError as error:
        raise ImageError(f"{path}: {error}") from error


def write_picture(path: Path, image: np.ndarray) -> None:
    """Write a picture in the format that its suffix names, making its folder if need be."""
    if not cv2.haveImageWriter(f"picture{path.suffix}"):
        raise ValueError(f"{path}: cannot write that kind of picture; use .png or .jpg")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def write_figure(path: Path, figure: "Figure") -> None:
    """Write a plot in the format that its suffix names, making its folder if need be."""
    data = io.BytesIO()
    figure.savefig(data, format=path.suffix[1:].lower())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.getvalue())
