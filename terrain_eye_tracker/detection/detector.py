"""Find the eye pairs in one picture."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..settings import DetectorSettings
from ..terrain.frame import Frame
from ..terrain.labels import terrain_map
from .candidates import distinct, screened_pairs, shortlist
from .judge import judge_faces, judge_labels
from .model import model_for
from .odds import to_log_odds, to_probability
from .orientation import from_upright, to_pair, upright
from .pair import EyePair
from .pupils import Pose, find_pupils, settle_on_pupils
from .pyramid import Atlas, atlases

_SCREEN_ODDS = -1.5  # Least log odds from the pair screen that earn a look by the mixture.
_SECOND_LOOK_ODDS = -4.0
_CERTAIN_ODDS = 8.0  # A face this sure ends the search when enough have been found.
_PIXELS_PER_LOOK = 4000
_SMALL_STEP = 0.06
_NUDGE = 0.02 + 0.02j
_Judged = Iterator[tuple[np.ndarray, np.ndarray]]  # Batches of poses and their log odds.


class _Find(NamedTuple):
    log_odds: float
    pose: Pose


class EyeDetector:
    """Finds eye pairs in grey or BGR pictures. Keyword arguments override `settings`."""

    def __init__(self, settings: DetectorSettings | None = None, **changes: Any) -> None:
        self.settings = (settings or DetectorSettings()).replace(**changes)
        self.model = model_for(self.settings)

    def detect(self, image: np.ndarray | Frame, max_pairs: int | None = 1) -> list[EyePair]:
        """Return up to `max_pairs` pairs (None for everyone), best first; [] if nobody is there.

        Large faces are searched first, and the search ends once `max_pairs` are certain.
        """
        if max_pairs is not None and max_pairs < 1:
            raise ValueError(f"max_pairs must be at least 1, or None for everyone, not {max_pairs}")
        settings, frame = self.settings, Frame.of(image)
        grey = frame.grey()
        frame, side = Frame(grey), min(grey.shape)
        reach = settings.min_spacing * side, settings.max_spacing * side
        least = to_log_odds(settings.min_score)
        finds: list[_Find] = []
        search = self._by_soft_terrain if settings.soft_terrain else self._by_labels
        for atlas in atlases(upright(grey, settings.rotation), *reach, settings.pyramid):
            for poses, odds in search(frame, atlas):
                passed = zip(
                    odds[odds >= least].tolist(), poses[odds >= least].tolist(), strict=True
                )
                finds = _separate([*finds, *[_Find(o, (a, b)) for o, (a, b) in passed]])
                if max_pairs and sum(find.log_odds > _CERTAIN_ODDS for find in finds) >= max_pairs:
                    return self._finish(frame, finds[:max_pairs])
        return self._finish(frame, finds[:max_pairs])

    def _by_soft_terrain(self, frame: Frame, atlas: Atlas) -> _Judged:
        """Judge the likeliest pair, then the rest. A promising one is aligned and judged again."""
        most = 8 + atlas.grey.size // _PIXELS_PER_LOOK if self.settings.pair_screen else None
        poses = shortlist(atlas, self.settings, self.model, most, _SCREEN_ODDS)
        poses = from_upright(poses, self.settings.rotation, (frame.width, frame.height))
        for batch in (poses[:1], poses[1:])[: len(poses)]:
            aligned, odds = judge_faces(self.model, frame, batch)
            order = np.argsort(-odds)
            aligned = aligned[order[odds[order] > _SECOND_LOOK_ODDS]]
            if len(aligned):
                yield judge_faces(self.model, frame, aligned[distinct(aligned, 0.15)])

    def _by_labels(self, frame: Frame, atlas: Atlas) -> _Judged:
        """Judge every pair by its labels. All but the best need a bridge between the eyes."""
        pairs = screened_pairs(atlas, self.settings, self.model, _SCREEN_ODDS)
        if len(pairs.points):
            labels = terrain_map(atlas.grey, self.settings.smoothing_px)
            odds, bridge = judge_labels(self.model, labels, pairs.points).T
            pairs = pairs._replace(log_odds=odds).select((bridge > 0) | (odds == odds.max()))
            pairs = pairs.best(8 + atlas.grey.size // _PIXELS_PER_LOOK)
            poses = atlas.to_picture(pairs.points, pairs.levels[:, None])
            size = frame.width, frame.height
            yield from_upright(poses, self.settings.rotation, size), pairs.log_odds

    def _finish(self, frame: Frame, finds: list[_Find]) -> list[EyePair]:
        return [
            to_pair(self._refine(frame, pose), to_probability(odds), self.settings)
            for odds, pose in finds
        ]

    def _refine(self, frame: Frame, pose: Pose) -> Pose:
        """Step onto the pupils, then average a few looks from there."""
        if not self.settings.refine_pupils:
            return pose
        network = self.model.networks["pupil"]
        pose = settle_on_pupils(network, frame, pose, _SMALL_STEP).pose
        nudges = [nudge * (pose[1] - pose[0]) for nudge in (_NUDGE, -_NUDGE)]
        looks = [find_pupils(network, frame, (pose[0] + by, pose[1] + by)).pose for by in nudges]
        first, second = np.mean([pose, *looks], axis=0).tolist()
        return first, second


def _separate(finds: list[_Find]) -> list[_Find]:
    """Return the finds best first, less any that lies on the face of a better one."""
    kept: list[_Find] = []
    for find in sorted(finds, key=lambda find: -find.log_odds):
        if not any(same_face(find.pose, other.pose) for other in kept):
            kept.append(find)
    return kept


def same_face(one: Pose, other: Pose) -> bool:
    """Tell whether two poses overlap too much to be two people's."""
    axes = one[1] - one[0], other[1] - other[0]
    middles = [(a + b) / 2 + 0.4j * (b - a) for a, b in (one, other)]
    return abs(middles[0] - middles[1]) < 0.7 * (abs(axes[0]) + abs(axes[1]))
