"""What the simulated camera looks at: a flat picture of a person, moving before a wall."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..person import EyePair

# In scikit-image's portrait of Eileen Collins (NASA, public domain); model-labelled by MediaPipe.
PORTRAIT_EYES = EyePair(left=(246.0, 102.9), right=(202.9, 100.6))
TOUR_S = 16.0


class Card(NamedTuple):
    """A BGR picture of a person and where its eyes are, which sets its scale."""

    picture: np.ndarray
    eyes: EyePair


class Place(NamedTuple):
    """The person's bearing from the pivot, and their own turn away from it, in degrees."""

    left_deg: float = 0.0
    down_deg: float = 0.0
    nearness: float = 1.0
    turn_deg: float = 0.0


Motion = Callable[[float], Place | None]  # By time in seconds; None while out of the room.


def portrait() -> Card:
    """Return the portrait that scikit-image ships."""
    from skimage.data import astronaut

    return Card(astronaut()[:, :, ::-1].copy(), PORTRAIT_EYES)


def _tour(time: float) -> Place | None:
    """Stand, walk from side to side, leave, and come back somewhere else."""
    time %= TOUR_S
    if time < 9:
        phase = math.tau * max(time - 2, 0) / 7
        ease = math.sin(phase / 2)
        return Place(12 + 28 * ease * math.sin(phase), -8 * ease**2, 1 + 0.3 * ease**2)
    return None if time < 12 else Place(-4 + 16 * math.sin(math.pi / 8 * (time - 12)) ** 2)


MOTIONS: dict[str, Motion] = {
    "tour": _tour,
    "still": lambda time: Place(),
    "step": lambda time: Place(20.0 * (time % 6 >= 3)),
    "cross": lambda time: Place(abs((30 * time + 45) % 180 - 90) - 45),
}


def wall() -> np.ndarray:
    """Return a repeating tile of pale panels, against which the head's motion shows."""
    shades = np.random.default_rng(0).integers(150, 190, (4, 4, 1)) + np.array([14, 6, 0])
    tile = shades.repeat(128, 0).repeat(128, 1).astype(np.uint8)
    tile[::128] = tile[:, ::128] = 120
    return tile
