"""The terrain in which a person's eyes are being matched."""

import cv2
import numpy as np

from ..tracking.matching import TerrainView
from .overlay import LABEL_COLOURS
from .pen import ring

_WIDTH = 300  # About.
_MATCH = (255, 255, 255)


def draw_match(view: TerrainView) -> np.ndarray:
    """Return the labels in colour, enlarged. Pits are red, and each eye's best match is ringed."""
    zoom = max(round(_WIDTH / view.labels.shape[1]), 1)
    colours = np.array([LABEL_COLOURS[label] for label in sorted(LABEL_COLOURS)], np.uint8)
    image = cv2.resize(
        colours[view.labels], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST
    )
    for x, y in view.matched:
        ring(image, (zoom * (x + 0.5) - 0.5, zoom * (y + 0.5) - 0.5), 16, _MATCH)
    return image
