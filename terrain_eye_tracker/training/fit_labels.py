"""Fit the papers' mixture on label numbers, and the check of what lies between the eyes."""

import numpy as np
from tqdm import trange

from ..detection.candidates import screened_pairs
from ..detection.judge import label_features
from ..image.pyramid import atlases
from ..models.mixture import Mixture
from ..models.model import Model
from ..settings import DetectorSettings
from ..terrain.labels import terrain_map
from .augment import background_scene, face_scene
from .chance import Rng, log_uniform
from .corpus import Corpus
from .mining import OFF_EYE, pose_errors, some

_ON_PUPIL = 0.12
_RIDGE = 0.3  # Added to each variance, so that a small set still gives an invertible covariance.
_SPACINGS = (40.0, 90.0)  # The papers' one smoothing length suits faces of about this size.


def fit_gaussians(classes: list[np.ndarray]) -> Mixture:
    """Return the maximum-likelihood Gaussian and prior of each class's (N, D) samples."""
    if min(map(len, classes)) < 2:
        raise ValueError("too few eyes were found at pits; add pictures or raise the effort")
    ridge = _RIDGE * np.eye(classes[0].shape[1])
    return Mixture(
        np.array([samples.mean(0) for samples in classes]),
        np.array([np.cov(samples.T) + ridge for samples in classes]),
        np.array([len(samples) for samples in classes]) / sum(map(len, classes)),
    )


def fit_labels(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, effort: float
) -> None:
    """Add the "labels" and "bridge" mixtures, from the pairs of pits that `settings` propose."""
    empty = np.empty((3, 0, 72), np.uint8)
    right, wrong = [empty], [empty]
    for _ in trange(max(100, round(12_000 * effort)), desc="labels", mininterval=2):
        spacing = log_uniform(rng, *_SPACINGS)
        if rng.random() < 0.8:
            grey, truth = face_scene(corpus, rng, spacing, 15)[:2]
        else:
            grey, truth = background_scene(corpus.background(rng), rng, 240), None
        for atlas in atlases(grey, 0.6 * spacing, 1.5 * spacing, settings.pyramid):
            pairs = screened_pairs(atlas, settings, model, -np.inf)
            errors = pose_errors(atlas.to_picture(pairs.points, pairs.levels[:, None]), truth)
            labels = terrain_map(atlas.grey, settings.smoothing_px)
            for pool, mask in ((right, errors < _ON_PUPIL), (wrong, errors > 2 * OFF_EYE)):
                if mask.any():
                    pool.append(label_features(labels, pairs.points[some(rng, mask, 8)]))
    (right_eyes, left_eyes, bridges), others = (np.concatenate(p, axis=1) for p in (right, wrong))
    model.mixtures["labels"] = fit_gaussians([left_eyes, right_eyes, np.concatenate(others[:2])])
    model.mixtures["bridge"] = fit_gaussians([bridges, others[2]])
