"""Label tables, as a program or a spreadsheet saves them."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..person import EyePair

_EYES = ("right_x", "right_y", "left_x", "left_y")
_BIOID_NAMES = {"LX": "left_x", "LY": "left_y", "RX": "right_x", "RY": "right_y"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


class LabelError(ValueError):
    """Labels cannot be used; the message names the file, the line and the cause."""


@dataclass(frozen=True)
class Face:
    """One labelled face. `openness` is NaN where it is not known."""

    eyes: EyePair
    subject: str = ""
    openness: float = math.nan
    group: str = ""
    sure: bool = True


def _text(path: Path) -> str:
    """Return a UTF-8 file's text, or raise `LabelError`."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise LabelError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error
    except OSError as error:
        raise LabelError(f"{path}: {error.strerror}") from error


def _names(cells: list[str]) -> list[str]:
    return ["_".join(cell.lower().replace("-", " ").split()) for cell in cells]


def _rows(path: Path, key: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield line numbers and cells by name. The header sets the delimiter; titles are skipped."""
    text, needed = _text(path), {key, *_EYES}
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        header = next((names for names in map(_names, reader) if needed <= set(names)), None)
        if header:
            break
    else:
        raise LabelError(f"{path} has no header with the columns {key}, {', '.join(_EYES)}")
    for name in {name for name in header if name and header.count(name) > 1}:
        raise LabelError(f"{path} has two columns called {name}")
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            raise LabelError(f"{path}, line {reader.line_num}: more cells than the header names")
        for cell in filter(_THOUSANDS.fullmatch, cells if delimiter == "," else ()):
            raise LabelError(
                f"{path}, line {reader.line_num}: {cell!r} could be thousands or decimals; "
                "save numbers without thousands separators"
            )
        if any(cells) and _names(cells) != header:
            yield reader.line_num, dict(zip(header, cells, strict=False))


def _number(row: dict[str, str], name: str, blank: float | None = None) -> float:
    text = row.get(name, "")
    if not text and blank is not None:
        return blank
    try:
        value = float({"true": "1", "false": "0"}.get(text.lower(), text).replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{name} must be a number, not {text!r}")
    return value


def _face(row: dict[str, str]) -> Face:
    right_x, right_y, left_x, left_y = (_number(row, name) for name in _EYES)
    eyes = EyePair((left_x, left_y), (right_x, right_y))
    if not eyes.spacing:
        raise ValueError("both eyes are at one point")
    openness, sure = _number(row, "openness", math.nan), bool(_number(row, "sure", 1))
    return Face(eyes, row.get("subject", ""), openness, row.get("group", ""), sure)


def read_labels(path: Path, key: str) -> dict[str, list[Face]]:
    """Return a table's faces by the `key` column: "file" for pictures, "frame" for a clip."""
    faces: dict[str, list[Face]] = {}
    try:
        for line, row in _rows(path, key):
            try:
                name = row.get(key, "").replace("\\", "/")
                if key == "frame":
                    frame = _number(row, key)
                    if frame < 0 or not frame.is_integer():
                        raise ValueError(f"frame must be a whole number from 0, not {name!r}")
                    name = str(int(frame))
                if any(row.get(column) for column in _EYES):
                    faces.setdefault(name, []).append(_face(row))
            except ValueError as error:
                raise LabelError(f"{path}, line {line}: {error}") from error
    except csv.Error as error:
        raise LabelError(f"{path} is not a CSV table: {error}") from error
    return faces


def read_eye_file(path: Path) -> Face:
    """Return the face in one of BioID's .eye files, where left is the person's own."""
    *_, names, numbers = map(str.split, ["", "", *filter(str.strip, _text(path).splitlines())])
    columns = [_BIOID_NAMES.get(name.strip("#").upper(), name) for name in names]
    if len(columns) != len(numbers) or not set(_EYES) <= set(columns):
        raise LabelError(f"{path} must hold the line '#LX LY RX RY', then a line of those numbers")
    try:
        return _face(dict(zip(columns, numbers, strict=True)))
    except ValueError as error:
        raise LabelError(f"{path}: {error}") from error
