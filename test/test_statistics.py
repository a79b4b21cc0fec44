"""Mutual information, the posterior, pairing and gradients against independent computations."""

import math
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate
from scipy.stats import multivariate_normal

from terrain_eye_tracker.detection.candidates import (
    STRONG_PIT,
    WEAK_PIT,
    WEAKEST_SUM,
    Candidates,
    pair_up,
)
from terrain_eye_tracker.models.mixture import Mixture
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


def test_a_layer_is_a_strided_correlation_and_its_gradient_is_right():
    pytest.importorskip("tqdm")
    from terrain_eye_tracker.training.losses import score_and_offsets
    from terrain_eye_tracker.training.optimise import gradients, new_network

    rng = np.random.default_rng(0)
    network = new_network(rng, (11, 10, 2), [(4, 2, 4), (2, 1, 5)], [6, 3])
    inputs, targets, tape = rng.normal(size=(4, 11, 10, 2)), rng.random((4, 3)), []
    for layer in network.layers:
        layer.bias += rng.normal(0, 0.3, layer.bias.shape)
    network.fold_biases()
    network(inputs, tape)
    expected = correlate(inputs[0], network.layers[0].weights[..., 1], "valid")[::2, ::2, 0]
    bias = network.layers[0].bias[1]
    assert tape[0][1][0, 1::4] + bias == pytest.approx(np.maximum(expected + bias, 0).ravel())

    before, found = gradients(network, inputs, targets, score_and_offsets)
    for layer, gradient in zip(network.layers, found[::2], strict=True):
        place = np.unravel_index(np.abs(gradient).argmax(), gradient.shape)
        old = layer.matrix[place]
        layer.matrix[place] += 1e-3
        network.fold_biases()
        slope = (gradients(network, inputs, targets, score_and_offsets)[0] - before) / 1e-3
        layer.matrix[place] = old
        assert slope == pytest.approx(gradient[place], rel=0.02)
