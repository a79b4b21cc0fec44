"""Head angles, range, depth, gaze, lids and eye contact."""

import math

import cv2
import numpy as np
import pytest
from helpers import closed_eyes, glancing, track
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from terrain_eye_tracker import Camera, EyeDetector, EyePair, EyeTracker, Gaze, Reason
from terrain_eye_tracker.face.head_pose import HeadPose
from terrain_eye_tracker.geometry.placing import place
from terrain_eye_tracker.person import RangeSource
from terrain_eye_tracker.simulation.frames import head, show, with_noise
from terrain_eye_tracker.simulation.scene import Card
from terrain_eye_tracker.tracking.contact import Contact

ANGLES = st.floats(-80, 80)


def angles(face):
    return np.array([face.head.yaw, face.head.pitch, face.head.roll, *face.gaze])


def measured(image, camera=None, **settings):
    detector = EyeDetector(**settings)
    return detector.measure(image, detector.detect(image)[0], camera)


@given(ANGLES, ANGLES, ANGLES)
def test_a_head_pose_is_scipys_rotation(yaw, pitch, roll):
    pose = HeadPose.from_angles(0j, 1, yaw, pitch, roll)
    toward, right, up = Rotation.from_euler("ZYX", [yaw, pitch, roll], True).as_matrix()
    assert [pose.ahead, pose.side, pose.up] == pytest.approx(right - 1j * up, abs=1e-9)
    assert [pose.ahead_toward, pose.side_toward, pose.up_toward] == pytest.approx(toward, abs=1e-9)
    assert pose.angles() == pytest.approx((yaw, pitch, roll), abs=1e-6)


def test_a_turned_head_keeps_its_range_and_each_eye_has_its_own_depth():
    camera, pose = (
        Camera.from_view((640, 480), 60),
        HeadPose.from_angles(319.5 + 239.5j, 40, 45, 0, 0),
    )
    centre, right, left = place(camera, pose.centre, pose.axis, pose.eyes(), pose.side_toward)
    assert centre[2] == pytest.approx(camera.matrix[0, 0] / 40)
    assert left[2] - right[2] == pytest.approx(math.sin(math.radians(45)), abs=1e-3)
    assert math.dist(left, right) == pytest.approx(1, abs=1e-2)


