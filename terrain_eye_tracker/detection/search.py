"""The default search: pairs of pits judged on soft terrain, then heads that show no pair."""

from collections.abc import Iterator

import numpy as np

from ..face.head import look_at_heads
from ..face.head_pose import HeadPose
from ..image.frame import Frame
from ..image.pyramid import Atlas
from ..models.model import Model
from ..settings import DetectorSettings
from . import thresholds as limit
from .area import Area, Judged
from .candidates import Candidates, Find, distinct, same_face
from .heads import screened_heads
from .judge import judge_faces
from .pairs import screened_pairs
from .pits import likely_pits


def shortlist(
    atlas: Atlas,
    pits: Candidates,
    settings: DetectorSettings,
    model: Model,
    most: int | None,
    least_odds: float,
) -> Judged:
    """Return up to `most` distinct poses in the picture's pixels, and the screen's falling odds."""
    pairs = screened_pairs(atlas, pits, settings, model, least_odds)
    poses = atlas.to_picture(pairs.points, pairs.levels[:, None])
    kept = distinct(poses, 0.25, most)
    return poses[kept], pairs.log_odds[kept]


class Search:
    """One area of one grey frame. Pairs and heads share its atlases and their pits."""

    def __init__(self, model: Model, settings: DetectorSettings, frame: Frame, area: Area) -> None:
        self._model, self._settings, self._frame, self._area = model, settings, frame, area
        self._searched: list[tuple[Atlas, Candidates]] = []

    def pairs(self) -> Iterator[Judged]:
        """Judge each atlas's likeliest pair, then its other likely ones; last, a few long shots."""
        model, settings = self._model, self._settings
        long_shots: list[tuple[float, np.ndarray]] = []
        for atlas in self._area.atlases(self._frame.pixels, settings.pyramid):
            pits = likely_pits(atlas, settings, model)
            self._searched.append((atlas, pits))
            most = 8 + atlas.grey.size // limit.PIXELS_PER_JUDGED_PAIR
            poses, odds = shortlist(
                atlas,
                pits,
                settings,
                model,
                most if settings.pair_screen else None,
                limit.POSSIBLE_PAIR,
            )
            poses = self._area.to_frame(poses)
            likely = (
                np.count_nonzero(odds > limit.LIKELY_PAIR) if settings.pair_screen else len(poses)
            )
            long_shots += zip(odds[likely:].tolist(), poses[likely:], strict=True)
            for batch in (poses[:1], poses[1:likely])[:likely]:
                yield self._judge(batch)
        best = sorted(long_shots, key=lambda shot: -shot[0])[: limit.LONG_SHOTS]
        if best and self._area.long_shots:
            yield self._judge(np.array([pose for _, pose in best]))

    def _judge(self, poses: np.ndarray) -> Judged:
        """Align and judge poses. One that is promising but not certain is judged again there."""
        poses, odds = judge_faces(self._model, self._frame, poses)
        order = (-odds).argsort()[: np.count_nonzero(odds > limit.WORTH_A_SECOND_LOOK)]
        order = order[distinct(poses[order], 0.15)]
        poses, odds = poses[order], odds[order]
        if (again := odds <= limit.CERTAIN_PAIR).any():
            poses[again], odds[again] = judge_faces(self._model, self._frame, poses[again])
        return poses, odds

    def heads(self, taken: list[Find]) -> list[Find]:
        """Return the heads in the atlases that `pairs` went through, but for the faces `taken`."""
        if not (self._area.heads and self._settings.pyramid and self._settings.pit_filter):
            return []
        screen, starts = self._model.networks["head_screen"], []
        for atlas, pits in self._searched:
            poses = screened_heads(atlas, pits, screen, limit.POSSIBLE_HEAD).points
            for pose in self._area.to_frame(poses).tolist():
                if not any(same_face(pose, find.pose) for find in taken):
                    starts.append(HeadPose.facing(pose))
        looks = []
        for _ in range(2):
            looks = look_at_heads(self._model, self._frame, starts) if starts else []
            looks = [look for look in looks if look.odds > limit.HEAD_WORTH_A_SECOND_LOOK]
            starts = [look.pose for look in looks]
        looks = [
            look for look in looks if look.pose.size > limit.HEAD_TOO_SMALL * self._area.smallest
        ]
        return [
            Find(odds - limit.HEAD_DISCOUNT, head.where_to_look(), False) for head, odds in looks
        ]
