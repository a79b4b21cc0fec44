"""Head control against a rig in which the person is only a point."""

import math

import numpy as np
import pytest
from hypothesis import Phase, given
from hypothesis import settings as budget
from hypothesis import strategies as st

from terrain_eye_tracker.control.drive import PERIOD_S
from terrain_eye_tracker.control.follower import Activity, Follower
from terrain_eye_tracker.control.reports import explain
from terrain_eye_tracker.control.settings import FollowerSettings
from terrain_eye_tracker.simulation.loop import NOWHERE, TICK_S, Loop, degrees_between
from terrain_eye_tracker.simulation.scene import Place

UNSHRUNK = [Phase.generate]  # Shrinking a failure would take minutes.
STOPPED = {Activity.NO_ANSWER, Activity.WRONG_PAN_SIGN, Activity.WRONG_TILT_SIGN, Activity.STUCK}


def crossing(time):
    return Place(-15 + 30 * time, 5)


def wandering(seed):
    """A person who drifts, sways and fidgets."""
    rates = np.array([0.3, 0.7, 1.3, 2.2, 4, 6.5, 12])
    sizes = np.array([16, 8, 3, 1.2, 0.5, 0.25, 0.1])
    phases = np.random.default_rng(seed).uniform(0, math.tau, (2, len(rates)))

    def at(time):
        left, down = (np.sin(rates * time + phases) - np.sin(phases) * math.exp(-time)) @ sizes
        return Place(left, 0.3 * down)

    return at


def freeze(loop, noise_m=0.0):
    """Make the tracker repeat the next point for ever."""
    points, rng = [], np.random.default_rng(0)

    def report(sighting):
        points.append(sighting.point)
        return sighting._replace(point=points[0] + rng.normal(0, noise_m, 3), track_id=1)

    loop.report = report


def fastest(angles, span_s):
    ticks = round(span_s / TICK_S)
    return np.abs(angles[ticks:, 1:] - angles[:-ticks, 1:]).max() / span_s


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (-11.3, 5.6)),
        ({"pan_sign": -1, "tilt_sign": -1}, (11.3, -5.6)),
        ({"aim_left_deg": 5, "aim_down_deg": 2}, (-6.3, 7.6)),
        ({"camera_roll_deg": 180}, (11.3, -5.6)),
        ({"camera_left_m": 0.2, "camera_up_m": 0.1}, (0, 0)),
        ({"pan_min_deg": -4}, (-4, 5.6)),
    ],
)
def test_a_target_right_of_and_below_centre(settings, expected):
    loop = Loop(lambda time: Place(), camera_mount="body", **settings)
    loop.report = lambda sighting: sighting._replace(point=np.array([0.2, 0.1, 1.0]))
    assert loop.run(1.5).angles[-1, 1:] == pytest.approx(expected, abs=0.1)


@budget(max_examples=16, phases=UNSHRUNK)
@given(
    delay=st.floats(0.03, 0.6),
    offset=st.sampled_from([0, 0.1, 0.3, 0.9, -0.9, 1e9]),
    trusted=st.booleans(),
    step=st.sampled_from([20, -20]),
    seed=st.integers(0, 99),
)
def test_a_step_at_any_delay_and_stamp_offset(delay, offset, trusted, step, seed):
    loop = Loop(
        lambda t: Place(step * (t >= 0.5)), seed, camera_delay_s=delay, trust_stamps=trusted
    )
    loop.stamp_offset_s, loop.jitter_s = offset, 0.01
    time, pan, _ = loop.run(4).angles.T
    assert (pan * np.sign(step)).max() < 22
    assert abs(pan[-1] - step) < 1
    assert np.ptp(pan[time > 3]) < 0.1
    assert loop.follower.watch.response.delay_s == pytest.approx(delay + 0.01, abs=0.03)


@pytest.mark.parametrize(
    ("down", "settings"),
    [(0, {}), (0, {"camera_mount": "body"}), (40, {}), (0, {"joint_feedback": False})],
)
@pytest.mark.parametrize("step", [20, -20])
def test_a_step_settles_in_a_second(step, down, settings):
    at = 3.0 if down else 0.5
    run = Loop(lambda t: Place(step * (t >= at), min(down, 25 * t)), **settings).run(at + 2.2)
    time, pan, tilt = run.angles[run.angles[:, 0] >= at].T
    assert (pan * np.sign(step)).max() < 21
    assert np.hypot(pan - step, tilt - down)[time >= at + 1].max() < 1
    assert np.ptp(pan[time >= at + 1.6]) < 0.1


