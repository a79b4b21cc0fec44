"""Fit the network that reads pupils, lids and gaze, and the mixture that knows an eye."""

import math

import numpy as np
from torch import Tensor

from ..face.eyes import DIRECTION_UNIT, EYE_GRID, EYE_OUTPUTS, LID_UNIT, eye_patch
from ..image.frame import Frame
from ..models.model import Model
from ..models.network import OFFSET_UNIT
from ..terrain.pits import find_pits
from ..terrain.soft import standardise
from ..terrain.surface import smooth
from .augment import background_scene
from .chance import Rng, log_uniform, scatter
from .corpus import Corpus
from .gaussians import fit_gaussians
from .losses import clustered, cross_entropy, distance, located
from .optimise import Batches, Course, Targets, Trainable, descend, new_network, shuffled
from .scenes import EyeScene, eye_scene

CLOSED_BELOW, OPEN_ABOVE = 0.06, 0.13  # Lid gap over eye width. A smile narrows eyes to between.
_STEPS, _FACES_A_ROUND = 60_000, 2000
_SLIPS = np.array([[0.02], [0.032], [0.045], [0.065], [0.1]])  # Spread of the start, in spacings.
_OFF_EYE = 0.27
_EACH_EYE = ("offsets", "seen", "closed", "lid_gap")
_SPLICED = 0.04


def _loss(out: dict[str, Tensor], wanted: dict[str, Tensor]) -> Tensor:
    return (
        1.6 * located(out["offsets"], out["spread"], wanted["offsets"])
        + 0.7 * cross_entropy(out["seen"], wanted["seen"])
        + 0.7 * clustered(out["embedding"], wanted["seen"])
        + 0.6 * cross_entropy(out["closed"], wanted["closed"])
        + 0.3 * distance(out["lid_gap"], wanted["lid_gap"], 1)
        + 2.0 * distance(out["gaze"], wanted["gaze"], 2)
        + 0.1 * located(out["gaze"].detach(), out["gaze_spread"], wanted["gaze"])
        + 0.4 * distance(out["ahead"], wanted["ahead"], 2)
    )


def _face(corpus: Corpus, rng: Rng) -> tuple[EyeScene, np.ndarray]:
    """Return a scene, and (N, 2) starts on or near its eyes."""
    chance = rng.random()
    pool = corpus.gazes if chance < 0.2 else corpus.rough_eyes if chance < 0.25 else corpus.pupils
    spacing = log_uniform(rng, 13, 36) if rng.random() < 0.38 else log_uniform(rng, 36, 76)
    scene = eye_scene(corpus, (pool or corpus.pupils).draw(rng), rng, spacing, 10, whole=False)
    slips = _SLIPS * 0.75 * (scatter(rng, len(_SLIPS), 1) + scatter(rng, len(_SLIPS), 2))
    if rng.random() < 0.4:  # On the brows, the rims or the cheeks.
        stray = complex(
            rng.normal(0, 0.15), rng.uniform(_OFF_EYE, 0.5) * (-1, -1, 1)[rng.integers(3)]
        )
        slips = np.vstack([slips, stray * np.array([(1, 1), (0, 1), (1, 0)])[rng.integers(3)]])
    return scene, scene.pose + slips * (scene.pose[1] - scene.pose[0])


def _background(corpus: Corpus, rng: Rng) -> tuple[EyeScene, np.ndarray]:
    """Return a scene with no eyes, and starts that mostly have an eye on one of its pits."""
    grey, spacing = background_scene(corpus.background(rng), rng, 160), log_uniform(rng, 14, 70)
    columns, rows = find_pits(smooth(grey, 0.06 * spacing), 2)
    points = np.array(
        [*rng.permutation(columns + 1j * rows)[:10], *(80 + 80j + 30 * scatter(rng, 2))]
    )
    starts = points[:, None] + spacing * (np.array([0, 1]) - rng.integers(2))
    unknown = complex(math.nan)
    return EyeScene(grey, starts[0], False, np.zeros(2), np.zeros(2), unknown, unknown), starts


def samples(corpus: Corpus, rng: Rng, faces: int) -> tuple[np.ndarray, Targets]:
    """Return patches, and what the network should say of each."""
    shots = [_face(corpus, rng) for _ in range(faces)]
    shots += [_background(corpus, rng) for _ in range(faces // 30)]
    patches = []
    for scene, some in shots:
        frame = Frame(scene.grey)
        patches += [eye_patch(frame, start) for start in some.tolist()]
    starts = np.concatenate([some for _, some in shots])
    pose, precise, seen, gaps, gaze, ahead = (
        np.repeat([getattr(scene, name) for scene, _ in shots], [len(s) for _, s in shots], 0)
        for name in EyeScene._fields[1:]
    )
    axes = starts[:, 1:] - starts[:, :1]
    offsets = (pose - starts) / axes
    seen[np.abs(offsets.imag) > _OFF_EYE] = 0
    shown = np.where(seen == 1, 1, np.nan)
    closed = np.where(gaps < CLOSED_BELOW, 1, np.where(gaps < OPEN_ABOVE, np.nan, 0))
    to_patch = np.abs(axes) / axes / DIRECTION_UNIT * shown.prod(1, keepdims=True)
    targets = {
        "offsets": (offsets * np.where(precise[:, None], shown, np.nan) / OFFSET_UNIT).view(float),
        "seen": seen,
        "closed": closed * shown,
        "lid_gap": gaps * shown / LID_UNIT,
        "gaze": (gaze[:, None] * to_patch).view(float),
        "ahead": (ahead[:, None] * to_patch).view(float),
    }
    return _spliced(standardise(patches), targets, rng), targets


def _spliced(patches: np.ndarray, targets: Targets, rng: Rng) -> np.ndarray:
    """Give some patches another's second eye, since real pictures seldom show a wink."""
    into, source = rng.integers(len(patches), size=(2, round(_SPLICED * len(patches))))
    fade = np.clip((np.arange(EYE_GRID.width) - EYE_GRID.width / 2) / 10 + 0.5, 0, 1)
    patches[into] += fade * (patches[source] - patches[into])
    for name, values in targets.items():
        if name in _EACH_EYE:
            half = values.shape[1] // 2
            values[into, half:] = values[source, half:]
        else:
            values[into] = np.nan
    return patches


def fit_eyes(corpus: Corpus, rng: Rng, model: Model, course: Course) -> None:
    """Train the model's "eyes" network, or a new one, and fit the "eye" mixture to it."""

    def batches() -> Batches:
        while True:
            yield from shuffled(rng, *samples(corpus, rng, min(_FACES_A_ROUND, 60 * steps)))

    steps, shape = course.of(_STEPS), (EYE_GRID.height, EYE_GRID.width, 1)
    layers = [(4, 2, 16), (3, 2, 32), (3, 2, 48)]
    start = model.networks.get("eyes") or new_network(rng, shape, layers, [96, 96], EYE_OUTPUTS)
    network = descend(Trainable(start), batches(), _loss, steps, "eyes", course.gentle)
    model.networks["eyes"] = network
    if not course.gentle:
        patches, targets = samples(corpus, rng, 3 * _FACES_A_ROUND)
        features = np.concatenate(
            [network(part)["embedding"] for part in np.array_split(patches, 200)]
        )
        features, seen = features.reshape(2 * len(patches), -1), targets["seen"].ravel()
        model.mixtures["eye"] = fit_gaussians([features[seen == 1], features[seen == 0]], 0.002)
