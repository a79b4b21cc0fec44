"""Pictures for people: eyes and state drawn on a frame, and the terrain map in colour."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..image.frame import Frame
from ..person import EyePair, Point, Reason, State, TrackResult
from ..terrain.labels import Label

Colour = tuple[int, int, int]
STATE_COLOURS: dict[State, Colour] = {  # BGR
    State.SEARCHING: (255, 190, 90),
    State.TRACKING: (90, 230, 60),
    State.COASTING: (0, 210, 255),
    State.LOST: (70, 70, 255),
    State.NO_IMAGE: (190, 190, 190),
}
_LABEL_COLOURS: dict[Label, Colour] = {
    Label.PEAK: (255, 255, 255),
    Label.PIT: (0, 0, 255),
    Label.RIDGE: (170, 235, 250),
    Label.RAVINE: (110, 40, 10),
    Label.RIDGE_SADDLE: (60, 200, 255),
    Label.RAVINE_SADDLE: (200, 60, 160),
    Label.CONVEX_HILL: (180, 120, 60),
    Label.CONCAVE_HILL: (110, 180, 200),
    Label.CONVEX_SADDLE_HILL: (150, 150, 90),
    Label.CONCAVE_SADDLE_HILL: (110, 175, 140),
    Label.SLOPE_HILL: (140, 140, 140),
    Label.FLAT: (90, 90, 90),
}


def caption(image: np.ndarray, text: str, place: Point, colour: Colour, scale: float) -> None:
    """Write on a dark plate whose lower left corner is at `place`."""
    width = max(1, round(1.6 * scale))
    (wide, tall), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, width)
    x, y = round(place[0]), round(place[1])
    cv2.rectangle(image, (x, y), (x + wide + 6, y - tall - below - 4), (25, 25, 25), -1)
    origin = x + 3, y - below - 1
    cv2.putText(image, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, width, cv2.LINE_AA)


def ring(image: np.ndarray, centre: Point, radius: float, colour: Colour) -> None:
    """Draw a circle with sub-pixel placing."""
    x, y, size = (round(16 * value) for value in (*centre, radius))
    cv2.circle(image, (x, y), size, colour, max(1, round(radius / 6)), cv2.LINE_AA, 4)


def _draw_pair(image: np.ndarray, pair: EyePair, colour: Colour, text: str) -> None:
    spacing = pair.spacing
    for eye in (pair.left, pair.right):
        ring(image, eye, max(3, 0.17 * spacing), colour)
        ring(image, eye, 0.01 * spacing, colour)
    scale = min(max(spacing / 150, 0.35), 1.5)
    caption(image, "L", (pair.left[0] + 0.3 * spacing, pair.left[1] - 0.2 * spacing), colour, scale)
    caption(image, text, (pair.center[0] - 15, pair.center[1] - 0.7 * spacing), colour, scale)


def draw_pairs(frame: Frame, pairs: Sequence[EyePair]) -> np.ndarray:
    """Return the picture with each pair and its score; L marks the person's left eye."""
    image = frame.bgr()
    for pair in pairs:
        _draw_pair(image, pair, STATE_COLOURS[State.TRACKING], f"{pair.score:.2f}")
    return image


def state_text(result: TrackResult) -> str:
    """Return the state, with the reason unless all is well."""
    return result.state.name + ("" if result.reason is Reason.OK else f" ({result.reason.value})")


def draw_result(frame: Frame, result: TrackResult) -> np.ndarray:
    """Return the frame with each person's eyes and id, and the state."""
    image = frame.bgr()
    for person in result.people:
        _draw_pair(image, person.eyes, STATE_COLOURS[person.state], f"id {person.track_id}")
    scale = max(0.45, frame.height / 700)
    caption(image, state_text(result), (6, 6 + 36 * scale), STATE_COLOURS[result.state], scale)
    return image


def draw_terrain(labels: np.ndarray, pits: np.ndarray) -> np.ndarray:
    """Return a terrain map in colour, with its complex `pits` ringed and a legend beside it."""
    image = np.array([_LABEL_COLOURS[label] for label in Label], np.uint8)[labels]
    for pit in pits.tolist():
        ring(image, (pit.real, pit.imag), 3, _LABEL_COLOURS[Label.PIT])
    image = np.pad(image, ((0, max(0, 250 - len(image))), (0, 190), (0, 0)), constant_values=25)
    for label, colour in _LABEL_COLOURS.items():
        x, y = labels.shape[1] + 6, 22 + 20 * label
        cv2.rectangle(image, (x, y - 3), (x + 12, y - 15), colour, -1)
        caption(image, label.name.lower().replace("_", " "), (x + 16, y), (235, 235, 235), 0.42)
    return image
