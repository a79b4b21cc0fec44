"""One person, from their first sighting until they are forgotten."""

import math

import numpy as np

from ..face.describing import describe
from ..face.head_pose import HeadPose
from ..face.sighting import Sighting, in_view
from ..face.thresholds import TURNED_AWAY_DEG
from ..geometry.camera import Camera
from ..geometry.depth import Ranging, face_depths
from ..image.frame import Frame
from ..image.orientation import to_pair
from ..image.patches import stretched
from ..models.odds import to_probability
from ..person import Person, RangeSource, Reason, State
from ..settings import Settings
from .blinks import Blinks
from .contact import Contact
from .published import PublishedPursuit
from .pursuit import Pursuit
from .steadying import steadied
from .trial import Trial

_FACING = math.cos(math.radians(35))  # Of the head's direction, the part toward the camera.
_TURNED_AWAY = math.cos(math.radians(TURNED_AWAY_DEG))


class Track:
    """A pursuit, and what is built on it over time. `track_id` is 0 until users are told of it."""

    def __init__(
        self, pursuit: Pursuit | PublishedPursuit, settings: Settings, now: float, trial: Trial
    ) -> None:
        self.pursuit, self._settings, self.track_id = pursuit, settings, 0
        self.blinks, self.contact, self._ranging = Blinks(), Contact(), Ranging()
        self.born_at = self.measured_at = now
        self.facing_since = math.inf
        # When they last had the attention, were last dropped, and last came back.
        self.chosen_at = self.lost_at = self.returned_at = -math.inf
        self.bystanders: list[HeadPose] = []  # Heads seen beside them, which cannot be them.
        self.trial: Trial | None = trial
        self._shown, self._noted_at = pursuit.sighting, now

    @property
    def head(self) -> HeadPose:
        """Where they were last measured."""
        return self.pursuit.sighting.head

    def note(self, frame: Frame, camera: Camera, depth: np.ndarray | None, now: float) -> None:
        """Take in what the pursuit made of this frame, and set `person`."""
        pursuit, settings, elapsed = self.pursuit, self._settings, now - self._noted_at
        if pursuit.measured:
            since = now - self.measured_at or math.inf  # Nothing comes before a first sighting.
            shown = self._shown = steadied(
                self._shown, pursuit.sighting, since, settings.steadying_s
            )
            self.measured_at = now
            facing = shown.head.ahead_toward > _FACING
            self.facing_since = min(self.facing_since, now) if facing else math.inf
            if self.trial and self.trial.hear(shown.head, pursuit.odds, now):
                self.trial = None
        else:
            shown, depth = Sighting(self._shown.head, self._shown.pose), None
        self._noted_at = now
        self.blinks.update(shown, now, elapsed)

        def scale(z_in_spacings: float) -> tuple[float, RangeSource]:
            depths = None if depth is None else self._depths(depth, frame, shown.head)
            return self._ranging.spacing(
                settings.eye_spacing_m, z_in_spacings, depths, all(shown.seen)
            )

        head, left, right, gaze = describe(
            shown, pursuit.measured, camera, pursuit.stretch, settings, scale
        )
        gaze = self.contact.update(gaze, any(shown.closed), now)
        reason = self._reason(shown, frame, now)
        state = State.TRACKING if reason is Reason.OK else State.COASTING
        eyes = to_pair(shown.pose, to_probability(pursuit.odds), settings.mirrored)
        self.person = Person(
            self.track_id,
            state,
            reason,
            eyes,
            head,
            left,
            right,
            gaze,
            self.contact.on,
            self.blinks.count,
        )

    def _depths(self, depth: np.ndarray, frame: Frame, head: HeadPose) -> np.ndarray:
        """Sample the face. A turned one is narrower, and its far half is soon out of sight."""
        stretch, width = self.pursuit.stretch, max(abs(head.side), 0.5)
        centre = head.centre - 0.15 * head.size * head.ahead
        across, down = stretched(width * head.axis, stretch), stretched(1j * head.axis, stretch)
        return face_depths(depth, (frame.width, frame.height), centre, across, down)

    def _reason(self, shown: Sighting, frame: Frame, now: float) -> Reason:
        open_eyes = sum(shown.seen) - sum(shown.closed)
        if open_eyes:
            return Reason.OK if open_eyes == 2 else Reason.ONE_EYE
        if any(shown.closed):
            blinking = self.blinks.blinking(now, self._settings.closed_s)
            return Reason.BLINK if blinking else Reason.EYES_CLOSED
        heading_for = self.pursuit.expected(now)
        margin = heading_for.axis / 2
        if not all(in_view(heading_for.centre + way, frame) for way in (margin, -margin)):
            return Reason.LEFT_VIEW
        turned = shown.head.ahead_toward < _TURNED_AWAY
        return Reason.TURNED_AWAY if turned else Reason.EYES_HIDDEN

    def gone(self, now: float) -> bool:
        """Tell whether nothing has been measured for too long, or the trial has run out."""
        failed = self.trial is not None and self.trial.failed
        return failed or now - self.measured_at > self._settings.coast_s

    def announce(self, track_id: int) -> None:
        """Give this person their id."""
        self.track_id, self.person = track_id, self.person._replace(track_id=track_id)
