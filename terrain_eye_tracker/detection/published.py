"""The search as Wang and Yin published it: the mixture judges each pair on its label numbers."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from ..image.patches import Grid, centres_and_axes
from ..models.model import Model
from ..settings import DetectorSettings
from .area import Area, Judged
from .candidates import in_chunks
from .pairs import screened_pairs
from .pits import likely_pits
from .thresholds import LIKELY_PAIR, PIXELS_PER_JUDGED_PAIR


@cache
def _label_grid(samples: int) -> Grid:
    """Return the papers' patch of 0.6 by 0.3 spacings, with this many samples."""
    rows = math.isqrt(samples // 2)
    return Grid(2 * rows, rows, rows / 0.3)


def label_features(labels: np.ndarray, poses: np.ndarray, samples: int) -> np.ndarray:
    """Return (3, N, samples) label numbers: at each eye, and on the bridge between them."""
    centres, axes = centres_and_axes(poses)
    grid, places = _label_grid(samples), (poses[:, 0], poses[:, 1], centres)
    return np.stack([grid.gather(labels, place, axes, nearest=True) for place in places])


def judge_labels(model: Model, labels: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Return (N, 2) log odds: that a pose is an eye pair, and that a bridge lies between."""

    def judge(part: slice) -> np.ndarray:
        first, second, between = label_features(
            labels, poses[part], model.mixtures["labels"].means.shape[1]
        )
        pair = model.mixtures["labels"].pair_log_odds(first, second)
        return np.stack([pair, model.mixtures["bridge"].log_odds(between)], axis=1)

    return in_chunks(judge, len(poses))


def search_by_labels(
    model: Model, settings: DetectorSettings, grey: np.ndarray, area: Area
) -> Iterator[Judged]:
    """Judge every pair of pits. All but the best need a bridge between the eyes."""
    for atlas in area.atlases(grey, settings.pyramid):
        pairs = screened_pairs(
            atlas, likely_pits(atlas, settings, model), settings, model, LIKELY_PAIR
        )
        if len(pairs.points):
            labels = atlas.labels(settings.smoothing_px)
            odds, bridge = judge_labels(model, labels, pairs.points).T
            pairs = pairs._replace(log_odds=odds).select((bridge > 0) | (odds == odds.max()))
            pairs = pairs.best(8 + atlas.grey.size // PIXELS_PER_JUDGED_PAIR)
            yield (
                area.to_frame(atlas.to_picture(pairs.points, pairs.levels[:, None])),
                pairs.log_odds,
            )
