"""Gaussian mixtures: which class a feature vector belongs to, if it is like any of them."""

import math

import numpy as np

LEFT, RIGHT, NON_EYE = range(3)
_OTHER_COMBINATIONS = np.array([0, 2, 4, 5, 6, 7, 8])


class Mixture:
    """One Gaussian a class: means (K, D), covariances (K, D, D) and priors (K,).

    The last class is "none of the others". To it is added a constant density, whose logarithm is
    `unfamiliar`: features so far out that every Gaussian is thinner than that are refused, where
    a linear classifier would be surer of them the further out they lie.
    """

    def __init__(
        self,
        means: np.ndarray,
        covariances: np.ndarray,
        priors: np.ndarray,
        unfamiliar: float = -math.inf,
    ) -> None:
        self.means, self.covariances, self.priors = means, covariances, priors
        self.unfamiliar = unfamiliar
        roots = np.linalg.cholesky(covariances.astype(float))
        self._whiten = np.linalg.inv(roots).transpose(0, 2, 1)
        self._constant = np.log(priors) - np.log(np.einsum("kii->ki", roots)).sum(1)

    def log_joint(self, features: np.ndarray) -> np.ndarray:
        """Return (N, K) log p(t | class) p(class) + D/2 log(2 pi) for (N, D) features."""
        white = (features - self.means[:, None]) @ self._whiten
        joint = self._constant - 0.5 * np.add.reduce(white * white, 2).T
        joint[:, -1] = np.logaddexp(joint[:, -1], self.unfamiliar)
        return joint

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        """Return the (N,) log odds of any other class against the last."""
        joint = self.log_joint(features)
        return np.logaddexp.reduce(joint[:, :-1], axis=1) - joint[:, -1]

    def pair_log_odds(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the (N,) log odds of p = p(left | a) p(right | b) + p(right | a) p(left | b).

        That is the tracking paper's equation 4. Odds keep their order where p would round to 1.
        """
        both = self.log_joint(np.concatenate((first, second)))
        joint = (both[: len(first), :, None] + both[len(first) :, None]).reshape(-1, 9)
        eyes = np.logaddexp(joint[:, 3 * LEFT + RIGHT], joint[:, 3 * RIGHT + LEFT])
        return eyes - np.logaddexp.reduce(joint.take(_OTHER_COMBINATIONS, 1), axis=1)
