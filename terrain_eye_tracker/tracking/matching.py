"""Carry each eye to the next frame by matching terrain (tracking paper, equations 8 to 10)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..detection.candidates import in_chunks
from ..detection.pupils import Pose
from ..settings import Settings
from ..terrain.frame import Frame
from ..terrain.labels import Label, terrain_map
from ..terrain.patches import Grid
from .information import mutual_information

_SNAP = 0.12  # A template is centred on a pit this near the pupil, in spacings.
_PIT = int(Label.PIT)


class Template(NamedTuple):
    """An eye's labels, and where its pupil lies from their middle, in view pixels."""

    labels: np.ndarray
    to_pupil: complex


class Match(NamedTuple):
    """Where both eyes went, each one's fit, and whether the pits alone settled both."""

    pose: Pose
    fits: tuple[float, float]
    at_pits: bool


class Layout:
    """An upright view of both eyes' search areas. Places in it are flat pixel indices."""

    def __init__(self, spacing: int, settings: Settings) -> None:
        self.spacing = spacing
        half_x, half_y = round(0.3 * spacing), round(0.15 * spacing)
        self.reach_x = round(0.3 * spacing + settings.search_margin_px / 2)
        self.reach_y = round(0.15 * spacing + settings.search_margin_px / 2)
        left, top = half_x + self.reach_x, half_y + self.reach_y
        self.grid = Grid(spacing + 2 * left + 1, 2 * top + 1, spacing)
        self.homes = complex(left, top), complex(left + spacing, top)
        self.patch = self._box(half_x, half_y, 1)
        rows, columns = np.divmod(np.arange(self.grid.height * self.grid.width), self.grid.width)
        self.points = columns + 1j * rows
        area = self._box(self.reach_x, self.reach_y, 1)
        coarse = self._box(self.reach_x, self.reach_y, settings.search_step_px)
        self.areas = [self.place(home) + area for home in self.homes]
        self.coarse_areas = [self.place(home) + coarse for home in self.homes]
        self.nearness = [
            settings.distance_weight * np.exp(-np.abs(self.points - home) / spacing)
            for home in self.homes
        ]

    def _box(self, half_x: int, half_y: int, step: int) -> np.ndarray:
        xs, ys = (step * np.arange(-(half // step), half // step + 1) for half in (half_x, half_y))
        return (ys[:, None] * self.grid.width + xs).ravel()

    def place(self, point: complex) -> int:
        """Return the index of the pixel nearest to a point."""
        return round(point.imag) * self.grid.width + round(point.real)


_layout = lru_cache(maxsize=8)(Layout)


def layout_for(pose: Pose, settings: Settings) -> Layout:
    """Return the layout in which a face at `pose` is matched."""
    spacing = settings.match_spacing_px or min(abs(pose[1] - pose[0]), 200)
    return _layout(max(round(spacing), 8), settings)


class View:
    """The terrain around the eyes where they are expected, and nowhere else."""

    def __init__(self, frame: Frame, pose: Pose, layout: Layout, settings: Settings) -> None:
        self._layout, self._settings = layout, settings
        axis = pose[1] - pose[0]
        self._pixel = axis / layout.spacing
        self._origin = pose[0] - layout.homes[0] * self._pixel
        grey = layout.grid.cut(frame, pose[0] + axis / 2, axis)
        self._labels = terrain_map(grey, settings.smoothing_px).ravel()
        is_pit = self._labels == _PIT
        self._pits = [area[is_pit.take(area)] for area in layout.areas]

    def match(self, templates: list[Template]) -> Match:
        """Maximise f = MI + weight * exp(-distance / spacing): at pits, then if need be all over."""
        places, fits, at_pits = [], [], True
        for eye, template in enumerate(templates):
            fit, point = self._best(eye, template, self._pits[eye])
            if fit < self._settings.mi_threshold:
                at_pits = False
                fit, point = self._best(eye, template, self._layout.coarse_areas[eye])
            places.append(self._origin + (point + template.to_pupil) * self._pixel)
            fits.append(fit)
        return Match((places[0], places[1]), (fits[0], fits[1]), at_pits)

    def _best(self, eye: int, template: Template, places: np.ndarray) -> tuple[float, complex]:
        if not len(places):
            return -1.0, 0j
        layout = self._layout

        def fit(part: slice) -> np.ndarray:
            patches = self._labels.take(places[part, None] + layout.patch)
            return mutual_information(template.labels, patches)

        fits = in_chunks(fit, len(places)) + layout.nearness[eye].take(places)
        best = fits.argmax()
        return float(fits[best]), complex(layout.points[places[best]])

    def templates(self, pose: Pose) -> list[Template] | None:
        """Cut the next frame's templates at `pose`; None if that is outside the search areas."""
        layout, cut = self._layout, []
        for eye, pupil in enumerate(pose):
            point = (pupil - self._origin) / self._pixel
            away = point - layout.homes[eye]
            if abs(away.real) > layout.reach_x + 0.4 or abs(away.imag) > layout.reach_y + 0.4:
                return None
            pits = layout.points.take(self._pits[eye]).tolist()
            middle = min(pits, key=lambda pit: abs(pit - point), default=point)
            place = layout.place(middle if abs(middle - point) < _SNAP * layout.spacing else point)
            labels = self._labels.take(place + layout.patch)
            cut.append(Template(labels, point - complex(layout.points[place])))
        return cut