@pytest.mark.parametrize("gain", [0.7, 1.25])
def test_a_wrong_field_of_view_is_measured_and_does_not_make_it_hunt(gain):
    loop = Loop(lambda time: Place(20 * (time >= 0.5)), camera_delay_s=0.4)
    loop.report = lambda sighting: sighting._replace(point=sighting.point * (gain, gain, 1))
    time, pan, _ = loop.run(5).angles.T
    assert loop.follower.watch.response.gain == pytest.approx(gain, abs=0.06)
    assert np.ptp(pan[time > 4]) < 0.1
    assert pan[-1] == pytest.approx(20, abs=1.5)


@pytest.mark.parametrize(
    "settings",
    [
        *[
            {"controller_version": version, "controller_rate_hz": rate}
            for version in ("old", "new")
            for rate in (50, 100)
        ],
        {"joint_feedback": False},
        {"trust_stamps": False},
        {"sway_deg": 25},
    ],
)
def test_a_person_crossing_stays_centred(settings):
    run = Loop(crossing, **settings).run(3)
    assert degrees_between(run.truths[run.times >= 1], [0, 0, 1]).max() < 3
    assert fastest(run.angles, PERIOD_S) < 100


@pytest.mark.parametrize("lag_s", [0.0, 0.1])
def test_a_busy_computer_keeps_up_with_a_crossing(lag_s):
    loop = Loop(crossing, servo_lag_s=lag_s)
    loop.lost["ticks"], loop.jitter_s = 0.3, 0.05
    run = loop.run(3)
    assert degrees_between(run.truths[run.times >= 1.5], [0, 0, 1]).max() < 5
    assert fastest(run.angles, 0.1) < 100


@pytest.mark.parametrize("lag_s", [0.0, 0.2])
def test_the_servos_lag_needs_no_setting(lag_s):
    loop = Loop(crossing, servo_lag_s=lag_s)
    loop.follower = Follower(FollowerSettings())
    run = loop.run(3)
    assert degrees_between(run.truths[run.times >= 1.5], [0, 0, 1]).max() < 3
    assert loop.follower.drive.lag_s == pytest.approx(lag_s + PERIOD_S, abs=0.02)


@pytest.mark.parametrize("late", [2, 3, 4])
def test_quick_servos_behind_a_slow_bus_keep_up(late):
    loop, queue = Loop(crossing, servo_lag_s=0.01), [(0.0, 0.0)] * late
    forward = loop.neck.forward
    loop.neck.forward = lambda command: (queue.append(command), forward(queue.pop(0)))
    run = loop.run(3)
    assert degrees_between(run.truths[run.times >= 2], [0, 0, 1]).max() < 3
    assert loop.follower.drive.lag_s == pytest.approx((late + 1.5) * PERIOD_S, abs=0.02)


@pytest.mark.parametrize(("cap", "sag"), [(20, 1), (20, 2.5), (100, 2.5)])
def test_a_head_that_sags_is_lifted_and_not_followed_down(cap, sag):
    loop = Loop(lambda time: Place(0, -15), max_speed_deg_s=cap)
    forward = loop.neck.forward
    loop.neck.forward = lambda command: forward([command.pan, command.tilt + math.radians(sag)])
    tilt = loop.run(4).angles[:, 2]
    assert tilt.max() < sag
    assert tilt[-1] == pytest.approx(sag - 15, abs=0.5)


@pytest.mark.parametrize(("seed", "delay"), [(1, 0.08), (2, 0.2), (3, 0.5)])
def test_a_restless_person_teaches_no_false_delay_and_raises_no_alarm(seed, delay):
    loop = Loop(wandering(seed), seed, camera_delay_s=delay)
    loop.noise_deg = 0.08
    run = loop.run(15)
    assert not STOPPED & set(run.activities)
    assert loop.follower.watch.response.delay_s == pytest.approx(delay, abs=0.03)


def test_a_delay_that_grows_is_learnt_again():
    loop = Loop(lambda time: Place(20 * (time % 6 >= 3)))
    loop.run(5)
    loop.settings = loop.settings.replace(camera_delay_s=0.45)
    assert loop.run(3.9).angles[:, 1].min() > -2
    assert loop.follower.watch.response.delay_s == pytest.approx(0.45, abs=0.03)


