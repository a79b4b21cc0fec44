"""Which of the people who are missing, if any, each head that was found belongs to."""

from collections.abc import Sequence

import numpy as np

from ..face.head_pose import HeadPose
from . import thresholds as limit
from .appearance import Look
from .track import Track


def _within_reach(head: HeadPose, expected: HeadPose) -> bool:
    """Tell whether a head is near enough, in place and size, to be a coasting person's."""
    near = abs(head.centre - expected.centre) < limit.RETURN_REACH * expected.size
    return near and 1 / limit.RETURN_ZOOM < head.size / expected.size < limit.RETURN_ZOOM


def claim_of_coasting(look: Look, track: Track, now: float) -> float:
    """Return how well a head fits a person who was there a moment ago; 0 if it is not theirs."""
    expected = track.pursuit.expected(now)
    if not (_within_reach(look.head, expected) and track.pursuit.is_theirs(look, now)):
        return 0.0
    nearness = 0.2 * np.exp(-look.head.gap(expected))
    return max(track.pursuit.gallery.likeness(look), limit.SAME_PERSON) + nearness


def claim_of_lost(look: Look, track: Track) -> float:
    """Return how well a head fits a person who was lost; 0 if it may be somebody else's."""
    if any(look.head.gap(other) < 0.5 for other in track.bystanders):
        return 0.0
    likeness = track.pursuit.gallery.likeness(look)
    return likeness if likeness > limit.SAME_PERSON else 0.0


def assign(claims: Sequence[Sequence[float]]) -> dict[int, int]:
    """Return the person (column) of each head (row), so that the claims add up to the most.

    A pairing is left out if the total is nearly as high without it: a new id is better than
    another's.
    """
    table = np.array(claims, float, ndmin=2)
    best, pairs = _best_pairing(table)
    sure = {}
    for row, column in pairs:
        without = table.copy()
        without[row, column] = 0
        if best - _best_pairing(without)[0] > limit.RECOGNITION_MARGIN:
            sure[row] = column
    return sure


def _best_pairing(table: np.ndarray) -> tuple[float, list[tuple[int, int]]]:
    rows, columns = table.nonzero()
    heads, people = len({*rows}), len({*columns})
    if min(heads, people) == 1:
        best = [table[rows, columns].argmax()]
        rows, columns = rows[best], columns[best]
    elif min(heads, people) < len(rows):
        # Several heads seldom claim several people, and this import takes 40 MB and 0.3 s.
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(table, maximize=True)
    pairs = [
        (int(row), int(column))
        for row, column in zip(rows, columns, strict=True)
        if table[row, column]
    ]
    return float(table[rows, columns].sum()), pairs
