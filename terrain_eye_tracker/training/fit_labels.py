"""Fit the papers' mixture on label numbers, and the check of what lies between the eyes."""

import numpy as np
from tqdm import trange

from ..detection.pairs import screened_pairs
from ..detection.pits import likely_pits
from ..detection.published import label_features
from ..image.pyramid import atlases
from ..models.model import Model
from ..settings import DetectorSettings
from ..terrain.labels import terrain_map
from .augment import background_scene
from .chance import Rng, log_uniform
from .corpus import Corpus
from .gaussians import fit_gaussians
from .mining import OFF_EYE, pose_errors, some
from .scenes import face_scene

_ON_PUPIL = 0.12
_SPACINGS = (40.0, 90.0)  # The papers' one smoothing length suits faces of about this size.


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
            pairs = screened_pairs(
                atlas, likely_pits(atlas, settings, model), settings, model, -np.inf
            )
            errors = pose_errors(atlas.to_picture(pairs.points, pairs.levels[:, None]), truth)
            labels = terrain_map(atlas.grey, settings.smoothing_px)
            for pool, mask in ((right, errors < _ON_PUPIL), (wrong, errors > 2 * OFF_EYE)):
                if mask.any():
                    pool.append(label_features(labels, pairs.points[some(rng, mask, 8)]))
    (right_eyes, left_eyes, bridges), others = (np.concatenate(p, axis=1) for p in (right, wrong))
    model.mixtures["labels"] = fit_gaussians([left_eyes, right_eyes, np.concatenate(others[:2])])
    model.mixtures["bridge"] = fit_gaussians([bridges, others[2]])
