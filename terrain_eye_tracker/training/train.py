"""Fit every part of a model that the settings turn on."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..evaluation.labels import LabelError
from ..models.model import Model, model_for
from ..parallel import in_parallel
from ..settings import DetectorSettings
from .chance import Rng
from .corpus import Corpus
from .fit_candidates import fit_head_screen, fit_pair_screen, fit_pit_filter
from .fit_eyes import fit_eyes
from .fit_head import fit_head
from .fit_labels import fit_labels
from .fit_pair import fit_pair
from .optimise import Course

GENTLE_EFFORT = 0.012  # Of a full course: enough for a few dozen pictures, in about two minutes.
_LEAST_BACKGROUNDS = 10  # With fewer, the search would learn that anything may be a face.
Branch = Callable[[Corpus, Rng, DetectorSettings, Model, Course], None]


class Recipe(NamedTuple):
    """What to train on, and how. The eyes marked in `rough` folders are not on the pupils."""

    folders: Sequence[Path]
    rough: Sequence[Path]
    settings: DetectorSettings
    effort: float = 1.0
    seed: int = 0
    from_scratch: bool = False


def _search(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, course: Course
) -> None:
    """Fit the search's stages in order, each on what the one before lets through."""
    enough_clutter = len(corpus.backgrounds) >= _LEAST_BACKGROUNDS
    if not (corpus.backgrounds or course.gentle):
        raise LabelError("training from scratch also needs pictures with no face")
    if enough_clutter or not course.gentle:
        if settings.pit_filter:
            fit_pit_filter(corpus, rng, settings, model, course)
        if settings.pair_screen:
            fit_pair_screen(corpus, rng, settings, model, course)
        if not course.gentle:
            fit_labels(corpus, rng, settings, model, course.effort)
        if settings.soft_terrain:
            fit_pair(corpus, rng, settings, model, course)
    if corpus.heads and settings.soft_terrain and settings.pit_filter:
        if enough_clutter or not course.gentle:
            fit_head_screen(corpus, rng, settings, model, course)
        fit_head(corpus, rng, settings, model, course)


def _eyes(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, course: Course
) -> None:
    if settings.refine_pupils:
        fit_eyes(corpus, rng, model, course)


def _run(recipe: Recipe, branch: Branch) -> Model:
    """Return the parts that one branch trained."""
    start = Model() if recipe.from_scratch else model_for(recipe.settings)
    effort = recipe.effort * (1 if recipe.from_scratch else GENTLE_EFFORT)
    model, corpus = start.over(Model()), Corpus(recipe.folders, recipe.rough, recipe.settings)
    course = Course(effort, gentle=not recipe.from_scratch)
    branch(corpus, np.random.default_rng(recipe.seed), recipe.settings, model, course)
    return Model(
        {
            name: part
            for name, part in model.networks.items()
            if part is not start.networks.get(name)
        },
        {
            name: part
            for name, part in model.mixtures.items()
            if part is not start.mixtures.get(name)
        },
    )


def train(recipe: Recipe, jobs: int) -> Model:
    """Return a model fitted to labelled folders. The number of `jobs` does not change it.

    Unless it is from scratch, it starts from the settings' model and keeps what that knows.
    """
    model = Model() if recipe.from_scratch else model_for(recipe.settings)
    for part in in_parallel(partial(_run, recipe), [_search, _eyes], jobs):
        model = part.over(model)
    return model
