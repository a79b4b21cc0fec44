"""Trials of a tracker on drawn scenes of real faces. Each tells whether it ended right."""

import math
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from ..evaluation.sets import is_held_out, read_set
from ..files.pictures import read_picture
from ..person import EyePair, State, TrackResult
from ..settings import Settings
from ..tracking.tracker import EyeTracker
from .frames import show, wall, with_noise
from .scene import Card

Trial = Callable[[Settings, Card, Card, np.ndarray], bool]  # A user, another, and some clutter.


def _cut_out(
    card: Card,
    x: float,
    y: float,
    spacing: float,
    onto: np.ndarray | None = None,
    roll_deg: float = 0,
) -> tuple[np.ndarray, EyePair]:
    """Draw only the head of a card, without the corners of its picture."""
    image = wall() if onto is None else onto.copy()
    drawn, eyes = show(x, y, spacing, roll_deg, image.copy(), card)
    roll = math.radians(roll_deg)
    middle = x - 0.3 * spacing * math.sin(roll), y + 0.3 * spacing * math.cos(roll)
    outline = np.zeros(image.shape[:2], np.uint8)
    cv2.ellipse(outline, (middle, (2.5 * spacing, 3.3 * spacing), roll_deg), (255,), -1)
    return cv2.copyTo(drawn, outline, image), eyes


def _on(result: TrackResult, eyes: EyePair) -> bool:
    return result.eyes is not None and math.dist(result.eyes.center, eyes.center) < eyes.spacing / 2


def _run(settings: Settings, images: list[np.ndarray], fps: float = 30) -> list[TrackResult]:
    tracker, grain = EyeTracker(settings), with_noise(wall((640, 600)), 2, np.random.default_rng(0))
    noisy = (
        cv2.addWeighted(image, 1, grain[7 * at % 120 :][:480], 1, -150)
        for at, image in enumerate(images)
    )
    return [tracker.update(image, index / fps) for index, image in enumerate(noisy)]


def covered_eye(settings: Settings, user: Card, other: Card, clutter: np.ndarray) -> bool:
    """A piece of clutter is laid over one eye, and is not taken for it."""
    rng, (face, truth) = np.random.default_rng(int(clutter.sum())), show(card=user)
    x, y = np.add((truth.left, truth.right)[rng.integers(2)], rng.uniform(-8, 8, 2)).astype(int)
    covered = face.copy()
    covered[y - 25 : y + 25, x - 25 : x + 25] = cv2.resize(clutter, (100, 100))[25:75, 25:75]
    return _run(settings, [face] * 3 + [covered] * 3)[-1].state is not State.TRACKING


def passer_by(settings: Settings, user: Card, other: Card, clutter: np.ndarray) -> bool:
    """Somebody of the same size crosses in front. The user keeps an id that the other never has."""
    behind, eyes = _cut_out(user, 320, 220, 45)
    shots = [_cut_out(other, x, 225, 47, behind) for x in range(-60, 760, 10)]
    results = _run(settings, [image for image, _ in shots])
    stolen = any(
        result.track_id == 1 and _on(result, theirs) and not _on(result, eyes)
        for result, (_, theirs) in zip(results, shots, strict=True)
    )
    return not stolen and results[-1].track_id == 1 and _on(results[-1], eyes)


def swapped(settings: Settings, user: Card, other: Card, clutter: np.ndarray) -> bool:
    """The user leaves, another takes their place, and the user returns: two ids, each their own."""
    first, second = (_cut_out(card, 320, 220, 50)[0] for card in (user, other))
    back = _cut_out(user, 200, 260, 40, roll_deg=10)[0]
    results = _run(settings, [first] * 5 + [second] * 15 + [wall()] * 10 + [back] * 8, fps=15)
    ids = [
        {r.track_id for r in part if r.state is State.TRACKING}
        for part in (results[5:20], results[30:])
    ]
    return ids == [{2}, {1}]


def board(settings: Settings, user: Card, other: Card, clutter: np.ndarray) -> bool:
    """A board slides over the user. Half a second after they are hidden, they are LOST."""
    face, front = _cut_out(user, 320, 220, 50)[0], cv2.resize(clutter, (640, 480))
    edges = range(230, 385 + 15 * 5, 5)
    images = [np.hstack([front[:, 640 - edge :], face[:, edge:]]) for edge in edges]
    return _run(settings, images)[-1].track_id != 1


def jolt(settings: Settings, user: Card, other: Card, clutter: np.ndarray) -> bool:
    """With a bar over the eyes, the head jumps by most of a spacing. It is measured throughout."""
    images = [_cut_out(user, 320, 220, 50)[0]] * 3
    for x in (320, 320, 355, 355, 318, 318, 283, 283):
        image = _cut_out(user, x, 220, 50)[0]
        image[200:250, x - 60 : x + 60] = cv2.resize(clutter, (120, 50))
        images.append(image)
    return all(
        result.chosen and result.chosen.head.measured for result in _run(settings, images)[2:]
    )


def _found(settings: Settings, image: np.ndarray, eyes: EyePair) -> bool:
    return any(_on(result, eyes) for result in _run(settings, [image] * 30, fps=15))


def far(settings: Settings, user: Card, other: Card, clutter: np.ndarray) -> bool:
    """A person 3 m from a 60 degree webcam is found in 2 s."""
    return _found(settings, *_cut_out(user, 400, 180, 11.6))


def lying_down(settings: Settings, user: Card, other: Card, clutter: np.ndarray) -> bool:
    """A person on their side is found in 2 s."""
    return _found(settings, *_cut_out(user, 320, 220, 50, roll_deg=90))


def sunglasses(settings: Settings, user: Card, other: Card, clutter: np.ndarray) -> bool:
    """A person behind black lenses is followed within 2 s, and is never TRACKING."""
    image, eyes = _cut_out(user, 320, 220, 60)
    for eye in (eyes.left, eyes.right):
        cv2.ellipse(image, (eye, (50, 38), 0), (15, 15, 15), -1)
    results = _run(settings, [image] * 30, fps=15)
    return _on(results[-1], eyes) and all(each.state is not State.TRACKING for each in results)


def percent_right(
    trial: Trial, settings: Settings, cards: list[Card], clutter: list[np.ndarray]
) -> float:
    """Run a trial once for each piece of clutter, going round the cards."""
    count = len(cards)
    outcomes = [
        trial(settings, cards[at % count], cards[(at + count // 2) % count], piece)
        for at, piece in enumerate(clutter)
    ]
    return 100 * sum(outcomes) / len(outcomes)


def held_out_cards(data: Path) -> list[Card]:
    """Return 40 faces from the training sets that the shipped model was not trained on."""
    muct, lfw = (
        [*filter(is_held_out, read_set(data / "train" / name))] for name in ("muct", "lfw")
    )
    return [Card(read_picture(one.path).bgr(), one.faces[0].eyes) for one in muct[::3] + lfw[:20]]
