"""Fit the search's cheap stages: the pit filter, the pair screen and the head screen."""

from collections import defaultdict

import numpy as np
from torch import Tensor

from ..detection import heads, pairs, pits
from ..detection.candidates import relief_input
from ..models.model import Model
from ..models.network import Network
from ..settings import DetectorSettings
from .chance import Rng
from .corpus import Corpus
from .losses import cross_entropy, distance
from .mining import OFF_EYE, ON_EYE, pose_errors, pose_offsets, sightings, some
from .optimise import BATCH, Batches, Course, Trainable, descend, new_network

# In a level's pixels: the eye spacings at which a pit counts as an eye, the head sizes at which it
# counts as on a head, and those beyond which it is surely on the wrong level.
_EYE_SIZES, _HEAD_SIZES, _HEAD_SIZES_AT_ALL = (8.8, 14.6), (8.5, 17.0), (6.0, 25.0)
_ON_HEAD = 0.8  # In head sizes.
# What a mirror makes of each output.
_MIRRORS = {
    "offset": np.diag([-1, 1]),
    "offsets": np.array([[0, 0, -1, 0], [0, 0, 0, 1], [-1, 0, 0, 0], [0, 1, 0, 0]]),
    "shift": np.diag([-1, 1]),
    "zoom": np.eye(1),
}


def _loss(out: dict[str, Tensor], wanted: dict[str, Tensor]) -> Tensor:
    total = cross_entropy(out["odds"], wanted["odds"])
    for name in sorted(wanted.keys() - {"odds"}):
        total = total + 0.15 * distance(out[name], wanted[name], 1, smoothing=0.2)
    return total


class _Examples:
    """Relief patches of right answers with their targets, and of wrong ones."""

    def __init__(self) -> None:
        self._right: list[np.ndarray] = []
        self._targets: dict[str, list[np.ndarray]] = defaultdict(list)
        self.wrong: list[np.ndarray] = []

    def add_right(self, patches: np.ndarray, **targets: np.ndarray) -> None:
        self._right.append(patches)
        for name, values in targets.items():
            self._targets[name].append(values)

    def _batches(self, rng: Rng, shape: tuple[int, int]) -> Batches:
        """Yield batches that are one quarter right, every second one mirrored."""
        right, wrong = np.concatenate(self._right), np.concatenate(self.wrong)
        known = {name: np.concatenate(parts) for name, parts in self._targets.items()}
        while True:
            pick = rng.integers(len(right), size=BATCH)
            patches = np.concatenate([right[pick], wrong[rng.integers(len(wrong), size=3 * BATCH)]])
            patches = patches.reshape(-1, *shape)
            patches[::2] = patches[::2, :, ::-1]
            targets = {"odds": (np.arange(len(patches)) < BATCH)[:, None]}
            for name, values in known.items():
                chosen = values[pick]
                chosen[::2] = chosen[::2] @ _MIRRORS[name]
                targets[name] = np.pad(chosen, ((0, 3 * BATCH), (0, 0)), constant_values=np.nan)
            yield relief_input(patches), targets

    def fit(
        self, model: Model, name: str, new: Network, rng: Rng, course: Course, steps: int
    ) -> None:
        """Train the model's network of this name, or else `new`."""
        if not (self._right and self.wrong):
            raise ValueError(f"too few examples for the {name} network; raise the effort")
        module, batches = Trainable(model.networks.get(name, new)), self._batches(rng, new.shape)
        model.networks[name] = descend(
            module, batches, _loss, course.of(steps), name, course.gentle
        )


