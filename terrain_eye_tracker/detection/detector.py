"""Find the eye pairs in a picture, and measure a face."""

import math
from typing import Any

import numpy as np

from ..face.describing import describe
from ..face.eyes import polished_eyes, settle_on_eyes
from ..face.sighting import sight_still
from ..geometry.camera import Camera
from ..geometry.placing import stretch_at
from ..image.frame import Frame
from ..image.orientation import to_pair, to_pose
from ..image.patches import pose_gap, shrunken
from ..models.model import model_for
from ..models.odds import to_log_odds, to_probability
from ..person import EyePair, Face
from ..settings import DetectorSettings
from .area import Area
from .candidates import Find, separate
from .published import search_by_labels
from .search import Search
from .sweep import Sweep, whole_picture
from .thresholds import CERTAIN_PAIR, WEAK_FIND

_JUDGED_SPACING_PX = 18  # The mixture sees no more detail than this.
_SMALL_STEP = 0.03  # Spacings. After a larger step toward the pupils, the network looks again.


class EyeDetector:
    """Finds eye pairs in grey or BGR pictures. Keyword arguments override `settings`."""

    def __init__(self, settings: DetectorSettings | None = None, **changes: Any) -> None:
        self.settings = (settings or DetectorSettings()).replace(**changes)
        self.model = model_for(self.settings)
        self.start_afresh()

    def start_afresh(self) -> None:
        """Let the next `search` be the first of another stream."""
        self._sweep = Sweep(self.settings)

    def detect(self, image: np.ndarray | Frame, max_pairs: int | None = 1) -> list[EyePair]:
        """Return up to `max_pairs` pairs (None for everyone), best first; [] if nobody is there.

        Large faces are searched first, and the search ends once `max_pairs` are certain. An eye
        that is out of sight is placed by estimate; `measure` tells which are.
        """
        if max_pairs is not None and max_pairs < 1:
            raise ValueError(f"max_pairs must be at least 1, or None for everyone, not {max_pairs}")
        frame = Frame(Frame.of(image).grey())
        least = to_log_odds(self.settings.min_score)
        finds = self._find(frame, whole_picture(frame, self.settings), least, max_pairs)
        return [self._named(self._on_pupils(frame, find)) for find in finds[:max_pairs]]

    def search(self, image: np.ndarray | Frame, smallest_px: float = 0.0) -> list[EyePair]:
        """Search a frame of a stream for a tracker, which checks and refines what it is given.

        Successive calls take turns over small, rolled and half-hidden faces, and weak pairs are
        returned too. With `smallest_px`, only upright pairs of that spacing or more are sought.
        """
        settings, frame = self.settings, Frame.of(image)
        least, plain = to_log_odds(settings.min_score), whole_picture(frame, settings)
        if not settings.soft_terrain:
            finds = self._find(Frame(frame.grey()), plain, least)
        elif smallest_px > plain.smallest:
            finds = self._find_large(frame, plain._replace(smallest=smallest_px), least)
        else:
            frame = Frame(frame.grey())
            areas = self._sweep.areas(frame)
            finds = [find for area in areas for find in self._find(frame, area, least + WEAK_FIND)]
        return [*map(self._named, separate(finds))]

    def _find_large(self, frame: Frame, area: Area, least_odds: float) -> list[Find]:
        """Search a shrunken copy, so that the cost does not grow with the frame."""
        factor = 2 ** max(int(math.log2(area.smallest / _JUDGED_SPACING_PX)), 0)
        small = Frame(shrunken(frame, factor))
        box, spacings = (
            (0, 0, small.width, small.height),
            (area.smallest / factor, area.largest / factor),
        )
        shift = (factor - 1) * (0.5 + 0.5j)
        return [
            Find(odds, (factor * first + shift, factor * second + shift))
            for odds, (first, second), _ in self._find(
                small,
                Area(box, *spacings, area.rotation, heads=False, long_shots=False),
                least_odds,
            )
        ]

    def measure(
        self, image: np.ndarray | Frame, pair: EyePair, camera: Camera | None = None
    ) -> Face:
        """Return the head, eyes and gaze of the face that has this pair of eyes.

        Metres come from `camera`, or else from the field of view. If the picture shows too little
        for the head, as a strip from brow to nose does, `head.measured` is False.
        """
        settings, frame = self.settings, Frame.of(image)
        if not (math.isfinite(pair.spacing) and pair.spacing >= 1):
            raise ValueError(f"the eyes must be two points at least a pixel apart, not {pair}")
        camera = camera or Camera.from_view((frame.width, frame.height), settings.field_of_view_deg)
        stretch = stretch_at(camera, complex(*pair.center))
        sighting, whole = sight_still(self.model, frame, to_pose(pair, settings.mirrored), stretch)
        return describe(sighting, whole, camera, stretch, settings)

    def _find(
        self, frame: Frame, area: Area, least_odds: float, enough: int | None = None
    ) -> list[Find]:
        """Return an area's faces, best first; stop once `enough` of them are certain."""
        search, finds = Search(self.model, self.settings, frame, area), list[Find]()
        by_labels = search_by_labels(self.model, self.settings, frame.pixels, area)
        for poses, odds in search.pairs() if self.settings.soft_terrain else by_labels:
            found = zip(odds.tolist(), poses.tolist(), strict=True)
            finds = separate([*finds, *[Find(o, (a, b)) for o, (a, b) in found if o >= least_odds]])
            if enough and sum(find.log_odds > CERTAIN_PAIR for find in finds) >= enough:
                return finds
        heads = search.heads(taken=[find for find in finds if find.log_odds > 0])
        return separate([*finds, *[find for find in heads if find.log_odds >= least_odds]])

    def _on_pupils(self, frame: Frame, find: Find) -> Find:
        if not self.settings.refine_pupils:
            return find
        network = self.model.networks["eyes"]
        look = polished_eyes(
            network, frame, settle_on_eyes(network, frame, find.pose, _SMALL_STEP).pose
        )
        if find.of_pits or (min(look.seen) > 0 and pose_gap(look.pose, find.pose) < 0.5):
            return find._replace(pose=look.pose)
        return find

    def _named(self, find: Find) -> EyePair:
        return to_pair(find.pose, to_probability(find.log_odds), self.settings.mirrored)
