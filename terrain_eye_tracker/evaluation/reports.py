"""Scores as Markdown tables."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from .runs import ClipResult, SetScore
from .scoring import CROWD_SPACING_PX, THRESHOLDS, percent_within

_WITHIN = [f"e <= {threshold:g}" for threshold in THRESHOLDS]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.1f}"
    return re.sub(r"([|\\`*\[\]]|<(?!=))", r"\\\1", " ".join(str(value).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return an aligned Markdown table in which cells stay text; floats get one decimal."""
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def within(errors: Sequence[float]) -> list[float]:
    """Return the percentage of errors within each threshold."""
    return [percent_within(errors, threshold) for threshold in THRESHOLDS]


def remarks(score: SetScore) -> str:
    """Return a set's false detections, or its counts if it is a crowd."""
    if crowd := score.crowd:
        return (
            f"found {crowd.found} of {crowd.faces} faces of {CROWD_SPACING_PX} px or more; "
            f"{len(score.false_cases)} false pairs, {crowd.mixed_pairs} of two people's eyes"
        )
    if score.empty_pictures:
        false, empty = len(score.false_cases), score.empty_pictures
        return f"false detections {100 * false / empty:.1f}% ({false} of {empty})"
    return ""


def picture_table(scores: Sequence[SetScore]) -> str:
    """Return percentages by set, and by group where the labels have groups."""
    rows = []
    for score in scores:
        errors = [case.error for case in score.cases]
        rows.append([score.name, score.pictures, *within(errors), remarks(score)])
        for group in sorted({case.group for case in score.cases} - {""}):
            errors = [case.error for case in score.cases if case.group == group]
            rows.append([f"{score.name}: {group}", len(errors), *within(errors), ""])
    return table(["Set", "Pictures", *_WITHIN, "Other"], rows)


def mean_within(clips: Sequence[ClipResult]) -> list[float]:
    """Return the mean over clips of the percentage within each threshold."""
    rows = [within([*clip.score.errors.values()]) for clip in clips if clip.score.errors]
    return np.mean(rows, axis=0).tolist() if rows else within([])


def clip_remarks(clips: Sequence[ClipResult]) -> str:
    """Return the share of wrong locks, and of matches that pits alone settled."""
    wrong = sum(len(clip.score.wrong_locks) for clip in clips)
    locked = sum(clip.score.locked for clip in clips)
    at_pits = [settled for clip in clips for settled in clip.at_pits]
    pits = f"; {100 * np.mean(at_pits):.1f}% settled at pits" if at_pits else ""
    return f"wrong locks {100 * wrong / max(locked, 1):.2f}% ({wrong} of {locked}){pits}"


def clip_table(clips: Sequence[ClipResult]) -> str:
    """Return percentages by clip, and their mean."""
    rows = [
        [clip.name, len(clip.score.errors), *mean_within([clip]), clip_remarks([clip])]
        for clip in clips
    ]
    frames = sum(len(clip.score.errors) for clip in clips)
    rows.append(["Mean over clips", frames, *mean_within(clips), clip_remarks(clips)])
    return table(["Clip", "Counted frames", *_WITHIN, "Other"], rows)
