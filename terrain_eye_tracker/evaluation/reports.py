"""Scores as Markdown tables."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from .blinks import BlinkScore, summarise_blinks
from .eyes import EyeCase, summarise_gaze, summarise_lids
from .heads import HeadCase, summarise_heads
from .runs import ClipResult, SetScore
from .scoring import CROWD_SPACING_PX, THRESHOLDS, percent_within
from .tracks import TrackScore, summarise_tracks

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
    for score in filter(lambda score: score.pictures, scores):
        errors = [case.error for case in score.cases]
        rows.append([score.name, score.pictures, *within(errors), remarks(score)])
        for group in sorted({case.group for case in score.cases} - {""}):
            errors = [case.error for case in score.cases if case.group == group]
            rows.append([f"{score.name}: {group}", len(errors), *within(errors), ""])
    return table(["Set", "Pictures", *_WITHIN, "Other"], rows) if rows else ""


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
    return table(["Clip", "Counted frames", *_WITHIN, "Other"], rows) if clips else ""


def _row_name(name: str, part: str) -> str:
    return name if part == "all" else f"{name}: {part}"


def _decimals(value: float, places: int) -> str:
    return "" if math.isnan(value) else f"{value:.{places}f}"


def head_table(sets: Mapping[str, Sequence[HeadCase]], verb: str = "Found") -> str:
    """Return the share of heads found and their error, by set and by degrees of yaw."""
    rows = [
        [_row_name(name, band), *summary]
        for name, cases in sets.items()
        for band, summary in summarise_heads(cases).items()
    ]
    return table(["Set: yaw", "Heads", f"{verb}, %", "Error, degrees"], rows) if rows else ""


def gaze_table(sets: Mapping[str, Sequence[EyeCase]]) -> str:
    """Return gaze's error and how well it tells eye contact, by set and by eyewear."""
    rows = [
        [_row_name(name, group), *summary[:3], _decimals(summary.contact_auc, 3), *summary[4:]]
        for name, cases in sets.items()
        for group, summary in summarise_gaze(cases).items()
    ]
    contact = "Contact AUC", "Precision, %", "Recall, %"
    return table(["Set", "Gazes", "Measured, %", "Error, degrees", *contact], rows) if rows else ""


def lid_table(sets: Mapping[str, Sequence[EyeCase]]) -> str:
    """Return how often open and shut eyes are called so, by set."""
    rows = [
        [name, *summary[:3], _decimals(summary.correlation, 2)]
        for name, cases in sets.items()
        if (summary := summarise_lids(cases))
    ]
    header = ["Set", "Lids", "Open, % right", "Shut, % right", "Correlation"]
    return table(header, rows) if rows else ""


def track_table(scores: Sequence[TrackScore]) -> str:
    """Return the share of frames on and off the target and its ids, by clip, and their means."""
    rows = [[*one[:4], _decimals(one.ids, 2)] for one in (*scores, summarise_tracks(scores))]
    return table(["Clip", "Frames", "On, %", "Off, %", "Ids"], rows) if scores else ""


def blink_table(scores: Sequence[BlinkScore]) -> str:
    """Return the blinks labelled, counted and rightly counted, by clip and in all."""
    rows = [[*one, one.f1] for one in (*scores, summarise_blinks(scores))]
    return table(["Clip", "Blinks", "Counted", "Right", "F1"], rows) if scores else ""
