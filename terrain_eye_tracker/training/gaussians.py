"""Fit a Gaussian to each class of feature vectors."""

import numpy as np

from ..models.mixture import Mixture

_RIDGE = 0.01  # This share of the mean variance is added, so that a covariance can be inverted.


def fit_gaussians(
    classes: list[np.ndarray],
    refused: float = 0.0,
    ridge: float = _RIDGE,
    others_weight: float = 1.0,
) -> Mixture:
    """Return the maximum-likelihood Gaussian and prior of each class's (N, D) samples.

    The last class is "none of the others". The density under which features are unfamiliar is
    that under which the share `refused` of the other classes' samples lie.
    The last class's prior is `others_weight` times its share of the samples.
    """
    if min(map(len, classes)) < 2:
        raise ValueError("too few examples of a class were found; add pictures or raise the effort")
    covariances = np.array([np.cov(samples.T) for samples in classes])
    variances = np.einsum("kii->ki", covariances)
    variances += ridge * variances.mean(1, keepdims=True) + 1e-6
    means, counts = np.array([each.mean(0) for each in classes]), np.array([*map(len, classes)])
    counts = counts * np.append(np.ones(len(classes) - 1), others_weight)
    mixture = Mixture(means, covariances, counts / counts.sum())
    if refused:
        densities = mixture.log_joint(np.concatenate(classes[:-1]))[:, :-1].max(1)
        mixture.unfamiliar = float(np.quantile(densities, refused))
    return mixture
