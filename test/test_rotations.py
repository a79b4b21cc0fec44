import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from terrain_eye_tracker import Gaze, Head
from terrain_eye_tracker.geometry.rotations import (
    as_optical,
    forward,
    gaze_orientation,
    head_orientation,
)

ANGLES, OFFSETS = st.floats(-85, 85), st.floats(-2, 2)
FACING = Rotation.from_matrix(np.array([[0, 0, -1], [1, 0, 0], [0, -1, 0]]).T)


@given(ANGLES, ANGLES, ANGLES, OFFSETS, OFFSETS, st.sampled_from([0, 90, 180, 270]))
def test_a_heads_orientation_is_the_plain_product(yaw, pitch, roll, x, y, turn):
    ray = np.array([x, y, 1]) / np.linalg.norm([x, y, 1])
    along_ray = Rotation.from_rotvec(
        np.array([-ray[1], ray[0], 0]) / np.sinc(np.arccos(ray[2]) / np.pi)
    )
    upright = Rotation.from_euler("z", -turn, degrees=True)
    plain = along_ray * upright * FACING * Rotation.from_euler("ZYX", [yaw, pitch, roll], True)
    head = Head((0, 0), 60, yaw, pitch, roll, (x, y, 1), camera_turn_deg=turn)
    assert (Rotation.from_quat(head_orientation(head)).inv() * plain).magnitude() < 1e-6


def test_a_gaze_of_zero_points_at_the_camera_from_anywhere():
    head = Head((0, 0), 60, 30, 10, 5, (0.6, -0.8, 0.0001))
    assert forward(gaze_orientation(head, Gaze(0, 0))) == pytest.approx((-0.6, 0.8, 0), abs=1e-3)


def test_a_gaze_to_their_left_and_down_in_optical_axes():
    head = Head((0, 0), 60, 0, 0, 0, (0, 0, 1))
    right, down, ahead = (
        Rotation.from_quat(as_optical(gaze_orientation(head, Gaze(20, 10)))).as_matrix().T
    )
    assert np.sign(ahead).tolist() == [1, 1, -1]
    assert (right[0] < -0.9, down[1] > 0.9) == (True, True)
