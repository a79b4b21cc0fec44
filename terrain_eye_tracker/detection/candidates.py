"""What passes from one stage of a search to the next."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from ..image.patches import Pose
from ..models.network import Network
from ..terrain.soft import RELIEF_UNIT, RELIEF_ZERO


class Candidates(NamedTuple):
    """Pits (N,) or poses (N, 2) in atlas pixels, with each one's level and log odds."""

    points: np.ndarray
    levels: np.ndarray
    log_odds: np.ndarray

    def select(self, which: np.ndarray) -> "Candidates":
        """Return those that a mask or an index array picks."""
        return Candidates(self.points[which], self.levels[which], self.log_odds[which])

    def best(self, most: int | None = None) -> "Candidates":
        """Return up to `most`, best first."""
        return self.select(np.argsort(-self.log_odds, kind="stable")[:most])


class Find(NamedTuple):
    """A face in the picture's pixels."""

    log_odds: float
    pose: Pose
    of_pits: bool = True  # False if it was found as a head, and the eyes are estimates.


def in_chunks(work: Callable[[slice], np.ndarray], count: int, size: int = 256) -> np.ndarray:
    """Join `work` over slices of `count` > 0 rows that are small enough to stay in cache."""
    return np.concatenate([work(slice(start, start + size)) for start in range(0, count, size)])


def relief_input(patches: np.ndarray) -> np.ndarray:
    """Return uint8 relief patches as a network's input."""
    rows = patches.reshape(len(patches), -1)
    return cv2.addWeighted(
        rows, 1 / RELIEF_UNIT, rows, 0, -RELIEF_ZERO / RELIEF_UNIT, None, cv2.CV_32F
    )


def read_relief(
    network: Network, cut: Callable[[np.ndarray], np.ndarray], points: np.ndarray, chunk: int = 256
) -> dict[str, np.ndarray]:
    """Return a network's outputs for the relief patches that `cut` gives for some `points`."""
    rows = in_chunks(lambda part: network.run(relief_input(cut(points[part]))), len(points), chunk)
    return network.named(rows)


def distinct(poses: np.ndarray, within: float, most: int | None = None) -> list[int]:
    """Return indices of best-first poses, less those `within` some spacings of a better one."""
    kept: list[int] = []
    free = np.ones(len(poses), bool)
    while free.any() and len(kept) != most:
        kept.append(int(free.argmax()))
        pose = poses[kept[-1]]
        free &= np.abs(poses - pose).max(1) > within * abs(pose[1] - pose[0])
    return kept


def same_face(one: Pose, other: Pose) -> bool:
    """Tell whether two poses overlap too much to be two people's."""
    axes = one[1] - one[0], other[1] - other[0]
    middles = [(a + b) / 2 + 0.4j * (b - a) for a, b in (one, other)]
    return abs(middles[0] - middles[1]) < 0.7 * (abs(axes[0]) + abs(axes[1]))


def separate(finds: list[Find]) -> list[Find]:
    """Return the finds best first, less any that lies on the face of a better one."""
    kept: list[Find] = []
    for find in sorted(finds, key=lambda find: -find.log_odds):
        if not any(same_face(find.pose, other.pose) for other in kept):
            kept.append(find)
    return kept
