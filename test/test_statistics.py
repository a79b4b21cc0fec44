"""Mutual information, the posterior, pairing and networks against independent computations."""

import math
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate
from scipy.stats import multivariate_normal

from terrain_eye_tracker.detection.candidates import Candidates
from terrain_eye_tracker.detection.pairs import pair_up
from terrain_eye_tracker.detection.pits import pit_patches
from terrain_eye_tracker.detection.thresholds import STRONG_PIT, WEAK_PIT, WEAKEST_SUM
from terrain_eye_tracker.image.pyramid import Atlas
from terrain_eye_tracker.models.mixture import Mixture
from terrain_eye_tracker.models.network import Layer, Network
from terrain_eye_tracker.models.odds import to_probability
from terrain_eye_tracker.tracking.information import mutual_information

RNGS = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(RNGS, st.integers(1, 200))
def test_mutual_information_is_equation_7(rng, samples):
    first = rng.integers(0, 12, (3, samples), np.uint8)
    second = np.where(
        rng.random(first.shape) < 0.5, first, rng.integers(0, 12, first.shape, np.uint8)
    )
    for found, x, y in zip(mutual_information(first, second), first, second, strict=True):
        joint, xs, ys = Counter(zip(x, y, strict=True)), Counter(x), Counter(y)
        terms = (
            n / samples * math.log(n * samples / (xs[a] * ys[b])) for (a, b), n in joint.items()
        )
        assert found == pytest.approx(sum(terms), abs=1e-9)


@given(RNGS)
def test_the_pair_posterior_is_equation_4(rng):
    means, roots, priors = (
        rng.normal(size=(3, 4)),
        rng.normal(size=(3, 4, 4)),
        rng.dirichlet([3] * 3),
    )
    covariances = roots @ roots.transpose(0, 2, 1) + np.eye(4)
    a, b = rng.normal(size=(2, 4))

    def posterior(t):
        densities = [multivariate_normal(means[k], covariances[k]).pdf(t) for k in range(3)]
        return priors * densities / (priors @ densities)

    expected = posterior(a)[0] * posterior(b)[1] + posterior(a)[1] * posterior(b)[0]
    odds = Mixture(means, covariances, priors).pair_log_odds(a[None], b[None])[0]
    assert to_probability(odds) == pytest.approx(expected)


@given(RNGS, st.integers(0, 60), st.floats(1, 75))
def test_pairing_finds_exactly_the_pairs_of_right_spacing_and_tilt(rng, count, roll):
    points, levels = rng.uniform(0, 80, (count, 2)) @ [1, 1j], rng.integers(0, 2, count)
    odds = rng.uniform(WEAK_PIT, 4, count)
    expected = {
        (points[a], points[b])
        for a, b in permutations(range(count), 2)
        if levels[a] == levels[b] and 9 <= abs(points[b] - points[a]) <= 20
        if abs(np.angle(points[b] - points[a], deg=True)) <= roll
        if max(odds[a], odds[b]) > STRONG_PIT and odds[a] + odds[b] > WEAKEST_SUM
    }
    found = pair_up(Candidates(points, levels, odds), (9, 20), roll).points
    assert len(found) == len(expected)
    assert set(map(tuple, found)) == expected


@given(RNGS)
def test_a_network_is_the_plain_strided_correlations(rng):
    shapes = [((4, 4, 2, 4), 2), ((2, 2, 4, 5), 1), ((3, 3, 5, 6), 1), ((1, 1, 6, 3), 1)]
    layers = [Layer(rng.normal(size=size), rng.normal(size=size[3]), step) for size, step in shapes]
    inputs = plain = rng.normal(size=(11, 10, 2))
    for index, (weights, bias, step) in enumerate(layers):
        plain = np.maximum(plain, 0) if index else plain
        maps = [correlate(plain, kernel, "valid") for kernel in np.moveaxis(weights, 3, 0)]
        plain = np.concatenate(maps, 2)[::step, ::step] + bias
    out = Network((11, 10), layers, {"odds": 1, "offset": 2})(inputs[None])
    assert [*out["odds"][0], *out["offset"][0]] == pytest.approx(plain.ravel(), abs=1e-3)


@given(RNGS)
def test_pit_patches_are_plain_slices(rng):
    atlas = Atlas([rng.integers(0, 255, (20, 30), np.uint8)], (30, 20), (9, 20))
    columns, rows = rng.integers(6, 36, 5), rng.integers(6, 26, 5)
    plain = [
        atlas.relief[y - 6 : y + 7, x - 6 : x + 7].ravel()
        for x, y in zip(columns, rows, strict=True)
    ]
    assert np.array_equal(pit_patches(atlas, columns + 1j * rows), plain)


def test_the_density_refuses_what_a_softmax_is_sure_of():
    arguments = np.array([[2.0, 0], [-2, 0]]), np.stack([np.eye(2)] * 2), np.array([0.5, 0.5])
    usual, far_out = Mixture(*arguments, unfamiliar=-8).log_odds(np.array([[2.0, 0], [9, 9]]))
    assert usual > 5 > 0 > far_out
    assert Mixture(*arguments).log_odds(np.array([[9.0, 9]])) > 30


def test_unbounded_pairing_is_refused_by_cause():
    points = np.random.default_rng(0).uniform(0, 600, (20_000, 2)) @ [1, 1j]
    with pytest.raises(ValueError, match="pit_filter"):
        pair_up(Candidates(points, np.zeros(20_000, int), np.zeros(20_000)), (19, 336), 40)
