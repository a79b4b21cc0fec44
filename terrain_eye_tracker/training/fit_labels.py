"""Fit the papers' mixture on label numbers, and the check of what lies between the eyes."""

import math

import numpy as np
from tqdm import trange

from ..detection.pairs import screened_pairs
from ..detection.pits import likely_pits
from ..detection.published import label_features
from ..image.pyramid import atlases
from ..models.model import Model
from ..settings import DetectorSettings
from .augment import Staging, background_scene
from .chance import Rng, log_uniform
from .corpus import Corpus
from .gaussians import fit_gaussians
from .mining import OFF_EYE, pose_errors, some

_ON_PUPIL = 0.15
_SPACINGS = (45.0, 80.0)  # The papers' one smoothing length suits faces of about this size.
# Label numbers a patch: a pyramid level has few pixels on an eye, and the papers' scale has many.
_SAMPLES_ON_A_LEVEL, _SAMPLES = 72, 288
_FRONTAL = math.cos(math.radians(20))
_RIDGE = 0.03


def _plain_portrait(corpus: Corpus, rng: Rng, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Show a face as the papers' training set did: frontal, upright and with nothing added."""
    for _ in range(10):
        portrait = corpus.pupils.draw(rng)
        frontal = portrait.head is None or portrait.head.ahead_toward > _FRONTAL
        if frontal and not (portrait.glasses or min(portrait.lid_gaps) < 0.2):
            break
    (first, second), side = portrait.pose, round(3.2 * spacing)
    centre = (1.6 + 1.3j) * spacing
    stage = Staging.by_chance(rng, (first + second) / 2, second - first, centre, spacing, 10, 0.0)
    grey = stage.view(portrait.grey, (side, side)).astype(np.uint8)
    return grey, centre + np.array([-0.5, 0.5]) * stage.axis


def fit_labels(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, effort: float
) -> None:
    """Add the "labels" and "bridge" mixtures, from the pairs of pits that `settings` propose."""
    samples = _SAMPLES_ON_A_LEVEL if settings.pyramid else _SAMPLES
    empty = np.empty((3, 0, samples), np.uint8)
    right, wrong = [empty], [empty]
    for _ in trange(max(100, round(12_000 * effort)), desc="labels", mininterval=5):
        spacing = log_uniform(rng, *_SPACINGS)
        if rng.random() < 0.95:
            grey, truth = _plain_portrait(corpus, rng, spacing)
        else:
            grey, truth = background_scene(corpus.background(rng), rng, 240), None
        for atlas in atlases(grey, 0.45 * spacing, 1.5 * spacing, settings.pyramid):
            pits = likely_pits(atlas, settings, model)
            pairs = screened_pairs(atlas, pits, settings, model, -np.inf)
            errors = pose_errors(atlas.to_picture(pairs.points, pairs.levels[:, None]), truth)
            labels = atlas.labels(settings.smoothing_px)
            for pool, mask in ((right, errors < _ON_PUPIL), (wrong, errors > OFF_EYE)):
                if mask.any():
                    pool.append(label_features(labels, pairs.points[some(rng, mask, 8)], samples))
    (right_eyes, left_eyes, bridges), others = (np.concatenate(p, axis=1) for p in (right, wrong))
    eyes = [left_eyes, right_eyes, np.concatenate(others[:2])]
    model.mixtures["labels"] = fit_gaussians(eyes, ridge=_RIDGE)
    model.mixtures["bridge"] = fit_gaussians([bridges, others[2]], ridge=_RIDGE)
