"""What any source of frames gives `track`, and the sources that are folders of pictures."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..image.frame import Frame, ImageError
from .ffmpeg import VideoError
from .marks import is_marked
from .pictures import is_picture, read_picture

BAG_SUFFIXES = (".mcap", ".db3")
_NUMBER = re.compile(r"(\d+)")


class Shot(NamedTuple):
    """A frame, or why it is unusable, and its stamp in seconds. A bag also gives the rest."""

    frame: Frame | ImageError
    stamp: float
    recorded_ns: int
    header: Any = None
    info: Any = None  # The last `CameraInfo`.
    depth: np.ndarray | None = None


def by_number(path: Path) -> list[str | int]:
    """Return the key that sorts frame_9 before frame_10."""
    return [int(part) if part.isdecimal() else part for part in _NUMBER.split(path.name)]


def bag_files(folder: Path) -> list[Path]:
    """Return the storage files in a bag's folder, in the order of recording."""
    found = (path for path in folder.iterdir() if path.suffix.lower() in BAG_SUFFIXES)
    return sorted((path for path in found if not path.name.startswith(".")), key=by_number)


def is_bag_part(path: Path) -> bool:
    """Tell whether a file is of a kind that a bag's folder holds."""
    return path.name == "metadata.yaml" or path.suffix.lower() in (*BAG_SUFFIXES, ".zstd")


def is_frame(path: Path) -> bool:
    """Tell whether a file in a series' folder is a frame. An earlier plot, unnumbered, is not."""
    numbered = _NUMBER.search(path.stem)
    return path.name[0] != "." and is_picture(path) and bool(numbered or not is_marked(path))


def numbered_frames(folder: Path) -> list[Path]:
    """Return a folder's pictures in the order of their numbers, if they are one series."""
    paths = sorted(filter(is_frame, folder.iterdir()), key=by_number)
    if not paths:
        raise VideoError(f"{folder} is not a ROS 2 bag, and holds no numbered frames")
    series = {_NUMBER.sub("#", path.name): path.name for path in paths}
    if len(series) > 1 or not _NUMBER.search(paths[0].stem):
        raise VideoError(
            f"{folder} is not one series of numbered frames ({', '.join([*series.values()][:3])}); "
            "for separate pictures use `detect`"
        )
    return paths


def shots_of(paths: list[Path], fps: float) -> Iterator[Shot]:
    """Yield pictures as the frames of a video."""
    for index, path in enumerate(paths):
        try:
            frame: Frame | ImageError = read_picture(path)
        except ImageError as error:
            frame = error
        yield Shot(frame, index / fps, round(1e9 * index / fps))
