"""The features on which a mixture judges a pair: label numbers, or embedded soft terrain."""

import cv2
import numpy as np

from ..image.frame import Frame
from ..image.patches import Grid, centres_and_axes, moved
from ..models.model import Model
from ..terrain.soft import soft_terrain
from .candidates import OFFSET_UNIT, in_chunks

LABEL_GRID = Grid(12, 6, 20.0)  # The papers' 0.6 by 0.3 spacings.
FACE_SIDE = 41
EMBEDDING = 4  # Dimensions an eye.
_FACE_GRID = Grid(2 * FACE_SIDE, 2 * FACE_SIDE, 36.0, drop=0.35)


def label_features(labels: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Return (3, N, 72) label numbers: at each eye, and on the bridge between them."""
    centres, axes = centres_and_axes(poses)
    places = (poses[:, 0], poses[:, 1], centres)
    return np.stack([LABEL_GRID.gather(labels, place, axes, nearest=True) for place in places])


def judge_labels(model: Model, labels: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Return (N, 2) log odds: that a pose is an eye pair, and that a bridge lies between."""

    def judge(part: slice) -> np.ndarray:
        first, second, between = label_features(labels, poses[part])
        bridge = model.mixtures["bridge"].log_joint(between)
        pair = model.mixtures["labels"].pair_log_odds(first, second)
        return np.stack([pair, bridge[:, 0] - bridge[:, 1]], axis=1)

    return in_chunks(judge, len(poses))


def face_patches(frame: Frame, poses: np.ndarray) -> np.ndarray:
    """Return (N, 41, 41) grey faces, brow to chin, each pixel the mean of four samples."""
    views = [_FACE_GRID.cut(frame, (a + b) / 2, b - a) for a, b in poses.tolist()]
    halved = cv2.resize(np.concatenate(views), (FACE_SIDE, FACE_SIDE * len(views)))
    return halved.reshape(-1, FACE_SIDE, FACE_SIDE)


def judge_faces(model: Model, frame: Frame, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (N, 2) poses aligned to the face they lie on, and the mixture's (N,) log odds."""

    def judge(part: slice) -> np.ndarray:
        out = model.networks["pair"](soft_terrain(face_patches(frame, poses[part])))
        odds = model.mixtures["soft"].pair_log_odds(out[:, :EMBEDDING], out[:, EMBEDDING:-4])
        return np.column_stack([odds, out[:, -4:]])

    judged = in_chunks(judge, len(poses), 8)
    return moved(poses, OFFSET_UNIT * judged[:, 1:]), judged[:, 0]