MISHAPS = "push", "pause", "restart", "new id", "absence", "lost messages", "silent joints"


@budget(phases=UNSHRUNK)
@given(
    mishaps=st.lists(
        st.tuples(st.sampled_from(MISHAPS), st.floats(0.1, 1)), min_size=3, max_size=5
    ),
    cap=st.sampled_from([20, 50, 100]),
    lag_s=st.sampled_from([0.05, 0.1, 0.2]),
    seed=st.integers(0, 999),
)
def test_the_heads_own_motion_keeps_to_the_cap_and_the_limits(mishaps, cap, lag_s, seed):
    rng, person = np.random.default_rng(seed), [Place(15, 5)]
    settings = FollowerSettings(max_speed_deg_s=cap, pan_max_deg=30, tilt_min_deg=-10, hold_s=0.3)
    loop = Loop(lambda time: person[0], seed, servo_lag_s=lag_s)
    loop.follower, limits = Follower(settings), np.array([[-80, -10], [30, 45]])
    for mishap, seconds in mishaps:
        if mishap == "push":  # By hand, with the motors off.
            loop.neck.active = False
            loop.neck.place(np.radians(rng.uniform((-60, -20), (60, 20))))
            loop.run(0.1)
        loop.neck.active = mishap != "pause"
        if mishap == "restart":
            loop.follower = Follower(settings)
        if mishap == "new id":
            loop.report = lambda sighting, new=seconds: sighting._replace(track_id=new)
        loop.lost = dict.fromkeys(loop.lost, 0.2 * (mishap == "lost messages"))
        loop.lost["joints"] += mishap == "silent joints"
        start = np.degrees(loop.neck.angles[:2])
        person[0] = None if mishap == "absence" else Place(*start + rng.uniform(-20, 20, 2))
        during = round(seconds / TICK_S)
        loop.run(during * TICK_S)
        loop.neck.active, loop.lost = True, dict.fromkeys(loop.lost, 0.0)
        angles = loop.run(0.5).angles[-during - 50 :]
        assert fastest(angles, 0.1) <= 1.1 * cap
        # Outside the limits it may only come back.
        assert (angles[:, 1:] >= np.minimum(limits[0], start) - 0.1).all()
        assert (angles[:, 1:] <= np.maximum(limits[1], start) + 0.1).all()


def test_it_returns_from_outside_its_limits_at_the_cap():
    loop = Loop(lambda time: Place(55), max_speed_deg_s=20, pan_max_deg=40)
    loop.neck.place([math.radians(60)])
    run = loop.run(2.5)
    assert fastest(run.angles, PERIOD_S) <= 20
    assert run.angles[-1, 1] == pytest.approx(40, abs=0.1)


def test_it_starts_from_where_a_hand_left_it():
    loop = Loop(lambda time: Place(10) if time < 1 else None if time < 5 else Place(65))
    loop.run(4.5)
    loop.neck.place([math.radians(60)])
    pan = loop.run(2).angles[-200:, 1]
    assert pan.min() > 59.9
    assert pan[-1] == pytest.approx(65, abs=0.5)


def test_an_inactive_controller_is_named_and_resumed_gently():
    loop = Loop(lambda time: Place(25))
    loop.neck.active = False
    assert loop.run(3.5).activities[-1] is Activity.STUCK
    loop.neck.active = True
    run = loop.run(1.5)
    assert fastest(run.angles, PERIOD_S) <= 100
    assert run.angles[-1, 1] == pytest.approx(25, abs=0.5)


@pytest.mark.parametrize("after", [{"track_id": 2}, {"track_id": 0, "point": NOWHERE}])
def test_a_reset_or_a_new_id_leaves_the_head_where_it_is(after):
    loop = Loop(lambda time: Place(25, 10))
    loop.run(2)
    loop.report = lambda sighting: sighting._replace(**after)
    assert np.ptp(loop.run(1.5).angles[200:, 1:], axis=0).max() < 0.1


