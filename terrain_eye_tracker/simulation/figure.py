"""The portrait cut from its background, with a head that turns as a solid one does.

The head is a stack of horizontal slices, one for each row of the picture, and the picture is draped
over them. Every length here is in the portrait's pixels.
"""

from functools import cache, lru_cache

import cv2
import numpy as np

from ..person import EyePair
from .scene import PORTRAIT_EYES, Card, portrait

# A row; the outline's left and right; half the width of the face; and how far the slice reaches
# before and behind the axis of the neck.
_SLICES = np.array(
    [
        (17, 224, 242, 9, 6, 14),
        (22, 211, 257, 26, 22, 34),
        (30, 198, 273, 40, 38, 50),
        (40, 187, 285, 54, 50, 62),
        (50, 170, 293, 63, 58, 70),
        (60, 159, 297, 68, 63, 74),
        (75, 156, 299, 64, 64, 77),
        (90, 157, 299, 52, 59, 75),
        (100, 159, 297, 48, 56, 72),
        (110, 165, 293, 46, 57, 66),
        (118, 172, 287, 46, 58, 60),
        (125, 174, 280, 45, 58, 54),
        (132, 180, 275, 44, 59, 44),
        (137, 184, 267, 42, 60, 38),
        (150, 186, 261, 39, 60, 34),
        (158, 187, 257, 37, 56, 33),
        (167, 188, 253, 35, 56, 33),
        (173, 189, 252, 34, 50, 33),
        (178, 190, 251, 33, 28, 33),
        (184, 195, 251, 28, 22, 28),
        (189, 218, 241, 12, 12, 10),
    ]
)
_BODY = np.array(
    [
        *[(186, 149), (166, 149), (146, 154), (130, 166), (123, 183), (115, 190), (114, 207)],
        *[(98, 223), (75, 240), (52, 268), (42, 290), (39, 306), (28, 332), (23, 400), (25, 460)],
        *[(40, 492), (56, 511), (496, 511), (494, 440), (484, 404), (462, 372), (432, 351)],
        *[(402, 345), (364, 349), (357, 308), (346, 275), (324, 248), (304, 235), (299, 218)],
        *[(280, 193), (254, 174), (225, 170)],
    ]
)
_NECK = np.array(
    [(185, 150), (225, 170), (256, 174), (254, 192), (186, 192), (183, 168)], np.int32
)  # Behind the head.
_AXIS_X, _EYES_DEPTH = 224.5, 53.0
_NOSE = (96, 112, 125, 129, 135), (0, 8, 16, 15, 0)  # Rows, and its height on each.
_NOSE_WIDTH = 8.0
_HAIR_SHARE = 0.3  # The hair beside the face reaches this share of the way forward.
_EDGE = 16  # The back of the head is dressed in this much of the picture's edge, to and fro.
_AROUND = 160  # Points on each half of a slice.


@cache
def _slices() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows, and around each its points: sideways, forward, and the picture's column."""
    rows = np.arange(int(_SLICES[0, 0]), int(_SLICES[-1, 0]) + 1)
    left, right, face, front, back = (
        np.interp(rows[:, None], _SLICES[:, 0], column) for column in _SLICES.T[1:]
    )
    around = np.linspace(0, np.pi, _AROUND)
    x = (left + right) / 2 - (right - left) / 2 * np.cos(around)
    across = np.minimum(np.abs(x - _AXIS_X) / face, 1)
    before = front * np.maximum((1 - across**2.4) ** 0.6, _HAIR_SHARE * np.sin(around))
    before *= np.minimum(6 * np.sin(around), 1)
    before += np.interp(rows[:, None], *_NOSE) * np.exp(-(((x - _AXIS_X) / _NOSE_WIDTH) ** 2))
    to_and_fro = _EDGE * np.abs(np.arcsin(np.sin(6 * around))) / (np.pi / 2)
    edge = np.minimum(6 + to_and_fro, (right - left) / 2) * np.interp(
        rows[:, None], (105, 125), (1, 0.5)
    )
    behind = np.where(around < np.pi / 2, right - edge, left + edge)
    sideways = np.hstack([x, x[:, ::-1]]) - _AXIS_X
    return rows, sideways, np.hstack([before, -back * np.sin(around)]), np.hstack([x, behind])


