"""The Gaussian mixture that chooses the eye pair (tracking paper, equations 3 to 6)."""

import numpy as np

LEFT, RIGHT, NON_EYE = range(3)
_OTHER_COMBINATIONS = np.array([0, 2, 4, 5, 6, 7, 8])


class Mixture:
    """One Gaussian a class: means (K, D), covariances (K, D, D) and priors (K,)."""

    def __init__(self, means: np.ndarray, covariances: np.ndarray, priors: np.ndarray) -> None:
        self.means, self.covariances, self.priors = means, covariances, priors
        roots = np.linalg.cholesky(covariances.astype(float))
        self._whiten = np.linalg.inv(roots).transpose(0, 2, 1)
        self._constant = np.log(priors) - np.log(np.einsum("kii->ki", roots)).sum(1)

    def log_joint(self, features: np.ndarray) -> np.ndarray:
        """Return (N, K) log p(t | class) p(class) for (N, D) features, up to one constant."""
        white = (features - self.means[:, None]) @ self._whiten
        return self._constant - 0.5 * np.add.reduce(white * white, 2).T

    def pair_log_odds(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the (N,) log odds of p = p(left | a) p(right | b) + p(right | a) p(left | b).

        Odds keep their order where p itself would round to 1.
        """
        both = self.log_joint(np.concatenate((first, second)))
        joint = (both[: len(first), :, None] + both[len(first) :, None]).reshape(-1, 9)
        eyes = np.logaddexp(joint[:, 3 * LEFT + RIGHT], joint[:, 3 * RIGHT + LEFT])
        return eyes - np.logaddexp.reduce(joint.take(_OTHER_COMBINATIONS, 1), axis=1)
