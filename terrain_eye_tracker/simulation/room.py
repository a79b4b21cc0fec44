"""The room around the simulated rig: four painted walls, against which the head's motion shows."""

from functools import cache

import cv2
import numpy as np

Colour = tuple[int, int, int]  # BGR
_HALF_M = 3.0  # From the pivot to each wall.
_PIXELS = 100  # To a metre of wall.
_HORIZON_M, _FLOOR_M = 1.5, 2.7  # Down from the top of the painting.
_CELL = 8  # Rays are cast this many pixels apart, and interpolated between.
_WALL, _TRIM, _WOOD, _FLOOR = (206, 222, 230), (240, 244, 246), (84, 122, 160), (110, 150, 186)
_ACCENTS = (120, 110, 60), (86, 110, 190), (110, 186, 222), (130, 150, 110), (200, 214, 222)


def _box(
    wall: np.ndarray, left: float, top: float, wide: float, tall: float, colour: Colour
) -> None:
    x, y, width, height = (round(_PIXELS * each) for each in (left, top, wide, tall))
    wall[y : y + height, x : x + width] = colour


def _window(wall: np.ndarray, left: float) -> None:
    _box(wall, left - 0.06, 0.54, 1.52, 1.32, _TRIM)
    x, y = round(_PIXELS * left), round(_PIXELS * 0.6)
    view = wall[y : y + 120, x : x + 140]
    view[:] = np.linspace((232, 190, 140), (244, 232, 214), len(view))[:, None]
    cv2.ellipse(view, (30, 124), (90, 36), 0, 0, 360, (140, 180, 140), -1, cv2.LINE_AA)
    cv2.ellipse(view, (125, 130), (80, 32), 0, 0, 360, (104, 156, 110), -1, cv2.LINE_AA)
    _box(wall, left + 0.68, 0.6, 0.04, 1.2, _TRIM)
    for side in (-0.36, 1.46):
        for fold in range(6):
            colour = (150, 146, 104) if fold % 2 else (164, 160, 118)
            _box(wall, left + side + 0.05 * fold, 0.44, 0.05, 1.7, colour)


def _shelves(wall: np.ndarray, left: float, rng: np.random.Generator) -> None:
    _box(wall, left, 0.85, 1.1, 1.85, _WOOD)
    for shelf in 0.9 + 0.36 * np.arange(5):
        _box(wall, left + 0.04, shelf, 1.02, 0.32, (60, 88, 118))
        along = left + 0.05
        for _ in range(rng.integers(9, 17)):
            wide, tall = rng.uniform(0.04, 0.065), rng.uniform(0.2, 0.29)
            _box(
                wall, along, shelf + 0.32 - tall, wide, tall, _ACCENTS[rng.integers(len(_ACCENTS))]
            )
            along += wide + 0.004


def _plant(wall: np.ndarray, middle: float, rng: np.random.Generator) -> None:
    for lean in rng.uniform(-38, 38, 22):
        length, turn = rng.uniform(30, 55), np.radians(lean)
        centre = round(_PIXELS * middle + length * np.sin(turn)), round(238 - length * np.cos(turn))
        green = 70, int(rng.integers(110, 160)), 66
        cv2.ellipse(wall, centre, (4, round(length)), lean, 0, 360, green, -1, cv2.LINE_AA)
    _box(wall, middle - 0.17, 2.36, 0.34, 0.36, (92, 120, 188))


def _print(wall: np.ndarray, left: float) -> None:
    _box(wall, left, 0.85, 0.8, 0.6, _WOOD)
    _box(wall, left + 0.03, 0.88, 0.74, 0.54, _TRIM)
    for band, colour in enumerate(_ACCENTS[2::-1]):
        _box(wall, left + 0.1, 0.95 + 0.13 * band, 0.6, 0.13, colour)


@cache
def _painting() -> np.ndarray:
    """Return the four walls side by side. The one ahead is from 9 to 15 m."""
    rng = np.random.default_rng(0)
    wall = np.empty((3 * _PIXELS, round(8 * _HALF_M * _PIXELS), 3), np.uint8)
    wall[:] = np.linspace(np.add(_WALL, 12), np.subtract(_WALL, 14), len(wall))[:, None]
    _box(wall, 0, _FLOOR_M - 0.1, 8 * _HALF_M, 0.1, _TRIM)
    _box(wall, 0, _FLOOR_M, 8 * _HALF_M, 1, _FLOOR)
    for left in (5.2, 9.8, 17.0):
        _window(wall, left)
    for left in (7.6, 13.0, 20.0):
        _shelves(wall, left, rng)
    for left in (2.0, 11.9, 15.4):
        _print(wall, left)
    for middle in (4.0, 12.4, 14.6):
        _plant(wall, middle, rng)
    return cv2.GaussianBlur(wall, (0, 0), 0.8)  # The lens is focused on the person.


def draw_room(to_room: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Return a BGR view; `to_room` takes a pixel (x, y, 1) to its ray from the pivot."""
    columns, rows = (-(-side // _CELL) + 2 for side in size)  # One cell spare all round.
    y, x = (np.indices((rows, columns)) - 0.5) * _CELL - 0.5
    ahead, left, up = np.tensordot(to_room, [x, y, np.ones_like(x)], 1)
    scale = _HALF_M / np.maximum(np.maximum(np.abs(ahead), np.abs(left)), 1e-6)
    quarter = np.round(np.arctan2(-left, ahead) / (np.pi / 2))
    beside = -left * np.cos(quarter * np.pi / 2) - ahead * np.sin(quarter * np.pi / 2)
    along = 2 * _HALF_M * (quarter + 2) + beside * scale
    around = 8 * _HALF_M
    along -= around * np.round(
        (along - along[rows // 2, columns // 2]) / around
    )  # No seam in view.
    down = np.clip(_HORIZON_M - up * scale, 0, (len(_painting()) - 2) / _PIXELS)
    places = (_PIXELS * np.dstack([along, down])).astype(np.float32)
    places = cv2.resize(places, None, fx=_CELL, fy=_CELL)[_CELL:, _CELL:][: size[1], : size[0]]
    return cv2.remap(_painting(), places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)  # type: ignore[call-overload]