@pytest.mark.parametrize("delay", [0.05, 0.5])
@pytest.mark.parametrize("noise_m", [0, 0.001])
def test_a_frozen_picture_stops_it_until_it_thaws(delay, noise_m):
    loop = Loop(lambda time: Place(15, 10), camera_delay_s=delay)
    freeze(loop, noise_m)
    run = loop.run(4)
    assert run.activities[-1] is Activity.NO_ANSWER
    assert (run.angles[:, 1:].max(0) < (20, 15)).all()
    loop.report = lambda sighting: sighting
    run = loop.run(2)
    assert run.activities[-1] is Activity.FOLLOWING
    assert run.angles[-1, 1:] == pytest.approx((15, 10), abs=1.5)


@pytest.mark.parametrize("delay", [0.05, 0.15, 0.5])
def test_a_picture_that_freezes_on_a_centred_person_does_not_carry_it_away(delay):
    loop = Loop(lambda time: Place(-15 + 20 * time), camera_delay_s=delay)
    before = loop.run(2.5).angles[-1, 1]
    freeze(loop)
    run = loop.run(3)
    assert run.activities[-1] is Activity.NO_ANSWER
    assert run.angles[:, 1].max() < before + 30


def test_a_camera_that_is_not_on_the_head_stops_it():
    loop = Loop(wandering(0), camera_mount="body")
    loop.follower = Follower(FollowerSettings())
    run = loop.run(12)
    assert run.activities[-1] is Activity.NO_ANSWER
    assert np.abs(run.angles[:, 1:]).max() < 50


@pytest.mark.parametrize("delay", [0.05, 0.5])
@pytest.mark.parametrize("name", ["pan_sign", "tilt_sign"])
def test_a_wrong_sign_stops_it_and_is_named(name, delay):
    loop = Loop(lambda time: Place(15, 10), camera_delay_s=delay, **{name: -1})
    run = loop.run(5)
    assert f"{name} set to 1" in explain(loop.follower, 5, [], "commands")
    assert np.abs(run.angles[:, 1:]).max() < 25
    assert np.ptp(run.angles[250:, 1:], axis=0).max() < 0.1


def test_missing_joints_are_told_from_wrong_names():
    follower = Follower(FollowerSettings())
    follower.hear_joints(0, 0.0, math.nan)
    follower.command(0)
    assert "nothing arrives" in explain(follower, 0, [], "")
    assert "has no head_tilt, only head_pan, neck" in explain(follower, 0, ["neck", "head_pan"], "")
    assert "stopped reporting head_tilt" in explain(follower, 0, ["head_pan", "head_tilt"], "")


ANYTHING = st.floats() | st.floats(-2, 2)


@given(st.lists(st.tuples(st.floats(0, 0.3), *[ANYTHING] * 4), max_size=40), st.booleans())
def test_commands_keep_to_the_limits_and_the_cap_whatever_arrives(events, feedback):
    settings = FollowerSettings(pan_max_deg=30, max_speed_deg_s=50, joint_feedback=feedback)
    follower, now, last = Follower(settings), 0.0, (0.0, np.zeros(2))
    follower.command(0)
    for wait, age, *point in [(0.02, 0.05, -1, 1, 1), *events]:
        now += wait
        if feedback:
            follower.hear_joints(now, *np.radians(last[1]))
        follower.hear_point(now, age, point)
        if command := follower.command(now):
            angles = np.degrees(command)
            assert -80 <= angles[0] <= 30 + 1e-9 and abs(angles[1]) <= 45 + 1e-9
            assert np.abs(angles - last[1]).max() <= 50 * (now - last[0]) + 1e-6
            last = now, angles
    assert last[0] > 0


def test_on_loss_it_holds_then_goes_home_once():
    loop = Loop(lambda time: Place(-11) if 1 < time < 2 else None, pan_home_deg=5)
    time, pan, _ = loop.run(6).angles.T
    assert not pan[time < 1].any()
    assert pan[(time > 2.2) & (time < 4.1)] == pytest.approx(-11, abs=0.2)
    assert pan[-1] == pytest.approx(5, abs=0.1)
    loop.neck.place([0.5])
    loop.run(1)
    assert loop.neck.angles[0] == 0.5


@pytest.mark.parametrize("silent", ["frames", "joints"])
def test_it_stops_when_the_tracker_or_the_joints_fall_silent(silent):
    loop = Loop(lambda time: Place(25), max_speed_deg_s=5)
    loop.run(1)
    loop.lost[silent] = 1
    time, pan, _ = loop.run(4).angles.T
    assert 2 < pan[-1] < 8
    assert np.ptp(pan[time > 2]) < 0.01
