"""Fit the network that reads a head's pose, and the mixture that knows a head."""

import cmath
import math

import numpy as np
from torch import Tensor

from ..detection.heads import screened_heads
from ..detection.pits import likely_pits
from ..face.head import HEAD_GRID, HEAD_OUTPUTS, head_patch, look_at_heads
from ..face.head_pose import HeadPose
from ..image.frame import Frame
from ..models.model import Model
from ..models.network import OFFSET_UNIT
from ..settings import DetectorSettings
from ..terrain.soft import standardise
from .chance import Rng, log_uniform
from .corpus import Corpus
from .gaussians import fit_gaussians
from .losses import clustered, cross_entropy, distance
from .mining import ALL_HIDDEN, HALF_HIDDEN, Clutter, sightings
from .optimise import (
    BATCH,
    Batches,
    Course,
    Targets,
    Trainable,
    descend,
    new_network,
    shuffled,
    stacked,
)
from .scenes import head_scene

_STEPS, _HEADS_A_ROUND = 30_000, 1500
_SLIPS = (0.04, 0.08, 0.25)  # Spread of the start, in head sizes.
_ON_HEAD, _OFF_HEAD = 0.6, 1.1
_MINING_POINTS = (0.12, 0.25, 0.4, 0.55, 0.7, 0.82)  # Shares of training at which to mine.
_BLANK_EVERY = 40


def _loss(out: dict[str, Tensor], wanted: dict[str, Tensor]) -> Tensor:
    return (
        0.5 * distance(out["shift"], wanted["shift"], 2)
        + 0.7 * distance(out["zoom"], wanted["zoom"], 1)
        + 7 * distance(out["ahead"], wanted["ahead"], 3, smoothing=0.02)
        + 5 * distance(out["up"], wanted["up"], 3, smoothing=0.02)
        + 1.5 * cross_entropy(out["odds"], wanted["odds"])
        + 1.5 * clustered(out["embedding"], wanted["odds"])
    )


def _answer(head: HeadPose, start: HeadPose, hidden: float) -> dict[str, object]:
    """Return what the network should say of `head` when it looks from `start`."""
    shift = (head.centre - start.centre) / start.axis
    if hidden > ALL_HIDDEN or abs(shift) > _OFF_HEAD:
        return {"odds": (0,)}
    if hidden > HALF_HIDDEN or abs(shift) > 0.8:
        return {}
    seen = head.moved(shift, 1 / start.axis)
    return {
        "odds": (1 if abs(shift) < _ON_HEAD else math.nan,),
        "shift": (shift.real / OFFSET_UNIT, shift.imag / OFFSET_UNIT),
        "zoom": (math.log(seen.size) / OFFSET_UNIT,),
        "ahead": (seen.ahead.real, seen.ahead.imag, seen.ahead_toward),
        "up": (seen.up.real, seen.up.imag, seen.up_toward),
    }


def _heads(
    corpus: Corpus, rng: Rng, count: int
) -> tuple[list[np.ndarray], list[dict[str, object]]]:
    """Return patches of heads, aligned well, badly or not at all, with their answers."""
    patches, answers = [], []
    for _ in range(count):
        grey, head, hidden = head_scene(corpus, rng, log_uniform(rng, 9.5, 44), 25)
        frame = Frame(grey)
        for slip in _SLIPS:
            x, y, zoom, turn = rng.normal(0, slip, 4).tolist()
            shift = complex(x, y)
            if slip == _SLIPS[-1] and rng.random() < 0.1:
                shift = cmath.rect(rng.uniform(_OFF_HEAD, 1.6), rng.uniform(0, math.tau))
            change = cmath.exp(complex(0.9 * zoom, 1.3 * turn))
            start = head.moved(head.centre + shift * head.axis, change)
            if answer := _answer(head, start, hidden):
                patches.append(head_patch(frame, start))
                answers.append(answer)
    return patches, answers


def _mine(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, scenes: int, trained: bool
) -> np.ndarray:
    """Return patches of clutter: those the screen likes, or those the head network likes too."""
    found = [np.zeros((HEAD_GRID.height, HEAD_GRID.width), np.uint8)]
    for grey, atlas, _ in sightings(corpus, rng, scenes, 0.0, "head: mining"):
        pits, frame = likely_pits(atlas, settings, model), Frame(grey)
        poses = screened_heads(
            atlas, pits, model.networks["head_screen"], -2.5 if trained else -6.0
        )
        starts = [HeadPose.facing(pose) for pose in poses.points.tolist()]
        if not trained:  # A tracker can be left looking anywhere.
            anywhere = complex(*rng.uniform(0, len(grey), 2))
            starts += [HeadPose(anywhere, log_uniform(rng, 10, 80)) for _ in range(2)]
            found += [head_patch(frame, start) for start in starts]
        for _ in range(3 if trained else 0):  # Each look moves to where it sees the most of a head.
            looks = look_at_heads(model, frame, starts) if starts else []
            liked = [
                (start, look) for start, look in zip(starts, looks, strict=True) if look.odds > -4
            ]
            found += [head_patch(frame, start) for start, look in liked if look.odds > -3]
            starts = [look.pose for _, look in liked]
    return np.array(found)


def _round(corpus: Corpus, rng: Rng, count: int, clutter: Clutter) -> tuple[np.ndarray, Targets]:
    """Return patches of `count` heads and of as many pieces of clutter."""
    patches, answers = _heads(corpus, rng, count)
    wrong = clutter.draw(rng, count, min(2 * count // 3, len(clutter.hard) // 4), _BLANK_EVERY)
    answers += [{"odds": (0,)}] * len(wrong)
    return standardise([*patches, *wrong]), stacked(answers, HEAD_OUTPUTS)


def fit_head(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, course: Course
) -> None:
    """Train the model's "head" network, or a new one, and fit the "head" mixture to it."""
    shape, steps = (HEAD_GRID.height, HEAD_GRID.width, 1), course.of(_STEPS)
    layers = [(5, 2, 16), (4, 2, 32), (3, 1, 48), (4, 2, 80)]
    start = model.networks.get("head") or new_network(rng, shape, layers, [128, 96], HEAD_OUTPUTS)
    module = Trainable(start)

    def mine(trained: bool) -> np.ndarray:
        so_far = Model(model.networks | {"head": module.export()})
        return _mine(corpus, rng, settings, so_far, course.of(7000 if trained else 5000), trained)

    clutter = Clutter(mine, _MINING_POINTS)

    def batches() -> Batches:
        done = 0.0
        while True:
            clutter.keep_up(done / steps)
            count = min(_HEADS_A_ROUND, BATCH * steps)
            patches, targets = _round(corpus, rng, count, clutter)
            done += len(patches) / BATCH
            yield from shuffled(rng, patches, targets)

    network = model.networks["head"] = descend(
        module, batches(), _loss, steps, "head", course.gentle
    )
    if not course.gentle:
        patches, targets = _round(corpus, rng, 4 * _HEADS_A_ROUND, clutter)
        features = np.concatenate(
            [network(part)["embedding"] for part in np.array_split(patches, 500)]
        )
        is_head = targets["odds"][:, 0]
        model.mixtures["head"] = fit_gaussians(
            [features[is_head == 1], features[is_head == 0]], 0.002
        )
