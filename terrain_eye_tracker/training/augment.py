"""Training scenes: a face or a background as some other camera, in other light, might see it."""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from .corpus import Portrait

Rng = np.random.Generator


class Scene(NamedTuple):
    """A grey picture, its face's pose, and which of the two eyes are covered."""

    grey: np.ndarray
    pose: np.ndarray
    covered: tuple[bool, bool]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    """Draw so that each octave is equally likely."""
    return low * (high / low) ** rng.random()


def scatter(rng: Rng, *shape: int) -> np.ndarray:
    """Draw complex points with a standard normal x and y."""
    return rng.standard_normal((*shape, 2)).view(complex)[..., 0]


def _ellipse(
    image: np.ndarray, centre: complex, radii: complex, turn: float, shade: float, width: int = -1
) -> None:
    fixed = [(round(16 * z.real), round(16 * z.imag)) for z in (centre, radii)]
    cv2.ellipse(image, fixed[0], fixed[1], turn, 0, 360, (shade,), width, cv2.LINE_AA, 4)


def _blend(image: np.ndarray, mask: np.ndarray, shade: float | np.ndarray, blur: float) -> None:
    image += (shade - image) * cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), blur)


def _smooth_field(rng: Rng, shape: tuple[int, ...], cells: int) -> np.ndarray:
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), shape[::-1])


def _add_rims(image: np.ndarray, pose: np.ndarray, rng: Rng) -> None:
    axis, mask = pose[1] - pose[0], np.zeros(image.shape, np.uint8)
    shift = complex(rng.normal(0, 0.04), rng.normal(0.06, 0.07)) * axis
    radii = complex(rng.uniform(0.36, 0.46), rng.uniform(0.2, 0.38)) * abs(axis)
    width, turn = max(1, round(rng.uniform(0, 0.07) * abs(axis))), np.angle(axis, deg=True)
    for eye in pose:
        _ellipse(mask, eye + shift, radii, turn, rng.uniform(120, 255), width)
    _blend(image, mask, rng.uniform(0, 50) if rng.random() < 0.8 else 220, 0.5)


def _add_glare(image: np.ndarray, pose: np.ndarray, rng: Rng) -> None:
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


def _add_glints(image: np.ndarray, pose: np.ndarray, rng: Rng) -> None:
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


def _add_cover(image: np.ndarray, pose: np.ndarray, rng: Rng, reach: float) -> tuple[bool, bool]:
    """Lay a hand-like blob on the face, and tell which pupils it hides."""
    axis, mask = pose[1] - pose[0], np.zeros(image.shape, np.uint8)
    centre = pose.mean() + complex(rng.normal(0, 0.6), rng.uniform(-0.4, reach)) * axis
    radii = complex(rng.uniform(0.3, 0.9), rng.uniform(0.15, 0.5)) * abs(axis)
    _ellipse(mask, centre, radii, rng.uniform(0, 180), 255)
    texture = rng.uniform(0, 0.3) * _smooth_field(rng, mask.shape, int(rng.integers(4, 20)))
    shade = image.mean() * rng.uniform(0.3, 1.5) * np.exp(texture)
    _blend(image, mask, shade, 0.3 + rng.uniform(0, 0.03) * abs(axis))
    hidden = [cv2.getRectSubPix(mask, (1, 1), (eye.real, eye.imag))[0, 0] > 127 for eye in pose]
    return hidden[0], hidden[1]


