"""Find the eye pairs in one picture."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..face.pupils import Pose, polished, settle_on_pupils
from ..image.frame import Frame
from ..image.pyramid import Atlas, atlases
from ..models.model import model_for
from ..models.odds import to_log_odds, to_probability
from ..person import EyePair
from ..settings import DetectorSettings
from ..terrain.labels import terrain_map
from .candidates import distinct, screened_pairs, shortlist
from .judge import judge_faces, judge_labels
from .orientation import from_upright, to_pair, upright

# Log odds from the pair screen. Only the best few of the merely possible pairs are judged, last.
_LIKELY_ODDS, _POSSIBLE_ODDS, _LAST_LOOKS = 0.0, -3.5, 5
# Log odds from the mixture.
_SECOND_LOOK_ODDS = -4.0
_CERTAIN_ODDS = 7.0  # A face this sure ends the search when enough have been found.
_PIXELS_PER_LOOK = 4000
_SMALL_STEP = 0.03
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
        scales = atlases(upright(grey, settings.rotation), *reach, settings.pyramid)
        for poses, odds in search(frame, scales):
            found = zip(odds.tolist(), poses.tolist(), strict=True)
            finds = _separate([*finds, *[_Find(o, (a, b)) for o, (a, b) in found if o >= least]])
            if max_pairs and sum(find.log_odds > _CERTAIN_ODDS for find in finds) >= max_pairs:
                break
        return [self._finish(frame, find) for find in finds[:max_pairs]]

    def _by_soft_terrain(self, frame: Frame, scales: Iterator[Atlas]) -> _Judged:
        """Judge each atlas's likeliest pair, then its other likely ones; last, a few long shots."""
        settings, size = self.settings, (frame.width, frame.height)
        long_shots: list[tuple[float, np.ndarray]] = []
        for atlas in scales:
            most = 8 + atlas.grey.size // _PIXELS_PER_LOOK if settings.pair_screen else None
            poses, odds = shortlist(atlas, settings, self.model, most, _POSSIBLE_ODDS)
            poses = from_upright(poses, settings.rotation, size)
            likely = np.count_nonzero(odds > _LIKELY_ODDS) if settings.pair_screen else len(poses)
            long_shots += zip(odds[likely:].tolist(), poses[likely:], strict=True)
            for batch in (poses[:1], poses[1:likely])[:likely]:
                yield self._judge(frame, batch)
        if best := sorted(long_shots, key=lambda shot: -shot[0])[:_LAST_LOOKS]:
            yield self._judge(frame, np.array([pose for _, pose in best]))

    def _judge(self, frame: Frame, poses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Align and judge poses. One that is promising but not certain is judged again there."""
        poses, odds = judge_faces(self.model, frame, poses)
        order = (-odds).argsort()[: np.count_nonzero(odds > _SECOND_LOOK_ODDS)]
        order = order[distinct(poses[order], 0.15)]
        poses, odds = poses[order], odds[order]
        if (again := odds <= _CERTAIN_ODDS).any():
            poses[again], odds[again] = judge_faces(self.model, frame, poses[again])
        return poses, odds

    def _by_labels(self, frame: Frame, scales: Iterator[Atlas]) -> _Judged:
        """Judge every pair by its labels. All but the best need a bridge between the eyes."""
        for atlas in scales:
            pairs = screened_pairs(atlas, self.settings, self.model, _LIKELY_ODDS)
            if len(pairs.points):
                labels = terrain_map(atlas.grey, self.settings.smoothing_px)
                odds, bridge = judge_labels(self.model, labels, pairs.points).T
                pairs = pairs._replace(log_odds=odds).select((bridge > 0) | (odds == odds.max()))
                pairs = pairs.best(8 + atlas.grey.size // _PIXELS_PER_LOOK)
                poses = atlas.to_picture(pairs.points, pairs.levels[:, None])
                size = frame.width, frame.height
                yield from_upright(poses, self.settings.rotation, size), pairs.log_odds

    def _finish(self, frame: Frame, find: _Find) -> EyePair:
        """Step onto the pupils, and name the eyes."""
        pose = find.pose
        if self.settings.refine_pupils:
            network = self.model.networks["pupil"]
            pose = polished(
                network, frame, settle_on_pupils(network, frame, pose, _SMALL_STEP).pose
            )
        return to_pair(pose, to_probability(find.log_odds), self.settings)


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
