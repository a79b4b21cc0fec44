"""The sheet of worst cases."""

from collections.abc import Sequence
from itertools import islice

import cv2
import numpy as np

from ..drawing.pen import caption, ring
from ..files.pictures import read_picture
from ..files.video import VideoReader
from ..image.frame import ImageError
from .runs import Case

_INK, _LABEL, _FOUND = (230, 230, 230), (60, 230, 60), (60, 60, 255)
_TILE, _COLUMNS, _CASES, _A_CLIP = 200, 8, 40, 3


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
