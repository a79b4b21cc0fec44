"""Tracking as Wang and Yin published it: each frame's eyes are the best match of the last's."""

from ..face.head import HeadLook
from ..face.head_pose import HeadPose
from ..face.sighting import Sighting, in_view, sight_still
from ..geometry.camera import Camera
from ..image.frame import Frame
from ..image.patches import Pose, axis_change
from ..models.model import Model
from ..settings import Settings
from .appearance import Gallery, Look
from .matching import EyeMatcher, Match, TerrainView
from .motion import Motion

_IMPOSSIBLE = 0.4  # Matches that stretch or turn the eye line by more have lost the eyes.


class PublishedPursuit:
    """Offers what `Pursuit` does. The networks only add angles; they move and judge nothing."""

    def __init__(
        self,
        model: Model,
        settings: Settings,
        frame: Frame,
        camera: Camera,
        found: HeadLook,
        now: float,
    ) -> None:
        self._model, self._settings, self.gallery, self.stretch = model, settings, Gallery(), 0j
        self.restart(frame, camera, found, now)

    def restart(self, frame: Frame, camera: Camera, found: HeadLook, now: float) -> None:
        self._matcher, self._motion = (
            EyeMatcher(self._settings),
            Motion(self._settings.predict_motion),
        )
        self.odds = found.odds
        self._accept(frame, found.pose.eyes(), now)

    @property
    def match(self) -> Match | None:
        return self._matcher.last

    def terrain_view(self) -> TerrainView | None:
        return self._matcher.terrain_view()

    def expected(self, now: float) -> HeadPose:
        return self.sighting.head

    def is_theirs(self, look: Look, expected: HeadPose) -> bool:
        return True

    def miss(self) -> None:
        self.measured = False

    def follow(self, frame: Frame, camera: Camera, now: float) -> None:
        (first, second), step = self.sighting.pose, self._motion.step(now)
        expected = first + step, second + step
        match = self._matcher.match(self._matcher.glimpse(frame, expected, 0j))
        self.measured = False
        if match and min(match.fits) >= self._settings.mi_threshold:
            pose = match.as_one(expected)
            if axis_change(match.pose, expected) < _IMPOSSIBLE and all(
                in_view(eye, frame) for eye in pose
            ):
                self._accept(frame, pose, now)

    def _accept(self, frame: Frame, pose: Pose, now: float) -> None:
        still = sight_still(self._model, frame, pose, 0j)[0]
        head = still.head._replace(
            centre=(pose[0] + pose[1]) / 2,
            size=abs(pose[1] - pose[0]) / max(abs(still.head.side), 0.5),
        )
        self.sighting = Sighting(
            head, pose, (True, True), (False, False), still.openness, still.gaze
        )
        self.measured = True
        self._motion.arrive(head.centre, now)
        self._matcher.renew(frame, pose, 0j)
