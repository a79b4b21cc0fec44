"""Fit the embedding of soft terrain together with the mixture that reads it."""

import numpy as np

from ..detection import candidates
from ..detection.judge import EMBEDDING, FACE_SIDE, face_patches, judge_faces
from ..image.frame import Frame
from ..models.mixture import LEFT, NON_EYE, RIGHT, Mixture
from ..models.model import Model
from ..settings import DetectorSettings
from ..terrain.soft import soft_terrain
from .augment import face_scene
from .chance import Rng, log_uniform, scatter
from .corpus import Corpus
from .losses import Term, offset_error
from .mining import OFF_EYE, ON_EYE, pose_errors, pose_offsets, sightings
from .optimise import BATCH, Batches, descend, new_network, shuffled

_FACES_A_ROUND = 1500
_BLANK_EVERY = 60
_MINING_POINTS = (0.15, 0.35, 0.55, 0.75)  # Shares of training at which hard negatives are added.


class _MixtureLoss:
    """Minus the log posterior of each eye's class, with a weak pull toward that class's mean.

    The covariances stay the identity: the network's last layer absorbs any that they share.
    """

    def __init__(self) -> None:
        self.means = 1.5 * np.eye(3, EMBEDDING)

    def mixture(self) -> Mixture:
        return Mixture(self.means, np.stack([np.eye(EMBEDDING)] * 3), np.array([0.25, 0.25, 0.5]))

    def __call__(self, outputs: np.ndarray, targets: np.ndarray) -> Term:
        features = outputs[:, :-4].reshape(-1, EMBEDDING)
        known = np.repeat(~np.isnan(targets[:, :1]), 2, axis=0)
        classes = np.eye(3)[np.where(targets[:, :1] == 1, [RIGHT, LEFT], NON_EYE).ravel()]
        joint = self.mixture().log_joint(features)
        posterior = joint - np.logaddexp.reduce(joint, axis=1, keepdims=True)
        surplus = (np.exp(posterior) - classes) * known
        pull = 1e-4 * (features - classes @ self.means) * known
        by_features = (surplus @ self.means + pull).reshape(len(outputs), -1)
        by_means = surplus.T @ features - surplus.sum(0)[:, None] * self.means - classes.T @ pull
        self.means -= 2e-5 * by_means
        error, by_offsets = offset_error(outputs[:, -4:], targets[:, 1:], 0.25)
        wrong = -(posterior * classes * known).reshape(len(outputs), -1).sum(1)
        return wrong + error, np.hstack([by_features, by_offsets])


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
    found = [np.empty((0, FACE_SIDE, FACE_SIDE), np.uint8)]
    for grey, atlas, truth in sightings(corpus, rng, scenes, 0.4, "pair: mining"):
        frame = Frame(grey)
        poses = candidates.shortlist(atlas, settings, model, 10, -3.0 if trained else -5.0)[0]
        poses = _wrong(poses, truth)
        if trained and len(poses):
            aligned, odds = judge_faces(model, frame, poses)
            poses = _wrong(np.concatenate([poses[odds > -5], aligned[odds > -7]]), truth)
        if len(poses):
            found.append(face_patches(frame, poses))
    return np.concatenate(found)


def _faded(patches: np.ndarray, rng: Rng) -> np.ndarray:
    """Leave little or no contrast. Blanks have no pits to mine, yet a covered lens gives one."""
    contrast = rng.uniform(-0.01, 0.03, (len(patches), 1, 1)).clip(0)
    return (100 + contrast * patches).astype(np.uint8)


def _faces(corpus: Corpus, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Return patches of real faces, aligned well, badly or not at all, with their targets."""
    patches, targets = [], []
    for _ in range(_FACES_A_ROUND):
        grey, pose, covered, _ = face_scene(corpus, rng, log_uniform(rng, 11, 52), 25)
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


def fit_pair(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, effort: float
) -> None:
    """Add the "pair" network and the "soft" mixture to a model that has the cheap stages."""
    cells, steps, loss = (FACE_SIDE - 3) // 2, round(30_000 * effort), _MixtureLoss()
    layers = [(3, 2, 32), (3, 1, 48), (3, 2, 64)]
    network = new_network(rng, (cells, cells, 6), layers, [96, 2 * EMBEDDING + 4])
    model.networks["pair"] = network

    def batches() -> Batches:
        easy = _mine(corpus, rng, settings, model, round(25_000 * effort), trained=False)
        hard, done, due = easy[:1], 0.0, list(_MINING_POINTS)
        while True:
            if due and done > due[0] * steps:
                del due[0]
                model.mixtures["soft"] = loss.mixture()
                mined = _mine(corpus, rng, settings, model, round(25_000 * effort), trained=True)
                hard = np.concatenate([hard, mined])
            faces, targets = _faces(corpus, rng)
            from_hard = min(len(faces) // 2, len(hard) // 6)
            wrong = np.concatenate(
                [rng.choice(hard, from_hard), rng.choice(easy, len(faces) - from_hard)]
            )
            wrong[::2] = wrong[::2, :, ::-1]
            wrong[::_BLANK_EVERY] = _faded(wrong[::_BLANK_EVERY], rng)
            targets = np.vstack([targets, np.tile([0, *[np.nan] * 4], (len(wrong), 1))])
            done += len(targets) / BATCH
            for patches, answers in shuffled(rng, np.concatenate([faces, wrong]), targets):
                parts = np.array_split(patches, max(1, len(patches) // 32))
                yield np.concatenate([soft_terrain(part) for part in parts]), answers

    descend(network, batches(), loss, steps, "pair")
    model.mixtures["soft"] = loss.mixture()
