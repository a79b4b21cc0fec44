"""Training scenes with their right answers: a pair of eyes, a face, or a head in a room."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..face.head_pose import HeadPose
from .augment import Staging, background_view, photograph
from .chance import Rng, log_uniform
from .corpus import Corpus, Portrait
from .covers import add_cover, add_face_mask, add_sunglasses, add_whiteout, share_hidden
from .retouch import add_glare, add_glints, add_rims, blend, draw_ellipse, lower_lid, shift_gaze

_EYEBALL = 0.17  # The radius on which a pupil turns, in spacings.
_EYE_WIDTH = 0.44
_PLAINLY_OPEN = 0.24  # A lid gap, in eye widths.


class EyeScene(NamedTuple):
    """A grey picture of eyes. Each array has the pose's two eyes; NaN is "not known"."""

    grey: np.ndarray
    pose: np.ndarray
    precise: bool
    seen: np.ndarray
    lid_gaps: np.ndarray
    gaze: complex
    ahead: complex


class HeadScene(NamedTuple):
    """A grey picture of a head, and the share of its face that something hides."""

    grey: np.ndarray
    head: HeadPose
    hidden: float


def _add_spectacles(image: np.ndarray, pose: np.ndarray, glasses: bool, rng: Rng) -> None:
    if not glasses and rng.random() < 0.15:
        add_rims(image, pose, rng)
        glasses = True
    if rng.random() < (0.45 if glasses else 0.05):
        add_glare(image, pose, rng)
    if rng.random() < (0.5 if glasses else 0.1):
        add_glints(image, pose, rng)


def _hide_eyes(image: np.ndarray, pose: np.ndarray, rng: Rng, clutter: np.ndarray) -> np.ndarray:
    """Lay something on or near the eyes, and return how much of each it hides."""
    spacing, kind = abs(pose[1] - pose[0]), rng.random()
    if kind < 0.3:
        mask = add_sunglasses(image, pose, rng, clutter)
    elif kind < 0.37:
        mask = add_whiteout(image, pose, rng)
    else:
        on_an_eye = pose[rng.integers(2)] + complex(*rng.normal(0, 0.12, 2)) * spacing
        anywhere = pose.mean() + complex(rng.normal(0, 0.6), rng.uniform(-0.4, 0.6)) * spacing
        radii = complex(log_uniform(rng, 0.25, 0.9), rng.uniform(0.18, 0.5)) * spacing
        mask = add_cover(
            image, on_an_eye if kind < 0.74 else anywhere, radii, spacing, rng, clutter
        )
    return np.array([share_hidden(mask, eye, (0.18 + 0.12j) * spacing) for eye in pose.tolist()])


def eye_scene(
    corpus: Corpus, portrait: Portrait, rng: Rng, spacing: float, roll_deg: float, whole: bool
) -> EyeScene:
    """Show a face at about `spacing` pixels, rolled by up to `roll_deg`, whole or just its eyes."""
    wide, tall, above = (3.0, 3.0, 1.1) if whole else (2.1, 1.2, 0.6)
    centre = complex(wide / 2, above) * spacing
    if whole and rng.random() < 0.15:  # At the picture's edge.
        centre += complex(rng.uniform(-0.9, 0.9), rng.uniform(-0.7, 0.9)) * spacing
    first, second = portrait.pose
    squash = 0.14 if whole or rng.random() < 0.3 else 0.05
    stage = Staging.by_chance(
        rng, (first + second) / 2, second - first, centre, spacing, roll_deg, squash
    )
    image = stage.view(portrait.grey, (round(wide * spacing), round(tall * spacing)))
    pose, order = centre + np.array([-0.5, 0.5]) * stage.axis, -1 if stage.mirror else 1
    seen, gaps = np.array(portrait.seen[::order]), np.array(portrait.lid_gaps[::order])
    gaze = stage.direction(portrait.gaze)
    ahead = stage.direction(portrait.head.ahead) if portrait.head else complex(math.nan)
    change = 1.0 if whole or not portrait.precise else rng.random()
    if change < 0.28:
        slide = rng.uniform(-0.065, 0.065)
        image, pose = shift_gaze(image, pose, slide * spacing), pose + slide * spacing
        gaze += slide / _EYEBALL
    elif change < 0.42 and min(gaps) > _PLAINLY_OPEN and abs(ahead) < 0.45:
        share = min(rng.uniform(0.3, 1.4), 1.0)
        for eye in (0, 1) if rng.random() < 0.7 else (rng.integers(2),):
            image = lower_lid(image, pose[eye], spacing, gaps[eye] * _EYE_WIDTH * spacing, share)
            gaps[eye] *= 1 - share
        gaze = complex(math.nan)
    if portrait.precise or rng.random() < 0.4:
        _add_spectacles(image, pose, portrait.glasses, rng)
    if rng.random() < (0.24 if portrait.precise and not whole else 0.07):
        hidden = _hide_eyes(image, pose, rng, corpus.background(rng))
        seen = np.where(hidden > 0.75, 0.0, np.where(hidden < 0.2, seen, math.nan))
    grey = photograph(image, rng, spacing)
    return EyeScene(grey, pose, portrait.precise, seen, gaps, gaze, ahead)


