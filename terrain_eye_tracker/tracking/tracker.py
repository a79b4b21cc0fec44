"""The state machine that serves Python, the command line and the nodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..detection.detector import EyeDetector
from ..geometry.camera import Camera
from ..geometry.depth import check_depth
from ..image.frame import Frame
from ..person import EyePair, Gaze, Reason, State, TrackResult
from ..settings import Settings
from .attention import CLEARLY_NEARER, Attention, may_take_over, rival_seats
from .clock import FrameClock
from .matching import TerrainView
from .roster import Roster, Scene
from .searching import SearchTimer
from .track import Track

_WHOM_TO_CHOOSE = ("attention", "target_id")


class EyeTracker:
    """Follows people through frames. Keyword arguments override `settings`.

    `update` does everything. To search elsewhere, call `follow` on each frame, and when
    `claim_search` says so, give that frame to `EyeDetector.search` and its pairs to `adopt`.
    """

    def __init__(self, settings: Settings | None = None, **changes: Any) -> None:
        self._next_id, self._size = 1, (0, 0)
        self.settings = (settings or Settings()).replace(**changes)
        self._detector = EyeDetector(self.settings)
        self.reset()

    def configure(self, settings: Settings) -> None:
        """Change the settings; if they are refused, nothing changes.

        Any change but of `attention` and `target_id` starts again.
        """
        whom = {name: getattr(settings, name) for name in _WHOM_TO_CHOOSE}
        if settings == self.settings.replace(**whom):
            self.settings = self._roster.settings = settings
            self._timer.hurry()
            return
        self._detector, self.settings = EyeDetector(settings), settings
        self.reset()

    def reset(self) -> None:
        """Forget everyone and return to SEARCHING. Track ids are not used again."""
        self._roster, self._attention = Roster(self._detector.model, self.settings), Attention()
        self._clock, self._timer = FrameClock(), SearchTimer(self.settings.search_period_s)
        self._detector.start_afresh()
        self._scene: Scene | None = None
        self._assumed_camera: Camera | None = None
        self._frame_s = self.smallest_sought = 0.0

    def update(
        self,
        image: np.ndarray | Frame,
        stamp: float,
        camera: Camera | None = None,
        depth: np.ndarray | None = None,
        *,
        arrival: float | None = None,
    ) -> TrackResult:
        """Process a grey or BGR frame taken at `stamp` seconds, searching it if need be.

        Metres come from `camera`, or else from the field of view, and from `depth` if that is
        given: an image aligned to this one, of uint16 millimetres or float metres. `arrival`, in
        seconds on any steady clock, stands in where a stamp is stuck or slips.
        """
        frame = Frame.of(image)
        result = self.follow(frame, stamp, camera, depth, arrival=arrival)
        if self.claim_search():
            return self.adopt(frame, self._detector.search(frame, self.smallest_sought))
        return result

    def starts_afresh(self, frame: Frame, stamp: float) -> bool:
        """Tell whether this frame resets the tracker: its size changed, or time jumped back."""
        return (frame.width, frame.height) != self._size or self._clock.jumped_back(stamp)

    def follow(
        self,
        image: np.ndarray | Frame,
        stamp: float,
        camera: Camera | None = None,
        depth: np.ndarray | None = None,
        *,
        arrival: float | None = None,
    ) -> TrackResult:
        """Follow those already found into a new frame, without searching."""
        frame = Frame.of(image)
        if depth is not None:
            check_depth(depth)
        if self.starts_afresh(frame, stamp):
            self._size = frame.width, frame.height
            self.reset()
        if camera is None:
            camera = self._assumed_camera or Camera.from_view(
                self._size, self.settings.field_of_view_deg
            )
            self._assumed_camera = camera
        before = self._clock.now
        self._clock.advance(stamp, arrival)
        self._frame_s, self._scene = (
            self._clock.now - before,
            Scene(frame, camera, depth, self._clock.now),
        )
        if self._roster.follow(self._scene):
            self._timer.hurry()  # Anybody may now take their place.
        return self._result()

    def claim_search(self) -> bool:
        """Tell whether the last frame should be searched; if so, the next is a period away."""
        settings, now, chosen = self.settings, self._clock.now, self._attention.chosen
        seated = self._roster.seated()
        self.smallest_sought = 0.0
        if self._scene is None or not seated or not all(each.pursuit.measured for each in seated):
            return self._timer.claim(now, self._frame_s)
        spare = len(seated) < settings.max_people + rival_seats(settings)
        anyone = settings.attention == "engaged" or self._roster.remembers(settings.target_id)
        if len(seated) < settings.max_people or (spare and anyone):
            return self._timer.claim_for_newcomers(now)
        if not (spare and chosen and settings.attention == "nearest"):
            return False
        self.smallest_sought = CLEARLY_NEARER * chosen.head.size
        return self._timer.claim_for_rivals(
            now, self._scene.frame, [each.head for each in seated], self.smallest_sought
        )

    def adopt(self, image: np.ndarray | Frame, pairs: Sequence[EyePair]) -> TrackResult:
        """Take the pairs found in `image`, a recent frame. They come best first."""
        if self._scene and pairs:
            self._roster.adopt(
                self._scene._replace(frame=Frame.of(image)), pairs, self._attention.chosen
            )
        return self._result()

    def calibrate_gaze(self, track_id: int = 0) -> Gaze:
        """Take it that a person, by default the chosen one, is looking into the camera now.

        Their constant error is returned, and removed for as long as they keep their id. Raises
        `ValueError` if they are not followed, have no gaze, or plainly look elsewhere.
        """
        track = self._track(track_id)
        if track is None:
            raise ValueError(
                f"person {track_id} is not followed" if track_id else "nobody is followed"
            )
        return track.contact.calibrate(self._clock.now)

    @property
    def matched_at_pits(self) -> bool | None:
        """Whether pits alone settled the chosen person's last match; None without a match."""
        track = self._track()
        match = track and track.pursuit.matcher.last
        return match.at_pits if match else None

    def terrain_view(self) -> TerrainView | None:
        """Return the terrain in which the chosen person's eyes were last matched."""
        track = self._track()
        return track.pursuit.matcher.terrain_view() if track else None

    def _track(self, track_id: int = 0) -> Track | None:
        wanted = track_id or (self._attention.chosen and self._attention.chosen.track_id)
        return next(
            (each for each in self._roster.tracks if wanted and each.track_id == wanted), None
        )

    def _result(self) -> TrackResult:
        settings, now, roster = self.settings, self._clock.now, self._roster
        seated = roster.seated()
        if not seated:
            self._attention = Attention()  # It must not keep a face beyond `remember_s`.
            loss = roster.last_loss
            return (
                TrackResult(State.LOST, loss)
                if loss
                else TrackResult(State.SEARCHING, Reason.NO_FACE)
            )
        chosen = self._attention.choose(seated, settings, now)
        seated.remove(chosen)
        for rival in seated[settings.max_people - 1 :]:
            if not may_take_over(rival.head.size, chosen, settings, True):
                roster.drop(rival, now)
        people = []
        for track in (chosen, *seated[: settings.max_people - 1]):
            if not track.track_id:
                track.announce(self._next_id)
                self._next_id += 1
            people.append(track.person)
        first = people[0]
        return TrackResult(first.state, first.reason, first.eyes, first.track_id, tuple(people))
