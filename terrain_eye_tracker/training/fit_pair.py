"""Fit the embedding of soft terrain together with the mixture that reads it."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from ..detection.judge import FACE_SIDE, PAIR_OUTPUTS, face_patches, judge_faces
from ..detection.pits import likely_pits
from ..detection.search import shortlist
from ..image.frame import Frame
from ..models.mixture import LEFT, NON_EYE, RIGHT, Mixture
from ..models.model import Model
from ..settings import DetectorSettings
from ..terrain.soft import soft_terrain
from .chance import Rng, log_uniform, scatter
from .corpus import Corpus
from .gaussians import fit_gaussians
from .losses import distance
from .mining import OFF_EYE, ON_EYE, Clutter, pose_errors, pose_offsets, sightings
from .optimise import BATCH, Batches, Course, Targets, Trainable, descend, new_network, shuffled
from .scenes import face_scene

_STEPS, _FACES_A_ROUND, _SCENES_MINED = 30_000, 1500, 25_000
_BLANK_EVERY = 60
_MORE_CLUTTER = 40  # A search meets this many times more clutter for each face than training does.
_MINING_POINTS = (0.15, 0.35, 0.55, 0.75)  # Shares of training at which hard negatives are added.
_EMBEDDING = PAIR_OUTPUTS["embedding"] // 2
# A new embedding is drawn to these round Gaussians. Their true shapes are fitted afterwards.
_ROUND = Mixture(
    3 * np.eye(3, _EMBEDDING), np.stack([np.eye(_EMBEDDING)] * 3), np.array([0.25, 0.25, 0.5])
)


def _loss(mixture: Mixture, out: dict[str, Tensor], wanted: dict[str, Tensor]) -> Tensor:
    """Minus the log posterior of each eye's class, with a weak pull toward that class's mean."""
    features, is_pair = out["embedding"].reshape(-1, 1, _EMBEDDING), wanted["is_pair"]
    means, covariances, priors = (
        features.new_tensor(each) for each in (mixture.means, mixture.covariances, mixture.priors)
    )
    joint = (
        torch.distributions.MultivariateNormal(means, covariances).log_prob(features) + priors.log()
    )
    classes = (
        torch.where(is_pair == 1, is_pair.new_tensor([RIGHT, LEFT]), NON_EYE).long().view(-1, 1)
    )
    losses = -(joint.log_softmax(1) + 1e-4 * joint).gather(1, classes).view(-1, 2)
    choice = (losses * ~is_pair.isnan()).sum() / len(losses)
    return choice + 0.25 * distance(out["offsets"], wanted["offsets"], 1, smoothing=0.2)


def _wrong(poses: np.ndarray, truth: np.ndarray | None) -> np.ndarray:
    """Return the poses that are surely wrong: beside a labelled face there may be another."""
    if truth is None:
        return poses
    on_face = np.abs(((poses.mean(1) - truth.mean()) / (truth[1] - truth[0])) - 0.4j) < 1.1
    return poses[on_face & (pose_errors(poses, truth) > OFF_EYE)]


def _mine(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, scenes: int, trained: bool
) -> np.ndarray:
    """Return patches of wrong pairs: those the screen likes, or those the mixture likes too."""
    found = [np.zeros((1, FACE_SIDE, FACE_SIDE), np.uint8)]
    for grey, atlas, truth in sightings(corpus, rng, scenes, 0.4, "pair: mining"):
        frame = Frame(grey)
        poses = shortlist(
            atlas,
            likely_pits(atlas, settings, model),
            settings,
            model,
            10,
            -3.0 if trained else -5.0,
        )[0]
        poses = _wrong(poses, truth)
        if trained and len(poses):
            aligned, odds = judge_faces(model, frame, poses)
            poses = _wrong(np.concatenate([poses[odds > -5], aligned[odds > -7]]), truth)
        if len(poses):
            found.append(face_patches(frame, poses))
    return np.concatenate(found)


def _faces(corpus: Corpus, rng: Rng, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return patches of real faces, aligned well, badly or not at all, with their targets."""
    patches, targets = [], []
    for _ in range(count):
        scene = face_scene(corpus, rng, log_uniform(rng, 11, 52), 25)
        grey, pose, covered = scene.grey, scene.pose, scene.seen == 0
        if all(covered):
            continue
        size = np.array([[0.02], [0.04], [0.07], [0.1], [rng.choice((0.12, 0.3))]])
        slips = size * (0.8 * scatter(rng, 5, 1) + scatter(rng, 5, 2) * np.minimum(0.8, 0.1 / size))
        poses = pose + slips * (pose[1] - pose[0])
        errors = pose_errors(poses, pose)[:, None]
        right = np.where(errors < ON_EYE, np.nan if any(covered) else 1, np.nan)
        right[errors > OFF_EYE] = 0
        offsets = np.where(errors < OFF_EYE, pose_offsets(poses, pose), np.nan)
        patches.append(face_patches(Frame(grey), poses))
        targets.append(np.hstack([right, offsets]))
    return np.concatenate(patches), np.concatenate(targets)


