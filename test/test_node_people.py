"""Heads, gaze, attention, depth, TF and ROS4HRI, through the real nodes."""

import sys
from importlib.util import find_spec

import numpy as np
import pytest
from helpers import ROOT, glancing
from scipy.spatial.transform import Rotation

from terrain_eye_tracker.simulation.frames import show, wall

pytest.importorskip("rclpy", reason="needs ROS 2 or its wheels (make setup)")
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger
from stream import Stream

from terrain_eye_tracker.ros.harness import values
from terrain_eye_tracker.ros.topics.searches import smallest_asked

FACE, TRUTH = show(320, 240)


def axes(turn):
    return Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix().T


def calibrate(ros):
    return ros.call(Trigger, "tracker_node/calibrate_gaze", Trigger.Request())


def settled(stream, image, heard, frames=15):
    """Send an image until a topic has had some more messages, and return the last."""
    heard.clear()
    stream.ros.until(lambda: len(heard) >= frames, lambda: stream.send(image))
    return heard[-1]


@pytest.mark.parametrize(
    ("camera", "parameters", "to_upright"),
    [
        (lambda image: image, {}, np.eye(3)),
        (np.fliplr, {"mirrored": True}, np.eye(3)),
        (lambda image: image[::-1, ::-1], {"rotation": 180}, np.diag([-1, -1, 1])),
    ],
)
def test_the_signs_of_head_and_gaze(ros, camera, parameters, to_upright):
    ros.start_pair(**parameters)
    stream, heads, gazes = Stream(ros), ros.listen("eyes/head"), ros.listen("eyes/gaze")

    def seen(heard, **how):
        pose = settled(stream, camera(show(320, 240, **how)[0]), heard).pose
        return axes(pose.orientation) @ to_upright

    ahead, left, up = seen(heads)
    assert ahead[2] < -0.9 and left[0] > 0.9 and up[1] < -0.9
    # Turned clockwise in the picture, their left ear goes down.
    assert seen(heads, roll_deg=12)[1][1] - left[1] == pytest.approx(0.2, abs=0.08)
    to_the_right, to_the_left = (seen(gazes, card=glancing(s))[0] for s in (0.06, -0.06))
    assert to_the_right[0] > to_the_left[0] + 0.1 and to_the_right[2] < -0.8


def test_calibration_brings_contact_and_the_documented_greeter_greets_once(ros):
    example = (ROOT / "docs" / "robot.md").read_text().split("```python\n")[1].split("```")[0]
    assert len(example.splitlines()) <= 30
    ros.start_pair()
    stream, gazes, said = Stream(ros), ros.listen("eyes/gaze"), ros.listen("say", String)
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    contact, greeter = (
        ros.listen("eyes/contact", Bool, latched),
        ros.run([sys.executable, "-c", example]),
    )
    stream.until(wall(), state="SEARCHING")
    refused = calibrate(ros)
    assert not refused.success and refused.message
    ros.until(lambda: contact and ros.node.count_publishers("say"))
    assert not contact[-1].data and not said

    ros.until(lambda: settled(stream, FACE, gazes) and calibrate(ros).success)
    assert axes(settled(stream, FACE, gazes).pose.orientation)[0][2] < -0.995
    stream.until(FACE, eye_contact="true", blinks="0")
    ros.until(lambda: contact[-1].data and said, lambda: stream.send(FACE))
    stream.until(wall(), state="LOST", eye_contact="false", left_openness="")
    ros.until(lambda: not contact[-1].data)
    assert [message.data for message in said] == ["Hello, person 1!"]
    assert ros.log(greeter).count("Greeted") == 1


def test_attention_and_target_id_change_live_and_keep_the_ids(ros):
    ros.start_pair(max_people=2)
    stream, image = Stream(ros), show(450, 200, 60, onto=show(150, 200, 40)[0])[0]
    heads = ros.listen("eyes/head")
    ros.until(
        lambda: stream.heard and len(stream.heard[-1].status) == 2, lambda: stream.send(image)
    )
    near, far = (values(stream.heard[-1], index)["track_id"] for index in (0, 1))
    assert settled(stream, image, heads, 3).pose.position.x > 0
    assert not ros.set_parameter("tracker_node", "attention", "first")
    assert not ros.set_parameter("tracker_node", "target_id", int(far))
    stream.until(image, state="TRACKING", track_id=far)
    assert values(stream.heard[-1], 1)["track_id"] == near
    assert settled(stream, image, heads, 3).pose.position.x < 0
    assert "one of" in ros.set_parameter("tracker_node", "attention", "loudest")


