"""The last stage of a search: the mixture judges each pair on its embedded soft terrain."""

import cv2
import numpy as np

from ..image.frame import Frame
from ..image.patches import Grid, moved
from ..models.model import Model
from ..models.network import OFFSET_UNIT
from ..terrain.soft import soft_terrain
from .candidates import in_chunks

FACE_SIDE = 41
PAIR_OUTPUTS = {"embedding": 8, "offsets": 4}  # Half of each is for either eye.
_FACE_GRID = Grid(2 * FACE_SIDE, 2 * FACE_SIDE, 36.0, drop=0.35)


def face_patches(frame: Frame, poses: np.ndarray) -> np.ndarray:
    """Return (N, 41, 41) grey faces, brow to chin, each pixel the mean of four samples."""
    views = [_FACE_GRID.cut(frame, (a + b) / 2, b - a) for a, b in poses.tolist()]
    halved = cv2.resize(np.concatenate(views), (FACE_SIDE, FACE_SIDE * len(views)))
    return halved.reshape(-1, FACE_SIDE, FACE_SIDE)


def judge_faces(model: Model, frame: Frame, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (N, 2) poses aligned to the face they lie on, and the mixture's (N,) log odds."""
    network = model.networks["pair"]
    rows = in_chunks(
        lambda some: network.run(soft_terrain(face_patches(frame, poses[some]))), len(poses), 8
    )
    out = network.named(rows)
    eyes = out["embedding"].reshape(len(poses), 2, -1)
    odds = model.mixtures["soft"].pair_log_odds(eyes[:, 0], eyes[:, 1])
    return moved(poses, OFFSET_UNIT * out["offsets"]), odds
