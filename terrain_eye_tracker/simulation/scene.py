"""What the simulated camera looks at: the portrait, and how people move about the room."""

import math
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..files.pictures import read_picture
from ..person import EyePair

# In scikit-image's portrait of Eileen Collins (NASA, public domain); model-labelled by MediaPipe.
PORTRAIT_EYES = EyePair(left=(246.0, 102.9), right=(202.9, 100.6))
TOUR_S = 24.0


class Card(NamedTuple):
    """A BGR or BGRA picture of a person and where its eyes are, which sets its scale."""

    picture: np.ndarray
    eyes: EyePair


class Place(NamedTuple):
    """The person's bearing from the pivot, and their head's turn to their left, in degrees."""

    left_deg: float = 0.0
    down_deg: float = 0.0
    nearness: float = 1.0
    turn_deg: float = 0.0


Motion = Callable[[float], Place | None]  # By time in seconds; None while out of the room.


@cache
def _portrait_pixels() -> np.ndarray:
    # The file is read directly. Importing scikit-image takes half a second, and its old versions
    # import pkg_resources, which refuses an OpenCV that came from apt.
    package = find_spec("skimage")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'skimage'", name="skimage")
    path = Path(package.origin).with_name("data") / "astronaut.png"
    return read_picture(path).bgr()


def portrait() -> Card:
    """Return the portrait that scikit-image ships."""
    return Card(_portrait_pixels().copy(), PORTRAIT_EYES)


def _eased(time: float, *keys: tuple[float, float]) -> float:
    """Return the value at `time`, moving gently from each (time, value) to the next."""
    times, values = zip(*keys, strict=True)
    part, whole = math.modf(np.interp(time, times, range(len(keys))))
    before, after = values[int(whole)], values[min(int(whole) + 1, len(keys) - 1)]
    return before + (after - before) * (1 - math.cos(math.pi * part)) / 2


def _tour(time: float) -> Place | None:
    """Stand, walk about, turn away and back, wait for the passer-by, leave, and come back."""
    time %= TOUR_S
    if 17 <= time < 20:
        return None
    return Place(
        _eased(time, (2, 12), (4, 32), (7.5, -22), (9, -8), (17, -8), (20, -4), (22, 12)),
        _eased(time, (2, 0), (5, -8), (9, 0)),
        _eased(time, (2, 1), (5, 1.3), (9, 1)),
        _eased(time, (9, 0), (10.2, 65), (11.2, 65), (12.4, 0)),
    )


def _passing(time: float) -> Place | None:
    """Cross between the person and the rig, looking ahead."""
    share = (time % TOUR_S - 13.2) / 2.2
    return Place(52 - 120 * share, 8, 1.35, 55) if 0 < share < 1 else None


MOTIONS: dict[str, Motion] = {
    "tour": _tour,
    "still": lambda time: Place(),
    "step": lambda time: Place(20.0 * (time % 6 >= 3)),
    "cross": lambda time: Place(abs((30 * time + 45) % 180 - 90) - 45),
}
PASSERS_BY: dict[str, Motion] = {"tour": _passing}
