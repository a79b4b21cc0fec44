"""Run the detector's first stages over training scenes, to train each on what it will meet."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tqdm import trange

from ..image.pyramid import SMALLEST_SPACING, Atlas, atlases
from ..models.network import OFFSET_UNIT
from .augment import background_scene
from .chance import Rng, log_uniform
from .corpus import Corpus
from .scenes import face_scene, head_scene

ON_EYE, OFF_EYE = 0.27, 0.45  # In spacings; what lies between is neither right nor wrong.
HALF_HIDDEN, ALL_HIDDEN = 0.62, 0.92  # Shares of a face, likewise.


class Sighting(NamedTuple):
    """An atlas of a scene, and the pose of the scene's face if it has one."""

    grey: np.ndarray
    atlas: Atlas
    pose: np.ndarray | None


def sightings(
    corpus: Corpus, rng: Rng, scenes: int, face_share: float, name: str, heads: bool = False
) -> Iterator[Sighting]:
    """Yield the atlases of random scenes. With `heads`, poses are as if they faced the camera."""
    for _ in trange(scenes, desc=name, mininterval=5):
        pose: np.ndarray | None = None
        if rng.random() >= face_share:
            grey = background_scene(corpus.background(rng), rng, 288)
            smallest, largest = SMALLEST_SPACING * log_uniform(rng, 1, 2.6), 150.0
        else:
            largest = log_uniform(rng, 10.5, 32 if heads else 44)
            finer = rng.uniform(0.25, 0.7) if rng.random() < 0.2 else rng.uniform(0.7, 1.05)
            smallest = finer * largest
            if heads:
                grey, head, hidden = head_scene(corpus, rng, largest, 30)
                pose, usable = head.centre + np.array([-0.5, 0.5]) * head.axis, hidden < 0.45
            else:
                scene = face_scene(corpus, rng, largest, 38)
                grey, pose, usable = scene.grey, scene.pose, bool(scene.seen.all())
            if not usable:
                continue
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


def _faded(patches: np.ndarray, rng: Rng) -> np.ndarray:
    """Leave little or no contrast. Blanks have no pits to mine, yet a covered lens gives one."""
    contrast = rng.uniform(-0.01, 0.03, (len(patches), 1, 1)).clip(0)
    return (100 + contrast * patches).astype(np.uint8)


class Clutter:
    """Patches of wrong answers: easy ones from the start, and hard ones mined during training."""

    def __init__(self, mine: Callable[[bool], np.ndarray], at_shares: Sequence[float]) -> None:
        """`mine(trained)` returns patches; it is called again at these shares of the training."""
        self._mine, self._due = mine, list(at_shares)
        self.easy = mine(False)
        self.hard = self.easy[:1]

    def keep_up(self, share_done: float) -> None:
        """Add what the network now gets wrong, if it is time to."""
        if self._due and share_done > self._due[0]:
            del self._due[0]
            self.hard = np.concatenate([self.hard, self._mine(True)])

    def draw(self, rng: Rng, count: int, from_hard: int, blank_every: int) -> np.ndarray:
        """Return `count` patches, every second one mirrored and some faded."""
        patches = np.concatenate(
            [rng.choice(self.hard, from_hard), rng.choice(self.easy, count - from_hard)]
        )
        patches[::2] = patches[::2, :, ::-1]
        patches[::blank_every] = _faded(patches[::blank_every], rng)
        return patches
