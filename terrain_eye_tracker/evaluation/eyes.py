"""Gaze, eye contact and lids, measured at the labelled pupils."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..face.thresholds import CONTACT_DEG
from ..files.pictures import read_picture
from ..person import Face, Gaze
from ..settings import Settings
from .labels import Labelled
from .scoring import OPEN_LID, SHUT_LID, mean, percent
from .sets import Example
from .sources import Scored, detector_for, gather

_INTO_CAMERA = Gaze(0.0, 0.0)
_ASIDE_DEG = 10  # A label this far from the camera is no contact; one between is not scored.


class EyeCase(NamedTuple):
    """A labelled face, and what was measured at its pupils."""

    path: Path
    truth: Labelled
    found: Face


class GazeSummary(NamedTuple):
    """Percentages, but for the count, the mean error of those measured, and the AUC (0 to 1)."""

    faces: int
    measured: float
    error_deg: float
    contact_auc: float
    contact_precision: float
    contact_recall: float


class LidSummary(NamedTuple):
    """The percentage of open, and of shut, eyes that were called so, and openness's correlation."""

    eyes: int
    open_right: float
    shut_right: float
    correlation: float


def gaze_angle(one: Gaze, other: Gaze) -> float:
    """Return the angle between two gazes in degrees."""
    from scipy.spatial.transform import Rotation

    first, second = Rotation.from_euler("ZY", [one, other], degrees=True).apply([1, 0, 0])
    return math.degrees(math.atan2(np.linalg.norm(np.cross(first, second)), first @ second))


def _has_lids(face: Labelled) -> bool:
    return not (math.isnan(face.left_openness) and math.isnan(face.right_openness))


def _scorable(face: Labelled) -> bool:
    return face.has_eyes and (face.gaze is not None or _has_lids(face))


def _measured(settings: Settings, example: Example) -> list[EyeCase]:
    frame, detector = read_picture(example.path), detector_for(settings)
    faces = filter(_scorable, example.faces)
    return [EyeCase(example.path, face, detector.measure(frame, face.eyes)) for face in faces]


def score_eyes(examples: Sequence[Example], settings: Settings, jobs: int = 0) -> Scored[EyeCase]:
    """Measure each face that has both pupils labelled, and its gaze or a lid."""
    scorable = [one for one in examples if any(map(_scorable, one.faces))]
    return gather(partial(_measured, settings), scorable, jobs)


def _gaze_summary(gazes: Sequence[tuple[Gaze, Gaze | None]], contact_deg: float) -> GazeSummary:
    """Summarise (label, answer) pairs. No answer is never contact."""
    looking, aside = [], []
    for truth, found in gazes:
        away = gaze_angle(found, _INTO_CAMERA) if found else math.inf
        if truth == _INTO_CAMERA:
            looking.append(away)
        elif round(gaze_angle(truth, _INTO_CAMERA), 6) >= _ASIDE_DEG:
            aside.append(away)
    ranked = (np.less.outer(looking, aside) + 0.5 * np.equal.outer(looking, aside)).ravel()
    hits, false = ([away <= contact_deg for away in some] for some in (looking, aside))
    return GazeSummary(
        len(gazes),
        percent([found is not None for _, found in gazes]),
        mean([gaze_angle(truth, found) for truth, found in gazes if found]),
        mean(ranked),
        percent([True] * sum(hits) + [False] * sum(false)) if looking else math.nan,
        percent(hits),
    )


def summarise_gaze(
    cases: Sequence[EyeCase], contact_deg: float = CONTACT_DEG
) -> dict[str, GazeSummary]:
    """Return the summary of "all" the gazes, and with and without glasses if `group` tells."""
    groups: dict[str, list[tuple[Gaze, Gaze | None]]] = {"all": [], "glasses": [], "no glasses": []}
    for _, truth, found in cases:
        if truth.gaze:
            for name in ("all", "glasses" if truth.group == "glasses" else "no glasses"):
                groups[name].append((truth.gaze, found.gaze))
    if not groups["glasses"]:
        del groups["no glasses"]
    return {name: _gaze_summary(some, contact_deg) for name, some in groups.items() if some}


def summarise_lids(cases: Sequence[EyeCase]) -> LidSummary | None:
    """Return the summary of the labelled lids, if any. An eye called out of sight is wrong."""
    lids = [
        (label, eye)
        for _, truth, found in cases
        for label, eye in (
            (truth.left_openness, found.left_eye),
            (truth.right_openness, found.right_eye),
        )
        if not math.isnan(label)
    ]
    if not lids:
        return None
    both = np.array([(label, eye.openness) for label, eye in lids if eye])
    varied = len(both) > 1 and both.std(axis=0).all()
    return LidSummary(
        len(lids),
        percent([bool(eye and not eye.closed) for label, eye in lids if label >= OPEN_LID]),
        percent([bool(eye and eye.closed) for label, eye in lids if label < SHUT_LID]),
        float(np.corrcoef(both.T)[0, 1]) if varied else math.nan,
    )
