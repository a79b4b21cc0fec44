"""Fit the network that finds the pupil and tells open, closed and hidden eyes apart."""

import numpy as np

from ..detection.candidates import OFFSET_UNIT
from ..face.pupils import PUPIL_GRID
from ..image.frame import Frame
from ..models.network import Network
from ..terrain.pits import find_pits
from ..terrain.soft import standardise
from ..terrain.surface import smooth
from .augment import background_scene, face_scene
from .chance import Rng, log_uniform, scatter
from .corpus import Corpus
from .losses import Term, cross_entropy, located
from .mining import pose_offsets
from .optimise import Batches, descend, new_network, shuffled

CLOSED_BELOW, OPEN_ABOVE = 0.06, 0.14  # Lid gap over eye width. A smile narrows eyes to between.
_FACES_A_ROUND = 2000
_SLIPS = np.array([[0.015], [0.025], [0.04], [0.06], [0.1]])  # Spread of the start, in spacings.
_OFF_EYE = 0.27
_NOT_AN_EYE = (np.nan, np.nan, 0, np.nan)
Samples = list[tuple[np.ndarray, tuple[float, ...]]]


def _loss(outputs: np.ndarray, targets: np.ndarray) -> Term:
    outputs, targets = outputs.reshape(-1, 5), targets.reshape(-1, 4)  # One row an eye.
    place, by_place = located(outputs[:, :3], targets[:, :2])
    state, by_state = cross_entropy(outputs[:, 3:], targets[:, 2:])
    return (place + 1.5 * state) / 2, np.hstack([by_place, 1.5 * by_state]).reshape(-1, 10) / 2


def _from_face(corpus: Corpus, rng: Rng) -> Samples:
    spacing = log_uniform(rng, 14, 36) if rng.random() < 0.3 else log_uniform(rng, 36, 80)
    grey, pose, covered, openness = face_scene(corpus, rng, spacing, 10, eyes_only=True)
    closed = 1 if openness < CLOSED_BELOW else np.nan if openness < OPEN_ABOVE else 0
    slips = _SLIPS * 0.75 * (scatter(rng, len(_SLIPS), 1) + scatter(rng, len(_SLIPS), 2))
    if rng.random() < 0.6:  # On the brows, the rims or the cheeks.
        stray = complex(rng.normal(0, 0.15), rng.choice((-1, -1, 1)) * rng.uniform(_OFF_EYE, 0.5))
        slips = np.vstack([slips, stray * np.array([(1, 1), (0, 1), (1, 0)])[rng.integers(3)]])
    starts = pose + slips * (pose[1] - pose[0])
    frame, samples = Frame(grey), Samples()
    for (first, second), offsets in zip(starts.tolist(), pose_offsets(starts, pose), strict=True):
        targets: list[float] = []
        for hidden, (u, v) in zip(covered, offsets.reshape(2, 2).tolist(), strict=True):
            targets += (
                _NOT_AN_EYE if hidden or abs(v) * OFFSET_UNIT > _OFF_EYE else (u, v, 1, closed)
            )
        samples.append((PUPIL_GRID.cut(frame, (first + second) / 2, second - first), (*targets,)))
    return samples


def _from_background(corpus: Corpus, rng: Rng) -> Samples:
    grey = background_scene(corpus.background(rng), rng, 160)
    spacing = log_uniform(rng, 14, 70)
    columns, rows = find_pits(smooth(grey, 0.06 * spacing), 2)
    half = rng.choice((-0.5, 0.5)) * spacing
    points = [*rng.permutation(columns + 1j * rows)[:10], *(80 + 80j + 30 * scatter(rng, 2))]
    return [(PUPIL_GRID.cut(Frame(grey), at + half, spacing), 2 * _NOT_AN_EYE) for at in points]


def fit_pupil(corpus: Corpus, rng: Rng, effort: float) -> Network:
    """Return the "pupil" network."""

    def batches() -> Batches:
        while True:
            samples = [one for _ in range(_FACES_A_ROUND) for one in _from_face(corpus, rng)]
            for _ in range(_FACES_A_ROUND // 25):
                samples += _from_background(corpus, rng)
            patches, targets = map(np.array, zip(*samples, strict=True))
            for some_patches, answers in shuffled(rng, patches, targets):
                yield standardise(some_patches), answers

    shape = PUPIL_GRID.height, PUPIL_GRID.width, 1
    network = new_network(rng, shape, [(4, 2, 12), (3, 2, 24), (3, 2, 48)], [64, 64, 10])
    descend(network, batches(), _loss, round(60_000 * effort), "pupil")
    return network
