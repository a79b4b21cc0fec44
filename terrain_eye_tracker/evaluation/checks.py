"""Mistakes in labels that would otherwise show only as a poor score or a useless model."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path

from ..person import Point
from ..settings import DetectorSettings
from .labels import Labelled
from .sheets import LabelError

_SAME_PLACE = 0.2  # Of a face's size.
_RIM = 0.25  # Of a face's size: how far a mark may be beyond the edge that cuts a face.
_LEAST_SIZE_PX = 1.5
_STRAY_SHARE = 0.02  # Of a set's faces: so many may really be upside down.


def _marks(face: Labelled) -> list[Point]:
    return [point for point in (face.left, face.right, face.head_center) if point]


def _size(face: Labelled) -> float:
    """Return the head's size, or the eyes' spacing, or NaN."""
    return face.eyes.spacing if face.has_eyes and not face.head_center else face.head_size


def _place(face: Labelled) -> Point:
    return face.eyes.center if face.has_eyes else _marks(face)[-1]


def check_faces(table: Path, faces: Sequence[Labelled], size: tuple[int, int]) -> None:
    """Refuse a picture's faces if they are not in its pixels, or one is there twice."""
    for face in faces:
        where = f"{table}, line {face.line}"
        if _size(face) < _LEAST_SIZE_PX:
            raise LabelError(
                f"{where}: the face is {_size(face):.2g} wide; give pixels, not fractions"
            )
        rim = 1 if math.isnan(_size(face)) else _RIM * _size(face)
        for x, y in _marks(face):
            if not (-rim <= x <= size[0] + rim and -rim <= y <= size[1] + rim):
                raise LabelError(
                    f"{where}: ({x:g}, {y:g}) is outside the picture, which is "
                    f"{size[0]}x{size[1]} when upright; was it resized or turned after labelling?"
                )
    for one, other in combinations(faces, 2):
        if math.dist(_place(one), _place(other)) < _SAME_PLACE * _size(one):
            raise LabelError(
                f"{table}, line {other.line}: a duplicate of the face on line {one.line}"
            )


def _tilt(face: Labelled, settings: DetectorSettings) -> float:
    """Return how far the eye line is from that of an upright face, from 0 to 180 degrees."""
    (left_x, left_y), (right_x, right_y) = face.eyes.left, face.eyes.right
    line = math.degrees(math.atan2(left_y - right_y, left_x - right_x))
    return abs((line + settings.rotation + 180 * settings.mirrored + 180) % 360 - 180)


def check_sides(table: Path, faces: Iterable[Labelled], settings: DetectorSettings) -> None:
    """Refuse labels whose left and right are swapped, which look like faces upside down.

    Faces that really are so come with more that lie on their side, or have their `roll`.
    """
    tilts = [(_tilt(f, settings), f.line) for f in faces if f.has_eyes and not abs(f.roll) > 90]
    swapped = [line for tilt, line in tilts if tilt > 135]
    sideways = sum(45 < tilt <= 135 for tilt, _ in tilts)
    if len(swapped) > max(sideways, _STRAY_SHARE * len(tilts)):
        raise LabelError(
            f"{table}, line {swapped[0]}: left and right are swapped, in {len(swapped)} of "
            f"{len(tilts)} faces. They are the person's own, so right_x < left_x when upright; "
            "for a mirrored or turned camera, set mirrored or rotation"
        )


def check_length(clip: Path, labelled: Iterable[int], frames: int) -> None:
    """Refuse labels for frames that the clip does not have."""
    if (last := max(labelled, default=0)) >= frames:
        raise LabelError(
            f"{clip.with_suffix('.csv')} labels frame {last}, but the last frame of {clip.name} is "
            f"{frames - 1}; frames count from 0"
        )
