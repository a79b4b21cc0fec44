"""Run a method over labelled pictures and clips, and keep what the reports need."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Protocol

from ..files.pictures import read_picture
from ..files.video import VideoReader
from ..image.frame import Frame, ImageError
from ..parallel import in_parallel
from ..person import EyePair, State
from ..settings import DetectorSettings, Settings
from ..tracking.tracker import EyeTracker
from .checks import check_faces, check_length, check_sides
from .labels import Labelled, read_labels
from .scoring import (
    CROWD_SPACING_PX,
    ClipScore,
    CrowdScore,
    nearest_face,
    picture_errors,
    score_clip,
)
from .sets import Example
from .sources import detector_for

# From a frame and its stamp to the pair, if measured, and whether pits alone settled its match.
Step = Callable[[Frame, float], tuple[EyePair | None, bool | None]]


class Method(Protocol):
    """Something that finds and follows eyes. It must survive pickling."""

    def detect(self, frame: Frame, everyone: bool) -> list[EyePair]: ...

    def start_clip(self) -> Step: ...


@dataclass(frozen=True)
class OurMethod:
    """This package, with some settings."""

    settings: Settings

    @classmethod
    def of(cls, settings: DetectorSettings) -> "OurMethod":
        return cls(Settings().adopt(asdict(settings)))

    def detect(self, frame: Frame, everyone: bool) -> list[EyePair]:
        return detector_for(self.settings).detect(frame, None if everyone else 1)

    def start_clip(self) -> Step:
        tracker = EyeTracker(self.settings)

        def step(frame: Frame, stamp: float) -> tuple[EyePair | None, bool | None]:
            result = tracker.update(frame, stamp, arrival=stamp)
            return (
                (result.eyes, tracker.matched_at_pits)
                if result.state is State.TRACKING
                else (None, None)
            )

        return step


class Case(NamedTuple):
    """One scored picture or frame. `truth` is None for a false detection."""

    error: float
    path: Path
    frame: int | None
    found: EyePair | None
    truth: EyePair | None
    group: str = ""


@dataclass
class SetScore:
    """A picture set's cases. A `crowd` set has several faces in a picture, and all are sought."""

    name: str
    pictures: int = 0
    empty_pictures: int = 0
    cases: list[Case] = field(default_factory=list)
    false_cases: list[Case] = field(default_factory=list)
    crowd: CrowdScore | None = None
    unread: list[str] = field(default_factory=list)


class ClipResult(NamedTuple):
    """A clip's score and cases, and for each matched frame whether pits alone settled it."""

    name: str
    score: ClipScore
    cases: list[Case]
    at_pits: list[bool]


def _answer(method: Method, everyone: bool, example: Example) -> list[EyePair] | str:
    try:
        return method.detect(read_picture(example.path), everyone)
    except ImageError as error:
        return str(error)


def score_pictures(name: str, examples: Sequence[Example], method: Method, jobs: int) -> SetScore:
    """Score a set. A picture that cannot be read is named, and counts as no answer.

    Pictures with a face whose pupils are not both labelled are left out.
    """
    examples = [one for one in examples if all(face.has_eyes for face in one.faces)]
    everyone = any(len(example.faces) > 1 for example in examples)
    score = SetScore(name, len(examples), crowd=CrowdScore() if everyone else None)
    best = []
    answers = in_parallel(partial(_answer, method, everyone), examples, jobs)
    for answer, example in zip(answers, examples, strict=True):
        pairs = [] if isinstance(answer, str) else answer
        score.unread += [answer] if isinstance(answer, str) else []
        if score.crowd:
            false = score.crowd.add(pairs, example.faces)
        else:
            false = [] if example.faces else pairs
            score.empty_pictures += not example.faces
        score.false_cases += [Case(float("inf"), example.path, None, pair, None) for pair in false]
        if example.faces and not everyone:
            best.append((example.path, pairs[0] if pairs else None, example.faces[0]))
    errors = picture_errors([pair for _, pair, _ in best], [face.eyes for _, _, face in best])
    for error, (path, pair, face) in zip(errors, best, strict=True):
        score.cases.append(Case(error, path, None, pair, face.eyes, face.group))
    return score


def _with_pair(face: Labelled) -> Labelled:
    """Return a face that lacks a pupil as one that is there, but only roughly placed."""
    if face.has_eyes:
        return face
    x, y = face.head_center or face.left or face.right or (0, 0)
    half = face.head_size / 2 if face.head_center else CROWD_SPACING_PX
    return replace(face, left=(x + half, y), right=(x - half, y), sure=False)


def score_video(method: Method, path: Path) -> ClipResult | str:
    """Track a clip from its first frame and score it by the table beside it, or say what failed."""
    table = path.with_suffix(".csv")
    try:
        labels, video = read_labels(table, "frame"), VideoReader(str(path), grey=True)
        settings = method.settings if isinstance(method, OurMethod) else Settings()
        check_sides(table, chain(*labels.values()), settings)
        step, steps = method.start_clip(), []
        for index, (frame, stamp) in enumerate(video):
            check_faces(table, labels.get(str(index), ()), (frame.width, frame.height))
            steps.append(step(frame, stamp))
        check_length(path, map(int, labels), len(steps))
    except ValueError as error:
        return str(error)
    pairs = [pair for pair, _ in steps]
    labels = {frame: [*map(_with_pair, faces)] for frame, faces in labels.items()}
    score = score_clip(pairs, labels, video.fps)
    cases = [
        Case(error, path, frame, pairs[frame], nearest_face(pairs[frame], labels[str(frame)]).eyes)
        for frame, error in score.errors.items()
    ]
    return ClipResult(path.stem, score, cases, [at for _, at in steps if at is not None])
