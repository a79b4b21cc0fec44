"""Who is followed and who is remembered, and how a head that was found joins either."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..detection.candidates import same_face
from ..face.head import HeadLook, head_patch
from ..face.head_pose import HeadPose
from ..face.sighting import settle_on_head
from ..face.thresholds import HEAD_SEEN
from ..geometry.camera import Camera
from ..geometry.placing import stretch_at
from ..image.frame import Frame
from ..image.orientation import to_pose
from ..models.model import Model
from ..models.odds import to_log_odds
from ..person import EyePair, Reason
from ..settings import Settings
from . import thresholds as limit
from .appearance import Look
from .attention import may_take_over, rival_seats
from .identity import assign, claim_of_coasting, claim_of_lost
from .published import PublishedPursuit
from .pursuit import Pursuit
from .track import Track
from .trial import Trial

_MOST_REMEMBERED = 32
_RECHECK_S = 0.1  # Between looks at a place where somebody vanished, or at who a newcomer is.


class Scene(NamedTuple):
    """A frame, and what goes with it."""

    frame: Frame
    camera: Camera
    depth: np.ndarray | None
    now: float


class _Arrival(NamedTuple):
    """A head that belongs to nobody who is measured."""

    found: HeadLook
    look: Look
    pair_odds: float


def _overlap(one: HeadPose, other: HeadPose) -> bool:
    return same_face(
        *[(head.centre - head.axis / 2, head.centre + head.axis / 2) for head in (one, other)]
    )


class Roster:
    """`tracks` are followed, in order of arrival. A lost person is kept for `remember_s`."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._model, self.settings = model, settings
        self.tracks: list[Track] = []
        self._lost: list[Track] = []
        self.last_loss: Reason | None = None
        self._rechecked_at = 0.0

    def seated(self) -> list[Track]:
        """Return those who are followed and have passed their trial."""
        return [track for track in self.tracks if not track.trial]

    def follow(self, scene: Scene) -> bool:
        """Follow everyone into a frame, and tell whether somebody was lost."""
        frame, camera, _, now = scene
        for track in self.tracks:
            track.pursuit.follow(frame, camera, now)
        if len(self.tracks) > 1:
            self._share_no_face()
        anyone_lost = False
        for track in tuple(self.tracks):
            track.note(*scene)
            if track.gone(now):
                self.drop(track, now)
                if track.track_id:
                    self.last_loss, anyone_lost = track.person.reason, True
        if self._lost:
            self._lost = [
                each for each in self._lost if now - each.lost_at <= self.settings.remember_s
            ]
            if anyone_lost or now - self._rechecked_at >= 0.95 * _RECHECK_S:
                self._rechecked_at = now
                self._recognise_newcomers(scene)
                self._watch_places(scene)
        return anyone_lost

    def drop(self, track: Track, now: float) -> None:
        """Stop following somebody, and remember them if they had an id."""
        self.tracks.remove(track)
        if track.track_id and self.settings.match_terrain and self.settings.remember_s:
            track.lost_at = now
            self._lost = [*self._lost, track][-_MOST_REMEMBERED:]

    def remembers(self, track_id: int) -> bool:
        """Tell whether the person with this id may yet come back."""
        return any(track.track_id == track_id for track in self._lost)

    def _share_no_face(self) -> None:
        """Where two are measured on one face, leave it to the one who has had it longer."""
        measured: list[Track] = []
        for track in sorted(self.tracks, key=lambda each: (not each.track_id, -each.measured_at)):
            if not track.pursuit.measured:
                continue
            if any(track.head.gap(other.head) < 0.5 for other in measured):
                track.pursuit.measured = False
            else:
                measured.append(track)

    def _recognise_newcomers(self, scene: Scene) -> None:
        """Give their old id to somebody who came back at an angle that told nothing."""
        for track in tuple(self.tracks):
            new = scene.now - track.born_at < limit.NEW_FOR_S
            real = not track.trial or track.trial.real
            if new and real and track.pursuit.measured:
                absent = [each for each in self._lost if each.measured_at < track.born_at]
                look = self._look(scene, track.head)
                for owner in assign([[claim_of_lost(look, each) for each in absent]]).values():
                    self._bring_back(absent[owner], HeadLook(track.head, track.pursuit.odds), scene)
                    absent[owner].chosen_at = max(absent[owner].chosen_at, track.chosen_at)
                    self.tracks[self.tracks.index(track)] = self.tracks.pop()  # Takes its place.

    def _watch_places(self, scene: Scene) -> None:
        """Look where people have just vanished: whatever hid them may have moved on."""
        for track in tuple(self._lost):
            if scene.now - track.measured_at < limit.WATCH_S and not track.pursuit.measured:
                arrival = self._arrival(scene, track.head, 0.0)
                if arrival and claim_of_lost(arrival.look, track):
                    self._bring_back(track, arrival.found, scene)

    def adopt(self, scene: Scene, pairs: Sequence[EyePair], chosen: Track | None) -> None:
        """Give each pair to the person whose it is, or else to a new one if there is a seat."""
        missing = [track for track in self.tracks if not track.pursuit.measured]
        arrivals = self._arrivals(scene, pairs)
        known = [*missing, *self._lost]
        owners = assign(
            [
                [claim_of_coasting(look, track, scene.now) for track in missing]
                + [claim_of_lost(look, track) for track in self._lost]
                for _, look, _ in arrivals
            ]
        )
        for index, arrival in enumerate(arrivals):
            owner = known[owners[index]] if index in owners else None
            if owner in missing or self._has_seat(arrival, owner, chosen):
                if owner:
                    self._bring_back(owner, arrival.found, scene)
                else:
                    self._start(arrival, scene)
        unfollowed = [look.head for _, look, _ in arrivals if not self._taken(look.head)]
        for track in self.tracks:
            if track.pursuit.measured and unfollowed:
                track.bystanders = unfollowed

    def _arrivals(self, scene: Scene, pairs: Sequence[EyePair]) -> list[_Arrival]:
        """Return the distinct heads at some pairs, in the order in which they get seats."""
        arrivals: list[_Arrival] = []
        for pair in pairs:
            start = HeadPose.facing(to_pose(pair, self.settings.mirrored))
            new = self._arrival(scene, start, to_log_odds(pair.score))
            if new and not any(_overlap(new.look.head, each.look.head) for each in arrivals):
                arrivals.append(new)
        if self.settings.nearest_first:
            arrivals.sort(key=lambda arrival: -arrival.look.head.size)
        return arrivals

    def _arrival(self, scene: Scene, start: HeadPose, pair_odds: float) -> _Arrival | None:
        """Return the head at `start`, unless there is none or it is already measured."""
        if self._taken(start):
            return None
        found = HeadLook(start, pair_odds)
        if not self.settings.as_published:
            found = settle_on_head(
                self._model, scene.frame, start, stretch_at(scene.camera, start.centre), 0.1
            )
            if found.odds < HEAD_SEEN or found.pose.gap(start) > 1 or self._taken(found.pose):
                return None
        return _Arrival(found, self._look(scene, found.pose), pair_odds)

    def _taken(self, head: HeadPose) -> bool:
        return any(track.pursuit.measured and _overlap(head, track.head) for track in self.tracks)

    def _look(self, scene: Scene, head: HeadPose) -> Look:
        return Look(head_patch(scene.frame, head, stretch_at(scene.camera, head.centre)), head)

    def _has_seat(self, arrival: _Arrival, owner: Track | None, chosen: Track | None) -> bool:
        settings = self.settings
        seated = self.seated()
        if len(seated) < settings.max_people or (owner and owner.track_id == settings.target_id):
            return True
        spare = len(seated) < settings.max_people + rival_seats(settings)
        return spare and may_take_over(
            arrival.found.pose.size, chosen or seated[0], settings, False
        )

    def _start(self, arrival: _Arrival, scene: Scene) -> None:
        settings, (frame, camera, _, now) = self.settings, scene
        sure = arrival.pair_odds >= to_log_odds(settings.lock_score)
        if not sure and (settings.as_published or arrival.found.odds < limit.HEAD_ON_TRIAL):
            return
        kind = PublishedPursuit if settings.as_published else Pursuit
        pursuit = kind(self._model, settings)
        pursuit.start(frame, camera, arrival.found, now)
        missing = [
            each
            for each in (*self.tracks, *self._lost)
            if each.track_id and not each.pursuit.measured
        ]
        just_here = any(now - each.measured_at < limit.JUST_HERE_S for each in missing)
        trial = Trial(arrival.pair_odds, sure, now, bool(self._lost), just_here)
        self.tracks.append(Track(pursuit, settings, now, trial))
        self.tracks[-1].note(*scene)

    def _bring_back(self, track: Track, found: HeadLook, scene: Scene) -> None:
        if track in self._lost:
            self._lost.remove(track)
            self.tracks.append(track)
            track.returned_at = scene.now
        track.pursuit.start(scene.frame, scene.camera, found, scene.now)
        track.note(*scene)
