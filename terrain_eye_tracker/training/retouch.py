"""Paint onto a float32 face what portraits seldom show: rims, reflections, hands and glances."""

import cmath

import cv2
import numpy as np

from .chance import Rng, log_uniform, smooth_field


def _ellipse(
    image: np.ndarray, centre: complex, radii: complex, turn: float, shade: float, width: int = -1
) -> None:
    fixed = [(round(16 * z.real), round(16 * z.imag)) for z in (centre, radii)]
    cv2.ellipse(image, fixed[0], fixed[1], turn, 0, 360, (shade,), width, cv2.LINE_AA, 4)


def _blend(image: np.ndarray, mask: np.ndarray, shade: float | np.ndarray, blur: float) -> None:
    image += (shade - image) * cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), blur)


def add_rims(image: np.ndarray, pose: np.ndarray, rng: Rng) -> None:
    """Draw the frames of glasses."""
    axis, mask = pose[1] - pose[0], np.zeros(image.shape, np.uint8)
    shift = complex(rng.normal(0, 0.04), rng.normal(0.06, 0.07)) * axis
    radii = complex(rng.uniform(0.36, 0.46), rng.uniform(0.2, 0.38)) * abs(axis)
    width, turn = max(1, round(rng.uniform(0, 0.07) * abs(axis))), np.angle(axis, deg=True)
    for eye in pose:
        _ellipse(mask, eye + shift, radii, turn, rng.uniform(120, 255), width)
    _blend(image, mask, rng.uniform(0, 50) if rng.random() < 0.8 else 220, 0.5)


def add_glare(image: np.ndarray, pose: np.ndarray, rng: Rng) -> None:
    """Lay broad, soft reflections on the lenses."""
    spacing, mask = abs(pose[1] - pose[0]), np.zeros(image.shape, np.uint8)
    for _ in range(rng.integers(1, 4)):
        shift = complex(*rng.normal(0, 0.12, 2)) * spacing
        radii = complex(log_uniform(rng, 0.02, 0.22), log_uniform(rng, 0.015, 0.12)) * spacing
        turn, strength = rng.normal(0, 30), rng.uniform(60, 255 - 2 * 255 * radii.imag / spacing)
        for eye in pose:
            if rng.random() < 0.75:
                place = eye + shift + complex(*rng.normal(0, 0.05, 2)) * spacing
                _ellipse(mask, place, radii, turn, strength)
    _blend(image, mask, min(255, image.max() * rng.uniform(1, 1.5)), 0.3 + 0.015 * spacing)


def add_glints(image: np.ndarray, pose: np.ndarray, rng: Rng) -> None:
    """Scatter the small, sharp reflections of lamps and windows, alike in both lenses."""
    spacing, mask = abs(pose[1] - pose[0]), np.zeros(image.shape, np.uint8)
    cluster = complex(rng.normal(0, 0.1), rng.normal(-0.06, 0.08))
    places = [eye + (cluster + complex(*rng.normal(0, 0.04, 2))) * spacing for eye in pose]
    for _ in range(rng.integers(2, 8)):
        shift = complex(rng.normal(0, 0.08), rng.normal(0, 0.05)) * spacing
        radii = complex(log_uniform(rng, 0.01, 0.12), log_uniform(rng, 0.006, 0.03)) * spacing
        turn, strength = rng.normal(0, 45), rng.uniform(70, 255)
        for place in places:
            if rng.random() < 0.8:
                _ellipse(mask, place + shift, radii, turn, strength)
    _blend(image, mask, min(255, image.max() * rng.uniform(1, 2)), 0.3 + 0.006 * spacing)


def add_cover(
    image: np.ndarray, pose: np.ndarray, rng: Rng, reach: float, clutter: np.ndarray
) -> tuple[bool, bool]:
    """Lay a palm, fingers or a piece of `clutter` on the face, and tell which pupils it hides."""
    axis, mask = pose[1] - pose[0], np.zeros(image.shape, np.uint8)
    centre = pose.mean() + complex(rng.normal(0, 0.6), rng.uniform(-0.4, reach)) * axis
    radii = complex(rng.uniform(0.3, 0.9), rng.uniform(0.15, 0.5)) * abs(axis)
    turn, kind = rng.uniform(0, 180), rng.random()
    _ellipse(mask, centre, radii, turn, 255)
    texture = rng.uniform(0, 0.3) * smooth_field(rng, mask.shape, int(rng.integers(4, 20)))
    if kind < 0.4:
        share = rng.uniform(0.1, 1)
        piece = cv2.resize(clutter[: 2 + int(share * len(clutter))], mask.shape[::-1])
        texture += (piece - piece.mean()) / (piece.std() + 5) * rng.uniform(0.15, 0.6)
    elif kind < 0.65:
        rows, columns = np.ogrid[: image.shape[0], : image.shape[1]]
        across = ((columns + 1j * rows) * cmath.rect(1, -np.radians(turn))).imag
        ripple = np.sin(np.pi * across / (rng.uniform(0.22, 0.4) * abs(axis)))
        texture -= rng.uniform(0.3, 1.2) * np.exp(-((ripple / rng.uniform(0.2, 0.5)) ** 2))
    shade = image.mean() * rng.uniform(0.3, 1.5) * np.exp(texture)
    _blend(image, mask, shade, 0.3 + rng.uniform(0, 0.03) * abs(axis))
    hidden = [cv2.getRectSubPix(mask, (1, 1), (eye.real, eye.imag))[0, 0] > 127 for eye in pose]
    return hidden[0], hidden[1]


def shift_gaze(image: np.ndarray, pose: np.ndarray, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Slide the irises between the lids, since most portraits look straight into the lens."""
    spacing = abs(pose[1] - pose[0])
    rows, columns = np.mgrid[: image.shape[0], : image.shape[1]].astype(np.float32)
    slide = rng.uniform(-0.065, 0.065) * spacing
    pose = pose + slide
    pull = np.zeros(image.shape, np.float32)
    for eye in pose.tolist():
        along = np.exp(-(((columns[0] - eye.real) / (0.18 * spacing)) ** 4))
        pull += np.outer(np.exp(-(((rows[:, 0] - eye.imag) / (0.13 * spacing)) ** 4)), along)
    columns -= slide * pull
    return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), pose
