"""Tables of text cells, as a program or a spreadsheet saves them."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

Cells = dict[str, str]
T = TypeVar("T")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_UNKNOWN = ("", "na", "nan")  # As R and NumPy write an empty cell.
_AS_PYTHON = str.maketrans(",\N{MINUS SIGN}", ".-")


class LabelError(ValueError):
    """Labels cannot be used; the message names the file, the line and the cause."""


def read_text(path: Path) -> str:
    """Return a UTF-8 file's text with its line endings as they are, or raise `LabelError`."""
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise LabelError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from error
    except OSError as error:
        raise LabelError(f"{path}: {error.strerror}") from error


def is_given(cells: Cells, name: str) -> bool:
    """Tell whether a cell holds anything."""
    return cells.get(name, "").lower() not in _UNKNOWN


def number(cells: Cells, name: str, blank: float | None = None) -> float:
    """Return a cell's number, or `blank` for an empty cell where that is allowed."""
    text = cells.get(name, "")
    if not is_given(cells, name) and blank is not None:
        return blank
    try:
        value = float({"true": "1", "false": "0"}.get(text.lower(), text).translate(_AS_PYTHON))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{name} must be a number, not {text!r}")
    return value


def whole_number(cells: Cells, name: str, blank: int | None = None) -> int:
    """Return a cell's whole number from 0."""
    value = number(cells, name, blank)
    if value < 0 or value != int(value):
        raise ValueError(f"{name} must be a whole number from 0, not {cells[name]!r}")
    return int(value)


def _names(cells: list[str]) -> list[str]:
    return ["_".join(cell.lower().replace("-", " ").split()) for cell in cells]


class Sheet:
    """A table whose header has all the columns of one of `layouts`. Titles above it are skipped.

    Its own `layouts` are those that fit. The header also sets the delimiter.
    """

    def __init__(self, path: Path, layouts: Sequence[tuple[str, ...]]) -> None:
        self.path, text = path, read_text(path)
        for delimiter in ",;\t|":
            lines = io.StringIO(text, newline="")
            self._reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            for names in map(_names, self._lines()):
                if fitting := [layout for layout in layouts if set(layout) <= set(names)]:
                    self._header, self.layouts = names, fitting
                    for name in (name for name in names if name and names.count(name) > 1):
                        raise LabelError(f"{path} has two columns called {name}")
                    return
        wanted = "; or ".join(", ".join(layout) for layout in layouts)
        raise LabelError(f"{path} has no header with the columns {wanted}")

    def _lines(self) -> Iterator[list[str]]:
        try:
            for row in self._reader:
                yield [cell.strip() for cell in row]
        except csv.Error as error:
            raise LabelError(f"{self.path} is not a CSV table: {error}") from error

    def _named(self, row: list[str]) -> Cells:
        if any(row[len(self._header) :]):
            raise ValueError("more cells than the header names")
        if self._reader.dialect.delimiter == ",":
            for cell in filter(_THOUSANDS.fullmatch, row):
                raise ValueError(
                    f"{cell!r} could be thousands or decimals; "
                    "save numbers without thousands separators"
                )
        return dict(zip(self._header, row, strict=False))

    def rows(self, parse: Callable[[Cells], T]) -> Iterator[tuple[int, T]]:
        """Yield each row's line and what `parse` makes of it. Its `ValueError` gains the line."""
        for row in self._lines():
            if any(row) and _names(row) != self._header:
                line = self._reader.line_num
                try:
                    yield line, parse(self._named(row))
                except ValueError as error:
                    raise LabelError(f"{self.path}, line {line}: {error}") from error


def read_by_frame(
    path: Path, columns: tuple[str, ...], parse: Callable[[Cells], T]
) -> dict[int, T]:
    """Return what `parse` makes of each row of a table that has one row a frame."""
    parsed: dict[int, T] = {}
    rows = Sheet(path, [columns]).rows(lambda cells: (whole_number(cells, "frame"), parse(cells)))
    for line, (frame, value) in rows:
        if frame in parsed:
            raise LabelError(f"{path}, line {line}: frame {frame} is labelled twice")
        parsed[frame] = value
    if not parsed:
        raise LabelError(f"{path} has no rows below its header")
    return parsed