def _shift_gaze(image: np.ndarray, pose: np.ndarray, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Slide the irises between the lids, since most portraits look straight into the lens."""
    spacing = abs(pose[1] - pose[0])
    rows, columns = np.mgrid[: image.shape[0], : image.shape[1]].astype(np.float32)
    slide = rng.uniform(-0.05, 0.05) * spacing
    pose = pose + slide
    pull = np.zeros(image.shape, np.float32)
    for eye in pose.tolist():
        along = np.exp(-(((columns[0] - eye.real) / (0.18 * spacing)) ** 4))
        pull += np.outer(np.exp(-(((rows[:, 0] - eye.imag) / (0.13 * spacing)) ** 4)), along)
    columns -= slide * pull
    return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), pose


def photograph(image: np.ndarray, rng: Rng, spacing: float) -> np.ndarray:
    """Return uint8 after side light, blur, exposure, noise and compression, each by chance."""
    image = np.maximum(image, 0, dtype=np.float32)
    if rng.random() < 0.5:
        cells = max(2, round(max(image.shape) / spacing * rng.uniform(0.5, 1.5)))
        image *= np.exp(rng.uniform(0, 0.5) * _smooth_field(rng, image.shape, cells) - 0.1)
    chance = rng.random()
    if chance < 0.25:
        image = cv2.GaussianBlur(image, (0, 0), 0.3 + rng.uniform(0, 0.03) * spacing)
    elif chance < 0.37:
        length = max(2, round(rng.uniform(0.03, 0.22) * spacing)) | 1
        image = cv2.blur(image, (length, 1) if rng.random() < 0.7 else (1, length))
    elif chance < 0.47:
        image = np.maximum(2 * image - cv2.blur(image, (3, 3)), 0)
    if rng.random() < 0.7:
        image = cv2.pow(image / 255 + 1e-6, log_uniform(rng, 0.6, 1.7))
        image *= log_uniform(rng, 35, 170) / (cv2.mean(image)[0] + 1e-3)
    if rng.random() < 0.55:
        noise = min(log_uniform(rng, 0.7, 7), 0.25 * cv2.meanStdDev(image)[1][0, 0])
        image += float(noise) * rng.standard_normal(image.shape, np.float32)
    grey = np.clip(image + 0.5, 0, 255).astype(np.uint8)
    if rng.random() < 0.2:
        coded = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))))
        return np.asarray(cv2.imdecode(coded[1], cv2.IMREAD_GRAYSCALE))
    return grey


def _view(grey: np.ndarray, matrix: np.ndarray, size: tuple[int, int], border: int) -> np.ndarray:
    """Warp by `matrix`, from picture to view, halving first where the view is much smaller."""
    while abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]) < 0.16:
        grey, matrix = cv2.pyrDown(grey), matrix * (2, 2, 1)
    return cv2.warpAffine(grey, matrix, size, borderMode=border).astype(np.float32)


def face_scene(
    portrait: Portrait, rng: Rng, spacing: float, roll_deg: float, eyes_only: bool = False
) -> Scene:
    """Show a face at about `spacing` pixels, rolled by up to `roll_deg`, whole or just its eyes."""
    first, second = portrait.pose.tolist()
    mirror = rng.random() < 0.5
    roll = math.radians(roll_deg) * rng.uniform(-1, 1) * (1 if rng.random() < 0.5 else 0.3)
    axis = cmath.rect(spacing, roll)
    down = axis * complex(rng.normal(0, 0.05), log_uniform(rng, 0.88, 1.16))
    wide, tall, above = (2.1, 1.3, 0.65) if eyes_only else (3.0, 3.0, 1.1)
    centre = complex(wide / 2, above) * spacing
    if not eyes_only and rng.random() < 0.15:  # At the picture's edge.
        centre += complex(rng.uniform(-0.8, 0.8), rng.uniform(-0.7, 1.1)) * spacing

    def place(point: complex) -> complex:
        upright = (point - (first + second) / 2) / (second - first)
        return centre + (-axis if mirror else axis) * upright.real + down * upright.imag

    columns = np.array([place(1) - place(0), place(1j) - place(0), place(0)])
    size = round(wide * spacing), round(tall * spacing)
    image = _view(portrait.grey, np.array([columns.real, columns.imag]), size, cv2.BORDER_REPLICATE)
    pose = np.array([centre - axis / 2, centre + axis / 2])
    if eyes_only and rng.random() < 0.35:
        image, pose = _shift_gaze(image, pose, rng)
    rims = not portrait.glasses and rng.random() < 0.1
    if rims:
        _add_rims(image, pose, rng)
    if rng.random() < (0.45 if rims or portrait.glasses else 0.05):
        _add_glare(image, pose, rng)
    if eyes_only and rng.random() < (0.5 if rims or portrait.glasses else 0.1):
        _add_glints(image, pose, rng)
    covered = (False, False)
    if rng.random() < (0.17 if eyes_only else 0.12):
        covered = _add_cover(image, pose, rng, 0.4 if eyes_only else 1.6)
    return Scene(photograph(image, rng, spacing), pose, covered)


def background_scene(grey: np.ndarray, rng: Rng, side: int) -> np.ndarray:
    """Show part of a face-free picture, turned, stretched and perhaps inverted, `side` square."""
    turn = rng.integers(4) * math.pi / 2 + rng.normal(0, 0.05 if rng.random() < 0.6 else 0.5)
    across = cmath.rect(log_uniform(rng, 0.7, 1.8), turn)
    down = across * 1j * rng.choice((-1, 1)) * log_uniform(rng, 0.75, 1.33)
    x, y = rng.uniform(0.3, 0.7, 2) * grey.shape[::-1]
    columns = np.array([across, down, side / 2 * (1 + 1j) - across * x - down * y])
    image = _view(grey, np.array([columns.real, columns.imag]), (side, side), cv2.BORDER_REFLECT)
    return photograph(255 - image if rng.random() < 0.2 else image, rng, 24)
