"""The blinks counted in a clip against those labelled, event by event."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..person import TrackResult
from ..settings import Settings
from .checks import check_length
from .sheets import read_by_frame, whole_number
from .sources import Scored, gather, tracked

BLINK_COLUMNS = ("frame", "blink")
_EARLY, _LATE = 2, 10  # Frames before and after a labelled blink in which its count is right.


class BlinkScore(NamedTuple):
    """How many blinks were labelled, how many were counted, and how many of those rightly."""

    name: str
    labelled: int
    counted: int
    right: int

    @property
    def f1(self) -> float:
        """F1 as a percentage."""
        events = self.labelled + self.counted
        return 200 * self.right / events if events else math.nan


def counted_at(results: Sequence[TrackResult]) -> list[int]:
    """Return the frame of each blink that the chosen person was given."""
    frames, so_far = [], {0: 0}
    for frame, result in enumerate(results):
        if chosen := result.chosen:
            frames += [frame] * (chosen.blinks - so_far.get(chosen.track_id, 0))
        so_far |= {person.track_id: person.blinks for person in result.people}
    return frames


def score_counts(name: str, counts: Sequence[int], numbers: Mapping[int, int]) -> BlinkScore:
    """Score the frames at which blinks were counted, given each frame's blink number or 0."""
    spans: list[list[int]] = []
    for frame in sorted(filter(numbers.get, numbers)):
        if numbers.get(frame - 1) == numbers[frame]:
            spans[-1][1] = frame
        else:
            spans.append([frame, frame])
    waiting = list(spans)
    for count in counts:
        near = [span for span in waiting if span[0] - _EARLY <= count <= span[1] + _LATE]
        if near:
            waiting.remove(near[0])
    return BlinkScore(name, len(spans), len(counts), len(spans) - len(waiting))


def _scored(settings: Settings, clip: Path) -> list[BlinkScore]:
    table = clip.with_suffix(".csv")
    numbers = read_by_frame(table, BLINK_COLUMNS, lambda cells: whole_number(cells, "blink", 0))
    results = list(tracked(clip, settings))
    check_length(clip, numbers, len(results))
    return [score_counts(clip.stem, counted_at(results), numbers)]


def score_blinks(clips: Sequence[Path], settings: Settings, jobs: int = 0) -> Scored[BlinkScore]:
    """Track each clip from its first frame, and score it by the blinks in the table beside it."""
    return gather(partial(_scored, settings), clips, jobs)


def summarise_blinks(scores: Sequence[BlinkScore]) -> BlinkScore:
    """Return the totals, whose F1 is over all the events."""
    names = "labelled", "counted", "right"
    return BlinkScore("All clips", *(sum(getattr(one, name) for one in scores) for name in names))
