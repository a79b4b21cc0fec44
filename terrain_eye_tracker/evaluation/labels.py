"""Labelled faces, from tables and from BioID's .eye files."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..person import EyePair, Gaze, Point
from .sheets import Cells, LabelError, Sheet, is_given, number, read_text, whole_number

EYE_COLUMNS = ("right_x", "right_y", "left_x", "left_y")
HEAD_COLUMNS = ("head_x", "head_y", "head_size")
_BIOID_NAMES = {"LX": "left_x", "LY": "left_y", "RX": "right_x", "RY": "right_y"}
_ANGLES = ("yaw", "pitch", "roll")
_LIDS = ("openness", "left_openness", "right_openness")


@dataclass(frozen=True)
class Labelled:
    """What is labelled of one face. An unknown point or gaze is None, and an unknown number NaN.

    Pixels and angles are those of `person.py`. Openness is the lid gap over the eye's width, about
    0.3 for an open eye; `openness` is that of the less open eye.
    """

    left: Point | None = None
    right: Point | None = None
    head_center: Point | None = None
    head_size: float = math.nan
    yaw: float = math.nan
    pitch: float = math.nan
    roll: float = math.nan
    gaze: Gaze | None = None
    openness: float = math.nan
    left_openness: float = math.nan
    right_openness: float = math.nan
    subject: str = ""
    group: str = ""
    sure: bool = True
    line: int = field(default=0, compare=False)  # In its table, for messages.

    @property
    def has_eyes(self) -> bool:
        """Whether both pupils are marked."""
        return self.left is not None and self.right is not None

    @property
    def eyes(self) -> EyePair:
        """Both pupils. Raises `LabelError` unless `has_eyes`."""
        if self.left is None or self.right is None:
            raise LabelError(f"the face of line {self.line} does not have both eyes marked")
        return EyePair(self.left, self.right)

    @property
    def has_head(self) -> bool:
        """Whether the head's place, size and three angles are all known."""
        return not math.isnan(self.head_size + self.yaw + self.pitch + self.roll)


def _two(cells: Cells, first: str, second: str) -> Point | None:
    """Return two numbers that are given together or not at all."""
    if not (is_given(cells, first) or is_given(cells, second)):
        return None
    return number(cells, first), number(cells, second)


def _face(cells: Cells) -> Labelled | None:
    """Return a row's face, or None if the row says that there is nobody."""
    left, right, center = (_two(cells, f"{of}_x", f"{of}_y") for of in ("left", "right", "head"))
    if not (left or right or center):
        return None
    if left and left == right:
        raise ValueError("both eyes are at one point")
    size = number(cells, "head_size") if center else math.nan
    if size <= 0:
        raise ValueError(f"head_size must be above 0, not {size:g}")
    gaze, group = _two(cells, "gaze_yaw", "gaze_pitch"), cells.get("group", "")
    yaw, pitch, roll, both, left_lid, right_lid = (
        number(cells, name, math.nan) for name in (*_ANGLES, *_LIDS)
    )
    return Labelled(
        left=left,
        right=right,
        head_center=center,
        head_size=size,
        yaw=yaw,
        pitch=pitch,
        roll=roll,
        gaze=Gaze(*gaze) if gaze else None,
        openness=both,
        left_openness=left_lid,
        right_openness=right_lid,
        subject=cells.get("subject", ""),
        group="glasses" if group.lower() == "glasses" else group,
        sure=bool(number(cells, "sure", 1)),
    )


def read_labels(path: Path, key: str) -> dict[str, list[Labelled]]:
    """Return a table's faces by the `key` column: "file" for pictures, "frame" for a clip.

    A row that marks nothing gives its key an empty list.
    """

    def parse(cells: Cells) -> tuple[str, Labelled | None]:
        if key == "frame":
            return str(whole_number(cells, key)), _face(cells)
        if not cells.get(key):
            raise ValueError("the file's name is missing")
        return cells[key].replace("\\", "/"), _face(cells)

    faces: dict[str, list[Labelled]] = {}
    for line, (name, face) in Sheet(path, [(key, *EYE_COLUMNS), (key, *HEAD_COLUMNS)]).rows(parse):
        faces.setdefault(name, []).extend([replace(face, line=line)] if face else [])
    return faces


def read_eye_file(path: Path) -> Labelled:
    """Return the face in one of BioID's .eye files, where left is the person's own."""
    lines = filter(str.strip, read_text(path).splitlines())
    *_, names, numbers = map(str.split, ["", "", *lines])
    columns = [_BIOID_NAMES.get(name.strip("#").upper(), name) for name in names]
    if len(columns) != len(numbers) or not set(EYE_COLUMNS) <= set(columns):
        raise LabelError(f"{path} must hold the line '#LX LY RX RY', then a line of those numbers")
    try:
        face = _face(dict(zip(columns, numbers, strict=True)))
    except ValueError as error:
        raise LabelError(f"{path}: {error}") from error
    assert face is not None
    return replace(face, line=2)
