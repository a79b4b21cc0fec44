"""The overlay, and each person's timeline."""

import numpy as np
import pytest

from terrain_eye_tracker import Eye, EyePair, Gaze, Head, Person, Reason, State, TrackResult
from terrain_eye_tracker.drawing.overlay import draw_result
from terrain_eye_tracker.evaluation.timeline import Timeline
from terrain_eye_tracker.image.frame import Frame

NOBODY = TrackResult(State.SEARCHING, Reason.NO_FACE)


def seen(turn=0, **fields):
    head = Head((200, 200), 50, 0, 0, 0, (0, 0, 1), camera_turn_deg=turn)
    eye, pair = Eye((200, 200), (0, 0, 1), 1.0), EyePair((225, 200), (175, 200))
    person = Person(1, State.TRACKING, Reason.OK, pair, head, eye, **fields)
    return TrackResult(person.state, person.reason, pair, 1, (person,))


@pytest.mark.parametrize(
    ("gaze", "turn", "mirrored", "toward"),
    [
        ((30, 0), 0, False, (1, 0)),
        ((0, 30), 0, False, (0, 1)),
        ((30, 0), 0, True, (-1, 0)),
        ((30, 0), 90, False, (0, -1)),
        ((0, 30), 90, True, (1, 0)),
    ],
)
def test_the_gaze_is_drawn_where_it_points_in_the_picture(gaze, turn, mirrored, toward):
    frame = Frame(np.zeros((400, 400), np.uint8))
    drawn, bare = (draw_result(frame, seen(turn, gaze=g), mirrored) for g in (Gaze(*gaze), None))
    y, x = np.argwhere((drawn != bare).any(axis=2)).mean(axis=0) - 200
    assert np.array([x, y]) / np.hypot(x, y) == pytest.approx(toward, abs=0.1)


def test_a_visit_counts_only_the_time_in_view():
    timeline = Timeline(fps=10, moments=False)
    results = [NOBODY] * 10 + [seen(eye_contact=True)] * 5 + [NOBODY] * 10 + [seen(blinks=2)] * 15
    for index, result in enumerate(results):
        stamp = 100 + index / 10 + 60 * (index >= 30)  # The recorder was paused for a minute.
        timeline.add(result, stamp, stamp)
    assert timeline.visits[1].lines() == [
        "in view      2.0 s, between 1.0 and 64.0 s",
        "eye contact  25% of that time",
        "blinks       2, or 60.0 a minute",
    ]
