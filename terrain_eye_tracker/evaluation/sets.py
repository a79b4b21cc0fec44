"""Labelled picture sets: a folder with labels.csv, or BioID's .eye files."""

from dataclasses import dataclass
from pathlib import Path

from ..files.pictures import pictures_in
from ..files.video import VIDEO_SUFFIXES
from .labels import LabelError, Labelled, read_eye_file, read_labels


@dataclass(frozen=True)
class Example:
    """A picture and its labelled faces; with none, it has no face."""

    path: Path
    faces: tuple[Labelled, ...]


def is_picture_set(folder: Path) -> bool:
    """Tell whether a folder holds labels for pictures."""
    return (folder / "labels.csv").is_file() or any(folder.glob("*.eye"))


def labelled_folders(folder: Path) -> list[Path]:
    """Return the labelled folders just below `folder`, or else the folder itself."""
    below = [] if is_picture_set(folder) else sorted(filter(is_picture_set, folder.glob("*")))
    return below or [folder]


def labelled_clips(folder: Path) -> list[Path]:
    """Return the videos in a folder that have a table of the same name."""
    videos = (path for path in folder.iterdir() if path.suffix.lower() in VIDEO_SUFFIXES)
    return sorted(path for path in videos if path.with_suffix(".csv").is_file())


def read_set(folder: Path) -> list[Example]:
    """Return every picture in a labelled folder, or raise `LabelError`."""
    if not is_picture_set(folder):
        raise LabelError(f"{folder} is not a folder with labels.csv or BioID .eye files")
    pictures, table = pictures_in(folder), folder / "labels.csv"
    if not pictures:
        raise LabelError(f"{folder} holds no pictures")
    if not table.is_file():
        return [Example(path, (read_eye_file(path.with_suffix(".eye")),)) for path in pictures]
    faces = {folder / name: found for name, found in read_labels(table, "file").items()}
    for path in sorted(faces.keys() - set(pictures)):
        raise LabelError(f"{table} names {path.name!r}, which is not a picture in {folder}")
    return [Example(path, tuple(faces.get(path, ()))) for path in pictures]
