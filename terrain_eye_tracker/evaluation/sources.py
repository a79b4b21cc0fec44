"""Run a measurement over many pictures or clips, and name those that cannot be read."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ..detection.detector import EyeDetector
from ..files.video import VideoReader
from ..parallel import in_parallel
from ..person import TrackResult
from ..settings import Settings
from ..tracking.tracker import EyeTracker

Item = TypeVar("Item")
Case = TypeVar("Case")
detector_for = cache(EyeDetector)


class Scored(Generic[Case]):
    """The cases of everything that could be read, and a message for each thing that could not."""

    def __init__(self) -> None:
        self.cases: list[Case] = []
        self.unread: list[str] = []


class _Failure(NamedTuple):
    message: str


def _attempt(work: Callable[[Item], list[Case]], item: Item) -> list[Case] | _Failure:
    try:
        return work(item)
    except ValueError as error:
        return _Failure(str(error))


def gather(work: Callable[[Item], list[Case]], items: Sequence[Item], jobs: int) -> Scored[Case]:
    """Collect the cases that `work` makes of each item, in up to `jobs` processes."""
    scored: Scored[Case] = Scored()
    for outcome in in_parallel(partial(_attempt, work), items, jobs):
        if isinstance(outcome, _Failure):
            scored.unread.append(outcome.message)
        else:
            scored.cases += outcome
    return scored


def tracked(clip: Path, settings: Settings) -> Iterator[TrackResult]:
    """Yield a new tracker's result for each frame of a clip."""
    tracker = EyeTracker(settings)
    for frame, stamp in VideoReader(str(clip), grey=True):
        yield tracker.update(frame, stamp, arrival=stamp)
