"""From somewhere on each eye to its pupil and lids, and to the gaze."""

from typing import NamedTuple

import cv2
import numpy as np

from ..image.frame import Frame
from ..image.patches import NO_STRETCH, Grid, Pose, Stretch, pose_gap, square_to, unstretched
from ..models.model import Model
from ..models.network import OFFSET_UNIT, Network
from ..terrain.soft import standardise

EYE_GRID = Grid(68, 24, 40.0, drop=0.02)
EYE_OUTPUTS = {
    "offsets": 4,  # Along and below the eye line, for each eye.
    "spread": 2,  # The logarithm of each pupil's expected error.
    "seen": 2,  # Log odds.
    "closed": 2,  # Log odds.
    "lid_gap": 2,
    "embedding": 8,  # Four numbers an eye, for the mixture.
    "gaze": 2,  # The unit vector's parts along and below the eye line.
    "gaze_spread": 1,
    "ahead": 2,  # The same parts of the head's direction.
}
LID_UNIT = 0.1  # Eye widths per unit of "lid_gap".
DIRECTION_UNIT = 0.2  # Per unit of "gaze" and "ahead".
# Most training starts are near the pupils, so the network trusts its start and stops short.
STEP_GAIN = 1.25
_MOST_LOOKS = 3
_NUDGE = 0.02 + 0.02j


class EyeLook(NamedTuple):
    """What one look found. Each list has the pose's first eye, then its second."""

    pose: Pose
    seen: list[float]
    closed: list[float]
    lid_gaps: list[float]  # In eye widths.
    embedding: list[float]
    gaze: complex  # The unit vector's part across the picture.
    gaze_spread: float
    ahead: complex


def eye_patch(frame: Frame, pose: Pose, stretch: Stretch = NO_STRETCH) -> np.ndarray:
    """Return the grey patch from which both eyes are read."""
    return EYE_GRID.cut(frame, (pose[0] + pose[1]) / 2, pose[1] - pose[0], stretch)


def read_eyes(
    network: Network, patch: np.ndarray, pose: Pose, stretch: Stretch = NO_STRETCH
) -> EyeLook:
    """Look once at both eyes together, so that a clear one can place one behind glare."""
    return _read(network, network.run(standardise([patch]))[0].tolist(), pose, stretch, STEP_GAIN)


def settle_on_eyes(
    network: Network, frame: Frame, pose: Pose, small_step: float, stretch: Stretch = NO_STRETCH
) -> EyeLook:
    """Look, and look again from there while the step exceeds `small_step` spacings."""
    for _ in range(_MOST_LOOKS):
        look = read_eyes(network, eye_patch(frame, pose, stretch), pose, stretch)
        if pose_gap(look.pose, pose) <= small_step:
            break
        pose = look.pose
    return look


def polished_eyes(
    network: Network, frame: Frame, pose: Pose, stretch: Stretch = NO_STRETCH
) -> EyeLook:
    """Average two looks from either side of `pose`, one in a mirror, whose errors differ."""
    nudge = _NUDGE * (pose[1] - pose[0])
    one, other = (eye_patch(frame, (pose[0] + by, pose[1] + by), stretch) for by in (nudge, -nudge))
    rows = network.run(standardise([one, cv2.flip(other, 1)]))
    mirrored = {name: values[1] for name, values in network.named(rows).items()}
    for name in ("offsets", "spread", "seen", "closed", "lid_gap"):
        mirrored[name][:] = np.roll(mirrored[name], len(mirrored[name]) // 2)  # The eyes swap.
    for name in ("offsets", "gaze", "ahead"):
        mirrored[name][::2] *= -1
    mirrored["embedding"][:] = rows[0, network.outputs["embedding"]]  # It has no mirror image.
    return _read(network, rows.mean(0).tolist(), pose, stretch, 1.0)


def familiar(model: Model, look: EyeLook) -> list[float]:
    """Return the mixture's log odds that each eye is one, and not something over it."""
    mixture = model.mixtures.get("eye")
    return mixture.log_odds(np.reshape(look.embedding, (2, -1))).tolist() if mixture else look.seen


def _read(network: Network, out: list[float], pose: Pose, stretch: Stretch, gain: float) -> EyeLook:
    at, (first, second) = network.outputs, pose
    along = gain * OFFSET_UNIT * (second - first)
    below = square_to(along, stretch)
    along_first, below_first, along_second, below_second = out[at["offsets"]]
    first += along_first * along + below_first * below
    second += along_second * along + below_second * below
    turn = unstretched(along, stretch)
    turn *= DIRECTION_UNIT / abs(turn)
    first_gap, second_gap = out[at["lid_gap"]]
    return EyeLook(
        (first, second),
        out[at["seen"]],
        out[at["closed"]],
        [LID_UNIT * first_gap, LID_UNIT * second_gap],
        out[at["embedding"]],
        complex(*out[at["gaze"]]) * turn,
        out[at["gaze_spread"]][0],
        complex(*out[at["ahead"]]) * turn,
    )
