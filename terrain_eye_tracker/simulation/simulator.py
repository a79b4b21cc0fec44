"""A camera on a pan/tilt/roll head, with servo lag, lens distortion, delay and noise."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.camera import Camera, EyePoints
from ..geometry.kinematics import FROM_OPTICAL, lagged, rotation
from ..geometry.settings import CameraSettings
from .scene import MOTIONS, Card, Motion, Place, wall
from .settings import SimSettings

_SWAY_PERIOD_S = 4.0
_WALL = np.array([[0, 0, 3.0], [-0.006, 0, 0], [0, -0.006, 0]])  # From tile pixels to the room.


class Shot(NamedTuple):
    """A BGR image, when it was captured, and where the eyes truly were in the optical frame."""

    time: float
    image: np.ndarray
    truth: EyePoints | None


class Simulator:
    """Call `advance` often with the time in seconds since the start, and `command` at will."""

    def __init__(
        self, settings: SimSettings, card: Callable[[float], Card], motion: Motion | None = None
    ) -> None:
        """`card` gives the person's picture by time; `motion` replaces the one in `settings`."""
        self.settings, self._card, self._motion = settings, card, motion or MOTIONS[settings.motion]
        self.angles, self._command = np.zeros(3), np.zeros(3)  # Pan, tilt and roll, in radians.
        self._now, self._frames, self._wall = 0.0, 0, wall()
        self._under_way: deque[Shot] = deque()
        size = settings.image_width, settings.image_height
        matrix = Camera.from_view(size, settings.lens_view_deg).matrix
        self.camera = Camera(matrix, "", np.array([settings.lens_k1, 0, 0, 0, 0]))
        self._canvas, self._canvas_size = matrix, size
        self._lens: np.ndarray | None = None
        if settings.lens_k1:
            self._add_lens(size)
        self._rng = np.random.default_rng(0)
        self._noise = self._rng.normal(0, settings.noise, (2 * size[1], size[0], 3))
        self._noise = self._noise.round().astype(np.int16)

    def _add_lens(self, size: tuple[int, int]) -> None:
        """Draw on a wider pinhole canvas, and note where each distorted pixel lies on it."""
        pixels = np.indices(size, float).T.reshape(-1, 2)
        shift = np.array(size) // 6
        self._canvas = self.camera.matrix.copy()
        self._canvas[:2, 2] += shift
        self._canvas_size = size[0] + 2 * int(shift[0]), size[1] + 2 * int(shift[1])
        places = self.camera.rays(pixels) * self._canvas[0, 0] + self._canvas[:2, 2]
        self._lens = np.ascontiguousarray(places.T, np.float32).reshape(2, size[1], size[0])

    def command(self, joint: int, angle: float) -> None:
        """Send joint 0 (pan), 1 (tilt) or 2 (roll) toward an angle."""
        if math.isfinite(angle):
            self._command[joint] = angle

    def advance(self, now: float) -> list[Shot]:
        """Run until `now`, and return the shots whose delay has passed. Late frames are skipped."""
        settings = self.settings
        due = math.floor(now * settings.rate_hz + 1e-9)
        if due >= self._frames:
            self._move(due / settings.rate_hz)
            self._under_way.append(self._shoot())
            self._frames = due + 1
        self._move(now)
        ready = []
        while self._under_way and self._under_way[0].time + settings.camera_delay_s <= now + 1e-9:
            ready.append(self._under_way.popleft())
        return ready

    def _move(self, time: float) -> None:
        settings = self.settings
        sway = math.radians(settings.sway_deg) * math.sin(math.tau * time / _SWAY_PERIOD_S)
        goal = self._command + np.array([0, 0, sway])
        self.angles = lagged(self.angles, goal, max(time - self._now, 0), settings.servo_lag_s)
        self._now = time

    def _shoot(self) -> Shot:
        head = rotation(*self.angles) if self.settings.camera_mount == "head" else np.eye(3)
        to_optical = (head @ FROM_OPTICAL).T
        size, project = self._canvas_size, self._canvas @ to_optical
        image = cv2.warpPerspective(self._wall, project @ _WALL, size, borderMode=cv2.BORDER_WRAP)
        truth, place = None, self._motion(self._now)
        if place is not None:
            card = self._card(self._now)
            plane = self._plane(card, place)
            eyes = card.eyes.left, card.eyes.right, card.eyes.center
            truth = EyePoints(*[tuple((to_optical @ plane @ (*eye, 1)).tolist()) for eye in eyes])
            if truth.center[2] > 0:
                cv2.warpPerspective(
                    card.picture, project @ plane, size, image, borderMode=cv2.BORDER_TRANSPARENT
                )
        if self._lens is not None:
            image = cv2.remap(image, self._lens[0], self._lens[1], cv2.INTER_LINEAR)
        row = self._rng.integers(len(image))
        image = cv2.add(image, self._noise[row : row + len(image)], dtype=cv2.CV_8U)
        return Shot(self._now, image, truth)

    def _plane(self, card: Card, place: Place) -> np.ndarray:
        """Return the matrix from the card's pixels (x, y, 1) to the room. It faces the pivot."""
        toward = rotation(math.radians(place.left_deg), math.radians(place.down_deg))
        facing = toward @ rotation(math.radians(place.turn_deg), 0)
        across = -facing[:, 1:] * CameraSettings().eye_spacing_m / card.eyes.spacing
        middle = toward[:, 0] * self.settings.distance_m / place.nearness
        return np.column_stack([across, middle - across @ card.eyes.center])