def face_scene(corpus: Corpus, rng: Rng, spacing: float, roll_deg: float) -> EyeScene:
    """Show a whole face whose pupils are marked."""
    return eye_scene(corpus, corpus.pupils.draw(rng), rng, spacing, roll_deg, whole=True)


def head_scene(corpus: Corpus, rng: Rng, size: float, roll_deg: float) -> HeadScene:
    """Show a head at `size` pixels, often before another background or partly hidden."""
    portrait = corpus.heads.draw(rng)
    assert portrait.head is not None
    side, source = round(4 * size), portrait.head
    stage = Staging.by_chance(
        rng, source.centre, source.axis, (2 + 1.6j) * size, size, roll_deg, 0.04
    )
    image, head = stage.view(portrait.grey, (side, side)), stage.head(source)
    centre, axis, turn = head.centre, stage.axis, (head.ahead * size / stage.axis).real
    if (setting := rng.random()) < 0.6:  # Crops end in streaks, which must not mean "a head".
        around = 255 - stage.view(
            np.full_like(portrait.grey, 255), (side, side), cv2.BORDER_CONSTANT
        )
        if setting < 0.25:
            outline = np.full(image.shape, 255, np.uint8)
            radii = complex(rng.uniform(1.1, 1.5), rng.uniform(1.6, 2.0)) * size
            draw_ellipse(
                outline,
                centre + complex(-0.7 * turn, 0.3) * axis,
                radii,
                np.angle(axis, deg=True),
                0,
            )
            around = np.maximum(around, outline)
        room = background_view(corpus.background(rng), rng, side)
        blend(image, around, room if rng.random() < 0.75 else rng.uniform(20, 240), 0.6)
    eyes, hidden, worn = np.array(head.eyes()), 0.0, rng.random()
    if worn < 0.1:
        add_face_mask(image, centre, axis, turn, rng)
    elif worn < 0.17 and abs(turn) < 0.8:
        add_sunglasses(image, eyes, rng, corpus.background(rng))
    elif worn < 0.2:
        add_whiteout(image, eyes, rng)
    elif worn < 0.26 and abs(turn) < 0.6:
        _add_spectacles(image, eyes, True, rng)
    elif worn < 0.54:
        radii = complex(log_uniform(rng, 0.3, 1.6), log_uniform(rng, 0.3, 1.6)) * size
        place = centre + complex(rng.normal(0, 0.7), rng.normal(0.5, 0.8)) * axis
        mask = add_cover(image, place, radii, size, rng, corpus.background(rng))
        hidden = share_hidden(mask, centre + complex(-0.25 * turn, 0.4) * axis, (1.4 + 1.5j) * size)
    return HeadScene(photograph(image, rng, size), head, hidden)