def test_roll_is_anticlockwise_and_a_glance_to_the_right_is_positive():
    plain = measured(show()[0])
    assert measured(show(roll_deg=-25)[0]).head.roll - plain.head.roll == pytest.approx(25, abs=2)
    for way in (1, -1):
        glance = measured(show(card=glancing(0.06 * way))[0])
        assert way * (glance.gaze.yaw - plain.gaze.yaw) > 10
        assert glance.head.point[2] == pytest.approx(plain.head.point[2], rel=0.02)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_turned_or_mirrored_camera_gives_the_same_angles(rotation, mirrored):
    image = show(roll_deg=15, card=glancing(0.05))[0]
    given_ = np.rot90(image[:, ::-1] if mirrored else image, rotation // 90).copy()
    settings = {"rotation": rotation, "mirrored": mirrored}
    assert angles(measured(given_, **settings)) == pytest.approx(angles(measured(image)), abs=2.5)
    followed, plain = (
        track([each] * 3, **how)[-1].chosen for each, how in ((given_, settings), (image, {}))
    )
    assert angles(followed) == pytest.approx(angles(plain), abs=5)


def test_a_face_in_the_corner_of_a_wide_lens_reads_as_in_the_middle():
    camera, image = Camera.from_view((1280, 960), 110), show(319.5, 239.5, 40)[0]
    straight = camera.matrix - [[0, 0, 320], [0, 0, 240], [0, 0, 0]]
    turn = Rotation.from_rotvec(np.radians(45) * np.array([0.6, 0.8, 0])).as_matrix()
    corner = cv2.warpPerspective(image, camera.matrix @ turn @ np.linalg.inv(straight), (1280, 960))
    middle = measured(image, Camera(straight, ""))
    for face in (measured(corner, camera), track([corner] * 3, field_of_view_deg=110)[-1].chosen):
        assert angles(face) == pytest.approx(angles(middle), abs=4)
        assert math.hypot(*face.head.point) == pytest.approx(middle.head.point[2], rel=0.03)


def test_a_strip_from_brow_to_nose_is_enough_for_gaze():
    image, truth = show(card=glancing(0.05))
    pair = EyePair(*[(x - 250, y - 172) for x, y in (truth.left, truth.right)])
    strip = EyeDetector().measure(image[172:232, 250:390], pair)
    assert strip.gaze == pytest.approx(measured(image).gaze, abs=2)
    with pytest.raises(ValueError, match="a pixel apart"):
        EyeDetector().measure(image, EyePair((5, 5), (5, 5)))


def test_a_face_too_small_has_no_gaze_and_no_contact():
    person = track([show(spacing=13)[0]] * 20, min_spacing=0.02)[-1].chosen
    assert (person.gaze, person.eye_contact) == (None, False)


def test_a_wink_closes_one_eye_and_is_no_blink():
    picture = head().picture.copy()
    middle = round(head().eyes.center[0])
    picture[:, middle:] = closed_eyes().picture[:, middle:]
    person = track([show()[0]] * 5 + [show(card=Card(picture, head().eyes))[0]] * 5)[-1].chosen
    assert (person.reason, person.blinks) == (Reason.ONE_EYE, 0)
    assert (
        person.left_eye.closed and person.left_eye.openness < 0.2 < 0.6 < person.right_eye.openness
    )


def test_contact_comes_on_soon_holds_through_a_blink_and_ends_with_a_glance():
    rng, (looking, aside, blink) = (
        np.random.default_rng(0),
        (show(card=c)[0] for c in (None, glancing(0.07), closed_eyes())),
    )
    images = [aside] * 10 + [looking] * 20 + [blink] * 6 + [looking] * 10 + [aside] * 12
    people = [result.chosen for result in track(with_noise(image, 2, rng) for image in images)]
    contact = [person.eye_contact for person in people]
    assert not any(contact[:10]) and all(contact[19:46]) and not any(contact[55:])
    ranges = [person.head.point[2] for person in people]
    assert np.abs(np.diff(ranges)).max() < 0.01 * ranges[0]


@given(st.integers(0, 999))
def test_contact_does_not_flicker_at_its_threshold(seed):
    contact, seen = Contact(), []
    for index, yaw in enumerate(np.random.default_rng(seed).normal(8, 1.5, 300)):
        contact.update(Gaze(yaw, 0), False, index / 30)
        seen.append(contact.on)
    assert np.count_nonzero(np.diff(seen)) <= 1


def test_calibration_removes_a_persons_error_and_refuses_nonsense():
    tracker, image = EyeTracker(), show(card=glancing(0.035))[0]
    with pytest.raises(ValueError, match="nobody"):
        tracker.calibrate_gaze()
    before = track([image] * 10, tracker=tracker)[-1].chosen
    assert tracker.calibrate_gaze() == pytest.approx(before.gaze, abs=1)
    after = [tracker.update(image, 100.4 + index / 30) for index in range(10)][-1].chosen
    assert after.gaze == pytest.approx((0, 0), abs=1) and after.eye_contact
    contact = Contact()
    contact.update(Gaze(35, 0), False, 0)
    with pytest.raises(ValueError, match="too far"):
        contact.calibrate(0)


def depth_of(metres, size=(640, 480)):
    depth = np.full((480, 640), 3.0, np.float32)
    depth[110:330, 240:400] = metres
    return cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST)


def test_depth_places_a_child_and_survives_holes_glasses_a_hand_and_gaps():
    tracker, image = EyeTracker(), show()[0]  # 0.58 m for an adult; this child is at 0.47 m.
    holes, glasses, hand, covered = (depth_of(0.47) for _ in range(4))
    holes[::2], glasses[185:215], hand[195:], covered[:] = np.nan, 0.445, 0.38, 0.38
    millimetres = (depth_of(0.47, (424, 240)) * 1000).astype(np.uint16)
    measuring = [depth_of(0.47), millimetres, holes, glasses, hand]
    for index, depth in enumerate([*measuring, covered, None, millimetres * 0, depth_of(3.0)]):
        found = tracker.update(image, index / 30, depth=depth).chosen.head
        assert found.point[2] == pytest.approx(0.47, abs=0.02)
        source = RangeSource.DEPTH if index < len(measuring) else RangeSource.MEASURED_SPACING
        assert found.range_source is source
    with pytest.raises(ValueError, match="depth"):
        tracker.update(image, 1, depth=image)
