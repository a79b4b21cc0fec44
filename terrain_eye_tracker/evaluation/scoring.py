"""The scoring rules, for any method's answers. docs/accuracy.md states them in words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..person import EyePair
from .labels import Labelled

THRESHOLDS = (0.025, 0.05, 0.10, 0.25)
FOUND = 0.25
SETTLING_S = 0.2
CROWD_SPACING_PX = 16
OPEN_LID, SHUT_LID = 0.2, 0.1  # A lid gap over eye width from which an eye is open, or below, shut.


def mean(values: Sequence[float] | np.ndarray) -> float:
    """Return the mean; NaN if there are no values."""
    return float(np.mean(values)) if len(values) else math.nan


def percent(flags: Sequence[bool] | np.ndarray) -> float:
    """Return the percentage that are true; NaN if there are none."""
    return 100 * mean(flags)


def error(found: EyePair | None, truth: EyePair) -> float:
    """Return e: the worse eye's distance from its label over the labelled spacing."""
    if found is None:
        return math.inf
    worse = max(math.dist(found.left, truth.left), math.dist(found.right, truth.right))
    return worse / truth.spacing


def percent_within(errors: Sequence[float] | np.ndarray, threshold: float) -> float:
    """Return the percentage of errors at or below `threshold`; NaN if there are none."""
    return percent(np.array(errors) <= threshold)


def nearest_face(found: EyePair | None, faces: Sequence[Labelled]) -> Labelled:
    """Return the face that a pair fits best."""
    return min(faces, key=lambda face: error(found, face.eyes))


def picture_errors(found: Sequence[EyePair | None], truths: Sequence[EyePair]) -> list[float]:
    """Return each picture's e after removing the set's median offset, of at most 1 px an axis."""
    offsets = [
        np.subtract(pair.center, truth.center)
        for pair, truth in zip(found, truths, strict=True)
        if pair and error(pair, truth) <= FOUND
    ]
    x, y = np.clip(np.median(offsets, axis=0), -1, 1) if offsets else (0, 0)
    return [
        error(pair, EyePair((lx + x, ly + y), (rx + x, ry + y)))
        for pair, ((lx, ly), (rx, ry)) in zip(
            found, [(t.left, t.right) for t in truths], strict=True
        )
    ]


@dataclass
class CrowdScore:
    """Counts over pictures in which every face is labelled."""

    faces: int = 0
    found: int = 0
    mixed_pairs: int = 0

    def add(self, pairs: Sequence[EyePair], faces: Sequence[Labelled]) -> list[EyePair]:
        """Count one picture and return its false pairs. A mixed one joins two people's eyes."""
        for face in faces:
            if face.eyes.spacing >= CROWD_SPACING_PX:
                self.faces += 1
                self.found += any(error(pair, face.eyes) <= FOUND for pair in pairs)
        false = [pair for pair in pairs if all(error(pair, f.eyes) > 2 * FOUND for f in faces)]
        for pair in false:
            owners = [_owners(eye, faces) for eye in (pair.left, pair.right)]
            self.mixed_pairs += all(owners) and owners[0] != owners[1]
        return false


def _owners(point: tuple[float, float], faces: Sequence[Labelled]) -> list[Labelled]:
    return [
        face
        for face in faces
        if min(math.dist(point, face.eyes.left), math.dist(point, face.eyes.right))
        <= FOUND * face.eyes.spacing
    ]


@dataclass
class ClipScore:
    """A clip's e by counted frame, and its TRACKING frames that were on nobody."""

    errors: dict[int, float] = field(default_factory=dict)
    locked: int = 0
    wrong_locks: list[int] = field(default_factory=list)


def _clear(face: Labelled) -> bool:
    return face.sure and not face.openness < OPEN_LID and face.eyes.spacing >= 20


def score_clip(
    tracked: Sequence[EyePair | None], labels: Mapping[str, Sequence[Labelled]], fps: float
) -> ClipScore:
    """Score each frame's pair, which is None unless the state was TRACKING."""
    score, followed = ClipScore(), None
    runs: list[tuple[Labelled, int]] = []  # The last frame's faces, and their runs of clear ones.
    for frame, pair in enumerate(tracked):
        faces = labels.get(str(frame), ())
        runs = [
            (face, 1 + max((n for old, n in runs if error(old.eyes, face.eyes) < 1), default=0))
            for face in faces
            if _clear(face)
        ]
        on = [face for face in faces if error(pair, face.eyes) <= (0.5 if face.sure else 1.5)]
        score.locked += pair is not None
        if pair and not on:
            score.wrong_locks.append(frame)
        if on:
            followed = nearest_face(pair, on)
        elif faces and followed:
            followed = nearest_face(followed.eyes, faces)
        elif faces:
            followed = max(faces, key=lambda face: face.eyes.spacing)
        if (
            followed
            and frame >= SETTLING_S * fps
            and any(f is followed and n >= 3 for f, n in runs)
        ):
            score.errors[frame] = error(pair, followed.eyes)
    return score
