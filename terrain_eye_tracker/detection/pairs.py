"""The second stage of a search: pairs of pits, and the cheap screen that drops most of them."""

import math
from functools import partial

import numpy as np

from ..image.patches import Grid, centres_and_axes, moved
from ..image.pyramid import Atlas
from ..models.model import Model
from ..models.network import OFFSET_UNIT
from ..settings import DetectorSettings
from .candidates import Candidates, read_relief
from .thresholds import PIXELS_PER_PAIR, STRONG_PIT, WEAKEST_SUM

SCREEN_GRID = Grid(16, 16, 7.5, drop=0.4)
SCREEN_OUTPUTS = {"odds": 1, "offsets": 4}
# Unfiltered pits make pairs without bound. The screen gets through many more than the mixture.
MOST_TO_SCREEN, MOST_TO_JUDGE = 2_000_000, 200_000
_TRIED_AT_ONCE = 1_000_000  # Pairs of pits, which bounds the memory.


def _neighbours(
    points: np.ndarray, asking: np.ndarray, wide: float, tall: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return index pairs (a in `asking`, b) that include every b within `wide` and `tall` of a.

    The picture is cut into bands `tall` high, laid end to end, so each point has one key. A
    point's neighbours are then three runs of the sorted keys: in its band, above and below.
    """
    band_length = points.real.max(initial=0) + 4 * wide
    keys = np.floor(points.imag / tall) * band_length + points.real
    order = keys.argsort()
    middles = np.add.outer((-band_length, 0, band_length), keys[asking]).ravel()
    starts = keys[order].searchsorted(middles - wide)
    lengths = keys[order].searchsorted(middles + wide, side="right") - starts
    place_in_run = np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)
    return np.tile(asking, 3).repeat(lengths), order[starts.repeat(lengths) + place_in_run]


def pair_up(
    pits: Candidates, spacings: tuple[float, float], max_roll_deg: float, most: int = MOST_TO_JUDGE
) -> Candidates:
    """Return the pairs of pits on one level whose spacing, tilt and odds suit eyes."""
    (points, levels, odds), (shortest, longest) = pits, spacings
    roll, strong = math.radians(max_roll_deg), (odds > STRONG_PIT).nonzero()[0]
    at_once, found, count = max(1, _TRIED_AT_ONCE // max(len(points), 1)), [], 0
    for start in range(0, max(len(strong), 1), at_once):
        some = strong[start : start + at_once]
        one, other = _neighbours(points, some, longest, max(longest * math.sin(roll), 1.0))
        axes = points[other] - points[one]
        lengths = np.abs(axes)
        # Two strong pits find each other, so only the one on the left counts.
        across = np.where(odds[other] > STRONG_PIT, axes.real, np.abs(axes.real))
        eye_like = (
            (lengths >= shortest) & (lengths <= longest) & (across >= lengths * math.cos(roll))
        )
        kept = eye_like & (odds[one] + odds[other] > WEAKEST_SUM) & (levels[one] == levels[other])
        found.append(np.array([one[kept], other[kept]]).T)
        count += len(found[-1])
        if count > most + len(points):
            raise ValueError(
                f"the picture has over {most} pairs of pits to judge; turn pit_filter or "
                "pyramid on, raise smoothing_px, or narrow min_spacing and max_spacing"
            )
    both = np.concatenate(found)
    return Candidates(np.sort(points[both]), levels[both[:, 0]], odds[both].sum(1))  # Sorts by x.


def pairs_of(atlas: Atlas, pits: Candidates, settings: DetectorSettings) -> Candidates:
    """Return an atlas's candidate pairs."""
    most = MOST_TO_SCREEN if settings.pair_screen else MOST_TO_JUDGE
    pairs = pair_up(pits, atlas.spacings, settings.max_roll_deg, most)
    return pairs.best(100 + atlas.grey.size // PIXELS_PER_PAIR) if settings.pit_filter else pairs


def screen_patches(atlas: Atlas, poses: np.ndarray) -> np.ndarray:
    """Return the (N, 256) relief of each pose's face."""
    return SCREEN_GRID.gather(atlas.relief, *centres_and_axes(poses))


def screened_pairs(
    atlas: Atlas, pits: Candidates, settings: DetectorSettings, model: Model, least_odds: float
) -> Candidates:
    """Return the pairs that pass the screen, if it is on, aligned and likeliest first."""
    pairs = pairs_of(atlas, pits, settings)
    if settings.pair_screen and len(pairs.points):
        out = read_relief(model.networks["screen"], partial(screen_patches, atlas), pairs.points)
        poses, odds = moved(pairs.points, OFFSET_UNIT * out["offsets"]), out["odds"][:, 0]
        pairs = Candidates(poses, pairs.levels, odds).select(odds > least_odds)
    return pairs.best()
