"""One person, followed from frame to frame."""

import math

from ..detection.orientation import to_pair
from ..face.pupils import Pose, pose_gap
from ..geometry.camera import Camera
from ..image.frame import Frame
from ..models.odds import to_probability
from ..person import Eye, Head, Person, Reason, State
from ..settings import Settings
from .matching import Glimpse, Match, View, layout_for
from .measuring import Doubt, Gauge, Measurement, Past, axis_change
from .steadying import steadied

_PREDICTION_S = 0.12  # Motion is extrapolated no further than this.
# Nats above the threshold that unrelated terrain reaches by chance: in both eyes' mean, and in one.
_CHANCE, _CHANCE_IN_ONE = 0.25, 0.4
_RESTING = 0.05  # Eyes expected this many spacings from the last glimpse are sought there again.
_LOOSE = 0.2  # Matches that stretch or turn the eye line by more cannot both be right.


class Track:
    """A person's pose, motion and terrain templates, and how long since their eyes were seen."""

    def __init__(self, track_id: int, pose: Pose, face_odds: float, settings: Settings) -> None:
        self.track_id, self._settings = track_id, settings
        self.pose = self._shown = pose
        self.reason = Reason.EYES_HIDDEN
        self.at_pits: bool | None = None
        self._face_odds, self._unverified, self._velocity = face_odds, 0, 0j
        self._posed_at = self._seen_at = self._open_at = -math.inf

    def start(self, frame: Frame, measured: Measurement, now: float) -> None:
        """Take the pose that a detection led to, with no memory of motion."""
        self._velocity, self._posed_at = 0j, -math.inf
        if self._open_at == -math.inf:  # Eyes that are closed at first sight may be blinking.
            self._open_at = now
        self._accept(frame, None, measured, now)

    def follow(self, frame: Frame, gauge: Gauge, now: float) -> None:
        """Keep the last measurement if the eyes are as they were then, or else make another."""
        settings, (first, second) = self._settings, self.pose
        step = self._velocity * min(now - self._posed_at, _PREDICTION_S)
        expected = first + step, second + step
        last = self._glimpse
        resting = settings.still_change > 0 and pose_gap(expected, last.pose) < _RESTING
        glimpse = Glimpse(frame, last.pose if resting else expected, last.layout)
        overdue = gauge.verifies and self._unverified >= settings.verify_every
        keepable = resting and self.reason is Reason.OK and not overdue
        if keepable and last.change(glimpse) < settings.still_change:
            self._unverified += self._unverified > 0  # A checked measurement needs no other check.
            self.at_pits = None
            self._move_to(self.pose, now)
        else:
            self._measure(frame, View(glimpse, settings), expected, gauge, now)

    def _measure(self, frame: Frame, view: View, expected: Pose, gauge: Gauge, now: float) -> None:
        """Match the templates, measure there, and renew them."""
        settings = self._settings
        match = view.match(self._templates)
        self.at_pits = match.at_pits
        if not gauge.verifies and not self._convincing(match, expected):
            self.reason = Reason.EYES_HIDDEN
            return
        self._unverified += 1
        changed = sum(match.fits) / 2 < settings.mi_threshold + _CHANCE
        alike = min(match.fits) > settings.mi_threshold + _CHANCE_IN_ONE
        past = Past.HIDDEN if not self.placed else Past.ALIKE if alike else Past.UNLIKE
        due = self._unverified >= settings.verify_every or not self.placed
        doubt = Doubt.FULL if due else Doubt.SOME if changed else Doubt.NONE
        others = [expected, self.pose] if pose_gap(expected, self.pose) > 0.1 else [expected]
        measured = gauge.measure(frame, _rigid(match, expected), others, doubt, past)
        self._accept(frame, view, measured, now)

    def _convincing(self, match: Match, expected: Pose) -> bool:
        """Without the mixture's check, loss shows only as a poor fit or an impossible eye line."""
        fit = min(match.fits) >= self._settings.mi_threshold
        return fit and axis_change(match.pose, expected) < 2 * _LOOSE

    def _accept(self, frame: Frame, view: View | None, measured: Measurement, now: float) -> None:
        settings, pose, self.reason = self._settings, measured.pose, measured.reason
        if measured.face_odds is not None:
            self._face_odds, self._unverified = measured.face_odds, 0
        if pose is None:
            return
        self._move_to(pose, now)
        templates = view.templates(pose) if view and settings.match_spacing_px else None
        if not view or templates is None:
            view = View(Glimpse(frame, pose, layout_for(pose, settings)), settings)
            templates = view.templates(pose)
        assert templates is not None
        self._templates, self._glimpse = templates, view.glimpse

    def _move_to(self, pose: Pose, now: float) -> None:
        settings, elapsed = self._settings, now - self._posed_at
        if settings.predict_motion and elapsed > 0:
            step = (pose[0] + pose[1] - self.pose[0] - self.pose[1]) / 2
            self._velocity += 0.7 * (step / max(elapsed, 0.004) - self._velocity)
        self._shown = steadied(self._shown, pose, elapsed, settings.steadying_s)
        self.pose, self._posed_at = pose, now
        if self.placed:
            self._seen_at = now
        if self.reason is Reason.OK:
            self._open_at = now

    def gone(self, now: float) -> bool:
        """Tell whether the eyes have been out of sight for too long to go on."""
        return now - self._seen_at > self._settings.coast_s

    @property
    def placed(self) -> bool:
        """Whether the last frame showed both eyes, open or closed."""
        return self.reason is Reason.OK or self.reason is Reason.BLINK

    def awake(self, now: float) -> bool:
        """Tell whether the eyes were open lately enough for users to rely on this person."""
        return now - self._open_at <= max(self._settings.closed_s, self._settings.coast_s)

    def person(self, camera: Camera) -> Person:
        """Return what users are told."""
        state = State.TRACKING if self.reason is Reason.OK else State.COASTING
        eyes = to_pair(self._shown, to_probability(self._face_odds), self._settings)
        points = camera.locate(eyes, self._settings.eye_spacing_m, self._settings.mirrored)
        assert points is not None
        head = Head(eyes.center, eyes.spacing, 0.0, 0.0, 0.0, points.center, self.placed)
        if not self.placed:
            return Person(self.track_id, state, self.reason, eyes, head)
        closed = self.reason is Reason.BLINK
        left = Eye(eyes.left, points.left, float(not closed), closed)
        right = Eye(eyes.right, points.right, float(not closed), closed)
        return Person(self.track_id, state, self.reason, eyes, head, left, right)


def _rigid(match: Match, expected: Pose) -> Pose:
    """Return the matched pose; if the eyes disagree, move both as the better match moved."""
    if axis_change(match.pose, expected) < _LOOSE:
        return match.pose
    better = int(match.fits[1] > match.fits[0])
    step = match.pose[better] - expected[better]
    return expected[0] + step, expected[1] + step
