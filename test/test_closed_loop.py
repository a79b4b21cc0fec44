"""The real tracker and follower against the simulator's own truth."""

import math

import numpy as np
import pytest
from helpers import closed_eyes, glancing

from terrain_eye_tracker import State
from terrain_eye_tracker.control.follower import Activity
from terrain_eye_tracker.simulation.frames import head
from terrain_eye_tracker.simulation.loop import PictureLoop, closed_loop, degrees_between
from terrain_eye_tracker.simulation.scene import Place

pytestmark = pytest.mark.slow
UNSTAMPED = {"stamp_offset_s": 0.9, "trust_stamps": False}


@pytest.mark.parametrize(("step", "down", "settings"), [(20, 0, {}), (-20, 40, UNSTAMPED)])
def test_a_step_settles_without_overshoot_or_hunting(step, down, settings):
    at = 3.0 if down else 0.5
    run = closed_loop(lambda t: Place(step * (t >= at), min(down, 25 * t)), at + 2.2, **settings)
    time, pan, tilt = run.angles[run.angles[:, 0] >= at].T
    assert (pan * np.sign(step)).max() < 21
    # The tracker has to find the person again first.
    assert np.abs(pan[time >= at + 1.1] - step).max() < 1
    assert np.abs(tilt[time >= at + 1.1] - down).max() < 1
    assert np.ptp(pan[time >= at + 1.6]) < 0.1


@pytest.mark.parametrize("settings", [{}, {"sway_deg": 25}])
def test_a_person_crossing_stays_centred(settings):
    run = closed_loop(lambda time: Place(-15 + 30 * time, 5), 3, **settings)
    assert degrees_between(run.truths[run.times >= 1], [0, 0, 1]).max() < 3
    assert np.isfinite(run.points[:, 0]).mean() >= 0.98


def test_a_frozen_camera_stops_the_head():
    loop = PictureLoop(lambda time: Place(-15 + 20 * time))
    loop.run(2)
    frozen = loop.rig.shoot(2)
    loop.rig.shoot = lambda time: frozen
    run = loop.run(3)
    assert run.activities[-1] is Activity.NO_ANSWER
    assert run.angles[:, 1].max() < 25 + 35


def test_the_head_stays_with_the_person_through_a_turn_and_a_passer_by():
    loop, results = PictureLoop(None, image_width=480, image_height=360), {}
    loop.watch = lambda shot, result: results.update({round(shot.time, 2): result})
    run = loop.run(16)
    assert np.median(degrees_between(run.truths, [0, 0, 1])) < 2
    assert results[10.7].state is State.COASTING
    assert results[10.7].chosen.head.yaw > 45
    assert {results[time].track_id for time in (1, 10.7, 13, 15.9)} == {1}
    assert degrees_between(run.truths[-1], [0, 0, 1]) < 1.5


def test_blinks_and_glances_leave_the_head_still():
    faces = [head(), closed_eyes(), head(), glancing(0.08), glancing(-0.08), head()]
    run = closed_loop(lambda time: Place(10), 6, lambda t: faces[int(max(t - 2, 0) * 3) % 6])
    late = run.angles[run.angles[:, 0] > 2, 1:]
    assert np.ptp(late, axis=0).max() < 0.02
    assert late[-1, 0] == pytest.approx(10, abs=0.5)


@pytest.mark.parametrize("lens_k1", [0, -0.2])
def test_points_are_true_in_direction_and_range(lens_k1):
    def wander(time):
        return Place(22 * math.sin(2 * time), 13 * math.sin(3 * time), 1 + 0.3 * math.sin(time))

    run = closed_loop(wander, 3.2, move=False, lens_k1=lens_k1)
    assert degrees_between(run.points, run.truths).max() < 0.3
    ratios = np.linalg.norm(run.points, axis=1) / np.linalg.norm(run.truths, axis=1)
    assert np.abs(ratios - 1).max() < 0.05
