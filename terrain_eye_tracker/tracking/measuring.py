"""Turn a match into a measurement: onto the pupils, and checked against drift."""

import cmath
import math
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..detection.judge import judge_faces
from ..face.pupils import Pose, Pupils, pose_gap, settle_on_pupils
from ..image.frame import Frame
from ..image.pyramid import SMALLEST_SPACING
from ..models.model import Model
from ..person import Reason
from ..settings import Settings

# Log odds.
_FACE_KEPT = -1.0  # Holding a face needs less evidence than finding one.
_FACE_FOUND = 2.0
_FACE_SURE = 4.0
_FACE_CLEAR = 9.5
_EYE_IN_POOR_FACE, _EYE_IN_CLEAR_FACE = 3.5, -2.5  # What an eye needs to count as in sight.
_CLOSED = 0.5
# Spacings.
_SMALL_STEP = 0.1
_ASTRAY = 0.25
_RIGID = 0.1
_RING = [cmath.rect(0.45, step * math.pi / 3) for step in range(6)]  # Where a jolt may land.


class Doubt(float, Enum):
    """The log odds that both eyes must reach for the mixture's check to be skipped."""

    NONE = 1.5
    SOME = 5.0
    FULL = math.inf


class Past(float, Enum):
    """How the eyes compare with the last frame's, as the log odds added to what each then needs.

    A hand changes an eye's terrain at once, whereas a reflection creeps over a lens.
    """

    ALIKE = -1.0
    UNLIKE = 0.0
    HIDDEN = 2.0


class Measurement(NamedTuple):
    """What a frame showed. `pose` is None if there was no face; `face_odds`, if none was asked."""

    reason: Reason
    pose: Pose | None = None
    face_odds: float | None = None


def axis_change(one: Pose, other: Pose) -> float:
    """Return how far the eye line has stretched or turned, as a share of `other`'s."""
    return abs((one[1] - one[0]) / (other[1] - other[0]) - 1)


def in_view(pose: Pose, frame: Frame) -> bool:
    """Tell whether both eyes are inside the picture."""
    return all(0 <= eye.real < frame.width and 0 <= eye.imag < frame.height for eye in pose)


class Gauge:
    """Measures eyes near a guess, with whichever models the settings turn on."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._model, self._refines = model, settings.refine_pupils
        self.verifies = bool(settings.verify_every and settings.soft_terrain)

    def measure(
        self, frame: Frame, guess: Pose, others: list[Pose], doubt: Doubt, past: Past
    ) -> Measurement:
        """Measure at `guess`. If `doubt` remains, the mixture looks there and at `others`.

        `others` run from where the eyes were expected to where they last were.
        """
        pupils = self._pupils(frame, guess)
        seen = min(pupils.seen)
        plain = seen > Doubt.NONE and axis_change(pupils.pose, others[0]) < _RIGID
        if not self.verifies or (plain and seen > doubt):
            return self._conclude(frame, pupils, None, 0.0)
        pose, odds = self._judge(frame, [pupils.pose if plain else guess])
        if odds < _FACE_SURE:
            pose, odds = self._judge(frame, [self._judge(frame, [pose, *others])[0]])
        if odds < _FACE_FOUND:
            first, second = others[-1]
            ring = [
                (first + way * (second - first), second + way * (second - first)) for way in _RING
            ]
            pose, odds = self._judge(frame, [self._judge(frame, [pose, *ring])[0]])
        if odds < _FACE_KEPT:
            return Measurement(
                Reason.EYES_HIDDEN if in_view(others[0], frame) else Reason.LEFT_VIEW
            )
        if not self._refines or pose_gap(pupils.pose, pose) > _SMALL_STEP:
            pupils = self._pupils(frame, pose)
        needed = np.interp(odds, (_FACE_SURE, _FACE_CLEAR), (_EYE_IN_POOR_FACE, _EYE_IN_CLEAR_FACE))
        measured = self._conclude(frame, pupils, odds, float(needed) + past)
        if measured.reason is Reason.EYES_HIDDEN or pose_gap(pupils.pose, pose) > _ASTRAY:
            return Measurement(Reason.EYES_HIDDEN, pose if odds > _FACE_FOUND else None, odds)
        return measured

    def _judge(self, frame: Frame, poses: list[Pose]) -> tuple[Pose, float]:
        aligned, odds = judge_faces(self._model, frame, np.array(poses))
        best = odds.argmax()
        first, second = aligned[best].tolist()
        return (first, second), float(odds[best])

    def _pupils(self, frame: Frame, pose: Pose) -> Pupils:
        if not self._refines:
            return Pupils(pose, (Doubt.SOME, Doubt.SOME), -math.inf)
        return settle_on_pupils(self._model.networks["pupil"], frame, pose, _SMALL_STEP)

    def _conclude(
        self, frame: Frame, pupils: Pupils, odds: float | None, least_seen: float
    ) -> Measurement:
        pose = pupils.pose
        if not in_view(pose, frame) or abs(pose[1] - pose[0]) < 0.7 * SMALLEST_SPACING:
            return Measurement(Reason.LEFT_VIEW)
        if min(pupils.seen) < least_seen:
            return Measurement(Reason.EYES_HIDDEN, None, odds)
        return Measurement(Reason.BLINK if pupils.closed > _CLOSED else Reason.OK, pose, odds)