@cache
def _parts(stranger: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the picture that the head is dressed in, and the body as BGRA."""
    picture = portrait().picture
    if not stranger:
        return picture, _cut_out(picture)
    # Another face, darker hair and a blue suit. The eyes keep their places.
    y, x = np.indices(picture.shape[:2])
    inner = np.clip((32 - np.abs(x - _AXIS_X)) / 18, 0, 1)
    lower = np.interp(y, (84, 92, 97, 108, 132, 160, 184), (0, -0.5, 0, 0, 1, 1, 0)) * inner
    across, down = x + 0.1 * (x - _AXIS_X) * np.maximum(lower, 0), y - 6 * lower
    skin = cv2.remap(picture, across.astype(np.float32), down.astype(np.float32), cv2.INTER_LINEAR)
    hairline = 82 + 50 * np.clip((np.abs(x - _AXIS_X) - 34) / 20, 0, 1)
    shade = np.interp((y - hairline)[..., None], (-3, 3), (0.35, 0.95)) * np.array([0.95, 0.95, 1])
    return (skin * shade).astype(np.uint8), _cut_out(picture[..., ::-1])


def _cut_out(picture: np.ndarray) -> np.ndarray:
    alpha = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [_BODY.astype(np.int32)], 255)
    body = np.dstack([picture, alpha])
    cv2.fillPoly(body, [_NECK], (12, 12, 12, 255))
    return body


def _columns(turn: float, width: int) -> np.ndarray:
    """Return for each pixel of the head's rows the picture's column that shows there, or -1."""
    rows, sideways, forward, source = _slices()
    places = _AXIS_X + sideways * np.cos(turn) + forward * np.sin(turn)
    columns = np.empty((len(rows), width), np.float32)
    # Walk round each slice from the side that is turning toward the camera. Whatever does not get
    # further than the points before it is hidden behind them.
    way = 1 if turn >= 0 else -1
    for row, (place, column) in enumerate(
        zip(way * places[:, ::way], source[:, ::way], strict=True)
    ):
        place, column = (np.roll(each, -place.argmin()) for each in (place, column))
        seen = place >= np.maximum.accumulate(place)
        columns[row] = np.interp(way * np.arange(width), place[seen], column[seen], -1, -1)
    return columns


@lru_cache(maxsize=4)
def figure(turn_deg: float, stranger: bool = False) -> Card:
    """Return the person as BGRA, with the head turned to their left by up to 90 degrees.

    The `stranger` is the same portrait mirrored, reshaped and in other colours.
    """
    (skin, body), rows, turn = (
        _parts(stranger),
        _slices()[0],
        np.radians(-turn_deg if stranger else turn_deg),
    )
    columns = _columns(turn, skin.shape[1])
    row_map = np.broadcast_to(rows[:, None], columns.shape).astype(np.float32)
    picture, band = body.copy(), slice(rows[0], rows[-1] + 1)
    head = np.dstack([cv2.remap(skin, columns, row_map, cv2.INTER_LINEAR), columns * 0 + 255])
    picture[band][columns >= 0] = head[columns >= 0]
    # What is transparent takes a colour like the hair's, which then fringes the head.
    picture[band][picture[band, :, 3] == 0, :3] = skin[60, 170]
    picture[..., 3] = cv2.blur(picture[..., 3], (3, 3))
    left, right = (
        (float(_AXIS_X + (x - _AXIS_X) * np.cos(turn) + _EYES_DEPTH * np.sin(turn)), y)
        for x, y in (PORTRAIT_EYES.left, PORTRAIT_EYES.right)
    )
    if stranger:
        last = round(2 * _AXIS_X)
        left, right = (last - right[0], right[1]), (last - left[0], left[1])
        picture = picture[:, last::-1].copy()
    return Card(picture, EyePair(left, right))
