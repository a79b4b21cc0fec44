"""Mistakes in labels that would otherwise show only as a poor score or a useless model."""

from collections.abc import Iterable
from pathlib import Path

from .sheets import LabelError


def check_length(clip: Path, labelled: Iterable[int], frames: int) -> None:
    """Refuse labels for frames that the clip does not have."""
    if (last := max(labelled, default=0)) >= frames:
        raise LabelError(
            f"{clip.with_suffix('.csv')} labels frame {last}, but the last frame of {clip.name} is "
            f"{frames - 1}; frames count from 0"
        )
