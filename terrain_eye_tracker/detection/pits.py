"""The first stage of a search: an atlas's pits, and which of them may be eyes."""

from functools import partial

import numpy as np

from ..image.pyramid import Atlas
from ..models.model import Model
from ..settings import DetectorSettings
from ..terrain.labels import Label
from ..terrain.pits import find_pits
from ..terrain.soft import RELIEF_UNIT, RELIEF_ZERO
from ..terrain.surface import smooth
from .candidates import Candidates, read_relief
from .thresholds import PIT_DEPTH, WEAK_PIT

PIT_SIDE = 13
PIT_OUTPUTS = {"odds": 1, "offset": 2}
PIT_REACH = 4.0  # Pixels per unit of "offset".


def pits_of(atlas: Atlas, settings: DetectorSettings) -> Candidates:
    """Return every pit: of the relief on pyramid levels, or else of the grey levels."""
    sigma = settings.smoothing_px
    height, ceiling = atlas.grey, None
    if settings.pyramid:
        height, ceiling = atlas.relief, RELIEF_ZERO - PIT_DEPTH * RELIEF_UNIT
    columns, rows = find_pits(smooth(height, sigma), max(1, round(sigma)), ceiling)
    kept = atlas.inside(columns, rows)
    if not settings.pyramid:  # Without the relief's depth to go by, ravines and noise would pass.
        kept &= atlas.labels(sigma)[rows, columns] == Label.PIT
    columns, rows = columns[kept], rows[kept]
    return Candidates(columns + 1j * rows, atlas.level_of_column[columns], np.zeros(len(rows)))


def pit_patches(atlas: Atlas, pits: np.ndarray) -> np.ndarray:
    """Return relief[y - 6 : y + 7, x - 6 : x + 7].ravel() for each whole-pixel pit x + iy.

    NumPy would gather that byte by byte. So the relief is viewed as items of 13 bytes, with item
    [i, row] starting `row` rows below pixel i, and a patch is 13 block copies.
    """
    relief = atlas.relief
    width, half = relief.shape[1], PIT_SIDE // 2
    corners_that_fit = relief.size - (PIT_SIDE - 1) * (width + 1)
    patch_rows = np.ndarray(
        (corners_that_fit, PIT_SIDE), f"V{PIT_SIDE}", relief, strides=(1, width)
    )
    corners = (pits.imag - half) * width + (pits.real - half)
    return patch_rows[corners.astype(np.intp)].view(np.uint8)


def likely_pits(atlas: Atlas, settings: DetectorSettings, model: Model) -> Candidates:
    """Return the pits, each scored and moved toward the eye it may be, less the hopeless."""
    pits = pits_of(atlas, settings)
    if not settings.pit_filter or not len(pits.points):
        return pits
    out = read_relief(model.networks["pit"], partial(pit_patches, atlas), pits.points)
    points, odds = pits.points + PIT_REACH * (out["offset"] @ (1, 1j)), out["odds"][:, 0]
    return Candidates(points, pits.levels, odds).select(odds > WEAK_PIT)
