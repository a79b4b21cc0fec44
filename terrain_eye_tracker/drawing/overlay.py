"""Pictures for people: faces and state drawn on a frame, and the terrain map in colour."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ..image.frame import Frame
from ..person import EyePair, Face, Head, Reason, State, TrackResult
from ..terrain.labels import Label
from .pen import Colour, caption, ring
from .people import CONTACT_COLOUR, draw_face

STATE_COLOURS: dict[State, Colour] = {  # BGR
    State.SEARCHING: (255, 190, 90),
    State.TRACKING: (90, 230, 60),
    State.COASTING: (0, 210, 255),
    State.LOST: (70, 70, 255),
    State.NO_IMAGE: (190, 190, 190),
}
LABEL_COLOURS: dict[Label, Colour] = {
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


def _range(head: Head) -> str:
    return f"  {math.hypot(*head.point):.2f} m" if head.measured else ""


def draw_faces(
    frame: Frame, found: Sequence[tuple[EyePair, Face]], mirrored: bool = False
) -> np.ndarray:
    """Return the picture with each face, under its number, score and range."""
    image, colour = frame.bgr(), STATE_COLOURS[State.TRACKING]
    for index, (pair, face) in enumerate(found):
        plate = f"face {index}  {100 * pair.score:.0f}%{_range(face.head)}", colour, False
        draw_face(image, pair, face, colour, [plate], mirrored)
    return image


def state_text(result: TrackResult) -> str:
    """Return the state, with the reason unless all is well."""
    return result.state.name + ("" if result.reason is Reason.OK else f" ({result.reason.value})")


def draw_result(frame: Frame, result: TrackResult, mirrored: bool = False) -> np.ndarray:
    """Return the frame with the state, and each person. The chosen one's name plate is filled."""
    image = frame.bgr()
    for person in reversed(result.people):  # The chosen person is first, and goes on top.
        colour, chosen = STATE_COLOURS[person.state], person.track_id == result.track_id
        plates = [(f"id {person.track_id}{_range(person.head)}", colour, chosen)]
        if person.eye_contact:
            plates.insert(0, ("eye contact", CONTACT_COLOUR, False))
        if person.reason is not Reason.OK:
            plates.insert(0, (person.reason.value.replace("_", " "), colour, False))
        draw_face(image, person.eyes, person, colour, plates, mirrored)
    scale = max(0.45, frame.height / 700)
    caption(image, state_text(result), (6, 6 + 36 * scale), STATE_COLOURS[result.state], scale)
    return image


def draw_terrain(labels: np.ndarray, pits: np.ndarray) -> np.ndarray:
    """Return a terrain map in colour, with its complex `pits` ringed and a legend beside it."""
    image = np.array([LABEL_COLOURS[label] for label in Label], np.uint8)[labels]
    for pit in pits.tolist():
        ring(image, (pit.real, pit.imag), 3, LABEL_COLOURS[Label.PIT])
    image = np.pad(image, ((0, max(0, 250 - len(image))), (0, 190), (0, 0)), constant_values=25)
    for label, colour in LABEL_COLOURS.items():
        x, y = labels.shape[1] + 6, 22 + 20 * label
        cv2.rectangle(image, (x, y - 3), (x + 12, y - 15), colour, -1)
        caption(image, label.name.lower().replace("_", " "), (x + 16, y), (235, 235, 235), 0.42)
    return image
