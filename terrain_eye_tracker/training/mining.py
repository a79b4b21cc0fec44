"""Run the detector's first stages over training scenes, to train each on what it will meet."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from tqdm import trange

from ..detection.candidates import OFFSET_UNIT
from ..image.pyramid import SMALLEST_SPACING, Atlas, atlases
from .augment import background_scene, face_scene
from .chance import Rng, log_uniform
from .corpus import Corpus

ON_EYE, OFF_EYE = 0.27, 0.45  # In spacings; what lies between is neither right nor wrong.


class Sighting(NamedTuple):
    """An atlas of a scene, and the pose of the scene's face if it has one."""

    grey: np.ndarray
    atlas: Atlas
    pose: np.ndarray | None


def sightings(
    corpus: Corpus, rng: Rng, scenes: int, face_share: float, name: str
) -> Iterator[Sighting]:
    """Yield the atlases of `scenes` random scenes."""
    for _ in trange(scenes, desc=name, mininterval=2):
        if rng.random() < face_share:
            spacing = log_uniform(rng, 10.5, 44)
            grey, pose, covered, _ = face_scene(corpus, rng, spacing, 38)
            if any(covered):
                continue
            finer = rng.uniform(0.25, 0.7) if rng.random() < 0.2 else rng.uniform(0.7, 1.05)
            smallest, largest = finer * spacing, spacing
        else:
            grey, pose = background_scene(corpus.background(rng), rng, 288), None
            smallest, largest = SMALLEST_SPACING * log_uniform(rng, 1, 2.6), 150
        for atlas in atlases(grey, smallest, max(largest, 1.01 * smallest), pyramid=True):
            yield Sighting(grey, atlas, pose)


def pose_errors(poses: np.ndarray, truth: np.ndarray | None) -> np.ndarray:
    """Return the worse eye's error in spacings; infinite where there is no face."""
    if truth is None:
        return np.full(len(poses), np.inf)
    return np.abs(poses - truth).max(1) / abs(truth[1] - truth[0])


def pose_offsets(poses: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return the (N, 4) network outputs that would move `poses` onto `truth`."""
    return ((truth - poses) / (poses[:, 1:] - poses[:, :1]) / OFFSET_UNIT).view(float)


def some(rng: Rng, mask: np.ndarray, most: int) -> np.ndarray:
    """Return up to `most` random indices at which `mask` holds."""
    return rng.permutation(np.flatnonzero(mask))[:most]
