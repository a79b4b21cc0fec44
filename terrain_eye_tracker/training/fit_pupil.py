"""Fit the network that finds the pupil and tells open, closed and hidden eyes apart."""

import numpy as np

from ..detection.candidates import OFFSET_UNIT
from ..detection.network import Network
from ..detection.pupils import PUPIL_GRID
from ..terrain.frame import Frame
from ..terrain.pits import find_pits
from ..terrain.soft import standardise
from ..terrain.surface import smooth
from .augment import Rng, background_scene, face_scene, log_uniform, scatter
from .corpus import Corpus
from .losses import Term, cross_entropy, located
from .optimise import Batches, descend, new_network, shuffled

CLOSED_BELOW, OPEN_ABOVE = 0.06, 0.14  # Lid gap over eye width. A smile narrows eyes to between.
_FACES_A_ROUND = 2000
_SLIPS = np.array([0.015, 0.03, 0.06, 0.1])  # Spread of the starting point, in spacings.
_NOT_AN_EYE = (np.nan, np.nan, 0, np.nan)
Samples = list[tuple[np.ndarray, tuple[float, ...]]]


def _loss(outputs: np.ndarray, targets: np.ndarray) -> Term:
    place, by_place = located(outputs[:, :3], targets[:, :2])
    state, by_state = cross_entropy(outputs[:, 3:], targets[:, 2:])
    return place + 1.5 * state, np.hstack([by_place, 1.5 * by_state])


def _from_face(corpus: Corpus, rng: Rng) -> Samples:
    portrait = corpus.portrait(rng)
    spacing = log_uniform(rng, 14, 36) if rng.random() < 0.3 else log_uniform(rng, 36, 80)
    grey, pose, covered = face_scene(portrait, rng, spacing, 10, eyes_only=True)
    closed = (
        1 if portrait.openness < CLOSED_BELOW else np.nan if portrait.openness < OPEN_ABOVE else 0
    )
    frame, samples = Frame(grey), Samples()
    for side, eye in enumerate(pose.tolist()):
        slips = (_SLIPS * scatter(rng, len(_SLIPS))).tolist()
        if rng.random() < 0.6:  # A brow, a rim or a cheek.
            slips.append(
                complex(rng.normal(0, 0.2), rng.choice((-1, -1, 1)) * rng.uniform(0.27, 0.5))
            )
        axes = (pose[1] - pose[0]) * np.exp(0.07 * scatter(rng, len(slips)))
        for slip, axis in zip(slips, axes.tolist(), strict=True):
            patch = PUPIL_GRID.cut(frame, eye + slip * axis, axis, mirror=bool(side))
            u, v = (slip.real if side else -slip.real) / OFFSET_UNIT, -slip.imag / OFFSET_UNIT
            off = covered[side] or abs(slip.imag) >= 0.27
            samples.append((patch, _NOT_AN_EYE if off else (u, v, 1, closed)))
    return samples


def _from_background(corpus: Corpus, rng: Rng) -> Samples:
    grey = background_scene(corpus.background(rng), rng, 160)
    spacing = log_uniform(rng, 14, 70)
    columns, rows = find_pits(smooth(grey, 0.06 * spacing), 2, 0.05)
    points = [*rng.permutation(columns + 1j * rows)[:10], *(80 + 80j + 30 * scatter(rng, 2))]
    return [(PUPIL_GRID.cut(Frame(grey), point, spacing), _NOT_AN_EYE) for point in points]


def fit_pupil(corpus: Corpus, rng: Rng, effort: float) -> Network:
    """Return the "pupil" network."""

    def batches() -> Batches:
        while True:
            samples = [one for _ in range(_FACES_A_ROUND) for one in _from_face(corpus, rng)]
            for _ in range(_FACES_A_ROUND // 12):
                samples += _from_background(corpus, rng)
            patches, targets = map(np.array, zip(*samples, strict=True))
            for some_patches, answers in shuffled(rng, patches, targets):
                yield standardise(some_patches), answers

    shape = PUPIL_GRID.height, PUPIL_GRID.width, 1
    network = new_network(rng, shape, [(4, 2, 16), (3, 2, 32), (3, 1, 48)], [96, 5])
    descend(network, batches(), _loss, round(50_000 * effort), "pupil")
    return network
