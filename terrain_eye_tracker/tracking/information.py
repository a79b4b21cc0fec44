"""Mutual information between terrain patches (tracking paper, equation 7)."""

from functools import cache

import numpy as np

from ..terrain.labels import Label

_LABELS = len(Label)


@cache
def _n_log_n(samples: int) -> np.ndarray:
    counts = np.arange(samples + 1)
    return counts * np.log(np.maximum(counts, 1)) / samples


def mutual_information(template: np.ndarray, patches: np.ndarray) -> np.ndarray:
    """Return I(X, Y) in nats between a (P,) template of labels and each of (N, P) patches.

    I = H(X) + H(Y) - H(X, Y), with every patch's joint histogram from one `bincount`.

    >>> template = np.array([0, 0, 1, 1])
    >>> mutual_information(template, np.array([[5, 5, 2, 2], [5, 2, 5, 2]])).round(3).tolist()
    [0.693, 0.0]
    """
    count, samples = patches.shape
    cells = _LABELS * _LABELS
    bins = np.arange(0, count * cells, cells)[:, None] + (template * _LABELS + patches)
    joint = np.bincount(bins.ravel(), minlength=count * cells).reshape(count, _LABELS, _LABELS)
    table = _n_log_n(samples)
    own = table.take(np.add.reduce(joint[0], 1)).sum() - table[samples]
    theirs = np.add.reduce(table.take(np.einsum("nij->nj", joint)), 1)
    return np.add.reduce(table.take(joint.reshape(count, cells)), 1) - theirs - own
