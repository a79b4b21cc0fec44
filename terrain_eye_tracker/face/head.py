"""From somewhere near a head to its pose, and whether it is a head at all."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..image.frame import Frame
from ..image.patches import NO_STRETCH, Grid, Stretch, stretched
from ..models.model import Model
from ..models.network import OFFSET_UNIT
from ..terrain.soft import standardise
from .head_pose import HeadPose

HEAD_GRID = Grid(47, 47, 18.0, drop=0.35)
HEAD_OUTPUTS = {"shift": 2, "zoom": 1, "ahead": 3, "up": 3, "odds": 1, "embedding": 6}
_MOST_ZOOM = 0.7  # The logarithm of the most that one look may change a head's size by.


class HeadLook(NamedTuple):
    """What one look found: the head, and the log odds that there is one."""

    pose: HeadPose
    odds: float


def head_patch(frame: Frame, head: HeadPose, stretch: Stretch = NO_STRETCH) -> np.ndarray:
    """Return the grey patch from which a head is read."""
    return HEAD_GRID.cut(frame, head.centre, stretched(head.axis, stretch), stretch)


def look_at_heads(
    model: Model, frame: Frame, starts: Sequence[HeadPose], stretch: Stretch = NO_STRETCH
) -> list[HeadLook]:
    """Look once from each start."""
    out = model.networks["head"](standardise([head_patch(frame, s, stretch) for s in starts]))
    return _read(model, starts, out, stretch)


def polished_head(
    model: Model, frame: Frame, start: HeadPose, stretch: Stretch = NO_STRETCH
) -> HeadLook:
    """Average a look and one in a mirror, whose errors differ."""
    patch = head_patch(frame, start, stretch)
    out = model.networks["head"](standardise([patch, cv2.flip(patch, 1)]))
    for name in ("shift", "ahead", "up"):
        out[name][1, 0] *= -1
    for name in ("shift", "zoom", "ahead", "up"):
        out[name][0] = out[name].mean(0)
    straight, mirrored = _read(model, [start, start], out, stretch)
    return HeadLook(straight.pose, (straight.odds + mirrored.odds) / 2)


def _read(
    model: Model, starts: Sequence[HeadPose], out: dict[str, np.ndarray], stretch: Stretch
) -> list[HeadLook]:
    mixture = model.mixtures.get("head")
    odds = mixture.log_odds(out["embedding"]) if mixture else out["odds"][:, 0]
    parts = [out[name].tolist() for name in ("shift", "zoom", "ahead", "up")]
    looks = []
    for start, head_odds, shift, (zoom,), ahead, up in zip(
        starts, odds.tolist(), *parts, strict=True
    ):
        axis = start.axis
        centre = start.centre + stretched(OFFSET_UNIT * complex(*shift) * axis, stretch)
        zoom = math.exp(min(max(OFFSET_UNIT * zoom, -_MOST_ZOOM), _MOST_ZOOM))
        looks.append(HeadLook(_from_vectors(ahead, up).moved(centre, axis * zoom), head_odds))
    return looks


def _from_vectors(ahead: list[float], up: list[float]) -> HeadPose:
    """Return a head of size 1 from two rough (right, down, toward) vectors, by Gram-Schmidt."""
    length = math.hypot(*ahead) or 1.0
    x, y, z = ahead[0] / length, ahead[1] / length, ahead[2] / length
    along = x * up[0] + y * up[1] + z * up[2]
    u, v, w = up[0] - along * x, up[1] - along * y, up[2] - along * z
    length = math.hypot(u, v, w) or 1.0
    return HeadPose(0j, 1.0, complex(x, y), z, complex(u, v) / length, w / length)
