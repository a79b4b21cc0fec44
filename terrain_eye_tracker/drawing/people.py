"""One face on a picture: its eyes, gaze, head axes and name plate."""

import math

import cv2
import numpy as np

from ..geometry.kinematics import rotation
from ..person import Eye, EyePair, Face, Head, Person, Point
from .pen import DARK, Colour, caption, caption_size, line, ring

CONTACT_COLOUR: Colour = (230, 110, 255)
_GAZE_COLOUR, _HIDDEN_COLOUR = (255, 240, 90), (200, 200, 200)
_AXIS_COLOURS = (70, 70, 255), (70, 230, 70), (255, 130, 60)  # Red x, green y, blue z, as in rviz2.
# Lengths are in head sizes, that is, in eye spacings.
_EYE_RADIUS, _GAZE_LENGTH, _AXIS_LENGTH, _FOREHEAD = 0.2, 2.2, 0.6, 0.75
_HALF_BOX, _BOX_DROP, _CORNER = (1.3, 1.7), 0.25, 0.4


def _in_picture(head: Head, angles: tuple[float, ...], mirrored: bool) -> np.ndarray:
    """Return the x, y and z axes that these angles give, as complex steps in the picture."""
    _, left, up = rotation(*map(math.radians, angles))
    upright = (-left if mirrored else left) - 1j * up
    return upright * (-1j) ** (head.camera_turn_deg // 90)


def _draw_eye(
    image: np.ndarray, eye: Eye | None, estimate: Point, across: complex, colour: Colour
) -> None:
    """Draw an open eye as a ring as tall as it is open, a shut one as a dash, a hidden one as x."""
    width = max(1, round(abs(across) / 10))
    if eye is None:
        for turn in (0.4 + 0.4j, 0.4 - 0.4j):
            middle, arm = complex(*estimate), across * turn
            line(image, middle - arm, middle + arm, _HIDDEN_COLOUR, width)
    elif eye.closed:
        line(image, complex(*eye.pixel) - across, complex(*eye.pixel) + across, colour, width + 1)
    else:
        sides = 2 * abs(across), 2 * abs(across) * (0.2 + 0.8 * eye.openness)
        outline = eye.pixel, sides, math.degrees(np.angle(across))
        cv2.ellipse(image, outline, colour, width, cv2.LINE_AA)
        ring(image, eye.pixel, abs(across) / 20, colour)


def _draw_corners(
    image: np.ndarray, middle: complex, half: complex, colour: Colour, width: int
) -> None:
    arm = _CORNER * min(half.real, half.imag)
    for x, y in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        corner = middle + complex(x * half.real, y * half.imag)
        for step in (x * arm, 1j * y * arm):
            line(image, corner, corner - step, colour, width)


def _draw_plates(
    image: np.ndarray,
    middle: complex,
    reach: float,
    plates: list[tuple[str, Colour, bool]],
    scale: float,
) -> None:
    """Stack captions `reach` above a head's middle, or below it if only there they fit."""
    sizes = [caption_size(text, scale) for text, _, _ in plates]
    stack = sum(tall for _, tall in sizes)
    y = max(middle.imag - reach - stack, 0)
    if not y and middle.imag + reach + stack < len(image):
        y, plates, sizes = middle.imag + reach, plates[::-1], sizes[::-1]
    for (text, colour, filled), (wide, tall) in zip(plates, sizes, strict=True):
        y += tall
        place = max(min(middle.real - wide / 2, image.shape[1] - wide), 0), y
        caption(image, text, place, *((DARK, scale, colour) if filled else (colour, scale, DARK)))


def draw_face(
    image: np.ndarray,
    pair: EyePair,
    face: Face | Person,
    colour: Colour,
    plates: list[tuple[str, Colour, bool]],
    mirrored: bool,
) -> None:
    """Draw what is known of a face under `plates`: each a text, its colour, and whether filled.

    A face whose last plate is filled also gets a bolder frame.
    """
    head, size = face.head, face.head.size
    axes, centre = (
        _in_picture(head, (head.yaw, head.pitch, head.roll), mirrored),
        complex(*head.center),
    )
    width, up = max(1, round(size / 60), len(image) // 450), axes[2]
    half = complex(*_HALF_BOX[:: 1 if abs(up.imag) >= abs(up.real) else -1]) * size
    middle = centre - size * (_BOX_DROP * up + 0.5 * axes[0])
    _draw_corners(image, middle, half, colour, width + plates[-1][2])
    if head.measured:
        origin = centre + _FOREHEAD * size * up
        for axis, axis_colour in reversed([*zip(axes, _AXIS_COLOURS, strict=True)]):
            line(
                image, origin, origin + _AXIS_LENGTH * size * axis, axis_colour, width + (size > 30)
            )
        across = 1j * up / max(abs(up), 1e-6) * max(3, _EYE_RADIUS * size)
        eye_colour = CONTACT_COLOUR if getattr(face, "eye_contact", False) else colour
        for eye, estimate in ((face.left_eye, pair.left), (face.right_eye, pair.right)):
            _draw_eye(image, eye, estimate, across, eye_colour)
            if eye and face.gaze and not eye.closed:
                ahead = _GAZE_LENGTH * size * _in_picture(head, (*face.gaze, 0), mirrored)[0]
                start = complex(*eye.pixel)
                line(image, start, start + ahead, _GAZE_COLOUR, width, arrow=0.15 * size)
    scale = min(max(size / 130, image.shape[0] / 1300, 0.36), image.shape[0] / 900 + 0.1)
    _draw_plates(image, middle, half.imag + 2 * width, plates, scale)
