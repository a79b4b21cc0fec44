"""Labelled picture sets: a folder with labels.csv, or BioID's .eye files."""

import unicodedata
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..files.marks import is_marked
from ..files.pictures import picture_size, pictures_in
from ..files.video import VIDEO_SUFFIXES
from ..image.frame import ImageError
from ..settings import DetectorSettings
from .checks import check_faces, check_sides
from .labels import LabelError, Labelled, read_eye_file, read_labels

HELD_OUT_PERCENT = 6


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


def _composed(path: Path) -> Path:
    """Return a path with its accents spelt one way; macOS spells them another in file names."""
    return Path(unicodedata.normalize("NFC", str(path)))


def _in_folder(names: Iterable[str], folder: Path, pictures: set[Path]) -> dict[str, Path]:
    """Return the picture that each name means.

    Names count from the folder. `detect` writes them from wherever it ran, so as many leading
    folders are dropped from all of them as makes them fit.
    """
    parts = {name: PurePosixPath(name).parts for name in names}
    choices = [
        {name: _composed(folder.joinpath(*some[dropped:])) for name, some in parts.items()}
        for dropped in range(min(map(len, parts.values()), default=1) or 1)
    ]
    return max(choices, key=lambda paths: len(pictures & set(paths.values())))


def _from_table(table: Path, pictures: list[Path]) -> list[tuple[Path, Example]]:
    named, known = read_labels(table, "file"), {_composed(path): path for path in pictures}
    faces: dict[Path, list[Labelled]] = {}
    for name, path in _in_folder(named, table.parent, {*known}).items():
        if path not in known:
            raise LabelError(f"{table} names {name!r}, which is not a picture in {table.parent}")
        faces.setdefault(known[path], []).extend(named[name])
    # A picture without a row has no face, unless it is one of our own drawings.
    meant = (path for path in pictures if path in faces or not is_marked(path))
    return [(table, Example(path, tuple(faces.get(path, ())))) for path in meant]


def _from_eye_file(picture: Path) -> tuple[Path, Example]:
    labels = picture.with_suffix(".eye")
    return labels, Example(picture, (read_eye_file(labels),))


def read_set(folder: Path, settings: DetectorSettings | None = None) -> list[Example]:
    """Return every picture in a labelled folder, or raise `LabelError`.

    `settings` say whether the camera was mirrored or turned.
    """
    if not is_picture_set(folder):
        raise LabelError(f"{folder} is not a folder with labels.csv or BioID .eye files")
    pictures, table = pictures_in(folder), folder / "labels.csv"
    if not pictures:
        raise LabelError(f"{folder} holds no pictures")
    labelled = _from_table(table, pictures) if table.is_file() else [*map(_from_eye_file, pictures)]
    for source, example in labelled:
        if example.faces:
            with suppress(ImageError):  # Whoever reads the picture names it.
                check_faces(source, example.faces, picture_size(example.path))
    faces = (face for _, example in labelled for face in example.faces)
    check_sides(table if table.is_file() else folder, faces, settings or DetectorSettings())
    return [example for _, example in labelled]


def is_held_out(example: Example) -> bool:
    """Split by subject where there is one, so that nobody is on both sides."""
    subject = example.faces[0].subject if example.faces else ""
    return zlib.crc32((subject or example.path.name).encode()) % 100 < HELD_OUT_PERCENT
