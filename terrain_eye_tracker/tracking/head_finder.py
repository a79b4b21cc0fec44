"""Find one person's whole head in the next frame, and be sure that it is theirs."""

import cmath
import math
from typing import NamedTuple

from ..face.head import HeadLook, head_patch, look_at_heads
from ..face.head_pose import HeadPose
from ..face.sighting import in_view, settle_on_head
from ..face.thresholds import HEAD_SEEN, HOPELESS_HEAD
from ..image.frame import Frame
from ..image.patches import Stretch
from ..image.pyramid import SMALLEST_SPACING
from ..models.model import Model
from . import thresholds as limit
from .appearance import Gallery, Look, Surroundings

_BEST_FADES = 0.02  # Log odds a look, so that a dimmer room becomes the usual.
_HEAD_STEP = 0.2  # After a larger step, in sizes, the head network looks again.
_RING = [cmath.rect(0.9, step * math.pi / 3 + math.pi / 2) for step in range(6)]  # In sizes.
_WIDE_RING = [cmath.rect(1.8, step * math.pi / 5 + math.pi / 2) for step in range(10)]


class Expectation(NamedTuple):
    """What is known of a head before a frame is looked at."""

    head: HeadPose
    restless: bool  # It has been darting about.
    unbroken: bool = False  # It was measured in the frame before,
    uncovered: bool = False  # with both eyes in sight,
    calm: bool = False  # and hardly moving; and both eyes still show.
    vouched: bool = False  # Its eyes have just been matched, so it has not been swapped.


class Located(NamedTuple):
    """A head that is this person's. Unless `confirmed` by the network, MI alone carried it."""

    head: HeadPose
    odds: float
    look: Look
    confirmed: bool


class HeadFinder:
    """One person's looks, and the search for their head."""

    _latest: Look  # When the head was last measured,
    _confirmed: Look  # when the network last accepted it,
    _clear: Look  # and when it last showed as well as it ever does, with nothing before it.

    def __init__(self, model: Model, matches: bool) -> None:
        self._model, self._matches, self.gallery = model, matches, Gallery()
        self._latest_at = self._sure_at = self._best_odds = -math.inf
        self._most_eyes = 0

    def keep(self, located: Located, eyes_seen: int, now: float) -> None:
        """Go on from this head."""
        self._latest, self._latest_at = located.look, now
        if not located.confirmed:
            return
        self._confirmed = located.look
        self._best_odds = max(self._best_odds - _BEST_FADES, located.odds)
        self._most_eyes = max(self._most_eyes, eyes_seen)
        clear = eyes_seen == self._most_eyes and located.odds > self._best_odds - limit.CLEAR_WITHIN
        if clear:
            self._clear = located.look
        if clear or located.odds > limit.SURE_HEAD:
            self._sure_at = now
            self.gallery.add(located.look, clear, now)

    def find(
        self, frame: Frame, expected: Expectation, stretch: Stretch, now: float
    ) -> Located | float:
        """Return the head, or else the odds of the best that was seen in its place.

        The network looks where the head is expected, then where MI puts it, then, after a jolt,
        all around. If it accepts nothing, a good match alone carries the head for a while.
        """
        found = settle_on_head(self._model, frame, expected.head, stretch, _HEAD_STEP)
        located = self._if_theirs(frame, found, expected, stretch, now)
        if self._matches and not (located and located.odds > limit.SURE_HEAD):
            around = Surroundings(frame, expected.head, stretch)
            matched, fit = around.find(self._latest)
            if matched.gap(expected.head) > _HEAD_STEP:
                at_match = settle_on_head(self._model, frame, matched, stretch, _HEAD_STEP)
                if not located or at_match.odds > located.odds:
                    located = self._if_theirs(frame, at_match, expected, stretch, now) or located
            may_carry = found.odds > limit.FAINT_HEAD and now - self._sure_at < limit.CARRIED_S
            fits = may_carry and fit > limit.CARRIED_FIT and in_view(matched.centre, frame)
            if not located and fits and around.fit_there(self._clear) > limit.CARRIED_LIKENESS:
                look = Look(head_patch(frame, matched, stretch), matched)
                return Located(matched, min(found.odds, 0.0), look, confirmed=False)
        if not located and (expected.unbroken or expected.restless):
            located = self._look_all_around(frame, expected, stretch, now)
        return located or min(found.odds, 0.0)

    def _look_all_around(
        self, frame: Frame, expected: Expectation, stretch: Stretch, now: float
    ) -> Located | None:
        last, ways = self._latest.head, [0, *_RING, *(_WIDE_RING if expected.restless else ())]
        starts = [last.moved(last.centre + way * last.size) for way in ways]
        best = max(look_at_heads(self._model, frame, starts, stretch), key=lambda look: look.odds)
        if best.odds <= HOPELESS_HEAD:
            return None
        found = settle_on_head(self._model, frame, best.pose, stretch, _HEAD_STEP)
        return self._if_theirs(frame, found, expected, stretch, now)

    def _if_theirs(
        self, frame: Frame, found: HeadLook, expected: Expectation, stretch: Stretch, now: float
    ) -> Located | None:
        head, sure = found.pose, found.odds > limit.SURE_HEAD
        visible = in_view(head.centre, frame) and head.size > 0.7 * SMALLEST_SPACING
        if found.odds < HEAD_SEEN or not visible:
            return None
        look = Look(head_patch(frame, head, stretch), head)
        long_in_doubt = self._matches and not sure and now - self._sure_at > limit.CARRIED_S
        if long_in_doubt and self.gallery.likeness(look) < limit.SAME_AS_A_MOMENT_AGO:
            return None
        theirs = self.is_theirs(look, expected, now, sure)
        return Located(head, found.odds, look, confirmed=True) if theirs else None

    def is_theirs(self, look: Look, expected: Expectation, now: float, sure: bool = True) -> bool:
        """Tell whether a head can only be this person's: by how it came there, or by its looks."""
        head, last = look.head, self._confirmed
        gap = head.gap(expected.head)
        if not self._matches:
            return gap < limit.RETURN_REACH
        in_place = expected.unbroken and gap < limit.SMALL_JUMP
        same_size = abs(head.size / expected.head.size - 1) < limit.SAME_SIZE
        # Nobody else can get exactly there in one frame. But a calm face that changes is a cut.
        if in_place and (expected.vouched or (sure and same_size and not expected.calm)):
            return True
        jolted = expected.uncovered and not in_place and gap < limit.LARGE_JUMP
        small = head.size < limit.SMEARED_BELOW_PX
        smeared = (expected.restless or jolted) if small else (expected.restless and jolted)
        just_seen = now - self._latest_at < limit.SMEARED_S
        if smeared and just_seen and same_size and look.comparable(last):
            return True
        needed = limit.SAME_AS_A_MOMENT_AGO if in_place else limit.SAME_PERSON
        return look.likeness(last) > needed or self.gallery.likeness(look) > needed
