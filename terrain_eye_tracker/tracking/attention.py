"""Whom to choose among the people who are followed."""

from collections.abc import Sequence

from ..settings import Settings
from .thresholds import WATCH_S
from .track import Track

CLEARLY_NEARER = 1.3  # In size. Less would swap between two people who stand side by side.
_STILL_NEARER = 1.15  # A rival is followed until they are no larger than this.
_FACED_S = 1.0
# With `engaged`: a rival's contact and the chosen person's lack of it must have lasted this long.
_ENGAGED_S, _DISENGAGED_S, _LEAST_TURN_S = 0.5, 0.8, 2.0
_ENGAGED_RIVALS = 3  # Followed beyond `max_people`, to see whether they make contact.


def rival_seats(settings: Settings) -> int:
    """Return how many more than `max_people` are followed, unannounced, as they may be chosen."""
    if settings.attention == "engaged":
        return _ENGAGED_RIVALS
    return int(settings.attention == "nearest" or bool(settings.target_id))


def may_take_over(size: float, chosen: Track, settings: Settings, followed: bool) -> bool:
    """Tell whether a head of this size is worth a rival's seat, which it has if `followed`."""
    nearer = size > (_STILL_NEARER if followed else CLEARLY_NEARER) * chosen.head.size
    by_rule = settings.attention == "engaged" or (settings.attention == "nearest" and nearer)
    return by_rule or not chosen.pursuit.measured


class Attention:
    """The chosen person, and when they became so."""

    def __init__(self) -> None:
        self.chosen: Track | None = None
        self._chosen_at = 0.0
        self._nearer_since: dict[Track, float] = {}

    def choose(self, tracks: Sequence[Track], settings: Settings, now: float) -> Track:
        """Return the one of `tracks` who has the attention now. They are in order of arrival."""
        chosen = tracks[0] if len(tracks) == 1 else self._among_several(tracks, settings, now)
        if chosen is not self.chosen:
            self.chosen, self._chosen_at, self._nearer_since = chosen, now, {}
        chosen.chosen_at = now
        return chosen

    def _among_several(self, tracks: Sequence[Track], settings: Settings, now: float) -> Track:
        chosen = self.chosen
        for track in tracks:
            if settings.target_id and track.track_id == settings.target_id:
                return track
        if chosen is None or chosen not in tracks:
            by_size = settings.attention != "first" and chosen is not None
            return max(tracks, key=lambda track: track.head.size) if by_size else tracks[0]
        if settings.attention == "first":
            return chosen
        rivals = [track for track in tracks if track is not chosen and track.pursuit.measured]
        for rival in rivals:
            if self._was_interrupted(rival, now):
                return rival
        winners = (
            self._engaged(chosen, rivals, now)
            if settings.attention == "engaged"
            else self._nearer(chosen, rivals, now)
        )
        return max(winners, key=lambda track: track.head.size, default=chosen)

    def _was_interrupted(self, rival: Track, now: float) -> bool:
        """Tell whether this is somebody who lost the attention only by being hidden a moment."""
        just_back = rival.returned_at > self._chosen_at >= rival.lost_at
        return just_back and now - rival.chosen_at < WATCH_S

    def _nearer(self, chosen: Track, rivals: list[Track], now: float) -> list[Track]:
        nearer = [each for each in rivals if each.head.size > CLEARLY_NEARER * chosen.head.size]
        self._nearer_since = {each: self._nearer_since.get(each, now) for each in nearer}
        return [
            each
            for each, since in self._nearer_since.items()
            if now - max(since, each.facing_since) >= _FACED_S
        ]

    def _engaged(self, chosen: Track, rivals: list[Track], now: float) -> list[Track]:
        free = not chosen.contact.on and now - chosen.contact.since >= _DISENGAGED_S
        if not (free and now - self._chosen_at >= _LEAST_TURN_S):
            return []
        return [
            each for each in rivals if each.contact.on and now - each.contact.since >= _ENGAGED_S
        ]
