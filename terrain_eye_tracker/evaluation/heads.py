"""Whether labelled heads are found and followed, and how far their angles are off."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..files.pictures import read_picture
from ..person import Head, Point
from ..settings import Settings
from ..simulation.frames import with_noise
from ..tracking.tracker import EyeTracker
from .labels import Labelled
from .scoring import mean, percent
from .sets import Example
from .sources import Scored, detector_for, gather

YAW_BANDS = {"under 45": (0, 45), "45 to 60": (45, 60), "beyond 60": (60, math.inf)}
_REACH = 0.5  # Of the labelled head's size.
_FOLLOW_S, _FOLLOW_HZ, _NOISE = 2, 15, 2.0


class HeadCase(NamedTuple):
    """A labelled head and our answer, which is None if it was not found."""

    path: Path
    truth: Labelled
    found: Head | None


class HeadSummary(NamedTuple):
    """How many heads there are, the percentage found, and their mean error in degrees."""

    heads: int
    found: float
    error_deg: float


def angle_between(one: Head | Labelled, other: Head | Labelled) -> float:
    """Return the angle, in degrees, of the rotation from one head to the other."""
    from scipy.spatial.transform import Rotation

    first, second = (
        Rotation.from_euler("ZYX", [head.yaw, head.pitch, head.roll], degrees=True)
        for head in (one, other)
    )
    return math.degrees((first.inv() * second).magnitude())


def _nearest(centres: Sequence[Point], truth: Labelled) -> int | None:
    """Return the index of the centre that is on this head, if one is."""
    assert truth.head_center is not None
    away = [math.dist(centre, truth.head_center) for centre in centres]
    return int(np.argmin(away)) if away and min(away) <= _REACH * truth.head_size else None


def _detected(settings: Settings, example: Example) -> list[HeadCase]:
    frame, detector = read_picture(example.path), detector_for(settings)
    pairs, cases = detector.detect(frame, max_pairs=None), []
    for truth in filter(lambda face: face.has_head, example.faces):
        index = _nearest([pair.center for pair in pairs], truth)
        found = None if index is None else detector.measure(frame, pairs[index]).head
        cases.append(HeadCase(example.path, truth, found))
    return cases


def _followed(settings: Settings, example: Example) -> list[HeadCase]:
    grey, tracker = read_picture(example.path).grey(), EyeTracker(settings)
    rng = np.random.default_rng(0)
    for step in range(_FOLLOW_S * _FOLLOW_HZ):
        people = tracker.update(with_noise(grey, _NOISE, rng), step / _FOLLOW_HZ).people
    cases = []
    for truth in filter(lambda face: face.has_head, example.faces):
        index = _nearest([person.eyes.center for person in people], truth)
        cases.append(HeadCase(example.path, truth, None if index is None else people[index].head))
    return cases


def score_heads(
    examples: Sequence[Example], settings: Settings, jobs: int = 0, follow: bool = False
) -> Scored[HeadCase]:
    """Detect and measure each labelled head.

    With `follow`, a new tracker is shown the picture for two seconds under sensor noise instead.
    """
    with_heads = [one for one in examples if any(face.has_head for face in one.faces)]
    return gather(partial(_followed if follow else _detected, settings), with_heads, jobs)


def summarise_heads(cases: Sequence[HeadCase]) -> dict[str, HeadSummary]:
    """Return the summary of "all" the cases, and of each of `YAW_BANDS` that has any."""
    bands = {"all": list(cases)}
    for name, (low, high) in YAW_BANDS.items():
        bands[name] = [case for case in cases if low <= abs(case.truth.yaw) < high]
    return {
        name: HeadSummary(
            len(some),
            percent([case.found is not None for case in some]),
            mean([angle_between(case.found, case.truth) for case in some if case.found]),
        )
        for name, some in bands.items()
        if some
    }
