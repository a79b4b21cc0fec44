from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_eye_tracker import EyePair
from terrain_eye_tracker.face.describing import describe
from terrain_eye_tracker.face.head_pose import HeadPose
from terrain_eye_tracker.face.sighting import Sighting
from terrain_eye_tracker.geometry.camera import Camera, camera_for
from terrain_eye_tracker.geometry.kinematics import FROM_OPTICAL, rotation
from terrain_eye_tracker.geometry.settings import CameraSettings
from terrain_eye_tracker.image.orientation import to_pose
from terrain_eye_tracker.image.patches import NO_STRETCH
from terrain_eye_tracker.settings import DetectorSettings

K = np.array([[900.0, 0, 650], [0, 910, 470], [0, 0, 1]])
P = np.array([[800.0, 0, 640], [0, 800, 480], [0, 0, 1]])
LENSES = {"plumb_bob": [-0.3, 0.1, 0.002, -0.001, 0.0], "equidistant": [0.05, -0.02, 0.01, 0.0]}
ANGLES = st.floats(-0.4, 0.4)


def info(model="plumb_bob", roi=(0, 0, 0, 0), **changes):
    window = dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True))
    fields = {"width": 1280, "height": 960, "binning_x": 0, "binning_y": 0, "k": K.ravel()}
    fields |= {"p": (P @ np.eye(3, 4)).ravel(), "d": LENSES.get(model, [0.1])}
    return SimpleNamespace(
        distortion_model=model, roi=SimpleNamespace(**window), **fields | changes
    )


def eyes(yaw=0.3, pitch=-0.2):
    """Left and right eye of someone a metre away who faces the camera."""
    return np.array([[1, -0.0315, 0], [1, 0.0315, 0]]) @ rotation(yaw, pitch).T @ FROM_OPTICAL


def project(points, model="plumb_bob"):
    projector = cv2.fisheye if model == "equidistant" else cv2
    lens, still = np.array(LENSES[model]), np.zeros(3)
    return projector.projectPoints(points[:, None], still, still, K, lens)[0][:, 0]


def located(message, pixels, size=(1280, 960), topic="/image_raw", mirrored=False):
    camera = camera_for(message, size, CameraSettings(), topic)
    assert camera.source.startswith("camera_info")
    return np.array(placed(camera, EyePair(*map(tuple, pixels)), mirrored))


def placed(camera, pair, mirrored=False):
    """The left and right eye of a face that looks at the camera."""
    pose = to_pose(pair, mirrored)
    sighting = Sighting(HeadPose.facing(pose), pose, (True, True))
    face = describe(sighting, True, camera, NO_STRETCH, DetectorSettings(mirrored=mirrored))
    return face.left_eye.point, face.right_eye.point


@pytest.mark.parametrize("model", LENSES)
@given(ANGLES, ANGLES)
def test_points_come_back_through_a_distorting_lens(model, yaw, pitch):
    truth = eyes(yaw, pitch)
    assert located(info(model), project(truth, model)) == pytest.approx(truth, abs=1e-3)


def test_scaled_binned_cropped_rectified_and_mirrored_images():
    truth, pixels = pytest.approx(eyes(), abs=1e-3), project(eyes())
    halved = (pixels + 0.5) / 2 - 0.5
    assert located(info(), halved, (640, 480)) == truth
    assert located(info(binning_x=2, binning_y=2), halved, (640, 480)) == truth
    assert located(info(roi=(100, 50, 800, 400)), pixels - (100, 50), (800, 400)) == truth
    rectified = (eyes() @ P.T)[:, :2] / eyes()[:, 2:]
    assert located(info(), rectified, topic="/camera/image_rect_color/compressed") == truth
    assert located(info(), project(eyes() * (-1, 1, 1)), mirrored=True) == truth


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (None, "no camera_info"),
        (info(k=np.zeros(9)), "not calibrated"),
        (info(k=np.full(9, np.nan)), "not calibrated"),
        (info(height=720), "is for 1280x720"),
        (info("strange"), "strange"),
    ],
)
def test_unusable_info_falls_back_to_the_field_of_view_and_says_why(message, cause):
    camera = camera_for(message, (640, 480), CameraSettings(field_of_view_deg=90), "/image_raw")
    assert camera.source.startswith("field_of_view") and cause in camera.source
    points = placed(camera, EyePair((329.5, 239.5), (309.5, 239.5)))
    assert np.mean(points, 0) == pytest.approx((0, 0, 320 * 0.063 / 20))


def test_a_transposed_matrix_is_not_believed():
    camera = camera_for(info(k=K.T.ravel()), (1280, 960), CameraSettings(), "/image_raw")
    assert camera.source.startswith("field_of_view") and "transposed" in camera.source
    with pytest.raises(ValueError, match="transposed"):
        Camera(K.T, "mine")
