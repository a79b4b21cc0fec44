"""Where a command's files go, and the guard that keeps them off its inputs."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path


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


def guard(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Raise `ValueError` if an output is an input, or if two outputs are one file."""
    read, written = {_identity(path) for path in inputs if path}, set()
    for path in filter(None, outputs):
        identity = _identity(path)
        if identity in read:
            raise ValueError(f"{path} is an input and will not be overwritten; choose another name")
        if identity in written:
            raise ValueError(f"two outputs would both be written to {path}")
        written.add(identity)
