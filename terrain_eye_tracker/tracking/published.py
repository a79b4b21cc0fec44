"""Tracking as Wang and Yin published it: each frame's eyes are the best match of the last's."""

import math

from ..face.head import HeadLook
from ..face.head_pose import HeadPose
from ..face.sighting import Sighting, in_view, sight_still
from ..geometry.camera import Camera
from ..image.frame import Frame
from ..image.patches import NO_STRETCH, Pose, axis_change
from ..models.model import Model
from ..settings import Settings
from .appearance import Gallery, Look
from .matching import EyeMatcher
from .motion import Motion

_IMPOSSIBLE = 0.4  # Matches that stretch or turn the eye line by more have lost the eyes.


class PublishedPursuit:
    """Offers what `Pursuit` does. The networks only add angles; they move and judge nothing."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._model, self._settings, self.gallery, self.stretch = (
            model,
            settings,
            Gallery(),
            NO_STRETCH,
        )
        self.matcher, self._motion = EyeMatcher(settings), Motion(settings.predict_motion)

    def start(self, frame: Frame, camera: Camera, found: HeadLook, now: float) -> None:
        self._motion.stop()
        self.matcher.new_frame()
        self.odds = found.odds
        self._accept(frame, found.pose.eyes(), now)

    def expected(self, now: float) -> HeadPose:
        return self.sighting.head

    def is_theirs(self, look: Look, now: float) -> bool:
        return True

    def follow(self, frame: Frame, camera: Camera, now: float) -> None:
        (first, second), step = self.sighting.pose, self._motion.step(now)
        expected, self.measured = (first + step, second + step), False
        self.matcher.new_frame()
        match = self.matcher.match(self.matcher.glimpse(frame, expected, NO_STRETCH))
        if match and min(match.fits) >= self._settings.mi_threshold:
            pose, possible = match.as_one(expected), axis_change(match.pose, expected) < _IMPOSSIBLE
            if possible and all(in_view(eye, frame) for eye in pose):
                self._accept(frame, pose, now)

    def _accept(self, frame: Frame, pose: Pose, now: float) -> None:
        still = sight_still(self._model, frame, pose, NO_STRETCH)[0]
        size = abs(pose[1] - pose[0]) / max(abs(still.head.side), 0.5)
        head = still.head._replace(centre=(pose[0] + pose[1]) / 2, size=size)
        self.sighting = Sighting(
            head, pose, (True, True), (False, False), still.openness, still.gaze
        )
        self.measured = True
        self._motion.arrive(head.centre, now, math.inf)
        self.matcher.renew(frame, pose, NO_STRETCH)
