"""Which areas of a stream to search next, so that no search costs more than one plain picture.

What has changed is searched at once. The rest of the time goes, in turns, to what is too dear to
search every time: heads that show no pair of eyes, small faces, and faces on their side.
"""

import numpy as np

from ..image.changes import Changes
from ..image.frame import Frame
from ..settings import DetectorSettings
from .area import Area, Box

_SMALL_CHANGE = 0.2  # Of the picture's area. A search of less leaves time for heads, or a turn.
_TURN_EVERY = 3  # Searches, while much of the picture keeps changing.
_RIM_CELLS = 3  # A face may reach this far beyond the cells that it changed.
_LEVEL = 2**0.5  # Between one level of the pyramid and the next.


def whole_picture(frame: Frame, settings: DetectorSettings) -> Area:
    """Return the area that `settings` ask to be searched in a still picture."""
    side = min(frame.width, frame.height)
    spacings = settings.min_spacing * side, settings.max_spacing * side
    return Area((0, 0, frame.width, frame.height), *spacings, settings.rotation, heads=True)


def _halves(area: Area) -> list[Area]:
    """Split an area of one level in two that overlap by a face."""
    left, top, right, bottom = area.box
    rim = round(2 * area.smallest)
    middle = (left + right) // 2
    boxes = (
        (left, top, min(middle + rim, right), bottom),
        (max(middle - rim, left), top, right, bottom),
    )
    return [area._replace(box=box) for box in boxes]


def _turns(plain: Area, settings: DetectorSettings) -> list[Area]:
    """Return areas that cover everything between them, each costing less than `plain`'s pairs."""
    finest = plain._replace(largest=min(plain.smallest * _LEVEL, plain.largest))
    turns = [plain._replace(smallest=finest.largest), finest]
    smallest = plain.smallest
    while smallest > 1.01 * plain.smallest / settings.idle_reach:
        smallest = max(
            smallest / 1.7, plain.smallest / settings.idle_reach
        )  # A level's whole span.
        turns += _halves(plain._replace(smallest=smallest, largest=smallest * 1.4, heads=False))
    for roll in (90, 270, 180) if settings.any_roll else ():
        rotation = (plain.rotation + roll) % 360
        turns.append(
            plain._replace(
                smallest=min(1.15 * plain.smallest, plain.largest), rotation=rotation, heads=False
            )
        )
    return turns


class Sweep:
    """The searches of one stream."""

    def __init__(self, settings: DetectorSettings) -> None:
        self._settings, self._changes = settings, Changes()
        self._turn = self._since_turn = 0

    def areas(self, frame: Frame) -> list[Area]:
        """Return what to search in this frame."""
        plain = whole_picture(frame, self._settings)
        box, areas = self._changed_box(frame), []
        share = (box[2] - box[0]) * (box[3] - box[1]) / (frame.width * frame.height)
        self._since_turn += 1
        overdue = self._since_turn >= _TURN_EVERY
        if share and (share < _SMALL_CHANGE or not overdue):
            self._changes.accept()
            areas.append(
                plain._replace(
                    box=box, heads=share < 2 * _SMALL_CHANGE, long_shots=self._since_turn == 1
                )
            )
        if share < _SMALL_CHANGE / 2 or overdue:
            turns = _turns(plain, self._settings)
            areas.append(turns[self._turn % len(turns)])
            self._turn, self._since_turn = self._turn + 1, 0
        return areas

    def _changed_box(self, frame: Frame) -> Box:
        rows, columns = self._changes.since_accepted(frame).nonzero()
        if not len(rows):
            return 0, 0, 0, 0
        corners = np.array([[columns.min(), rows.min()], [columns.max() + 1, rows.max() + 1]])
        rim = _RIM_CELLS + np.ptp(corners, axis=0).max() / 4
        corners = (corners + np.array([[-rim], [rim]])) * self._changes.cell
        left, top, right, bottom = (
            corners.clip(0, (frame.width, frame.height)).astype(int).ravel().tolist()
        )
        return left, top, right, bottom
