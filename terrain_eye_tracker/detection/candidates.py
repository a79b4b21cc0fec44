"""From an atlas to candidate pairs: pits, the pit filter, pairing, and the pair screen."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from ..image.patches import Grid, centres_and_axes, moved
from ..image.pyramid import Atlas
from ..models.model import Model
from ..models.network import Network
from ..settings import DetectorSettings
from ..terrain.pits import find_pits
from ..terrain.soft import RELIEF_UNIT, RELIEF_ZERO
from ..terrain.surface import smooth

PIT_SIDE = 13
PIT_REACH = 4.0  # Pixels per unit of the pit filter's offset outputs.
SCREEN_GRID = Grid(16, 16, 7.5, drop=0.4)
OFFSET_UNIT = 0.1  # Spacings per unit of the other networks' offset outputs.

# Log odds from the pit filter: one pit of a pair must be strong, and then carries a weak partner.
STRONG_PIT, WEAK_PIT, WEAKEST_SUM = -1.0, -5.0, -4.0
PIXELS_PER_PAIR = 400  # Repeating patterns would otherwise make pairs without bound.
_PIT_CEILING = RELIEF_ZERO - 0.75 * RELIEF_UNIT  # An eye is darker than what is around it.
_CHUNK = 256


class Candidates(NamedTuple):
    """Pits (N,) or poses (N, 2) in atlas pixels, with each one's level and log odds."""

    points: np.ndarray
    levels: np.ndarray
    log_odds: np.ndarray

    def select(self, which: np.ndarray) -> "Candidates":
        """Return those that a mask or an index array picks."""
        return Candidates(self.points[which], self.levels[which], self.log_odds[which])

    def best(self, most: int) -> "Candidates":
        """Return up to `most`, best first."""
        return self.select(np.argsort(-self.log_odds, kind="stable")[:most])


def in_chunks(work: Callable[[slice], np.ndarray], count: int, size: int = _CHUNK) -> np.ndarray:
    """Join `work` over slices of `count` > 0 rows that are small enough to stay in cache."""
    return np.concatenate([work(slice(start, start + size)) for start in range(0, count, size)])


def relief_input(patches: np.ndarray) -> np.ndarray:
    """Return uint8 relief patches as a network's input."""
    rows = patches.reshape(len(patches), -1)
    return cv2.addWeighted(
        rows, 1 / RELIEF_UNIT, rows, 0, -RELIEF_ZERO / RELIEF_UNIT, None, cv2.CV_32F
    )


def pits_of(atlas: Atlas, settings: DetectorSettings) -> Candidates:
    """Return every pit: of the relief on pyramid levels, or else of the grey levels."""
    height, ceiling = (atlas.relief, _PIT_CEILING) if settings.pyramid else (atlas.grey, None)
    sigma = settings.smoothing_px
    columns, rows = find_pits(smooth(height, sigma), max(1, round(sigma)), ceiling)
    kept = atlas.inside(columns, rows)
    columns, rows = columns[kept], rows[kept]
    return Candidates(columns + 1j * rows, atlas.level_of_column[columns], np.zeros(len(rows)))


def pit_patches(atlas: Atlas, pits: np.ndarray) -> np.ndarray:
    """Return the (N, 169) relief around whole-pixel pits."""
    relief, side = atlas.relief, PIT_SIDE
    width = relief.shape[1]
    # Each patch row is one item of this view, so NumPy copies it whole and not byte by byte.
    shape = relief.size - (side - 1) * (width + 1), side
    windows = np.ndarray(shape, f"V{side}", relief, strides=(1, width))
    corners = (pits.imag * width + pits.real).astype(np.intp) - side // 2 * (width + 1)
    return windows[corners].view(np.uint8)


def filter_pits(atlas: Atlas, pits: Candidates, network: Network) -> Candidates:
    """Score each pit, move it toward the eye it may belong to, and drop the hopeless."""
    if not len(pits.points):
        return pits
    patches = pit_patches(atlas, pits.points)
    out = in_chunks(lambda part: network(relief_input(patches[part])), len(patches))
    points = pits.points + PIT_REACH * (out[:, 1] + 1j * out[:, 2])
    return Candidates(points, pits.levels, out[:, 0]).select(out[:, 0] > WEAK_PIT)


