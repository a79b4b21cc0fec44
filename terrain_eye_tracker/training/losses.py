"""Loss terms, each a mean over the batch. A NaN target is not scored."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

_CLUSTER_ODDS = 9.0


def _mean_where_known(losses: Tensor, targets: Tensor) -> Tensor:
    return (losses * ~targets.isnan()).sum() / len(losses)


def cross_entropy(log_odds: Tensor, targets: Tensor) -> Tensor:
    """Score (N, K) log odds against targets of 0 or 1."""
    losses = binary_cross_entropy_with_logits(log_odds, targets.nan_to_num(), reduction="none")
    return _mean_where_known(losses, targets)


def _distances(points: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    return ((points - targets.nan_to_num()).square().sum(-1) + smoothing**2).sqrt()


def distance(points: Tensor, targets: Tensor, parts: int, smoothing: float = 0.1) -> Tensor:
    """Score vectors of `parts` numbers by a smoothed distance, which stray labels cannot sway."""
    points, targets = (each.unflatten(1, (-1, parts)) for each in (points, targets))
    return _mean_where_known(_distances(points, targets, smoothing), targets[..., 0])


def located(points: Tensor, log_spreads: Tensor, targets: Tensor) -> Tensor:
    """Score 2D points by distance / s + log s. So s learns the error, and discounts bad labels."""
    points, targets = (each.unflatten(1, (-1, 2)) for each in (points, targets))
    losses = _distances(points, targets, 0.055) * torch.exp(-log_spreads.clamp(min=-4))
    return _mean_where_known(losses + log_spreads, targets[..., 0])


def clustered(embeddings: Tensor, targets: Tensor) -> Tensor:
    """Draw the embeddings whose target is 1 into one Gaussian, and push all else out of it."""
    square = embeddings.unflatten(1, (targets.shape[1], -1)).square().sum(-1)
    return cross_entropy(_CLUSTER_ODDS - 3 * (square + 1e-3).sqrt(), targets)
