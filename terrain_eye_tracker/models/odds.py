"""Between probabilities, which users see, and log odds, which keep their order near 1."""

import math


def to_log_odds(probability: float) -> float:
    """Return log(p / (1 - p)), infinite at 0 and 1."""
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    return math.log(probability / (1 - probability))


def to_probability(log_odds: float) -> float:
    """Return the probability with these log odds."""
    return 0.5 + 0.5 * math.tanh(log_odds / 2)
