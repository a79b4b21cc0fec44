"""Carry each eye to the next frame by matching terrain (tracking paper, equations 8 to 10)."""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ..face.pupils import Pose
from ..image.frame import Frame
from ..image.patches import Grid
from ..settings import Settings
from ..terrain.labels import Label, terrain_map
from .information import mutual_information

_SNAP = 0.12  # A template is centred on a pit this near the pupil, in spacings.
_PIT = int(Label.PIT)
_CHUNK = 128
_LARGEST_SPACING = 120  # Bounds the cost of matching at the picture's own scale.


class Templates(NamedTuple):
    """Both eyes' labels (2, P), and each pupil's offset from its patch's middle, in view pixels."""

    labels: np.ndarray
    to_pupils: Pose


class Match(NamedTuple):
    """Where both eyes went, each one's fit, and whether the pits alone settled both."""

    pose: Pose
    fits: list[float]
    at_pits: bool


class Layout:
    """An upright view of both eyes' search areas. Places in it are flat pixel indices."""

    def __init__(self, spacing: int, settings: Settings) -> None:
        self.spacing = spacing
        half_x, half_y = round(0.3 * spacing), round(0.15 * spacing)
        self.reach_x = min(round(0.3 * spacing + settings.search_margin_px / 2), (spacing - 1) // 2)
        self.reach_y = round(0.15 * spacing + settings.search_margin_px / 2)
        left, top = half_x + self.reach_x, half_y + self.reach_y
        self.grid = Grid(spacing + 2 * left + 1, 2 * top + 1, spacing)
        self.homes = complex(left, top), complex(left + spacing, top)
        self.patch = self._box(half_x, half_y, 1)
        self.eyes = slice(self.reach_y, -self.reach_y), slice(self.reach_x, -self.reach_x)
        rows, columns = np.divmod(np.arange(self.grid.height * self.grid.width), self.grid.width)
        points, homes = columns + 1j * rows, [self.place(home) for home in self.homes]
        self.points: list[complex] = points.tolist()
        self.eye_of = (columns > left + spacing // 2).astype(np.intp)
        distances = np.abs(points - np.take(self.homes, self.eye_of))
        self.nearness = settings.distance_weight * np.exp(-distances / spacing)
        # Comparing a terrain map with this finds its pits in the search areas.
        self.wanted = np.full(len(points), len(Label), np.uint8)
        self.wanted[np.add.outer(homes, self._box(self.reach_x, self.reach_y, 1))] = _PIT
        coarse = self._box(self.reach_x, self.reach_y, settings.search_step_px)
        self.whole_areas = [home + coarse for home in homes]

    def _box(self, half_x: int, half_y: int, step: int) -> np.ndarray:
        xs, ys = (step * np.arange(-(half // step), half // step + 1) for half in (half_x, half_y))
        return (ys[:, None] * self.grid.width + xs).ravel()

    def place(self, point: complex) -> int:
        """Return the index of the pixel nearest to a point."""
        return round(point.imag) * self.grid.width + round(point.real)


_layout = lru_cache(maxsize=8)(Layout)


def layout_for(pose: Pose, settings: Settings) -> Layout:
    """Return the layout in which a face at `pose` is matched."""
    spacing = settings.match_spacing_px or min(abs(pose[1] - pose[0]), _LARGEST_SPACING)
    return _layout(max(round(spacing), 8), settings)


class Glimpse:
    """The grey levels around the eyes where they are expected, and nowhere else."""

    def __init__(self, frame: Frame, pose: Pose, layout: Layout) -> None:
        self.pose, self.layout = pose, layout
        self.grey = layout.grid.cut(frame, (pose[0] + pose[1]) / 2, pose[1] - pose[0])

    def change(self, later: "Glimpse") -> float:
        """Return the eyes' RMS difference from a later glimpse, as a share of their contrast."""
        before, after = self.grey[self.layout.eyes], later.grey[self.layout.eyes]
        difference = cv2.blur(cv2.subtract(after, before, dtype=cv2.CV_32F), (3, 3))  # Less noise.
        return cv2.norm(difference) / before.size**0.5 / (cv2.meanStdDev(before)[1].item() + 1e-6)


class View:
    """The terrain of a glimpse."""

    def __init__(self, glimpse: Glimpse, settings: Settings) -> None:
        layout, (first, second) = glimpse.layout, glimpse.pose
        self.glimpse, self._layout, self._threshold = glimpse, layout, settings.mi_threshold
        self._pixel = (second - first) / layout.spacing
        self._origin = first - layout.homes[0] * self._pixel
        self._labels = terrain_map(glimpse.grey, settings.smoothing_px).ravel()
        self._pits = (self._labels == layout.wanted).nonzero()[0]
        self._matched_pits = [complex(math.inf)] * 2

    def match(self, templates: Templates) -> Match:
        """Maximise f = MI + weight * exp(-distance / spacing): at pits, then maybe all over."""
        fits, points = [-math.inf, -math.inf], list(self._layout.homes)
        self._improve(templates, self._pits, fits, points)
        at_pits = min(fits) >= self._threshold
        if at_pits:
            self._matched_pits = points
        for eye in (0, 1):
            if fits[eye] < self._threshold:
                self._improve(templates, self._layout.whole_areas[eye], fits, points)
        first = self._origin + (points[0] + templates.to_pupils[0]) * self._pixel
        second = self._origin + (points[1] + templates.to_pupils[1]) * self._pixel
        return Match((first, second), fits, at_pits)

    def _improve(
        self, templates: Templates, places: np.ndarray, fits: list[float], points: list[complex]
    ) -> None:
        """Try `places`, and keep each eye's best in `fits` and `points`."""
        layout = self._layout
        for start in range(0, len(places), _CHUNK):
            some = places[start : start + _CHUNK]
            eyes = layout.eye_of[some]
            patches = self._labels.take(some[:, None] + layout.patch)
            tried = mutual_information(templates.labels.take(eyes, 0), patches)
            tried += layout.nearness[some]
            for eye, fit, place in zip(eyes.tolist(), tried.tolist(), some.tolist(), strict=True):
                if fit > fits[eye]:
                    fits[eye], points[eye] = fit, layout.points[place]

    def templates(self, pose: Pose) -> Templates | None:
        """Cut the next frame's templates at `pose`; None if that is outside the search areas."""
        layout, places, offsets = self._layout, [], []
        for home, pupil, matched in zip(layout.homes, pose, self._matched_pits, strict=True):
            point = (pupil - self._origin) / self._pixel
            away = point - home
            if abs(away.real) > layout.reach_x or abs(away.imag) > layout.reach_y:
                return None
            if abs(matched - point) >= _SNAP * layout.spacing:
                pits = (layout.points[pit] for pit in self._pits.tolist())
                matched = min(pits, key=lambda pit: abs(pit - point), default=point)
            place = layout.place(
                matched if abs(matched - point) < _SNAP * layout.spacing else point
            )
            places.append([place])
            offsets.append(point - layout.points[place])
        return Templates(self._labels.take(layout.patch + places), (offsets[0], offsets[1]))
