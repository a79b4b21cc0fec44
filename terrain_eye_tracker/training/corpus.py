"""The training pictures in memory, with some people held out for validation."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..evaluation.labels import LabelError
from ..evaluation.sets import Example, read_set
from ..files.pictures import read_picture

HELD_OUT_PERCENT = 6


class Portrait(NamedTuple):
    """A grey picture, and the pose, openness and eyewear of one face in it."""

    grey: np.ndarray
    pose: np.ndarray
    openness: float
    glasses: bool


def is_held_out(example: Example) -> bool:
    """Split by subject where there is one, so that nobody is on both sides."""
    subject = example.faces[0].subject if example.faces else ""
    return zlib.crc32((subject or example.path.name).encode()) % 100 < HELD_OUT_PERCENT


class Corpus:
    """Faces and face-free backgrounds to draw from. A set weighs the square root of its size."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.portraits: list[Portrait] = []
        self.backgrounds: list[np.ndarray] = []
        weights: list[float] = []
        for folder in folders:
            for example in read_set(folder):
                if not is_held_out(example):
                    self._add(example)
            added = len(self.portraits) - len(weights)
            weights += [max(added, 1) ** -0.5] * added
        if not self.portraits or not self.backgrounds:
            raise LabelError(
                "training needs labelled faces and pictures with no face; found "
                f"{len(self.portraits)} and {len(self.backgrounds)}"
            )
        self._cumulative = np.cumsum(weights) / sum(weights)

    def _add(self, example: Example) -> None:
        grey = read_picture(example.path).grey()
        if not example.faces:
            self.backgrounds.append(grey)
        for face in example.faces:
            pose = np.array([complex(*face.eyes.right), complex(*face.eyes.left)])
            self.portraits.append(Portrait(grey, pose, face.openness, face.group == "glasses"))

    def portrait(self, rng: np.random.Generator) -> Portrait:
        """Draw a face."""
        return self.portraits[np.searchsorted(self._cumulative[:-1], rng.random())]

    def background(self, rng: np.random.Generator) -> np.ndarray:
        """Draw a picture with no face."""
        return self.backgrounds[rng.integers(len(self.backgrounds))]
