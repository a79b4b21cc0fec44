"""Mutual information between terrain patches (tracking paper, equation 7)."""

from functools import cache

import numpy as np

from ..terrain.labels import Label

_LABELS = len(Label)
_JOINT = _LABELS * _LABELS
_BINS = _JOINT + 2 * _LABELS  # The joint histogram, then each patch's own.
_SIGNS = np.where(np.arange(_BINS) < _JOINT, 1.0, -1.0)


@cache
def _p_log_p(samples: int) -> np.ndarray:
    """Return p log p for every count of `samples`."""
    counts = np.arange(samples + 1)
    return counts / samples * np.log(np.maximum(counts, 1) / samples)


@cache
def _first_bins(count: int) -> np.ndarray:
    return (np.array([[0], [_JOINT], [_JOINT + _LABELS]]) + _BINS * np.arange(count))[..., None]


def mutual_information(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return I(X, Y) in nats between matching rows of two (N, P) arrays of labels.

    I = H(X) + H(Y) - H(X, Y), with all the histograms from one `bincount`.

    >>> first = np.array([[0, 0, 1, 1], [0, 0, 1, 1]])
    >>> mutual_information(first, np.array([[5, 5, 2, 2], [5, 2, 5, 2]])).round(3).tolist()
    [0.693, 0.0]
    """
    count, samples = first.shape
    bins = np.array((first * _LABELS + second, first, second), np.intp)
    bins += _first_bins(count)
    counts = np.bincount(bins.ravel(), minlength=count * _BINS)
    return _p_log_p(samples).take(counts).reshape(count, _BINS).dot(_SIGNS)
