"""Mutual information between terrain patches (tracking paper, equation 7)."""

from functools import cache

import numpy as np

from ..terrain.labels import Label

_LABELS = len(Label)
_JOINT = _LABELS * _LABELS
# From a joint histogram to the two patches' own, and each bin's sign in H(X) + H(Y) - H(X, Y).
_MARGINALS = np.hstack(
    [np.repeat(np.eye(_LABELS), _LABELS, 0), np.tile(np.eye(_LABELS), (_LABELS, 1))]
).astype(np.float32)
_SIGNS = np.repeat([1.0, -1.0], _MARGINALS.shape)


@cache
def _p_log_p(samples: int) -> np.ndarray:
    """Return p log p for every count of `samples`."""
    counts = np.arange(samples + 1)
    return counts / samples * np.log(np.maximum(counts, 1) / samples)


@cache
def _first_bins(count: int) -> np.ndarray:
    return _JOINT * np.arange(count)[:, None]


def mutual_information(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return I(X, Y) in nats between (N, P) rows of labels and `first`'s matching, or only, row.

    I = H(X) + H(Y) - H(X, Y), with all the joint histograms from one `bincount`.

    >>> first = np.array([[0, 0, 1, 1], [0, 0, 1, 1]])
    >>> mutual_information(first, np.array([[5, 5, 2, 2], [5, 2, 5, 2]])).round(3).tolist()
    [0.693, 0.0]
    """
    count, samples = second.shape
    bins = _first_bins(count) + (first * _LABELS + second)
    joint = np.bincount(bins.ravel(), minlength=count * _JOINT).reshape(count, _JOINT)
    own = joint.astype(np.float32).dot(_MARGINALS).astype(np.intp)
    return _p_log_p(samples).take(np.concatenate((joint, own), 1)).dot(_SIGNS)
