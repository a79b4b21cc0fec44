"""The demo's picture: the camera's view, beside the terrain and the head from above."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.kinematics import FROM_OPTICAL, rotation
from ..geometry.rotations import Quaternion, forward
from ..geometry.settings import CameraSettings
from ..person import State, Vector
from .overlay import STATE_COLOURS
from .pen import DARK, Colour, caption, line

_WIDTH, _HEIGHT = 320, 480  # Of the side panel, before it is scaled to the camera's height.
_TERRAIN = slice(32, 128), slice(10, 310)
_PIVOT = complex(160, 438)
_REACH_PX, _REACH_M = 235, 0.8  # Further than this, distances are squeezed to fit.
_LINE, _TEXT = (70, 70, 70), (225, 225, 225)
_VIEW, _RIG = (58, 48, 38), (235, 200, 140)


class Plan(NamedTuple):
    """The rig's joints in radians, and a person's point, head and gaze in the optical frame."""

    angles: np.ndarray
    state: State = State.SEARCHING
    point: Vector | None = None
    facing: Quaternion | None = None
    gaze: Quaternion | None = None

    def from_above(self, vector: Vector) -> tuple[float, float]:
        """Return an optical vector's level length, and its turn to the left of straight ahead."""
        ahead, left, _ = rotation(*self.angles) @ FROM_OPTICAL @ vector
        return math.hypot(ahead, left), math.atan2(left, ahead)


def _toward(turn: float, length: float) -> complex:
    """Return a step in the picture, in which ahead is up."""
    return -1j * cmath.rect(length, -turn)


def _shape(panel: np.ndarray, corners: list[complex], colour: Colour) -> None:
    points = np.array([(16 * at.real, 16 * at.imag) for at in corners], np.int32)
    cv2.fillPoly(panel, [points], colour, cv2.LINE_AA, 4)


def _disc(panel: np.ndarray, at: complex, radius: int, colour: Colour) -> None:
    _shape(panel, [at + _toward(turn, radius) for turn in np.linspace(0, math.tau, 32)], colour)


def _draw_plan(panel: np.ndarray, plan: Plan) -> None:
    pan, colour = float(plan.angles[0]), STATE_COLOURS[plan.state]
    edges = pan + math.radians(CameraSettings().field_of_view_deg) * np.linspace(-0.5, 0.5, 16)
    _shape(panel, [_PIVOT, *[_PIVOT + _toward(turn, 258) for turn in edges]], _VIEW)
    for turn in np.radians(range(-90, 91, 15)):
        line(panel, _PIVOT + _toward(turn, 44), _PIVOT + _toward(turn, 51), _LINE, 2)
    _disc(panel, _PIVOT, 24, _LINE)
    ahead, left = _toward(pan, 1), _toward(pan + math.pi / 2, 1)
    outline = (-11, 19), (11, 19), (11, 7), (27, 11), (27, -11), (11, -7), (11, -19), (-11, -19)
    _shape(panel, [_PIVOT + x * ahead + y * left for x, y in outline], _RIG)
    if not (plan.point and plan.facing):
        return
    distance, bearing = plan.from_above(plan.point)
    at = _PIVOT + _toward(bearing, _REACH_PX * min(distance / _REACH_M, 1))
    if plan.gaze:
        line(panel, at, at + _toward(plan.from_above(forward(plan.gaze))[1], 80), _TEXT, 2, 11)
    facing = plan.from_above(forward(plan.facing))[1]
    nose = [at + _toward(facing + turn, r) for turn, r in ((-0.5, 16), (0, 27), (0.5, 16))]
    _shape(panel, nose, colour)
    _disc(panel, at, 18, colour)


def draw_dashboard(
    view: np.ndarray, terrain: np.ndarray | None, plan: Plan, time_s: float
) -> np.ndarray:
    """Return the camera's `view` with a panel beside it. `terrain` is None if none is matched."""
    panel = np.full((_HEIGHT, _WIDTH, 3), DARK, np.uint8)
    _draw_plan(panel, plan)
    if terrain is None:
        panel[_TERRAIN] = 45
        caption(panel, "no eyes to match", (88, 90), _TEXT, 0.5)
    else:
        size = panel[_TERRAIN].shape[1::-1]
        panel[_TERRAIN] = cv2.resize(terrain, size, interpolation=cv2.INTER_AREA)
    caption(panel, "Terrain, pits and the match", (7, 28), _TEXT, 0.55)
    caption(panel, "From above", (7, 162), _TEXT, 0.55)
    caption(panel, f"{time_s:.1f} s", (7, 476), _TEXT, 0.5)
    caption(panel, f"pan {round(math.degrees(plan.angles[0])):+d}", (232, 476), _TEXT, 0.5)
    width = max(round(_WIDTH * len(view) / _HEIGHT), 1)
    return np.hstack([view, cv2.resize(panel, (width, len(view)), interpolation=cv2.INTER_AREA)])
