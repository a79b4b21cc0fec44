"""The simulated controller, figure and room."""

import subprocess
import sys

import numpy as np
import pytest

from terrain_eye_tracker.simulation.figure import figure
from terrain_eye_tracker.simulation.neck import Neck, Waypoint
from terrain_eye_tracker.simulation.scene import portrait
from terrain_eye_tracker.simulation.settings import SimSettings
from terrain_eye_tracker.simulation.simulator import Simulator


def trailing_deg(segment_s, **settings):
    """Stream a 30 degree a second ramp for a second, and return how far behind the head ends."""
    neck = Neck(SimSettings(**settings))
    for time in np.arange(50) * 0.02:
        neck.follow([0], [Waypoint(segment_s, np.radians([30 * time]), np.zeros(1))])
        neck.advance(time + 0.02)
    return 30 - np.degrees(neck.angles[0])


def test_streamed_segments_trail_on_an_old_controller_and_stall_a_slow_one():
    assert trailing_deg(0.03, controller_version="new") < 8
    assert trailing_deg(0.03, controller_version="old") > 15
    assert trailing_deg(0.03, controller_version="old", controller_rate_hz=50) == 30


@pytest.mark.parametrize("version", ["old", "new"])
def test_steps_with_no_duration_trail_only_by_the_servos_lag(version):
    assert trailing_deg(0, controller_version=version) == pytest.approx(3.6, abs=0.3)


@pytest.mark.parametrize(("velocities", "expected"), [(None, 0.25), (np.zeros(1), 5 / 32)])
def test_a_long_segment_is_a_line_or_a_cubic(velocities, expected):
    neck = Neck(SimSettings(servo_lag_s=0, controller_version="old"))
    neck.follow([1], [Waypoint(1.0, np.ones(1), velocities)])
    neck.advance(0.255)
    assert neck.angles == pytest.approx([0, expected, 0])


def test_a_malformed_trajectory_is_ignored():
    neck = Neck(SimSettings())
    neck.follow([0, 1], [Waypoint(0, np.ones(1))])
    neck.follow([0], [Waypoint(1, np.ones(1)), Waypoint(1, np.ones(1))])
    neck.forward([np.nan, 1.0])
    neck.advance(2)
    assert not neck.angles.any()


def test_the_figure_facing_forward_is_the_portrait():
    face = slice(80, 165), slice(190, 255)
    assert (
        np.abs(figure(0).picture[face][..., :3] - portrait().picture[face].astype(int)).max() <= 1
    )


@pytest.mark.parametrize("turn", [-35, 35])
def test_a_turned_figures_pupils_are_where_it_says(turn):
    picture, eyes = figure(turn)
    for x, y in np.round([eyes.left, eyes.right]).astype(int):
        assert picture[y - 2 : y + 3, x - 2 : x + 3, 1].mean() < 110  # The cheek is 190.
    assert np.sign(turn) * (eyes.center[0] - figure(0).eyes.center[0]) > 25


def test_the_passer_by_hides_the_person():
    rig = Simulator(SimSettings(noise=0, image_width=160, image_height=120))
    rig.neck.place(np.radians([-8]))
    before, during = (rig.shoot(time).image[55:65, 75:85].mean() for time in (12.9, 14.4))
    assert during < 0.6 * before


def test_loading_the_portrait_does_not_import_scikit_image():
    script = (
        "import sys; from terrain_eye_tracker.simulation.scene import portrait; portrait(); "
        "print({'skimage', 'pkg_resources'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("set()\n", "")
