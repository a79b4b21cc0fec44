"""The error curve, and the sheet of worst cases."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice

import cv2
import numpy as np

from ..drawing.overlay import caption, ring
from ..files.pictures import read_picture
from ..files.video import VideoReader
from ..image.frame import ImageError
from .runs import Case
from .scoring import FOUND, percent_within

_COLOURS = ((255, 170, 60), (60, 170, 255), (90, 220, 90), (220, 110, 240), (90, 230, 230))
_INK, _GRID, _LABEL, _FOUND = (230, 230, 230), (70, 70, 70), (60, 230, 60), (60, 60, 255)
_TILE, _COLUMNS, _CASES, _A_CLIP = 200, 8, 40, 3


def error_curve(errors: Mapping[str, Sequence[float]]) -> np.ndarray:
    """Draw the percentage within e against e, for each named set."""
    image = np.full((520, 760, 3), 25, np.uint8)

    def at(e: float, percent: float) -> tuple[int, int]:
        return round(60 + 660 * e / FOUND), round(460 - 4.3 * percent)

    for step in range(6):
        e, percent = FOUND * step / 5, 20 * step
        cv2.line(image, at(e, 0), at(e, 100), _GRID)
        cv2.line(image, at(0, percent), at(FOUND, percent), _GRID)
        caption(image, f"{e:.2f}", (at(e, 0)[0] - 18, 484), _INK, 0.45)
        caption(image, f"{percent}%", (8, at(0, percent)[1] + 9), _INK, 0.45)
    caption(image, "e: the worse eye's error, in eye spacings", (240, 512), _INK, 0.5)
    for index, ((name, values), colour) in enumerate(zip(errors.items(), cycle(_COLOURS))):
        points = [at(e, percent_within(values, e)) for e in np.linspace(0, FOUND, 200)]
        cv2.polylines(image, [np.array(points, np.int32)], False, colour, 2, cv2.LINE_AA)
        caption(image, name, (560, 445 - 24 * index), colour, 0.5)
    return image


def _tile(case: Case) -> np.ndarray:
    if case.frame is None:
        image = read_picture(case.path).bgr()
    else:
        image = next(islice(VideoReader(str(case.path)), case.frame, None))[0].bgr()
    focus = case.truth or case.found
    assert focus is not None
    scale = _TILE / (2.6 * focus.spacing)
    shift = _TILE / 2 - scale * np.array(focus.center) - (0, 25)
    tile = cv2.warpAffine(image, np.column_stack([scale * np.eye(2), shift]), (_TILE, _TILE))
    for pair, colour, radius in ((case.truth, _LABEL, 1.5), (case.found, _FOUND, 4)):
        for eye in (pair.left, pair.right) if pair else ():
            ring(tile, tuple(scale * np.array(eye) + shift), radius, colour)
    verdict = "false" if not case.truth else f"e {case.error:.3f}" if case.found else "no answer"
    caption(tile, verdict, (0, 18), _INK, 0.4)
    frame = "" if case.frame is None else f" {case.frame}"
    caption(tile, case.path.stem + frame, (0, _TILE), _INK, 0.4)
    return tile


def worst_sheet(cases: Sequence[Case]) -> np.ndarray:
    """Draw the worst cases, three a clip at most: labels as green dots, answers as red rings."""
    shown: list[Case] = []
    for case in sorted(cases, key=lambda case: -case.error):
        if len(shown) < _CASES and sum(case.path == other.path for other in shown) < _A_CLIP:
            shown.append(case)
    sheet = np.zeros((_TILE * max(1, -(-len(shown) // _COLUMNS)), _TILE * _COLUMNS, 3), np.uint8)
    for index, case in enumerate(shown):
        y, x = (_TILE * place for place in divmod(index, _COLUMNS))
        try:
            sheet[y : y + _TILE, x : x + _TILE] = _tile(case)
        except ImageError:
            caption(sheet, f"unreadable: {case.path.name}", (x, y + _TILE), _INK, 0.4)
    return sheet
