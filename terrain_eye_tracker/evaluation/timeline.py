"""What each person did over a recording: totals, and every moment for a plot."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from ..person import Person, State, TrackResult
from ..tracking.clock import FrameClock

_PAUSE_S = 1.0  # Nobody is in view during a longer gap, unless all the frames are that far apart.


class Moment(NamedTuple):
    """A person in one frame, which lasts from `start` to `end` seconds. NaN is not measured."""

    start: float
    end: float
    state: State
    range_m: float
    gaze_yaw: float
    gaze_pitch: float
    eye_contact: bool
    blinks: int


@dataclass
class Visit:
    """One id's totals, in seconds, and its moments if they are kept."""

    first: float
    last: float = 0.0
    in_view: float = 0.0
    in_contact: float = 0.0
    blinks: int = 0
    moments: list[Moment] = field(default_factory=list)

    def lines(self) -> list[str]:
        """Return the totals in words."""
        return [
            f"in view      {self.in_view:.1f} s, between {self.first:.1f} and {self.last:.1f} s",
            f"eye contact  {100 * self.in_contact / self.in_view:.0f}% of that time",
            f"blinks       {self.blinks}, or {60 * self.blinks / self.in_view:.1f} a minute",
        ]


def _moment(person: Person, start: float, end: float) -> Moment:
    range_m = math.hypot(*person.head.point) if person.head.measured else math.nan
    yaw, pitch = person.gaze or (math.nan, math.nan)
    return Moment(start, end, person.state, range_m, yaw, pitch, person.eye_contact, person.blinks)


class Timeline:
    """Each id's visit, timed from the first frame. Without `moments` its memory does not grow."""

    def __init__(self, fps: float, moments: bool) -> None:
        self.visits: dict[int, Visit] = {}
        self.frames, self.seconds = 0, 0.0
        self._period, self._keeps_moments = 1 / fps, moments
        self._clock, self._zero = FrameClock(), 0.0

    def add(self, result: TrackResult, stamp: float, arrival: float) -> None:
        """Add a frame, which is taken to have lasted since the one before."""
        self._clock.advance(stamp, arrival)
        if not self.frames:
            self._zero = self._clock.now - self._period
        start, end = self.seconds, self._clock.now - self._zero
        if end - start > max(_PAUSE_S, 3 * self._period):
            start = end - self._period
        self.frames, self.seconds = self.frames + 1, end
        for person in result.people:
            visit = self.visits.setdefault(person.track_id, Visit(start))
            visit.last, visit.blinks = end, person.blinks
            visit.in_view += end - start
            visit.in_contact += (end - start) * person.eye_contact
            if self._keeps_moments:
                visit.moments.append(_moment(person, start, end))

    def summary(self, name: str) -> str:
        """Return a few lines for each person."""
        count = len(self.visits)
        people = {0: "nobody", 1: "1 person"}.get(count, f"{count} people")
        lines = [f"{name}: {self.frames} frames, {self.seconds:.1f} s, {people}"]
        for track_id, visit in sorted(self.visits.items()):
            lines += [f"  id {track_id}", *(f"    {line}" for line in visit.lines())]
        return "\n".join(lines)