def pair_up(pits: Candidates, spacings: tuple[float, float], max_roll_deg: float) -> Candidates:
    """Return the pairs of pits on one level whose spacing and tilt suit eyes.

    Pits are sorted by x within bands of rows, so each strong one looks only at its neighbours.
    """
    shortest, longest = spacings
    roll = math.radians(max_roll_deg)
    band = max(longest * math.sin(roll), 1.0)
    stride = pits.points.real.max(initial=0) + 4 * longest
    keys = np.floor(pits.points.imag / band) * stride + pits.points.real
    order = keys.argsort()
    keys, (points, levels, odds) = keys[order], pits.select(order)
    strong = (odds > STRONG_PIT).nonzero()[0]
    near = np.add.outer((-stride, 0, stride), keys[strong]).ravel()
    starts = keys.searchsorted(near - longest)
    counts = keys.searchsorted(near + longest, side="right") - starts
    one = np.concatenate([strong] * 3).repeat(counts)
    other = np.arange(len(one)) + (starts - counts.cumsum() + counts).repeat(counts)

    axes, partner = points[other] - points[one], odds[other]
    lengths, total = np.abs(axes), odds[one] + partner
    # Two strong pits find each other, so only the one on the left counts.
    across = np.where(partner > STRONG_PIT, axes.real, np.abs(axes.real))
    fits = (lengths >= shortest) & (lengths <= longest) & (across >= lengths * math.cos(roll))
    kept = (fits & (total > WEAKEST_SUM) & (levels[one] == levels[other])).nonzero()[0]
    poses = points[np.array([one[kept], other[kept]]).T]
    poses.sort()  # Complex numbers sort by x.
    return Candidates(poses, levels[one[kept]], total[kept])


def pairs_of(atlas: Atlas, settings: DetectorSettings, pit_filter: Network | None) -> Candidates:
    """Return an atlas's candidate pairs."""
    pits = pits_of(atlas, settings)
    if pit_filter is None:
        return pair_up(pits, atlas.spacings, settings.max_roll_deg)
    pairs = pair_up(filter_pits(atlas, pits, pit_filter), atlas.spacings, settings.max_roll_deg)
    return pairs.best(100 + atlas.grey.size // PIXELS_PER_PAIR)


def screen_patches(atlas: Atlas, poses: np.ndarray) -> np.ndarray:
    """Return the (N, 256) relief of each pose's face."""
    return SCREEN_GRID.gather(atlas.relief, *centres_and_axes(poses))


def screen_pairs(atlas: Atlas, pairs: Candidates, network: Network) -> Candidates:
    """Score and align each pair."""
    poses = pairs.points
    if not len(poses):
        return pairs
    out = in_chunks(lambda s: network(relief_input(screen_patches(atlas, poses[s]))), len(poses))
    return Candidates(moved(poses, OFFSET_UNIT * out[:, 1:]), pairs.levels, out[:, 0])


def distinct(poses: np.ndarray, within: float, most: int | None = None) -> list[int]:
    """Return indices of best-first poses, less those `within` some spacings of a better one."""
    kept: list[int] = []
    free = np.ones(len(poses), bool)
    while free.any() and len(kept) != most:
        kept.append(int(free.argmax()))
        pose = poses[kept[-1]]
        free &= np.abs(poses - pose).max(1) > within * abs(pose[1] - pose[0])
    return kept


def shortlist(
    atlas: Atlas, settings: DetectorSettings, model: Model, most: int | None, least_odds: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `most` distinct (N, 2) poses in the picture's pixels, and their falling odds."""
    pairs = screened_pairs(atlas, settings, model, least_odds)
    poses = atlas.to_picture(pairs.points, pairs.levels[:, None])
    kept = distinct(poses, 0.25, most)
    return poses[kept], pairs.log_odds[kept]


def screened_pairs(
    atlas: Atlas, settings: DetectorSettings, model: Model, least_odds: float
) -> Candidates:
    """Return the pairs that pass whichever cheap stages are on, likeliest first."""
    pairs = pairs_of(atlas, settings, model.networks["pit"] if settings.pit_filter else None)
    if settings.pair_screen:
        pairs = screen_pairs(atlas, pairs, model.networks["screen"])
        pairs = pairs.select(pairs.log_odds > least_odds)
    return pairs.best(len(pairs.points))
