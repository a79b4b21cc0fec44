"""Results as CSV or JSON Lines."""

import csv
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from ..person import EyePair, TrackResult

Row = dict[str, Any]
FORMATS = ("csv", "jsonl")
_PAIR = ("left_x", "left_y", "right_x", "right_y", "score")
_CENTER = ("center_x_m", "center_y_m", "center_z_m")


def _pair_cells(pair: EyePair | None) -> Row:
    if pair is None:
        return dict.fromkeys(_PAIR)
    pixels = [round(value, 2) for value in (*pair.left, *pair.right)]
    return dict(zip(_PAIR, [*pixels, round(pair.score, 4)], strict=True))


def detection_rows(file: str, pairs: Sequence[EyePair]) -> list[Row]:
    """Return a row for each pair, or one with empty cells if there is nobody."""
    rows = [{"file": file, "face": face, **_pair_cells(pair)} for face, pair in enumerate(pairs)]
    return rows or [{"file": file, "face": None, **_pair_cells(None)}]


def tracking_rows(file: str, frame: int, stamp: float, result: TrackResult) -> Iterator[Row]:
    """Yield a row for each person, the chosen one first, or one with empty cells for nobody."""
    for person in result.people or [None]:
        found = person.head if person and person.head.measured else None
        center = [round(value, 4) for value in found.point] if found else [None] * 3
        yield {
            "file": file,
            "frame": frame,
            "stamp": round(stamp, 6),
            "state": (person or result).state.name,
            "reason": (person or result).reason.value,
            "track_id": person.track_id if person else None,
            **_pair_cells(person.eyes if person else None),
            **dict(zip(_CENTER, center, strict=True)),
        }


class TableWriter:
    """Writes whole rows to a file or standard output. The file is not touched before the first."""

    def __init__(self, path: Path | None, kind: str | None) -> None:
        suffix = path.suffix.lower() if path else ""
        self._path, self._file = path, sys.stdout
        self._json = kind == "jsonl" or (not kind and suffix in (".jsonl", ".ndjson", ".json"))
        self._started = False

    def _open(self) -> TextIO:
        if not self._path:
            return sys.stdout
        self._path.parent.mkdir(parents=True, exist_ok=True)
        return self._path.open("w", encoding="utf-8", errors="surrogateescape", newline="")

    def write_outcome(self, outcome: list[Row] | str) -> bool:
        """Add rows and return True, or name a failure on standard error and return False."""
        if isinstance(outcome, str):
            print(f"error: {outcome}", file=sys.stderr)
            return False
        for row in outcome:
            self._write(row)
        return True

    def _write(self, row: Row) -> None:
        if not self._started:
            self._file, self._started = self._open(), True
            self._csv = csv.writer(self._file, lineterminator="\n")
            if not self._json:
                self._csv.writerow(row)
        if self._json:
            self._file.write(json.dumps(row, ensure_ascii=False) + "\n")
        else:
            # A spreadsheet would run a name such as "=1+1.png"; with "./" it is the same path.
            formula = row["file"].lstrip().startswith(tuple("=+-@"))
            self._csv.writerow({**row, "file": "./" * formula + row["file"]}.values())
        self._file.flush()

    def close(self) -> None:
        """Finish the file."""
        if self._file is not sys.stdout:
            self._file.close()
