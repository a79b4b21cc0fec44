"""Carry each eye to the next frame by matching terrain (tracking paper, equations 8 to 10)."""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ..face.eyes import EYE_GRID
from ..image.frame import Frame
from ..image.patches import Grid, Pose, Stretch, axis_change, pose_gap
from ..settings import Settings
from ..terrain.labels import Label, terrain_map
from .information import mutual_information
from .thresholds import RESTING

_LOOSE = 0.2  # Matches that stretch or turn the eye line by more cannot both be right.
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

    def as_one(self, expected: Pose) -> Pose:
        """Return the matched pose; if the eyes disagree, move both as the better match moved."""
        if axis_change(self.pose, expected) < _LOOSE:
            return self.pose
        better = int(self.fits[1] > self.fits[0])
        step = self.pose[better] - expected[better]
        return expected[0] + step, expected[1] + step


class TerrainView(NamedTuple):
    """The (H, W) labels around both eyes. Pits and the two matched places are its (x, y)."""

    labels: np.ndarray
    pits: list[tuple[float, float]]
    matched: list[tuple[float, float]]


class Layout:
    """An upright view of both eyes' search areas. Places in it are flat pixel indices."""

    def __init__(self, spacing: int, settings: Settings) -> None:
        self.spacing = spacing
        half_x, half_y = round(0.3 * spacing), round(0.15 * spacing)
        self.reach_x = min(round(0.3 * spacing + settings.search_margin_px / 2), (spacing - 1) // 2)
        self.reach_y = round(0.15 * spacing + settings.search_margin_px / 2)
        left, top = half_x + self.reach_x, half_y + self.reach_y
        self.grid = Grid(spacing + 2 * left + 1, 2 * top + 1, spacing)
        # A glimpse is cut at twice the scale and halved, which takes out noise. At the default
        # scale, the middle of that cut is also the eye network's patch.
        self.fine_grid = Grid(2 * self.grid.width, 2 * self.grid.height, 2 * spacing, EYE_GRID.drop)
        spare_x, spare_y = (
            self.grid.width - EYE_GRID.width // 2,
            self.grid.height - EYE_GRID.height // 2,
        )
        holds_patch = 2 * spacing == EYE_GRID.spacing and min(spare_x, spare_y) > 0
        self.eye_patch = (
            (slice(spare_y, -spare_y), slice(spare_x, -spare_x)) if holds_patch else None
        )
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

    def __init__(self, frame: Frame, pose: Pose, layout: Layout, stretch: Stretch) -> None:
        self.pose, self.layout = pose, layout
        fine = layout.fine_grid.cut(frame, (pose[0] + pose[1]) / 2, pose[1] - pose[0], stretch)
        self.grey = cv2.resize(fine, (layout.grid.width, layout.grid.height))
        self.eye_patch = fine[layout.eye_patch] if layout.eye_patch else None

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
        self._matched: list[complex] = []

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
        self._matched = points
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

    def shown(self) -> TerrainView:
        """Return this terrain, for people to look at."""
        layout = self._layout
        pits, matched = (
            [(z.real, z.imag) for z in points]
            for points in ([layout.points[at] for at in self._pits], self._matched)
        )
        return TerrainView(self._labels.reshape(layout.grid.height, -1), pits, matched)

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


class EyeMatcher:
    """One person's eye templates, and the glimpse that they were cut from."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.last: Match | None = None
        self._view: View | None = None  # Of the frame in hand, once it has been matched.
        self._shown: View | None = None

    def new_frame(self) -> None:
        """Forget the last frame's match."""
        self.last = self._view = None

    def glimpse(self, frame: Frame, expected: Pose, stretch: Stretch) -> Glimpse:
        """Cut the eyes where they are expected; if they rest, exactly where they were cut last."""
        before = self._glimpse
        resting = self._settings.still_change > 0 and pose_gap(expected, before.pose) < RESTING
        return Glimpse(frame, before.pose if resting else expected, before.layout, stretch)

    def unchanged(self, glimpse: Glimpse) -> bool:
        """Tell whether the eyes look as they did when they were last measured."""
        before = self._glimpse
        return glimpse.pose is before.pose and before.change(glimpse) < self._settings.still_change

    def match(self, glimpse: Glimpse) -> Match | None:
        """Find the templates in a glimpse, if `match_terrain` is on."""
        if self._settings.match_terrain:
            self._view = self._shown = View(glimpse, self._settings)
            self.last = self._view.match(self._templates)
        return self.last

    def renew(self, frame: Frame, pose: Pose, stretch: Stretch) -> None:
        """Cut the next frame's templates at the eyes that were measured in this one."""
        settings, view = self._settings, self._view
        templates = view.templates(pose) if view and settings.match_spacing_px else None
        if view is None or templates is None:
            view = View(Glimpse(frame, pose, layout_for(pose, settings), stretch), settings)
            templates = view.templates(pose)
        assert templates is not None
        self._templates, self._glimpse = templates, view.glimpse

    def terrain_view(self) -> TerrainView | None:
        """Return the terrain of the last match."""
        return self._shown.shown() if self._shown else None
