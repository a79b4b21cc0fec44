"""Fit every part of a model that the settings turn on."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ..models.model import Model
from ..parallel import in_parallel
from ..settings import DetectorSettings
from .chance import Rng
from .corpus import Corpus
from .fit_candidates import fit_pair_screen, fit_pit_filter
from .fit_labels import fit_labels
from .fit_pair import fit_pair
from .fit_pupil import fit_pupil

Branch = Callable[[Corpus, Rng, DetectorSettings, float], Model]


def _search(corpus: Corpus, rng: Rng, settings: DetectorSettings, effort: float) -> Model:
    """Fit the search's stages in order, each on what the one before lets through."""
    model = Model()
    if settings.pit_filter:
        model.networks["pit"] = fit_pit_filter(corpus, rng, settings, effort)
    if settings.pair_screen:
        pit_filter = model.networks.get("pit")
        model.networks["screen"] = fit_pair_screen(corpus, rng, settings, pit_filter, effort)
    fit_labels(corpus, rng, settings, model, effort)
    if settings.soft_terrain:
        fit_pair(corpus, rng, settings, model, effort)
    return model


def _pupils(corpus: Corpus, rng: Rng, settings: DetectorSettings, effort: float) -> Model:
    return Model({"pupil": fit_pupil(corpus, rng, effort)} if settings.refine_pupils else {})


def _run(
    folders: Sequence[Path], settings: DetectorSettings, effort: float, seed: int, branch: Branch
) -> Model:
    return branch(Corpus(folders), np.random.default_rng(seed), settings, effort)


def train(
    folders: Sequence[Path], settings: DetectorSettings, effort: float, seed: int, jobs: int
) -> Model:
    """Return a model fitted to labelled folders. The number of `jobs` does not change it."""
    model, branches = Model(), [_search, _pupils]
    for part in in_parallel(partial(_run, folders, settings, effort, seed), branches, jobs):
        model.networks.update(part.networks)
        model.mixtures.update(part.mixtures)
    return model
