"""Where a command's files go, and the guard that keeps them off everything else."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..files.marks import is_marked
from ..files.tables import is_table_of


def destinations(target: Path | None, inputs: Sequence[Path], suffix: str) -> list[Path | None]:
    """Return each input's output: `target` itself for a lone input, else a file in that folder.

    A target that is a folder or has no suffix is always a folder. The inputs' layout is kept.
    """
    if target is None:
        return [None] * len(inputs)
    if target.suffix and not target.is_dir():
        if len(inputs) > 1:
            raise ValueError(
                f"{target} can hold one result and there are {len(inputs)}; name a folder"
            )
        return [target]
    whole = [Path(os.path.abspath(path)) for path in inputs]  # noqa: PTH100 (links keep their names)
    root = os.path.commonpath([path.parent for path in whole])
    names = [path.relative_to(root) for path in whole]
    stems = Counter(name.with_suffix("") for name in names)
    return [
        target
        / (f"{name}{suffix}" if stems[name.with_suffix("")] > 1 else name.with_suffix(suffix))
        for name in names
    ]


def _identity(path: Path) -> object:
    """Return what is equal for two names of one file, through links of either kind."""
    if path.exists():
        status = path.stat()
        return status.st_dev, status.st_ino
    return path.resolve()


def _holds_data(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def guard(
    outputs: Iterable[Path | None],
    inputs: Iterable[Path | None],
    overwrite: bool = False,
    table: tuple[Path | None, Sequence[str]] = (None, ()),
) -> None:
    """Raise `ValueError` if writing the outputs, and the table of those columns, would lose data.

    No output may be an input or another output. Without `overwrite`, one that exists must be an
    earlier output of its kind.
    """
    read, written = {_identity(path) for path in inputs if path}, set()
    table_path, columns = table
    for path in filter(None, (table_path, *outputs)):
        identity = _identity(path)
        if identity in read:
            raise ValueError(f"{path} is an input and will not be overwritten; choose another name")
        if identity in written:
            raise ValueError(f"two outputs would both be written to {path}")
        written.add(identity)
        if _holds_data(path) and not overwrite:
            earlier = is_table_of(path, columns) if path is table_path else is_marked(path)
            if not earlier:
                raise ValueError(
                    f"{path} exists and is not an earlier output of this command; "
                    "choose another name, or add --overwrite"
                )
