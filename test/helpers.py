import csv
import io
import sys
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from terrain_eye_tracker import EyePair, EyeTracker
from terrain_eye_tracker.files.video import VideoWriter
from terrain_eye_tracker.simulation.frames import head, show
from terrain_eye_tracker.simulation.scene import Card

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "terrain_eye_tracker"]


def track(images, fps=30, tracker=None, **settings):
    tracker = tracker or EyeTracker(**settings)
    return [tracker.update(image, 100 + index / fps) for index, image in enumerate(images)]


def states(results):
    return [result.state.name for result in results]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def pair_in(row):
    left, right = ((float(row[f"{s}_x"]), float(row[f"{s}_y"])) for s in ("left", "right"))
    return EyePair(left, right)


def polygon_pair(message):
    left, right = message.polygon.points[:2]
    return EyePair((left.x, left.y), (right.x, right.y))


def write_clip(path, frames=20):
    """Write a video of a moving face, and return the true eyes."""
    shots = [show(250 + 4 * (index % 30), 200) for index in range(frames)]
    with closing(VideoWriter(path, 30)) as video:
        for image, _ in shots:
            video.write(image)
    return [truth for _, truth in shots]


def closed_eyes():
    """The portrait with lids and lashes painted over its eyes."""
    picture, eyes = head()
    picture, mask = picture.copy(), np.zeros(picture.shape[:2], np.uint8)
    centres = [(round(x), round(y)) for x, y in (eyes.left, eyes.right)]
    for x, y in centres:
        cv2.ellipse(mask, (x, y - 1), (11, 6), 3, 0, 360, 255, -1)
    picture = cv2.inpaint(picture, mask, 3, cv2.INPAINT_TELEA)
    for x, y in centres:
        cv2.ellipse(picture, (x, y - 1), (9, 4), 3, 10, 170, (50, 55, 75), 1, cv2.LINE_AA)
    return Card(picture, eyes)


def glancing(share):
    """The portrait with both irises slid sideways by a share of the eye spacing."""
    picture, eyes = head()
    y, x = np.mgrid[: picture.shape[0], : picture.shape[1]].astype(np.float32)
    slide = share * eyes.spacing
    pull = sum(
        np.exp(-(((x - u - slide) / 8) ** 4) - ((y - v) / 5) ** 4)
        for u, v in (eyes.left, eyes.right)
    )
    return Card(cv2.remap(picture, x - np.float32(slide) * pull, y, cv2.INTER_LINEAR), eyes)


def stranger():
    """Another face: the portrait mirrored, with everything but the eyes drawn out of shape."""
    picture, eyes = head()
    y, x = np.mgrid[: picture.shape[0], : picture.shape[1]].astype(np.float32)
    middle, level = eyes.center
    below = np.clip((y - level - 6) / 25, 0, 1)
    above = np.clip((level - 5 - y) / 8, 0, 1)
    across = middle - (x - middle) * (1 + 0.18 * below)
    down = y - 9 * below + 4 * above
    return Card(
        cv2.remap(picture, across, down, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE),
        EyePair((eyes.left[0], eyes.right[1]), (eyes.right[0], eyes.left[1])),
    )
