"""Loss terms. Each returns every sample's loss and its gradient; a NaN target is not scored."""

import numpy as np

Term = tuple[np.ndarray, np.ndarray]


def cross_entropy(log_odds: np.ndarray, targets: np.ndarray) -> Term:
    """Score (N, K) log odds against targets of 0 or 1."""
    known, targets = ~np.isnan(targets), np.nan_to_num(targets)
    loss = (np.logaddexp(0, log_odds) - targets * log_odds) * known
    return loss.sum(1), (0.5 + 0.5 * np.tanh(log_odds / 2) - targets) * known


def offset_error(offsets: np.ndarray, targets: np.ndarray, weight: float) -> Term:
    """Score (N, K) offsets by a smoothed absolute error, which stray labels cannot dominate."""
    error = np.nan_to_num(offsets - targets)
    size = np.sqrt(error * error + 0.04)
    return weight * (size - 0.2).sum(1), weight * error / size


def score_and_offsets(outputs: np.ndarray, targets: np.ndarray) -> Term:
    """Score a first column of log odds, and the rest as offsets."""
    score, by_score = cross_entropy(outputs[:, :1], targets[:, :1])
    error, by_offsets = offset_error(outputs[:, 1:], targets[:, 1:], 0.15)
    return score + error, np.hstack([by_score, by_offsets])


def located(outputs: np.ndarray, targets: np.ndarray) -> Term:
    """Score (u, v, log s) against (u, v) by distance / s + log s, so s learns the mean distance."""
    known = ~np.isnan(targets[:, :1])
    error, spread = np.nan_to_num(outputs[:, :2] - targets), outputs[:, 2:]
    distance = np.sqrt((error * error).sum(1, keepdims=True) + 0.003)
    inverse = np.exp(-np.maximum(spread, -4))
    gradient = np.hstack([error / distance * inverse, 1 - distance * inverse])
    return ((distance * inverse + spread) * known)[:, 0], gradient * known