def fit_pit_filter(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, course: Course
) -> None:
    """Learn which pits are the nearest to an eye of the level's size, and where that eye is."""
    examples = _Examples()
    for _, atlas, pose in sightings(corpus, rng, course.of(240_000), 0.95, "pit: mining"):
        points, levels, _ = pits.pits_of(atlas, settings)
        wrong = np.ones(len(points), bool)
        if pose is not None and len(points):
            places, steps = atlas.to_picture(points, levels), atlas.steps[levels]
            spacing = abs(pose[1] - pose[0])
            for eye in pose:
                error = np.abs(places - eye) / spacing
                wrong &= error > OFF_EYE
                error[~_between(spacing / steps, _EYE_SIZES)] = np.inf
                right = np.flatnonzero(error <= min(ON_EYE, error.min() + 0.05))
                offsets = (eye - places[right]) / steps[right] / pits.PIT_REACH
                examples.add_right(
                    pits.pit_patches(atlas, points[right]), offset=offsets[:, None].view(float)
                )
        examples.wrong.append(
            pits.pit_patches(atlas, points[some(rng, wrong, 100 if pose is None else 4)])
        )
    new = new_network(rng, (pits.PIT_SIDE, pits.PIT_SIDE, 1), [], [64, 32], pits.PIT_OUTPUTS)
    examples.fit(model, "pit", new, rng, course, 70_000)


def fit_pair_screen(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, course: Course
) -> None:
    """Learn which pairs of pits are a face, and how to align them."""
    examples, side = _Examples(), pairs.SCREEN_GRID.width
    for _, atlas, pose in sightings(corpus, rng, course.of(240_000), 0.92, "screen: mining"):
        points, levels, _ = pairs.pairs_of(
            atlas, pits.likely_pits(atlas, settings, model), settings
        )
        poses = atlas.to_picture(points, levels[:, None])
        errors = pose_errors(poses, pose)
        right = some(rng, errors < ON_EYE, 3)
        wrong = some(rng, errors > OFF_EYE, 80 if pose is None else 3)
        if pose is not None and len(right):
            examples.add_right(
                pairs.screen_patches(atlas, points[right]), offsets=pose_offsets(poses[right], pose)
            )
        if len(wrong):
            examples.wrong.append(pairs.screen_patches(atlas, points[wrong]))
    new = new_network(rng, (side, side, 1), [], [96, 48], pairs.SCREEN_OUTPUTS)
    examples.fit(model, "screen", new, rng, course, 50_000)


def fit_head_screen(
    corpus: Corpus, rng: Rng, settings: DetectorSettings, model: Model, course: Course
) -> None:
    """Learn which pits lie on a head of the level's size, and where that head is."""
    examples, side = _Examples(), heads.HEAD_SCREEN_GRID.width
    scenes = sightings(corpus, rng, course.of(130_000), 0.88, "head_screen: mining", heads=True)
    for _, atlas, pose in scenes:
        points, levels, _ = heads.pits_to_screen(atlas, pits.likely_pits(atlas, settings, model))
        wrong = np.ones(len(points), bool)
        if pose is not None:
            steps, size = atlas.steps[levels], abs(pose[1] - pose[0])
            shifts = pose.mean() - atlas.to_picture(points, levels)
            on_head = np.abs(shifts + 0.15j * size) < _ON_HEAD * size
            wrong = on_head & ~_between(size / steps, _HEAD_SIZES_AT_ALL)
            if len(right := some(rng, on_head & _between(size / steps, _HEAD_SIZES), 3)):
                usual = heads.USUAL_SIZE * steps[right, None]
                examples.add_right(
                    heads.head_screen_patches(atlas, points[right]),
                    shift=(shifts[right, None] / usual / heads.SCREEN_UNIT).view(float),
                    zoom=np.log(size / usual) / heads.SCREEN_UNIT,
                )
        if wrong.any():
            examples.wrong.append(heads.head_screen_patches(atlas, points[wrong]))
    layers = [(5, 2, 16), (3, 2, 32)]
    new = new_network(rng, (side, side, 1), layers, [64], heads.HEAD_SCREEN_OUTPUTS)
    examples.fit(model, "head_screen", new, rng, course, 10_000)


def _between(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    return (values >= limits[0]) & (values <= limits[1])
