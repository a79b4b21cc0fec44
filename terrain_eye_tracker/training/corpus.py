"""The training pictures in memory, with some people held out for validation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..evaluation.labels import LabelError, Labelled
from ..evaluation.sets import Example, is_held_out, read_set
from ..face.eyes import eye_patch
from ..face.head_pose import HeadPose
from ..files.pictures import read_picture
from ..image.frame import Frame
from ..image.orientation import TO_UPRIGHT
from ..image.patches import Pose
from ..person import Gaze
from ..settings import DetectorSettings
from .chance import Rng, smooth_field

_DARK_LENS = 0.5  # Eyes this much darker than the nose and cheeks may be behind sunglasses.
_FAR_EYE_DOUBTFUL = 0.45  # The eye line's length, in head sizes, below which a nose may hide one.


class Portrait(NamedTuple):
    """A grey picture, and what is known of one face in it. NaN is "not known"."""

    grey: np.ndarray
    pose: Pose  # The eyes, or where to look for those that are not marked.
    precise: bool  # Whether `pose` is on the pupils.
    seen: tuple[float, float]
    lid_gaps: tuple[float, float]
    head: HeadPose | None
    gaze: complex  # The unit vector's part across the picture.
    glasses: bool


class Pool:
    """Portraits to draw from. A set weighs the square root of its size."""

    def __init__(
        self, sets: Sequence[Sequence[Portrait]], wanted: Callable[[Portrait], bool]
    ) -> None:
        chosen = [[*filter(wanted, portraits)] for portraits in sets]
        self.portraits = [portrait for some in chosen for portrait in some]
        self._cumulative = np.cumsum([len(some) ** -0.5 for some in chosen for _ in some])

    def __len__(self) -> int:
        return len(self.portraits)

    def draw(self, rng: Rng) -> Portrait:
        """Draw a face."""
        return self.portraits[self._cumulative.searchsorted(rng.random() * self._cumulative[-1])]


class Corpus:
    """Faces and face-free backgrounds. The eyes marked in `rough` folders are not on the pupils."""

    def __init__(
        self, folders: Sequence[Path], rough: Sequence[Path], settings: DetectorSettings
    ) -> None:
        self.backgrounds: list[np.ndarray] = []
        sets = []
        for folder in (*folders, *rough):
            examples = [each for each in read_set(folder, settings) if not is_held_out(each)]
            sets.append(self._read(examples, folder not in rough, settings))
        self.pupils = Pool(sets, lambda face: face.precise)
        self.heads = Pool(sets, lambda face: face.head is not None)
        self.gazes = Pool(sets, lambda face: not face.precise and not np.isnan(face.gaze))
        self.rough_eyes = Pool(sets, _tells_only_whether_eyes_show)
        if not self.pupils:
            raise LabelError("training needs at least one face with both pupils marked")

    def _read(
        self, examples: Sequence[Example], precise: bool, settings: DetectorSettings
    ) -> list[Portrait]:
        marks_eyes = any(face.left or face.right for each in examples for face in each.faces)
        portraits = []
        for example in examples:
            grey = read_picture(example.path).grey()
            if not example.faces:
                self.backgrounds.append(grey)
            usable = [face for face in example.faces if face.has_eyes or face.has_head]
            portraits += [_portrait(grey, face, precise, marks_eyes, settings) for face in usable]
        return portraits

    def background(self, rng: Rng) -> np.ndarray:
        """Draw a picture with no face; if there is none, make up a texture."""
        if self.backgrounds:
            return self.backgrounds[rng.integers(len(self.backgrounds))]
        texture = sum(smooth_field(rng, (240, 240), cells) for cells in (5, 20, 60))
        return np.clip(128 + 35 * texture, 0, 255).astype(np.uint8)


def _tells_only_whether_eyes_show(face: Portrait) -> bool:
    return not face.precise and bool(np.isnan(face.gaze)) and not np.isnan(face.seen).all()


def _as_seen(face: Labelled) -> Labelled:
    """Return a mirrored picture's labels as those of the person whom it appears to show."""
    gaze = face.gaze and Gaze(-face.gaze.yaw, face.gaze.pitch)
    swapped = replace(
        face, left=face.right, right=face.left, yaw=-face.yaw, roll=-face.roll, gaze=gaze
    )
    return replace(swapped, left_openness=face.right_openness, right_openness=face.left_openness)


def _portrait(
    grey: np.ndarray, face: Labelled, precise: bool, marks_eyes: bool, settings: DetectorSettings
) -> Portrait:
    face = _as_seen(face) if settings.mirrored else face
    head, turn = None, 1 / TO_UPRIGHT[settings.rotation]
    if face.head_center and face.has_head:
        centre = complex(*face.head_center)
        head = HeadPose.from_angles(centre, face.head_size, face.yaw, face.pitch, face.roll).moved(
            centre, turn
        )
    marks = [complex(*eye) if eye else None for eye in (face.right, face.left)]
    seen = [float(mark is not None) if marks_eyes else math.nan for mark in marks]
    precise = precise and face.has_eyes
    near_profile = head is not None and abs(head.side) < _FAR_EYE_DOUBTFUL
    if marks[0] is not None and marks[1] is not None and (precise or not near_profile):
        pose = marks[0], marks[1]
    else:
        assert head is not None
        pose, near = head.where_to_look(), int(head.side_toward > 0)
        if (mark := marks[near]) is not None:
            pose = pose[0] + mark - pose[near], pose[1] + mark - pose[near]
        if near_profile and seen[1 - near]:
            seen[1 - near] = math.nan
    gaze = complex(math.nan)
    if face.gaze:
        gaze = HeadPose.from_angles(0j, 1.0, face.gaze.yaw, face.gaze.pitch, 0.0).ahead * turn
    elif _shaded(grey, pose):
        seen = [math.nan if each else 0.0 for each in seen]
    first, second = (
        face.openness if math.isnan(own) else own
        for own in (face.right_openness, face.left_openness)
    )
    glasses = face.group == "glasses"
    return Portrait(grey, pose, precise, (seen[0], seen[1]), (first, second), head, gaze, glasses)


def _shaded(grey: np.ndarray, pose: Pose) -> bool:
    """Tell whether both eyes are so dark that their marks may be guesses."""
    patch = eye_patch(Frame(grey), pose)
    lenses = max(np.median(patch[12:19, x - 8 : x + 8]) for x in (14, 54))
    return bool(lenses < _DARK_LENS * np.percentile(patch[18:], 90))
