"""Paint onto a float32 face what portraits seldom show: rims, reflections, lids and glances."""

import cv2
import numpy as np

from .chance import Rng, log_uniform


def draw_ellipse(
    image: np.ndarray, centre: complex, radii: complex, turn: float, shade: float, width: int = -1
) -> None:
    """Draw with sub-pixel placing; `turn` is in degrees."""
    fixed = [(round(16 * z.real), round(16 * z.imag)) for z in (centre, radii)]
    cv2.ellipse(image, fixed[0], fixed[1], turn, 0, 360, (shade,), width, cv2.LINE_AA, 4)


def blend(image: np.ndarray, mask: np.ndarray, shade: float | np.ndarray, blur: float) -> None:
    """Lay `shade` on the image through a softened uint8 mask."""
    image += (shade - image) * cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), blur)


def add_rims(image: np.ndarray, pose: np.ndarray, rng: Rng) -> None:
    """Draw the frames of glasses."""
    axis, mask = pose[1] - pose[0], np.zeros(image.shape, np.uint8)
    shift = complex(rng.normal(0, 0.04), rng.normal(0.06, 0.07)) * axis
    radii = complex(rng.uniform(0.36, 0.46), rng.uniform(0.2, 0.38)) * abs(axis)
    width, turn = max(1, round(rng.uniform(0, 0.07) * abs(axis))), np.angle(axis, deg=True)
    for eye in pose:
        draw_ellipse(mask, eye + shift, radii, turn, rng.uniform(120, 255), width)
    blend(image, mask, rng.uniform(0, 50) if rng.random() < 0.8 else 220, 0.5)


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
                draw_ellipse(mask, place, radii, turn, strength)
    blend(image, mask, min(255, image.max() * rng.uniform(1, 1.5)), 0.3 + 0.015 * spacing)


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
                draw_ellipse(mask, place + shift, radii, turn, strength)
    blend(image, mask, min(255, image.max() * rng.uniform(1, 2)), 0.3 + 0.006 * spacing)


def shift_gaze(image: np.ndarray, pose: np.ndarray, slide: float) -> np.ndarray:
    """Slide the irises `slide` pixels between the lids, as most portraits look into the lens."""
    spacing = abs(pose[1] - pose[0])
    rows, columns = np.mgrid[: image.shape[0], : image.shape[1]].astype(np.float32)
    pose = pose + slide
    pull = np.zeros(image.shape, np.float32)
    for eye in pose.tolist():
        along = np.exp(-(((columns[0] - eye.real) / (0.18 * spacing)) ** 4))
        pull += np.outer(np.exp(-(((rows[:, 0] - eye.imag) / (0.13 * spacing)) ** 4)), along)
    columns -= slide * pull
    return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def lower_lid(
    image: np.ndarray, eye: complex, spacing: float, gap: float, share: float
) -> np.ndarray:
    """Draw the upper lid down over `share` of a `gap`-pixel opening, by stretching its skin."""
    rows, columns = np.mgrid[: image.shape[0], : image.shape[1]].astype(np.float32)
    arch = np.clip(1 - ((columns[0] - eye.real) / (0.29 * spacing)) ** 2, 0, 1)
    corners = eye.imag + 0.15 * gap  # The height at which the two lids meet.
    lashes, drop = corners - 0.5 * gap * arch, share * 0.9 * gap * arch
    fold, thickness = lashes - 0.11 * spacing, 0.035 * spacing
    pull = np.clip((rows - fold) / (lashes - thickness + drop - fold), 0, 1) * drop
    source = (rows - pull).astype(np.float32)
    lid = cv2.remap(image, columns, source, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return (image + (lid - image) * np.clip(lashes + drop - rows + 0.5, 0, 1)).astype(np.float32)
