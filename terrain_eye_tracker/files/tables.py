"""Results as CSV or JSON Lines."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from ..person import Eye, EyePair, Face, Person, TrackResult

Row = dict[str, Any]
FORMATS = ("csv", "jsonl")
_PAIR = ("left_x", "left_y", "right_x", "right_y", "score")
_CENTER, _LEFT, _RIGHT = (
    tuple(f"{name}_{axis}_m" for axis in "xyz") for name in ("center", "left", "right")
)
_HEAD, _GAZE = ("head_x", "head_y", "head_size", "yaw", "pitch", "roll"), ("gaze_yaw", "gaze_pitch")
# These run from 0 to 1. The labels' left_openness is a lid gap, so the names must differ.
_OPENNESS = ("left_eye_openness", "right_eye_openness")
_FACE = (*_CENTER, *_HEAD, *_GAZE, *_OPENNESS, *_LEFT, *_RIGHT)
DETECT_COLUMNS = ("file", "face", *_PAIR, *_FACE)
TRACK_COLUMNS = (
    *("file", "frame", "stamp", "state", "reason", "track_id", *_PAIR, *_FACE),
    *("range_source", "eye_contact", "blinks", "chosen"),
)


class TableError(Exception):
    """The table cannot be written, so there is no use in going on to the next input."""


def _cells(names: Sequence[str], values: Iterable[float], places: int) -> Row:
    return {name: round(float(value), places) for name, value in zip(names, values, strict=True)}


def _pair_cells(pair: EyePair) -> Row:
    return _cells(_PAIR[:4], (*pair.left, *pair.right), 2) | {"score": round(pair.score, 4)}


def _eye_cells(eye: Eye | None, openness: str, point: Sequence[str]) -> Row:
    if not eye:
        return {}
    return _cells([openness], [eye.openness], 2) | (
        {} if eye.closed else _cells(point, eye.point, 4)
    )


def _face_cells(face: Face | Person) -> Row:
    """Return the cells of what was measured."""
    head, row = face.head, Row()
    if head.measured:
        row |= _cells(_CENTER, head.point, 4)
        row |= _cells(_HEAD, (*head.center, head.size, head.yaw, head.pitch, head.roll), 2)
    if face.gaze:
        row |= _cells(_GAZE, face.gaze, 2)
    row |= _eye_cells(face.left_eye, _OPENNESS[0], _LEFT)
    return row | _eye_cells(face.right_eye, _OPENNESS[1], _RIGHT)


def detection_rows(file: str, found: Sequence[tuple[EyePair, Face]]) -> list[Row]:
    """Return a row for each face, or one with empty cells if there is nobody."""
    empty = dict.fromkeys(DETECT_COLUMNS) | {"file": file}
    return [
        empty | {"face": index} | _pair_cells(pair) | _face_cells(face)
        for index, (pair, face) in enumerate(found)
    ] or [empty]


def tracking_rows(file: str, frame: int, stamp: float, result: TrackResult) -> Iterator[Row]:
    """Yield a row for each person, the chosen one first, or one with empty cells for nobody."""
    empty = dict.fromkeys(TRACK_COLUMNS) | {"file": file, "frame": frame, "stamp": round(stamp, 6)}
    if not result.people:
        yield empty | {"state": result.state.name, "reason": result.reason.value}
    for person in result.people:
        yield {
            **empty,
            "state": person.state.name,
            "reason": person.reason.value,
            "track_id": person.track_id,
            **_pair_cells(person.eyes),
            **_face_cells(person),
            "range_source": person.head.range_source.value if person.head.measured else None,
            "eye_contact": int(person.eye_contact),
            "blinks": person.blinks,
            "chosen": int(person.track_id == result.track_id),
        }


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)  # Its own line ending makes it quote both kinds of break.
    return line.getvalue().removesuffix("\r\n") + "\n"


def is_table_of(path: Path, columns: Sequence[str]) -> bool:
    """Tell whether a file starts as a table of these columns, or of their first few, is written.

    A spreadsheet's copy, or one with a column added, does not.
    """
    with path.open("rb") as file:
        line = file.readline(20_000).decode(errors="replace")
    names = line.removesuffix("\n").split(",")
    with suppress(ValueError, TypeError):
        names = list(json.loads(line))
    return "score" in names and names == list(columns[: len(names)])


class TableWriter:
    """Writes whole rows to a file or to `stream`. The file is not touched before the first."""

    def __init__(self, path: Path | None, kind: str | None, stream: BinaryIO) -> None:
        suffix = path.suffix.lower() if path else ""
        self._path, self._file = path, None if path else stream
        self._json = kind == "jsonl" or (not kind and suffix in (".jsonl", ".ndjson", ".json"))
        self._started = False

    def encoded(self, rows: Sequence[Row], header: bool) -> bytes:
        """Return rows as they are written."""
        if self._json:
            lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
        else:
            lines = [_csv_line(rows[0])] if header else []
            for row in rows:
                # A spreadsheet would run a name such as "=1+1.png"; with "./" it is the same path.
                formula = row["file"].lstrip().startswith(tuple("=+-@"))
                lines.append(_csv_line({**row, "file": "./" * formula + row["file"]}.values()))
        return "".join(lines).encode(errors="surrogateescape")

    def write(self, rows: Sequence[Row]) -> None:
        """Add rows, or raise `TableError`."""
        if not rows:
            return
        try:
            if self._path and not self._file:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._file = self._path.open("wb")
            assert self._file
            header, self._started = not self._started, True
            self._file.write(self.encoded(rows, header))
            self._file.flush()
        except OSError as error:
            name = self._path or "standard output"
            raise TableError(f"{name} cannot be written: {error.strerror}") from error

    def close(self) -> None:
        """Finish the file."""
        if self._path and self._file:
            with suppress(OSError):  # Each row was flushed, so this is a failure that was raised.
                self._file.close()
