"""A camera on a pan/tilt/roll head, with servo lag, lens distortion, delay and noise."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.camera import Camera
from ..geometry.kinematics import FROM_OPTICAL, rotation
from ..geometry.settings import CameraSettings
from .figure import figure
from .neck import Neck
from .room import draw_room
from .scene import MOTIONS, PASSERS_BY, PORTRAIT_EYES, Card, Motion, Place
from .settings import SimSettings


class Shot(NamedTuple):
    """A BGR image, when it was captured, and the true point between the eyes (optical frame)."""

    time: float
    image: np.ndarray
    truth: np.ndarray | None


class Simulator:
    """Call `advance` often with the seconds since the start, and command its `neck` at will."""

    def __init__(
        self,
        settings: SimSettings,
        card: Callable[[float], Card] | None = None,
        motion: Motion | None = None,
    ) -> None:
        """`card` gives by time a flat picture to show in place of the portrait's solid figure.

        `motion` replaces the one in `settings`.
        """
        self.settings, self._card, self._motion = settings, card, motion or MOTIONS[settings.motion]
        self._passer_by = None if motion else PASSERS_BY.get(settings.motion)
        self.neck, self._frames = Neck(settings), 0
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

    def advance(self, now: float) -> list[Shot]:
        """Run until `now`, and return the shots whose delay has passed. Late frames are skipped."""
        settings = self.settings
        due = math.floor(now * settings.rate_hz + 1e-9)
        if due >= self._frames:
            self.neck.advance(due / settings.rate_hz)
            self._under_way.append(self.shoot(due / settings.rate_hz))
            self._frames = due + 1
        self.neck.advance(now)
        ready = []
        while self._under_way and self._under_way[0].time + settings.camera_delay_s <= now + 1e-9:
            ready.append(self._under_way.popleft())
        return ready

    def shoot(self, time: float) -> Shot:
        """Return what the camera sees at `time`, with the neck as it is now."""
        view = to_optical(self.settings, self.neck.angles)
        project = self._canvas @ view
        image, truth = draw_room(np.linalg.inv(project), self._canvas_size), None
        if place := self._motion(time):
            card, plane = self._stand(place, self._card(time) if self._card else None)
            truth = view @ plane @ (*card.eyes.center, 1)
            _draw(image, card.picture, project @ plane)
        if self._passer_by and (place := self._passer_by(time)):
            card, plane = self._stand(place, None, stranger=True)
            _draw(image, card.picture, project @ plane)
        if self._lens is not None:
            image = cv2.remap(image, self._lens[0], self._lens[1], cv2.INTER_LINEAR)
        row = self._rng.integers(len(image))
        image = cv2.add(image, self._noise[row : row + len(image)], dtype=cv2.CV_8U)
        return Shot(time, image, truth)

    def _stand(
        self, place: Place, flat: Card | None, stranger: bool = False
    ) -> tuple[Card, np.ndarray]:
        """Return a person's picture, and the matrix from its pixels (x, y, 1) to the room.

        A flat picture turns as a whole. The figure's body faces the pivot, and its head turns.
        """
        facing = rotation(math.radians(place.left_deg), math.radians(place.down_deg))
        if flat:
            facing = facing @ rotation(math.radians(place.turn_deg), 0)
        eyes = flat.eyes if flat else PORTRAIT_EYES
        across = -facing[:, 1:] * CameraSettings().eye_spacing_m / eyes.spacing
        plane = np.column_stack([across, position(self.settings, place) - across @ eyes.center])
        return flat or figure(place.turn_deg, stranger), plane


def position(settings: SimSettings, place: Place) -> np.ndarray:
    """Return where a person is in the room, in metres from the pivot."""
    toward = rotation(math.radians(place.left_deg), math.radians(place.down_deg))[:, 0]
    return toward * settings.distance_m / place.nearness


def to_optical(settings: SimSettings, angles: np.ndarray) -> np.ndarray:
    """Return the matrix from the room to the optical frame, with the joints at `angles`."""
    head = rotation(*angles) if settings.camera_mount == "head" else np.eye(3)
    return (head @ FROM_OPTICAL).T


def _draw(image: np.ndarray, picture: np.ndarray, matrix: np.ndarray) -> None:
    """Draw a BGR or BGRA picture in perspective, if its middle is before the camera."""
    height, width = picture.shape[:2]
    corners = matrix @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]]
    if corners[2].mean() <= 0:
        return
    whole = np.array([[0, image.shape[1]], [0, image.shape[0]]])
    pixels = corners[:2] / corners[2] if corners[2].min() > 0 else whole
    (left, top), (right, bottom) = (
        np.clip(end, 0, image.shape[1::-1]).astype(int)
        for end in (pixels.min(1), pixels.max(1) + 1)
    )
    part = image[top:bottom, left:right]
    if part.size:
        if picture.shape[2] == 3:
            picture = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)
        shift = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
        seen = cv2.warpPerspective(picture, shift @ matrix, part.shape[1::-1])
        cover = cv2.extractChannel(seen, 3).astype(np.float32) / 255
        part[:] = cv2.blendLinear(cv2.cvtColor(seen, cv2.COLOR_BGRA2BGR), part, cover, 1 - cover)
