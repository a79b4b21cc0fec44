"""Standard output and error, whose reader may leave before the work is done."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from ..files.tables import Row, TableError, TableWriter


def silence(stream: TextIO) -> None:
    """Send what is still to come for a stream nowhere."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def note(text: str) -> None:
    """Print on standard error, unless its pipe or terminal has gone."""
    try:
        print(text, file=sys.stderr, flush=True)
    except OSError:
        silence(sys.stderr)


class Table(TableWriter):
    """A command's table, and whether any input failed.

    When the reader of standard output leaves, as `head` does, the command ends quietly. If it
    `has_other_outputs`, it finishes those first.
    """

    def __init__(self, path: Path | None, kind: str | None, has_other_outputs: bool) -> None:
        super().__init__(path, kind, sys.stdout.buffer)
        self._has_other_outputs, self.failed = has_other_outputs, False

    def fail(self, message: str) -> None:
        """Name an input's failure."""
        note(f"error: {message}")
        self.failed = True

    def write(self, rows: Sequence[Row]) -> None:
        """Add rows."""
        try:
            super().write(rows)
        except TableError as error:
            silence(sys.stdout)
            if not isinstance(error.__cause__, BrokenPipeError):
                raise
            if not self._has_other_outputs:
                raise SystemExit(int(self.failed)) from None
