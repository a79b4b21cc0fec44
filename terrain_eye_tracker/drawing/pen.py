"""Captions, rings and lines, placed to a fraction of a pixel."""

import cv2
import numpy as np

from ..person import Point

Colour = tuple[int, int, int]  # BGR
DARK: Colour = (25, 25, 25)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_SHIFT = 4  # OpenCV takes coordinates in sixteenths of a pixel.


def _weight(scale: float) -> int:
    return max(1, round(1.6 * scale))


def caption_size(text: str, scale: float) -> tuple[int, int]:
    """Return the width and height of a caption's plate."""
    (wide, tall), _ = cv2.getTextSize(text, _FONT, scale, _weight(scale))
    return wide + 6, round(1.4 * tall) + 5


def caption(
    image: np.ndarray, text: str, place: Point, colour: Colour, scale: float, plate: Colour = DARK
) -> None:
    """Write on a plate whose lower left corner is at `place`."""
    (x, y), (wide, tall) = map(round, place), caption_size(text, scale)
    cv2.rectangle(image, (x, y), (x + wide, y - tall), plate, -1)
    origin = x + 3, y - round(0.28 * tall)
    cv2.putText(image, text, origin, _FONT, scale, colour, _weight(scale), cv2.LINE_AA)


def _fine(point: complex) -> tuple[int, int]:
    return round(point.real * 2**_SHIFT), round(point.imag * 2**_SHIFT)


def ring(image: np.ndarray, centre: Point, radius: float, colour: Colour) -> None:
    """Draw a circle."""
    size, width = round(radius * 2**_SHIFT), max(1, round(radius / 6))
    cv2.circle(image, _fine(complex(*centre)), size, colour, width, cv2.LINE_AA, _SHIFT)


def line(
    image: np.ndarray, start: complex, end: complex, colour: Colour, width: int, arrow: float = 0
) -> None:
    """Draw a line between points given as x + iy, with an arrow's head up to `arrow` long."""
    if arrow:
        tip = min(arrow / max(abs(end - start), 1e-6), 0.4)
        cv2.arrowedLine(image, _fine(start), _fine(end), colour, width, cv2.LINE_AA, _SHIFT, tip)
    else:
        cv2.line(image, _fine(start), _fine(end), colour, width, cv2.LINE_AA, _SHIFT)