def _round(corpus: Corpus, rng: Rng, count: int, clutter: Clutter) -> tuple[np.ndarray, Targets]:
    """Return patches of `count` faces, and as many patches of clutter."""
    faces, targets = _faces(corpus, rng, count)
    from_hard = min(len(faces) // 2, len(clutter.hard) // 6)
    wrong = clutter.draw(rng, len(faces), from_hard, _BLANK_EVERY)
    targets = np.vstack([targets, np.tile([0, *[np.nan] * 4], (len(wrong), 1))])
    return np.concatenate([faces, wrong]), {"is_pair": targets[:, :1], "offsets": targets[:, 1:]}


def _terrain(patches: np.ndarray) -> np.ndarray:
    parts = np.array_split(patches, max(1, len(patches) // 32))
    return np.concatenate([soft_terrain(part) for part in parts])


def _fit_mixture(corpus: Corpus, rng: Rng, model: Model, clutter: Clutter) -> Mixture:
    """Return the Gaussians of left eyes, right eyes and clutter in the model's embedding."""
    patches, targets = _round(corpus, rng, _FACES_A_ROUND, clutter)
    parts = np.array_split(patches, len(patches) // 32)
    features = np.concatenate(
        [model.networks["pair"](soft_terrain(part))["embedding"] for part in parts]
    )
    eyes, is_pair = features.reshape(-1, 2, _EMBEDDING), targets["is_pair"][:, 0]
    others = eyes[is_pair == 0].reshape(-1, _EMBEDDING)
    return fit_gaussians(
        [eyes[is_pair == 1, 1], eyes[is_pair == 1, 0], others],
        refused=0.0005,
        others_weight=_MORE_CLUTTER,
    )


def fit_pair(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, course: Course
) -> None:
    """Train the model's "pair" network, or a new one, and fit the "soft" mixture to it."""
    cells, steps, scenes = (FACE_SIDE - 3) // 2, course.of(_STEPS), course.of(_SCENES_MINED)
    layers = [(3, 2, 32), (3, 1, 48), (3, 2, 64)]
    start = model.networks.get("pair") or new_network(
        rng, (cells, cells, 6), layers, [96], PAIR_OUTPUTS
    )
    module, mixture = Trainable(start), model.mixtures.get("soft", _ROUND)

    def mine(trained: bool) -> np.ndarray:
        so_far = Model({"pair": module.export()}, {"soft": mixture}).over(model)
        return _mine(corpus, rng, settings, so_far, scenes, trained)

    clutter = Clutter(mine, _MINING_POINTS)

    def batches() -> Batches:
        done = 0.0
        while True:
            clutter.keep_up(done / steps)
            count = min(_FACES_A_ROUND, 30 * steps)
            patches, targets = _round(corpus, rng, count, clutter)
            done += len(patches) / BATCH
            for some, answers in shuffled(rng, patches, targets):
                yield _terrain(some), answers

    loss = partial(_loss, mixture)
    model.networks["pair"] = descend(module, batches(), loss, steps, "pair", course.gentle)
    if not course.gentle:
        model.mixtures["soft"] = _fit_mixture(corpus, rng, model, clutter)
