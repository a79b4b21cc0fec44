"""Fit the two cheap stages: the pit filter and the pair screen."""

import numpy as np

from ..detection import candidates
from ..models.network import Network
from ..settings import DetectorSettings
from .chance import Rng
from .corpus import Corpus
from .losses import score_and_offsets
from .mining import OFF_EYE, ON_EYE, pose_errors, pose_offsets, sightings, some
from .optimise import BATCH, Batches, descend, new_network

_SIZES = 8.8, 14.6  # Eye spacings, in a level's pixels, at which a pit counts as an eye.


class _Pool:
    """Relief patches of right answers with their offsets, and of wrong ones."""

    def __init__(self, side: int, mirrored_offsets: np.ndarray) -> None:
        self._side, self._mirror = side, mirrored_offsets
        self.right: list[np.ndarray] = []
        self.offsets: list[np.ndarray] = []
        self.wrong: list[np.ndarray] = []

    def batches(self, rng: Rng) -> Batches:
        """Yield batches that are one quarter right, every second one mirrored."""
        right, offsets, wrong = map(np.concatenate, (self.right, self.offsets, self.wrong))
        size, share = 4 * BATCH, BATCH
        while True:
            pick = rng.integers(len(right), size=share)
            patches = np.concatenate(
                [right[pick], wrong[rng.integers(len(wrong), size=size - share)]]
            )
            patches = patches.reshape(size, self._side, self._side)
            targets = np.full((size, 1 + offsets.shape[1]), np.nan, np.float32)
            targets[:, 0] = np.arange(size) < share
            targets[:share, 1:] = offsets[pick]
            patches[::2] = patches[::2, :, ::-1]
            targets[:share:2, 1:] = offsets[pick[::2]] @ self._mirror
            yield candidates.relief_input(patches), targets


def fit_pit_filter(corpus: Corpus, rng: Rng, settings: DetectorSettings, effort: float) -> Network:
    """Learn which pits are the nearest to an eye of the level's size, and where that eye is."""
    side = candidates.PIT_SIDE
    pool = _Pool(side, np.diag([-1.0, 1.0]))
    for _, atlas, pose in sightings(corpus, rng, round(240_000 * effort), 0.95, "pits: mining"):
        pits = candidates.pits_of(atlas, settings)
        wrong = np.ones(len(pits.points), bool)
        if pose is not None and len(wrong):
            places = atlas.to_picture(pits.points, pits.levels)
            step = (atlas.to_picture(pits.points + 1, pits.levels) - places).real
            spacing = abs(pose[1] - pose[0])
            for eye in pose:
                error = np.abs(places - eye) / spacing
                wrong &= error > OFF_EYE
                error[(spacing / step < _SIZES[0]) | (spacing / step > _SIZES[1])] = np.inf
                right = np.flatnonzero(error <= min(ON_EYE, error.min() + 0.05))
                offsets = (eye - places[right]) / step[right] / candidates.PIT_REACH
                pool.right.append(candidates.pit_patches(atlas, pits.points[right]))
                pool.offsets.append(offsets.view(float).reshape(-1, 2))
        chosen = some(rng, wrong, 100 if pose is None else 4)
        pool.wrong.append(candidates.pit_patches(atlas, pits.points[chosen]))
    network = new_network(rng, (side, side, 1), [], [64, 32, 3])
    descend(network, pool.batches(rng), score_and_offsets, round(70_000 * effort), "pits", 512)
    return network


def fit_pair_screen(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, pit_filter: Network | None, effort: float
) -> Network:
    """Learn which pairs of pits are a face, and how to align them."""
    side = candidates.SCREEN_GRID.width
    pool = _Pool(side, np.array([[0, 0, -1, 0], [0, 0, 0, 1], [-1, 0, 0, 0], [0, 1, 0, 0]]))
    for _, atlas, pose in sightings(corpus, rng, round(240_000 * effort), 0.92, "screen: mining"):
        pairs = candidates.pairs_of(atlas, settings, pit_filter)
        poses = atlas.to_picture(pairs.points, pairs.levels[:, None])
        errors = pose_errors(poses, pose)
        right = some(rng, errors < ON_EYE, 3)
        wrong = some(rng, errors > OFF_EYE, 80 if pose is None else 3)
        if pose is not None and len(right):
            pool.right.append(candidates.screen_patches(atlas, pairs.points[right]))
            pool.offsets.append(pose_offsets(poses[right], pose))
        if len(wrong):
            pool.wrong.append(candidates.screen_patches(atlas, pairs.points[wrong]))
    network = new_network(rng, (side, side, 1), [], [96, 48, 5])
    descend(network, pool.batches(rng), score_and_offsets, round(50_000 * effort), "screen", 512)
    return network
