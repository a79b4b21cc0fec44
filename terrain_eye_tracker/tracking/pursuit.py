"""Follow one head from frame to frame: by its eyes while both are plain, and else as a whole."""

import math

from ..face.eyes import EyeLook, read_eyes, settle_on_eyes
from ..face.head import HeadLook, head_patch
from ..face.head_pose import HeadPose
from ..face.sighting import (
    Sighting,
    eyes_in_sight,
    eyes_may_show,
    in_view,
    on_eye_line,
    sighting_of,
    trust_in_eye_line,
)
from ..face.thresholds import EYE_CLOSED, EYES_ON_HEAD
from ..geometry.camera import Camera
from ..geometry.placing import stretch_at
from ..image.frame import Frame
from ..image.patches import Pose, axis_change, pose_gap, unstretched
from ..models.model import Model
from ..settings import Settings
from . import thresholds as limit
from .appearance import Look
from .head_finder import Expectation, HeadFinder, Located
from .matching import EyeMatcher, Glimpse
from .motion import Motion

_OWN_SIZE_GAIN = 0.2
_BOTH = True, True
_PERFECT = [math.inf, math.inf]  # Fits.
Extra = list[float]  # Log odds that each eye needs beyond the usual.


class Pursuit:
    """`sighting` is the last thing measured; `measured` tells whether that was in this frame."""

    sighting: Sighting
    measured: bool
    odds: float  # That there is a head, as of the last look.

    def __init__(self, model: Model, settings: Settings) -> None:
        self._model, self._settings = model, settings
        self.matcher, self._motion = EyeMatcher(settings), Motion(settings.predict_motion)
        self._finder = HeadFinder(model, settings.match_terrain)
        self.gallery = self._finder.gallery
        self._seen_at = [-math.inf, -math.inf]
        self._own_size = 1.0  # This person's eye spacing over the size that the network gives.
        # Frames since the last look at the head, and its size and the eyes' idea of its turn then.
        self._frames_since_head, self._size_then, self._ahead_then = 0, 1.0, 0j
        self._fits = _PERFECT  # The eyes' in the last frame.

    def start(self, frame: Frame, camera: Camera, found: HeadLook, now: float) -> None:
        """Go on from a head that a search found, with no memory of its speed."""
        self.measured = False
        self._motion.stop()
        self.matcher.new_frame()
        self.stretch, self._stretch_is_for = (
            stretch_at(camera, found.pose.centre),
            found.pose.centre,
        )
        look = Look(head_patch(frame, found.pose, self.stretch), found.pose)
        self._take_head(frame, Located(*found, look, True), now, [limit.AT_FIRST_SIGHT] * 2, None)

    def expected(self, now: float) -> HeadPose:
        """Return where the head should be by now."""
        head = self.sighting.head
        return head.moved(head.centre + self._motion.step(now))

    def is_theirs(self, look: Look, now: float) -> bool:
        """Tell whether a head that a search found can only be this person's."""
        expected = Expectation(self.expected(now), self._motion.restless(now))
        return self._finder.is_theirs(look, expected, now)

    def follow(self, frame: Frame, camera: Camera, now: float) -> None:
        """Measure the head and eyes in the next frame, if they are there."""
        self.matcher.new_frame()
        head = self.sighting.head
        if abs(head.centre - self._stretch_is_for) > head.size:
            self.stretch, self._stretch_is_for = stretch_at(camera, head.centre), head.centre
        if self.measured and self.sighting.seen == _BOTH:
            self._follow_eyes(frame, now)
        else:
            extra = [self._extra_for(eye, now) for eye in (0, 1)]
            expected = Expectation(self.expected(now), self._motion.restless(now), self.measured)
            self._follow_head(frame, expected, now, extra, None)

    def _extra_for(self, eye: int, now: float) -> float:
        """Return the odds that an eye needs beyond the usual, by how lately it was seen."""
        if self.sighting.seen[eye]:
            return 0.0
        lately = now - self._seen_at[eye] < limit.LATELY_S
        return limit.IF_JUST_HIDDEN if lately else limit.AT_FIRST_SIGHT

    def _follow_eyes(self, frame: Frame, now: float) -> None:
        """Keep the last measurement if the eyes are as they were then, or else make another."""
        settings, last, step = self._settings, self.sighting, self._motion.step(now)
        expected = last.pose[0] + step, last.pose[1] + step
        glimpse = self.matcher.glimpse(frame, expected, self.stretch)
        overdue = 0 < settings.verify_every <= self._frames_since_head
        if not overdue and self.matcher.unchanged(glimpse):
            if self._frames_since_head:  # A measurement that the head confirmed stays confirmed.
                self._frames_since_head += 1
            self._motion.arrive(last.head.centre, now, limit.DART * last.head.size)
            return
        match = self.matcher.match(glimpse)
        look = self._read_eyes(frame, match.as_one(expected) if match else expected, glimpse)
        self._judge_eyes(frame, look, match.fits if match else _PERFECT, expected, overdue, now)

    def _judge_eyes(
        self,
        frame: Frame,
        look: EyeLook,
        fits: list[float],
        expected: Pose,
        overdue: bool,
        now: float,
    ) -> None:
        """Accept the eyes if they are plain and the head needs no look; else go by the head."""
        threshold = self._settings.mi_threshold
        dropped = [
            fit < last - limit.SUDDEN_DROP for fit, last in zip(fits, self._fits, strict=True)
        ]
        changed = [
            drop and fit < threshold + limit.CHANGED_FIT
            for drop, fit in zip(dropped, fits, strict=True)
        ]
        needed = limit.PLAINLY_SEEN_IF_CHANGED if any(changed) else limit.PLAINLY_SEEN
        rigid = axis_change(look.pose, expected) < limit.RIGID
        visible = in_view(look.pose[0], frame) and in_view(look.pose[1], frame)
        plain = rigid and visible and min(look.seen) > needed
        head = self._carried(look.pose) if plain else self.expected(now)
        anyones = max(fits) < threshold + limit.ANYONES_FIT
        blinking = min(look.closed) > EYE_CLOSED or self.sighting.closed == _BOTH
        strange = anyones and not blinking and max(fits) < max(self._fits) - limit.SUDDEN_DROP
        self._fits = fits
        turned = abs(look.ahead - self._ahead_then) > limit.TURNED
        zoomed = abs(head.size / self._size_then - 1) > limit.ZOOMED
        moved = (turned or zoomed) and self._frames_since_head >= limit.LEAST_FRAMES_APART
        if plain and not (overdue or moved or strange):
            self._frames_since_head += 1
            self._accept(frame, sighting_of(head, look, _BOTH, self.stretch), now)
            return
        restless, slow = (
            self._motion.restless(now),
            abs(self._motion.step(now)) < limit.CALM * head.size,
        )
        calm = slow and not restless and min(look.seen) > limit.PLAINLY_SEEN
        expectation = Expectation(head, restless, True, True, calm, plain and not strange)
        extra = [limit.IF_CHANGED if each else limit.IF_UNCHANGED for each in changed]
        self._follow_head(frame, expectation, now, extra, look if rigid else None)

    def _read_eyes(self, frame: Frame, matched: Pose, glimpse: Glimpse) -> EyeLook:
        """Look at the eyes: in the glimpse if the match is near it, and else where the match is."""
        network, start, look = self._model.networks["eyes"], matched, None
        if pose_gap(matched, glimpse.pose) < limit.BETTER_START:
            start = glimpse.pose
            if glimpse.eye_patch is not None:
                look = read_eyes(network, glimpse.eye_patch, start, self.stretch)
        if not look or pose_gap(look.pose, start) > limit.SMALL_STEP:
            look = settle_on_eyes(
                network, frame, look.pose if look else start, limit.SMALL_STEP, self.stretch
            )
        return look if self._settings.refine_pupils else look._replace(pose=matched)

    def _carried(self, pose: Pose) -> HeadPose:
        """Return the last head, moved, turned and zoomed as its eyes have been."""
        head, (first, second), stretch = self.sighting.head, self.sighting.pose, self.stretch
        change = unstretched(pose[1] - pose[0], stretch) / unstretched(second - first, stretch)
        return head.moved((pose[0] + pose[1]) / 2, change)

    def _follow_head(
        self, frame: Frame, expected: Expectation, now: float, extra: Extra, eyes: EyeLook | None
    ) -> None:
        located = self._finder.find(frame, expected, self.stretch, now)
        if isinstance(located, Located):
            self._take_head(frame, located, now, extra, eyes)
        else:
            self.measured, self.odds = False, located

    def _take_head(
        self, frame: Frame, located: Located, now: float, extra: Extra, eyes: EyeLook | None
    ) -> None:
        """Accept a head, and whichever of its eyes are in sight."""
        self.odds, self._frames_since_head = located.odds, 0
        head, stretch = located.head, self.stretch
        if located.confirmed:
            head = head.moved(head.centre, self._own_size)
        if not (located.confirmed and eyes_may_show(head)):
            self._finder.keep(located, 0, now)
            self._accept(frame, Sighting(head, head.eyes(stretch)), now)
            return
        start = head.where_to_look(stretch)
        if not eyes or pose_gap(eyes.pose, start) > EYES_ON_HEAD:
            eyes = settle_on_eyes(
                self._model.networks["eyes"], frame, start, limit.SMALL_STEP, stretch
            )
        seen = eyes_in_sight(self._model, frame, eyes, head, stretch, extra)
        if seen == _BOTH and self._may_be_anothers(on_eye_line(head, eyes.pose, stretch), now):
            seen = self.sighting.seen
        self._finder.keep(located, sum(seen), now)
        if seen == _BOTH:
            rough, head = head, on_eye_line(head, eyes.pose, stretch)
            self._own_size *= (head.size / rough.size) ** (_OWN_SIZE_GAIN * trust_in_eye_line(head))
            self._size_then, self._ahead_then = head.size, eyes.ahead
        self._accept(frame, sighting_of(head, eyes, seen, stretch), now)

    def _may_be_anothers(self, head: HeadPose, now: float) -> bool:
        """Tell whether an eye that was just hidden makes this head another size than it was."""
        one_just_hidden = (
            self.measured
            and sum(self.sighting.seen) == 1
            and now - min(self._seen_at) < limit.LATELY_S
        )
        return one_just_hidden and all(
            abs(head.size / size - 1) > limit.SAME_PAIR
            for size in (self._size_then, self.sighting.head.size)
        )

    def _accept(self, frame: Frame, sighting: Sighting, now: float) -> None:
        self.sighting, self.measured = sighting, True
        self._motion.arrive(sighting.head.centre, now, limit.DART * sighting.head.size)
        self._seen_at = [
            now if seen else at for seen, at in zip(sighting.seen, self._seen_at, strict=True)
        ]
        if sighting.seen == _BOTH:
            self.matcher.renew(frame, sighting.pose, self.stretch)