def test_depth_gives_the_range_and_is_never_waited_for(ros):
    colour = "/camera/camera/color/image_raw"
    aligned = "/camera/camera/aligned_depth_to_color/image_raw"
    assert f"image_topic:={colour} depth_topic:={aligned}" in (ROOT / "docs/robot.md").read_text()
    ros.start_pair("-r", f"image_raw:={colour}", depth_topic=aligned)
    stream, depths, heads = (
        Stream(ros, ros.camera(colour)),
        ros.camera(aligned),
        ros.listen("eyes/head"),
    )

    def with_depth(pixels, encoding, late_s=0):
        def send(image):
            depth = ros.image(pixels, encoding)
            depth.header.stamp.sec = image.header.stamp.sec - late_s
            depth.header.stamp.nanosec = image.header.stamp.nanosec
            depths.publish(depth)

        return send

    def range_comes_to(metres, alter=None, **status):
        stream.until(FACE, alter, state="TRACKING", **status)
        heads.clear()
        ros.until(
            lambda: heads and abs(heads[-1].pose.position.z - metres) < 0.02,
            lambda: stream.send(FACE, alter),
        )

    child = np.full((480, 640), 470, np.uint16)  # Eyes 51 mm apart.
    range_comes_to(0.58, depth="missing", range_source="assumed_spacing")
    range_comes_to(0.47, with_depth(child, "16UC1"), depth="ok", range_source="depth")
    range_comes_to(0.47, with_depth(child + 90, "16UC1", 3), depth="late")
    range_comes_to(0.47, depth="missing", range_source="measured_spacing")
    small = np.full((120, 160), 0.48, np.float32)
    range_comes_to(0.48, with_depth(small, "32FC1"), depth="ok", range_source="depth")
    wrong = "bgr8 is not a depth image; use 16UC1 or 32FC1"
    range_comes_to(0.48, with_depth(wall(), "bgr8"), depth=wrong, range_source="measured_spacing")


def test_frames_are_published_or_their_absence_is_told_once(ros):
    tracker, _ = ros.start_pair("-r", "__ns:=/one")
    stream = Stream(ros, prefix="one/")
    stream.until(FACE, state="TRACKING")
    assert ros.log(tracker).count("tf2_msgs") == (0 if find_spec("tf2_msgs") else 1)
    if find_spec("tf2_msgs"):
        from tf2_msgs.msg import TFMessage

        face, gaze = settled(stream, FACE, ros.listen("/tf", TFMessage), 3).transforms
        assert (face.child_frame_id, gaze.child_frame_id) == ("one/face_1", "one/gaze_1")
        ros.until(lambda: face.header in [status.header for status in stream.heard])


@pytest.mark.skipif(bool(find_spec("hri_msgs")), reason="hri_msgs is installed")
def test_hri_without_its_messages_says_what_to_install(ros):
    tracker = ros.start("tracker_node", hri=True)
    assert tracker.wait(30) == 2 and "hri-msgs" in ros.log(tracker)


def test_ros4hri_faces_come_and_go(ros):
    hri = pytest.importorskip("hri_msgs.msg", reason="needs hri_msgs, which is not on PyPI")
    ros.start_pair(hri=True)
    stream, tracked = Stream(ros), ros.listen("/humans/faces/tracked", hri.IdsList)
    ros.until(lambda: tracked and tracked[-1].ids, lambda: stream.send(FACE))
    (name,) = tracked[-1].ids
    assert len(name) == 5 and name[0].isalpha()

    def part(topic, kind):
        return settled(stream, FACE, ros.listen(f"/humans/faces/{name}/{topic}", kind), 1)

    roi = part("roi", hri.NormalizedRegionOfInterest2D)
    assert roi.xmin < TRUTH.right[0] / 640 < TRUTH.left[0] / 640 < roi.xmax < 0.7
    assert 0.3 < roi.ymin < 0.5 < roi.ymax
    assert part("landmarks", hri.FacialLandmarks).landmarks[69].x * 640 == pytest.approx(350, abs=3)
    assert {(m.width, m.height) for m in (part("cropped", Image), part("aligned", Image))} == {
        (128, 128)
    }
    stream.until(wall(), state="LOST")
    ros.until(
        lambda: not (tracked[-1].ids or ros.node.count_publishers(f"/humans/faces/{name}/roi"))
    )


def test_with_someone_in_hand_only_a_nearer_face_is_asked_for(ros):
    ros.start_pair()
    stream, requests = Stream(ros), ros.listen("eyes/search_image", Image)
    alone = show(130, 200, 36)[0]
    stream.until(alone, state="TRACKING", track_id="1")
    stream.until(show(450, 200, 70, onto=alone.copy())[0], state="TRACKING", track_id="2")
    assert any(smallest_asked(request.header) > 36 for request in requests)
