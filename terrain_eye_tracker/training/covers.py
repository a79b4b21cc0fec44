"""Paint things that hide a face or its eyes. Each returns the uint8 mask of what it hid."""

import cmath

import cv2
import numpy as np

from .chance import Rng, log_uniform, smooth_field
from .retouch import add_glints, blend, draw_ellipse

_CORNERS = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j])


def _fill(mask: np.ndarray, points: np.ndarray) -> None:
    fixed = np.round(16 * points.view(float).reshape(-1, 2)).astype(np.int32)
    cv2.fillPoly(mask, [fixed], (255,), cv2.LINE_AA, 4)


def _piece(clutter: np.ndarray, shape: tuple[int, ...], rng: Rng) -> np.ndarray:
    """Return a random part of a picture, at this shape."""
    tall, wide = (max(2, int(side * log_uniform(rng, 0.2, 1))) for side in clutter.shape)
    top, left = rng.integers(len(clutter) - tall + 1), rng.integers(clutter.shape[1] - wide + 1)
    return cv2.resize(clutter[top : top + tall, left : left + wide], shape[::-1]).astype(np.float32)


def add_cover(
    image: np.ndarray,
    centre: complex,
    radii: complex,
    spacing: float,
    rng: Rng,
    clutter: np.ndarray,
) -> np.ndarray:
    """Lay a palm, fingers, a plain patch or a piece of `clutter` on the face."""
    mask, turn, kind = np.zeros(image.shape, np.uint8), rng.uniform(0, 180), rng.random()
    if rng.random() < 0.35:
        corners = _CORNERS.real * radii.real + 1j * _CORNERS.imag * radii.imag
        _fill(mask, centre + corners * cmath.rect(1, rng.normal(0, 0.3)))
    else:
        draw_ellipse(mask, centre, radii, turn, 255)
    texture = rng.uniform(0, 0.3) * smooth_field(rng, mask.shape, int(rng.integers(4, 20)))
    skin = cv2.mean(image)[0] * rng.uniform(0.4, 1.5)
    shade: float | np.ndarray
    if kind < 0.5:
        shade = _piece(clutter, mask.shape, rng) * rng.uniform(0.6, 1.2)
    elif kind < 0.7:
        rows, columns = np.ogrid[: image.shape[0], : image.shape[1]]
        across = ((columns + 1j * rows) * cmath.rect(1, -np.radians(turn))).imag
        ripple = np.sin(np.pi * across / (rng.uniform(0.22, 0.4) * spacing))
        gaps = rng.uniform(0.3, 1.2) * np.exp(-((ripple / rng.uniform(0.2, 0.5)) ** 2))
        shade = skin * np.exp(texture - gaps)
    else:
        shade = skin * np.exp(texture) if kind < 0.87 else rng.uniform(0, 255) * rng.random()
    blend(image, mask, shade, 0.3 + rng.uniform(0, 0.03) * spacing)
    return mask


def add_whiteout(image: np.ndarray, pose: np.ndarray, rng: Rng) -> np.ndarray:
    """Lay a reflection that nothing shows through on one lens or both."""
    spacing, mask = abs(pose[1] - pose[0]), np.zeros(image.shape, np.uint8)
    radii = complex(rng.uniform(0.17, 0.35), rng.uniform(0.12, 0.24)) * spacing
    shift = complex(*rng.normal(0, 0.04, 2)) * spacing
    for eye in pose if rng.random() < 0.3 else [rng.choice(pose)]:
        draw_ellipse(mask, eye + shift, radii, rng.normal(0, 20), 255)
    blend(image, mask, rng.uniform(200, 255), 0.3 + rng.uniform(0, 0.04) * spacing)
    return mask


def add_sunglasses(
    image: np.ndarray, pose: np.ndarray, rng: Rng, clutter: np.ndarray
) -> np.ndarray:
    """Draw opaque lenses, which mirror some `clutter`, and their bridge."""
    axis, mask = pose[1] - pose[0], np.zeros(image.shape, np.uint8)
    round_ = np.exp(2j * np.pi * np.arange(20) / 20)
    round_ /= (abs(round_.real) ** (power := rng.uniform(2, 4)) + abs(round_.imag) ** power) ** (
        1 / power
    )
    lens = rng.uniform(0.33, 0.48) * round_.real + 1j * rng.uniform(0.2, 0.38) * round_.imag
    shift = complex(rng.normal(0, 0.04), rng.normal(0.06, 0.05))
    for eye in pose:
        _fill(mask, eye + (shift + lens) * axis)
    bridge = 0.2 * _CORNERS.real + 1j * (rng.uniform(0.015, 0.08) * _CORNERS.imag - 0.08)
    _fill(mask, pose.mean() + (shift + bridge) * axis)
    skin, blur = cv2.mean(image)[0], 0.3 + rng.uniform(0, 0.015) * abs(axis)
    if rng.random() < 0.6:
        rims = cv2.dilate(
            mask, np.ones((2 + round(rng.uniform(0, 0.13) * abs(axis)),) * 2, np.uint8)
        )
        blend(image, rims, rng.uniform(0, 60) if rng.random() < 0.6 else rng.uniform(60, 255), blur)
    mirrored = (_piece(clutter, mask.shape, rng) / 255) ** log_uniform(rng, 1, 6)
    if rng.random() < 0.6:  # Both lenses mirror the same thing.
        middle, step = round(pose.mean().real), round(abs(axis))
        mirrored[:, middle:] = np.roll(mirrored, step, 1)[:, middle:]
    below = (np.arange(len(mask))[:, None] - pose.mean().imag) / abs(axis)
    tint = log_uniform(rng, 0.04, 1.0) * np.exp(rng.uniform(-0.5, 2.5) * below.clip(-0.4, 0.4))
    shade = skin * (tint + log_uniform(rng, 0.05, 1.2) * mirrored)
    blend(image, mask, shade + rng.uniform(0, 0.08) * tint * image, blur)
    if rng.random() < 0.4:
        add_glints(image, pose, rng)
    return mask


def add_face_mask(image: np.ndarray, centre: complex, axis: complex, turn: float, rng: Rng) -> None:
    """Draw a cloth mask from nose to chin, on a face turned by `turn`, the sine of its yaw."""
    mask, top = np.zeros(image.shape, np.uint8), rng.uniform(0.15, 0.45)
    across = np.array([0, 0.45, 1, 0.9, 0.45, 0, -0.45, -0.9, -1, -0.45])
    down = np.array([top, top + 0.15, top + 0.2, 1.3, 1.8, 1.95, 1.8, 1.3, top + 0.2, top + 0.15])
    along = across * rng.uniform(0.9, 1.1) * (1 - 0.3 * abs(turn)) + turn * (0.25 - 0.7 * across**2)
    _fill(mask, centre + (along + 1j * down) * axis)
    folds = rng.uniform(0.02, 0.15) * smooth_field(rng, mask.shape, int(rng.integers(4, 16)))
    shade = rng.uniform(150, 240) if rng.random() < 0.65 else rng.uniform(10, 150)
    blend(image, mask, shade * np.exp(folds), 0.5)


def share_hidden(mask: np.ndarray, centre: complex, size: complex) -> float:
    """Return the share of a box that a mask hides."""
    box = max(1, round(size.real)), max(1, round(size.imag))
    return cv2.mean(cv2.getRectSubPix(mask, box, (centre.real, centre.imag)))[0] / 255
