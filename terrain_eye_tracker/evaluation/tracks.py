"""Whether the chosen person stays on one labelled box through a clip, and under how many ids."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..person import Point, TrackResult
from ..settings import Settings
from .checks import check_length
from .scoring import mean, percent
from .sheets import Cells, number, read_by_frame
from .sources import Scored, gather, tracked

BOX_COLUMNS = ("frame", "x", "y", "w", "h")
_GROWTH = 0.15  # Of the box's width and height, on each side.


class Box(NamedTuple):
    """A person's box: its top left corner and size, in pixels."""

    x: float
    y: float
    w: float
    h: float

    def holds(self, point: Point) -> bool:
        """Tell whether a point is in the box, once that is grown a little."""
        across, down = (point[0] - self.x) / self.w, (point[1] - self.y) / self.h
        return all(-_GROWTH <= share <= 1 + _GROWTH for share in (across, down))


class TrackScore(NamedTuple):
    """The percentage of labelled frames on the target and off it, and the ids that it had."""

    name: str
    frames: int
    on: float
    off: float
    ids: float


def _box(cells: Cells) -> Box:
    box = Box(*(number(cells, name) for name in BOX_COLUMNS[1:]))
    if min(box.w, box.h) <= 1:
        raise ValueError(f"w and h are in pixels and must be above 1, not {box.w:g} and {box.h:g}")
    return box


def score_track(name: str, results: Sequence[TrackResult], boxes: Mapping[int, Box]) -> TrackScore:
    """Score a clip's results by its boxes, which are keyed by frame."""
    verdicts = [
        (result.track_id, box.holds(result.eyes.center) if result.eyes else None)
        for result, box in ((results[frame], box) for frame, box in boxes.items())
    ]
    on, off = (percent([inside is wanted for _, inside in verdicts]) for wanted in (True, False))
    ids = {track_id for track_id, inside in verdicts if inside}
    return TrackScore(name, len(boxes), on, off, len(ids))


def _scored(settings: Settings, clip: Path) -> list[TrackScore]:
    boxes = read_by_frame(clip.with_suffix(".csv"), BOX_COLUMNS, _box)
    results = list(tracked(clip, settings))
    check_length(clip, boxes, len(results))
    return [score_track(clip.stem, results, boxes)]


def score_tracks(clips: Sequence[Path], settings: Settings, jobs: int = 0) -> Scored[TrackScore]:
    """Track each clip from its first frame, and score it by the boxes in the table beside it."""
    return gather(partial(_scored, settings), clips, jobs)


def summarise_tracks(scores: Sequence[TrackScore]) -> TrackScore:
    """Return the means over clips."""
    means = (mean([getattr(score, name) for score in scores]) for name in ("on", "off", "ids"))
    return TrackScore("Mean over clips", sum(score.frames for score in scores), *means)
