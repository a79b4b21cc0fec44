"""The state machine that serves Python, the command line and the nodes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..detection.detector import EyeDetector, same_face
from ..detection.orientation import to_pose
from ..face.pupils import Pose
from ..geometry.camera import Camera
from ..image.frame import Frame
from ..models.odds import to_log_odds
from ..person import EyePair, Reason, State, TrackResult
from ..settings import Settings
from .clock import FrameClock
from .measuring import Doubt, Gauge, Past
from .track import Track

_NEWCOMER_PERIODS = 5  # With somebody in hand, others are looked for this much less often.
_RETURN_REACH = 2.5  # Spacings within which a detection can be a coasting person.
_RETURN_ZOOM = 1.4


class EyeTracker:
    """Follows people's eyes through frames. Keyword arguments override `settings`.

    `update` does everything. To search elsewhere, call `follow` on each frame, and when
    `claim_search` says so, detect in that frame and hand the pairs to `adopt`.
    """

    def __init__(self, settings: Settings | None = None, **changes: Any) -> None:
        self._next_id, self._size = 1, (0, 0)
        self.configure((settings or Settings()).replace(**changes))

    def configure(self, settings: Settings) -> None:
        """Start again with other settings. If they are refused, nothing changes."""
        self._detector = EyeDetector(settings)
        self.settings, self._gauge = settings, Gauge(self._detector.model, settings)
        self.reset()

    def reset(self) -> None:
        """Forget everyone and return to SEARCHING. Track ids are not used again."""
        self._tracks: list[Track] = []
        self._clock, self._searched_at = FrameClock(), -math.inf
        self._nobody = TrackResult(State.SEARCHING, Reason.NO_FACE)

    def update(
        self,
        image: np.ndarray | Frame,
        stamp: float,
        camera: Camera | None = None,
        *,
        arrival: float | None = None,
    ) -> TrackResult:
        """Process a grey or BGR frame taken at `stamp` seconds, searching it if need be.

        `arrival`, in seconds on any steady clock, stands in where a stamp is stuck or slips.
        """
        frame = Frame.of(image)
        result = self.follow(frame, stamp, camera, arrival=arrival)
        if self.claim_search():
            return self.adopt(frame, self._detector.detect(frame, max_pairs=None))
        return result

    def starts_afresh(self, frame: Frame, stamp: float) -> bool:
        """Tell whether this frame resets the tracker: its size changed, or time jumped back."""
        return (frame.width, frame.height) != self._size or self._clock.jumped_back(stamp)

    def follow(
        self,
        image: np.ndarray | Frame,
        stamp: float,
        camera: Camera | None = None,
        *,
        arrival: float | None = None,
    ) -> TrackResult:
        """Follow those already found into a new frame, without searching."""
        frame = Frame.of(image)
        if self.starts_afresh(frame, stamp):
            self._size = frame.width, frame.height
            self.reset()
        self._camera = camera or Camera.from_view(self._size, self.settings.field_of_view_deg)
        self._clock.advance(stamp, arrival)
        now = self._clock.now
        kept: list[Track] = []
        for track in self._tracks:
            track.follow(frame, self._gauge, now)
            if track.gone(now):
                self._nobody = TrackResult(State.LOST, track.reason)
                self._searched_at = -math.inf  # Anybody may now take their place.
            elif not any(same_face(track.pose, other.pose) for other in kept):
                kept.append(track)
        self._tracks = kept
        return self._result()

    def claim_search(self) -> bool:
        """Tell whether the last frame should be searched; if so, the next is a period away."""
        now, period = self._clock.now, self.settings.search_period_s
        held = [t for t in self._tracks if t.placed and t.awake(now)]
        if len(held) >= self.settings.max_people:
            return False
        if held and len(held) == len(self._tracks):
            period *= _NEWCOMER_PERIODS
        if now - self._searched_at < 0.95 * period:
            return False
        self._searched_at = now
        return True

    def adopt(self, image: np.ndarray | Frame, pairs: Sequence[EyePair]) -> TrackResult:
        """Take the pairs detected in `image`, a recent frame. They come best first."""
        frame = Frame.of(image)
        if self.settings.nearest_first:
            pairs = sorted(pairs, key=lambda pair: -pair.spacing)
        for pair in pairs:
            self._consider(frame, to_pose(pair, self.settings), pair.score)
        return self._result()

    def _consider(self, frame: Frame, pose: Pose, score: float) -> None:
        settings, now = self.settings, self._clock.now
        placed = [track for track in self._tracks if track.placed]
        if any(same_face(pose, track.pose) for track in placed):
            return
        missing = [t for t in self._tracks if t not in placed and _could_be(pose, t.pose)]
        track = min(missing, key=lambda track: abs(track.pose[0] - pose[0]), default=None)
        awake = [each for each in self._tracks if each.awake(now)]
        if not track and (score < settings.lock_score or len(awake) >= settings.max_people):
            return
        measured = self._gauge.measure(frame, pose, [pose], Doubt.FULL, Past.HIDDEN)
        if measured.reason not in (Reason.OK, Reason.BLINK):
            return
        if not track:
            if len(self._tracks) >= settings.max_people:  # Open eyes displace closed ones.
                if measured.reason is not Reason.OK:
                    return
                self._tracks.remove(next(each for each in self._tracks if each not in awake))
            track = Track(self._next_id, pose, to_log_odds(score), settings)
            self._next_id += 1
            self._tracks.append(track)
        track.start(frame, measured, now)

    @property
    def matched_at_pits(self) -> bool | None:
        """Whether pits alone settled the chosen person's last match; None without a match."""
        return self._tracks[0].at_pits if self._tracks else None

    def _result(self) -> TrackResult:
        now = self._clock.now
        awake = [track for track in self._tracks if track.awake(now)]
        if not awake:
            return TrackResult(State.LOST, Reason.EYES_CLOSED) if self._tracks else self._nobody
        if awake[0] is not self._tracks[0]:  # Whoever takes over stays the chosen person.
            self._tracks.sort(key=lambda each: each is not awake[0])
        people = tuple(track.person(self._camera) for track in awake)
        chosen = people[0]
        return TrackResult(chosen.state, chosen.reason, chosen.eyes, chosen.track_id, people)


def _could_be(found: Pose, last: Pose) -> bool:
    """Tell whether a detection is near enough, in place and size, to be a coasting person."""
    spacing = abs(last[1] - last[0])
    zoom = abs(found[1] - found[0]) / spacing
    away = abs(found[0] + found[1] - last[0] - last[1]) / 2
    return away < _RETURN_REACH * spacing and 1 / _RETURN_ZOOM < zoom < _RETURN_ZOOM
