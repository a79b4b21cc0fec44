"""Follow one head from frame to frame: by its eyes while both are plain, and else as a whole."""

import numpy as np

from ..face import thresholds as face
from ..face.eyes import EyeLook, read_eyes, settle_on_eyes
from ..face.head import HeadLook, head_patch
from ..face.head_pose import HeadPose
from ..face.sighting import (
    Sighting,
    eyes_in_sight,
    eyes_may_show,
    in_view,
    on_eye_line,
    settle_on_head,
    sighting_of,
    trust_in_eye_line,
)
from ..geometry.camera import Camera
from ..geometry.placing import stretch_at
from ..image.frame import Frame
from ..image.patches import Pose, axis_change, pose_gap, unstretched
from ..image.pyramid import SMALLEST_SPACING
from ..models.model import Model
from ..settings import Settings
from . import thresholds as limit
from .appearance import Gallery, Look, Surroundings
from .matching import EyeMatcher, Match, TerrainView
from .motion import Motion

_HEAD_STEP = 0.2  # After a larger step, in sizes, the head network looks again.
_OWN_SIZE_GAIN = 0.2
Extra = tuple[float, float]  # Log odds that each eye needs beyond the usual.


class Pursuit:
    """`sighting` is the last thing measured; `measured` tells whether that was in this frame."""

    sighting: Sighting
    measured: bool
    odds: float  # That there is a head, as of the last look.
    _latest: Look  # The head when it was last measured,
    _confirmed: Look  # and when the network last accepted it,
    _confirmed_at: float
    _ahead_then: complex  # and its direction then, by the eye network.

    def __init__(
        self,
        model: Model,
        settings: Settings,
        frame: Frame,
        camera: Camera,
        found: HeadLook,
        now: float,
    ) -> None:
        """Start from a head that `look_for` found in `frame`."""
        self._model, self._settings, self.gallery = model, settings, Gallery()
        self._own_size = 1.0  # This person's eye spacing over the size that the network gives.
        self.restart(frame, camera, found, now)

    def restart(self, frame: Frame, camera: Camera, found: HeadLook, now: float) -> None:
        """Go on from a head that was found again, with no memory of motion."""
        self._matcher, self._motion = (
            EyeMatcher(self._settings),
            Motion(self._settings.predict_motion),
        )
        self.stretch, self._camera = stretch_at(camera, found.pose.centre), camera
        self._stretch_is_for, self._frames_since_head = found.pose.centre, 0
        self._take_head(frame, found, self._look(frame, found.pose), now, (0.0, 0.0))

    @property
    def match(self) -> Match | None:
        """This frame's match of the eyes, if one was made."""
        return self._matcher.last

    def terrain_view(self) -> TerrainView | None:
        """Return the terrain in which the eyes were last matched."""
        return self._matcher.terrain_view()

    def expected(self, now: float) -> HeadPose:
        """Return where the head should be by now."""
        head = self.sighting.head
        return head.moved(head.centre + self._motion.step(now))

    def follow(self, frame: Frame, camera: Camera, now: float) -> None:
        """Measure the head and eyes in the next frame, if they are there."""
        self._camera, self._matcher.last = camera, None
        if self.measured and self.sighting.seen == (True, True):
            self._follow_eyes(frame, now)
        else:
            self._follow_head(frame, self.expected(now), now, None, None)

    def miss(self) -> None:
        """Disown this frame's measurement."""
        self.measured = False

    def _follow_eyes(self, frame: Frame, now: float) -> None:
        """Keep the last measurement if the eyes are as they were then, or else make another."""
        settings, last, step = self._settings, self.sighting, self._motion.step(now)
        expected = last.pose[0] + step, last.pose[1] + step
        glimpse = self._matcher.glimpse(frame, expected, self.stretch)
        overdue = 0 < settings.verify_every <= self._frames_since_head
        if not overdue and self._matcher.unchanged(glimpse):
            if self._frames_since_head:  # A measurement that the head confirmed stays confirmed.
                self._frames_since_head += 1
            self._motion.arrive(last.head.centre, now)
            return
        match = self._matcher.match(glimpse)
        start = match.as_one(expected) if match else expected
        look = self._read_eyes(frame, start, glimpse.pose, glimpse.eye_patch)
        fits = match.fits if match else (np.inf, np.inf)
        changed = [fit < settings.mi_threshold + limit.CHANGED_FIT for fit in fits]
        first, second = [limit.IF_CHANGED if each else limit.IF_UNCHANGED for each in changed]
        extra = first, second
        needed = limit.PLAINLY_SEEN_IF_CHANGED if all(changed) else limit.PLAINLY_SEEN
        rigid = axis_change(look.pose, expected) < limit.RIGID
        if not (
            rigid
            and min(look.seen) > needed
            and in_view(look.pose[0], frame)
            and in_view(look.pose[1], frame)
        ):
            self._follow_head(frame, self.expected(now), now, look if rigid else None, extra)
            return
        head = self._carried(look.pose)
        turned = abs(look.ahead - self._ahead_then) > limit.TURNED
        zoomed = abs(head.size / self._confirmed.head.size - 1) > limit.ZOOMED
        if overdue or turned or zoomed or any(changed):
            self._follow_head(frame, head, now, look, extra)
        else:
            self._frames_since_head += 1
            self._accept(frame, sighting_of(head, look, (True, True), self.stretch), now)

    def _read_eyes(
        self, frame: Frame, start: Pose, glimpsed: Pose, patch: np.ndarray | None
    ) -> EyeLook:
        """Look at the eyes: in the glimpse if the match is near it, and else where the match is."""
        network = self._model.networks["eyes"]
        if patch is not None and pose_gap(start, glimpsed) < limit.BETTER_START:
            look = read_eyes(network, patch, glimpsed, self.stretch)
            if pose_gap(look.pose, glimpsed) <= limit.SMALL_STEP:
                return look if self._settings.refine_pupils else look._replace(pose=start)
            begin = look.pose
        else:
            begin = start
        look = settle_on_eyes(network, frame, begin, limit.SMALL_STEP, self.stretch)
        return look if self._settings.refine_pupils else look._replace(pose=start)

    def _carried(self, pose: Pose) -> HeadPose:
        """Return the last head, moved, turned and zoomed as its eyes have been."""
        last = self.sighting
        before, after = (unstretched(each[1] - each[0], self.stretch) for each in (last.pose, pose))
        return last.head.moved((pose[0] + pose[1]) / 2, after / before)

    def _follow_head(
        self,
        frame: Frame,
        expected: HeadPose,
        now: float,
        eyes: EyeLook | None,
        extra: Extra | None,
    ) -> None:
        """Look for the whole head where it is expected, and then wherever MI puts it."""
        if abs(expected.centre - self._stretch_is_for) > expected.size:
            self.stretch, self._stretch_is_for = (
                stretch_at(self._camera, expected.centre),
                expected.centre,
            )
        found = settle_on_head(self._model, frame, expected, self.stretch, _HEAD_STEP)
        look = self._if_theirs(frame, found, expected)
        carried = None
        if self._settings.match_terrain and not (look and found.odds > limit.SURE_HEAD):
            around = Surroundings(frame, expected, self.stretch)
            matched, fit = around.find(self._latest)
            if matched.gap(expected) > _HEAD_STEP:
                there = settle_on_head(self._model, frame, matched, self.stretch, _HEAD_STEP)
                better = there.odds > found.odds or not look
                if better and (their_look := self._if_theirs(frame, there, matched)):
                    found, look = there, their_look
            lately = now - self._confirmed_at < limit.CARRIED_S
            if not look and lately and fit > limit.CARRIED_FIT and found.odds > limit.FAINT_HEAD:
                carried = (
                    matched if around.fit_there(self._confirmed) > limit.CARRIED_LIKENESS else None
                )
        if look:
            self._take_head(frame, found, look, now, extra, eyes)
        elif carried and in_view(carried.centre, frame):
            self.odds, self._latest = min(found.odds, 0.0), self._look(frame, carried)
            self._accept(frame, Sighting(carried, carried.eyes(self.stretch)), now)
        else:
            self.measured, self.odds = False, min(found.odds, 0.0)

    def _if_theirs(self, frame: Frame, found: HeadLook, expected: HeadPose) -> Look | None:
        """Return the look of a head that was found, unless it is none or may be somebody else's."""
        head = found.pose
        visible = in_view(head.centre, frame) and head.size > 0.7 * SMALLEST_SPACING
        if found.odds < face.HEAD_SEEN or not visible:
            return None
        look = self._look(frame, head)
        return look if self.is_theirs(look, expected) else None

    def is_theirs(self, look: Look, expected: HeadPose) -> bool:
        """Tell whether a head can only be this person's."""
        head = look.head
        in_place = head.gap(expected) < limit.SMALL_JUMP and look.comparable(self._latest)
        if not self._settings.match_terrain:
            return head.gap(expected) < limit.RETURN_REACH
        if in_place and self.measured and look.likeness(self._latest) > limit.SAME_AS_A_MOMENT_AGO:
            return True
        likeness = self.gallery.likeness(look, also=[self._latest])
        return likeness is not None and likeness > (
            limit.SAME_AS_A_MOMENT_AGO if in_place and self.measured else limit.SAME_PERSON
        )

    def _look(self, frame: Frame, head: HeadPose) -> Look:
        return Look(head_patch(frame, head, self.stretch), head)

    def _take_head(
        self,
        frame: Frame,
        found: HeadLook,
        look: Look,
        now: float,
        extra: Extra | None,
        eyes: EyeLook | None = None,
    ) -> None:
        """Accept a head, and whichever of its eyes are in sight."""
        head, stretch = found.pose.moved(found.pose.centre, self._own_size), self.stretch
        self.odds, self._frames_since_head = found.odds, 0
        self._latest = self._confirmed = look
        self._confirmed_at, sighting = now, Sighting(head, head.eyes(stretch))
        if eyes_may_show(head):
            if extra is None:
                first, second = [
                    0.0 if seen else limit.IF_JUST_HIDDEN for seen in self.sighting.seen
                ]
                extra = first, second
            if not eyes or pose_gap(eyes.pose, head.where_to_look(stretch)) > face.EYES_ON_HEAD:
                network = self._model.networks["eyes"]
                eyes = settle_on_eyes(
                    network, frame, head.where_to_look(stretch), limit.SMALL_STEP, stretch
                )
            seen = eyes_in_sight(self._model, frame, eyes, head, stretch, extra)
            if seen == (True, True):
                rough, head = head, on_eye_line(head, eyes.pose, stretch)
                self._own_size *= (head.size / rough.size) ** (
                    _OWN_SIZE_GAIN * trust_in_eye_line(head)
                )
                self._ahead_then = eyes.ahead
            sighting = sighting_of(head, eyes, seen, stretch)
        if found.odds > limit.SURE_HEAD:
            self.gallery.add(look)
        self._accept(frame, sighting, now)

    def _accept(self, frame: Frame, sighting: Sighting, now: float) -> None:
        self.sighting, self.measured = sighting, True
        self._motion.arrive(sighting.head.centre, now)
        if sighting.seen == (True, True):
            self._matcher.renew(frame, sighting.pose, self.stretch)
