"""Head control by itself: its limits, and what it does when things stop."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_eye_tracker.control.follower import PERIOD_S, Follower
from terrain_eye_tracker.control.settings import FollowerSettings

RIGHT_AND_BELOW = (0.2, 0.1, 1.0)


def run(follower, start, seconds, point=None, alive=True, joints=(0, 0)):
    commands = []
    for now in np.arange(start, start + seconds, PERIOD_S):
        if joints:
            follower.hear_joints(now, *joints)
        if alive:
            follower.hear_status(now, "1")
        if point:
            follower.hear_eyes(now, 0.05, point)
        commands += filter(None, [follower.command(now)])
    return [(math.degrees(command.pan), math.degrees(command.tilt)) for command in commands]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (-11.3, 5.6)),
        ({"pan_sign": -1, "tilt_sign": -1}, (11.3, -5.6)),
        ({"aim_left_deg": 5, "aim_down_deg": 2}, (-6.3, 7.6)),
        ({"camera_roll_deg": 180}, (11.3, -5.6)),
        ({"camera_mount": "body", "camera_left_m": 0.2, "camera_up_m": 0.1}, (0, 0)),
        ({"pan_min_deg": -4}, (-4, 5.6)),
    ],
)
def test_a_target_right_of_and_below_centre(settings, expected):
    commands = run(Follower(FollowerSettings(**settings)), 0, 1, RIGHT_AND_BELOW)
    assert ([(0, 0), *commands])[-1] == pytest.approx(expected, abs=0.1)


ANYTHING = st.floats() | st.floats(-2, 2)


@given(
    st.lists(st.tuples(st.floats(0, 0.3), ANYTHING, *[ANYTHING] * 5), max_size=40), st.booleans()
)
def test_never_outside_limits_or_speed_whatever_arrives(events, feedback):
    settings = FollowerSettings(pan_max_deg=30, max_speed_deg_s=50, joint_feedback=feedback)
    follower, now, last = Follower(settings), 0.0, (0.0, np.zeros(2))
    follower.hear_joints(0, 0, 0)
    for wait, age, x, y, z, pan, tilt in [(0.02, 0.05, -1, 1, 1, 0, 0), *events]:
        now += wait
        follower.hear_status(now, "1")
        follower.hear_eyes(now, age, (x, y, z))
        if command := follower.command(now):
            angles = np.degrees(command[:2])
            assert -80 <= angles[0] <= 30 + 1e-9 and abs(angles[1]) <= 45 + 1e-9
            assert np.abs(angles - last[1]).max() <= 50 * (now - last[0]) + 1e-6
            last = now, angles
        if feedback:
            follower.hear_joints(now, pan, tilt)
    assert last[0] > 0


def test_on_loss_it_holds_then_goes_home():
    follower = Follower(FollowerSettings(pan_home_deg=5))
    assert run(follower, 0, 5) == []
    run(follower, 5, 1, RIGHT_AND_BELOW)
    assert run(follower, 6, 1.9) == []
    assert run(follower, 7.9, 2)[-1] == pytest.approx((5, 0))


def test_it_stops_when_the_tracker_or_the_joints_fall_silent():
    for silent in ({"alive": False}, {"joints": None, "point": RIGHT_AND_BELOW}):
        follower = Follower(FollowerSettings(max_speed_deg_s=2))
        assert run(follower, 0, 0.5, RIGHT_AND_BELOW)
        run(follower, 0.5, 0.52, **silent)
        assert run(follower, 1.02, 10, **silent) == []
