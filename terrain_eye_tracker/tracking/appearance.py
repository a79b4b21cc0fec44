"""A head's terrain: to carry it while its eyes are hidden, and to tell it from another's."""

import math
from functools import cache, cached_property

import cv2
import numpy as np

from ..face.head import HEAD_GRID
from ..face.head_pose import HeadPose
from ..image.frame import Frame
from ..image.patches import Grid, Stretch, stretched
from ..terrain.labels import terrain_map
from .information import mutual_information
from .thresholds import COMPARABLE_DEG

_SMOOTHING_PX = 0.6
_FACE = 31, 41  # The part of a head patch that is compared: little of it is background.
# Heads are carried at a coarser scale, where a step of two pixels cannot miss the best place.
_COARSE_SIDE, _COARSE_FACE, _REACH = 29, (19, 25), 8
_COARSE_SPACING = HEAD_GRID.spacing * _COARSE_SIDE / HEAD_GRID.width
_SEARCH_GRID = Grid(
    _COARSE_FACE[0] + 2 * _REACH + 2,
    _COARSE_FACE[1] + 2 * _REACH + 2,
    _COARSE_SPACING,
    HEAD_GRID.drop,
)
_TURN_CELL = 0.2  # Looks are kept by the head's direction, in cells this many radians wide.
_MOST_LOOKS, _MOST_COMPARED = 40, 5


@cache
def _box(size: tuple[int, int], width: int, step: int = 1) -> np.ndarray:
    """Return the flat offsets from its middle of a box of `size` (w, h), in a map `width` wide."""
    xs, ys = (np.arange(-(side // 2), side // 2 + 1, step) for side in size)
    return (ys[:, None] * width + xs).ravel()


def _fits(
    template: np.ndarray, labels: np.ndarray, box: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Return the MI of a template with the box at each flat offset from the middle of a map."""
    return mutual_information(template, labels.take(labels.size // 2 + places[:, None] + box))


class Look:
    """A head patch, and its terrain once that is needed."""

    def __init__(self, patch: np.ndarray, head: HeadPose) -> None:
        self._patch, self.head = patch, head

    @cached_property
    def _labels(self) -> np.ndarray:
        return terrain_map(self._patch, _SMOOTHING_PX).ravel()

    @cached_property
    def _face(self) -> np.ndarray:
        return self._labels.take(self._labels.size // 2 + _box(_FACE, HEAD_GRID.width))

    @cached_property
    def coarse_face(self) -> np.ndarray:
        """The template by which this head is carried."""
        small = cv2.resize(self._patch, (_COARSE_SIDE, _COARSE_SIDE))
        return terrain_map(small, _SMOOTHING_PX).take(
            small.size // 2 + _box(_COARSE_FACE, _COARSE_SIDE)
        )

    def likeness(self, other: "Look") -> float:
        """Return the MI of the two faces, at the best of nine placings a pixel apart."""
        width = HEAD_GRID.width
        return float(
            _fits(other._face, self._labels, _box(_FACE, width), _box((3, 3), width)).max()
        )

    def comparable(self, other: "Look") -> bool:
        """Tell whether the heads are turned enough alike for their likeness to mean anything."""
        return self.head.turn_from(other.head) < math.radians(COMPARABLE_DEG)


class Surroundings:
    """The terrain around where a head is expected."""

    def __init__(self, frame: Frame, head: HeadPose, stretch: Stretch) -> None:
        self._head, self._stretch = head, stretch
        grey = _SEARCH_GRID.cut(frame, head.centre, stretched(head.axis, stretch), stretch)
        self._labels = terrain_map(grey, _SMOOTHING_PX).ravel()
        self._face, self._best = _box(_COARSE_FACE, _SEARCH_GRID.width), np.zeros(1, int)

    def find(self, look: Look) -> tuple[HeadPose, float]:
        """Return the head at the place that fits `look` best, and that MI."""
        width = _SEARCH_GRID.width
        for around in (_box((2 * _REACH + 1,) * 2, width, 2), _box((3, 3), width)):
            places = self._best + around
            fits = _fits(look.coarse_face, self._labels, self._face, places)
            self._best = places[[fits.argmax()]]
        row, column = divmod(self._labels.size // 2 + int(self._best[0]), width)
        step = complex(column - width // 2, row - _SEARCH_GRID.height // 2) / _COARSE_SPACING
        centre = self._head.centre + stretched(step * self._head.axis, self._stretch)
        return self._head.moved(centre), float(fits.max())

    def fit_there(self, look: Look) -> float:
        """Return the best MI of another look within a pixel of the place that was found."""
        places = (self._best + _box((3, 3), _SEARCH_GRID.width)).clip(*_inner_places())
        return float(_fits(look.coarse_face, self._labels, self._face, places).max())


@cache
def _inner_places() -> tuple[int, int]:
    corner = (_REACH + 1) * (_SEARCH_GRID.width + 1)
    return -corner, corner


class Gallery:
    """One person's looks in each direction that they have faced.

    A direction has two, from different seconds, so that one which caught the edge of a passer-by
    does not replace all that is known.
    """

    def __init__(self) -> None:
        self._looks: dict[tuple[int, int, int], Look] = {}
        self._seconds: dict[tuple[int, int, int], int] = {}

    def add(self, look: Look, clear: bool, now: float) -> None:
        """Keep this look if there is room for it, or if it is `clear` and the last is old."""
        ahead, second = look.head.own_ahead / _TURN_CELL, int(now)
        slot = round(ahead.real), round(ahead.imag), second % 2
        if slot in self._looks and not (clear and self._seconds[slot] < second):
            return
        self._looks.pop(slot, None)
        self._looks[slot], self._seconds[slot] = look, second
        if len(self._looks) > _MOST_LOOKS:
            oldest = next(iter(self._looks))
            del self._looks[oldest], self._seconds[oldest]

    def likeness(self, look: Look) -> float:
        """Return the best likeness to the looks turned most alike; 0 if none is comparable."""
        near = sorted(
            filter(look.comparable, self._looks.values()),
            key=lambda own: own.head.turn_from(look.head),
        )
        return max((look.likeness(own) for own in near[:_MOST_COMPARED]), default=0.0)
