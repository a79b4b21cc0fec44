"""Heads that show no pair of eyes: in profile, in a mask or sunglasses, or with one eye covered.

They still have some pit on the face. A screen looks around each likely pit, and the head network
and its mixture judge the few that pass.
"""

from functools import partial

import numpy as np

from ..image.patches import Grid
from ..image.pyramid import Atlas
from ..models.network import Network
from .candidates import Candidates, distinct, read_relief
from .thresholds import PIXELS_PER_HEAD, PIXELS_PER_HEAD_PIT

USUAL_SIZE = 12.0  # Of a head on the level that finds it, in pixels.
HEAD_SCREEN_GRID = Grid(25, 25, 8.0, drop=0.3)
HEAD_SCREEN_OUTPUTS = {"odds": 1, "shift": 2, "zoom": 1}
SCREEN_UNIT = 0.25  # Usual sizes per unit of "shift", and the logarithm per unit of "zoom".


def pits_to_screen(atlas: Atlas, pits: Candidates) -> Candidates:
    """Return the pits around which a head is looked for."""
    return pits.best(24 + atlas.grey.size // PIXELS_PER_HEAD_PIT)


def head_screen_patches(atlas: Atlas, pits: np.ndarray) -> np.ndarray:
    """Return the (N, 625) relief around pits."""
    return HEAD_SCREEN_GRID.gather(atlas.relief, pits, np.full(len(pits), USUAL_SIZE))


def screened_heads(
    atlas: Atlas, pits: Candidates, network: Network, least_odds: float
) -> Candidates:
    """Return the likeliest heads as poses in the picture's pixels, as if each faced the camera."""
    pits = pits_to_screen(atlas, pits)
    if not len(pits.points):
        return pits._replace(points=np.empty((0, 2), complex))
    out = read_relief(network, partial(head_screen_patches, atlas), pits.points, 32)
    centres = pits.points + SCREEN_UNIT * USUAL_SIZE * (out["shift"] @ (1, 1j))
    sizes = USUAL_SIZE * np.exp(SCREEN_UNIT * out["zoom"])
    poses = atlas.to_picture(centres[:, None] + sizes * (-0.5, 0.5), pits.levels[:, None])
    odds = out["odds"][:, 0]
    heads = Candidates(poses, pits.levels, odds).select(odds > least_odds).best()
    return heads.select(
        np.array(distinct(heads.points, 0.4, 3 + atlas.grey.size // PIXELS_PER_HEAD), int)
    )
