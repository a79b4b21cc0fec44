"""The tracker and detector as separate processes, on real rclpy."""

import functools
import itertools
import signal
import time

import numpy as np
import pytest
from helpers import polygon_pair

from terrain_eye_tracker.evaluation.labels import read_labels
from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.files.video import VideoReader
from terrain_eye_tracker.simulation.frames import show, to_yuy2, wall

pytest.importorskip("rclpy", reason="needs ROS 2 or its wheels (make setup)")
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PolygonStamped
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger
from stream import Stream, stamped
from visualization_msgs.msg import Marker, MarkerArray

from terrain_eye_tracker.ros.harness import values

FACE, TRUTH = show()


def stamp_of(message):
    return message.header.stamp.sec, message.header.stamp.nanosec


def check_whole_life(ros, images, truths, fps):
    """Follow a clip, lose it to a wall, lose the camera, and stop on Ctrl-C."""
    nodes, stream = ros.start_pair(), Stream(ros)
    pixels, lefts, rights = (ros.listen(f"eyes/{name}") for name in ("pixels", "left", "right"))
    latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    tracking = ros.listen("eyes/tracking", Bool, latched)
    blank = wall(images[0].shape[1::-1])
    stream.until(blank, state="SEARCHING", reason="no_face")
    ros.until(lambda: pixels and lefts and rights, lambda: stream.send(images[0]))
    # Each frame waits for its answer, so that a busy machine drops none.
    start_ns, stamps = ros.node.get_clock().now().nanoseconds, []
    for index, image in enumerate(images):
        stamps.append(divmod(start_ns + round(index / fps * 1e9), 10**9))
        stream.once(ros.image(to_yuy2(image), "yuv422_yuy2"), stamped(*stamps[-1]))
    in_order = itertools.count(stamps[-1][0] + 1)
    stream.until(blank, lambda image: stamped(next(in_order), 0)(image), state="LOST")
    assert stream.heard[-1].status[0].level == b"\x01"
    ros.until(lambda: values(stream.heard[-1])["state"] == "NO_IMAGE")
    assert stream.heard[-1].status[0].level == b"\x02"

    found = {stamp_of(m): polygon_pair(m) for m in pixels if m.polygon.points}
    errors = [error(found.get(stamp), truth) for stamp, truth in zip(stamps, truths, strict=True)]
    assert np.mean(np.array(errors) <= 0.25) >= 0.95
    for eyes in (lefts, rights):
        assert {stamp_of(m) for m in eyes} >= found.keys() & stamps
        assert stamp_of(eyes[-1]) <= stamps[-1]
    left, right = (np.array([m.point.x, m.point.y, m.point.z]) for m in (lefts[-1], rights[-1]))
    assert np.linalg.norm(left - right) == pytest.approx(0.063, rel=0.03)
    assert left[0] > right[0] and left[2] > 0.2
    assert lefts[-1].header.frame_id == "camera_optical_frame"
    assert any(m.data for m in tracking)
    assert (tracking[-1].data, len(pixels[-1].polygon.points)) == (False, 0)
    for node in nodes:
        node.send_signal(signal.SIGINT)
        assert node.wait(20) == 0
        assert all(
            line.startswith("[INFO]")
            for line in ros.log(node).splitlines()
            if "detector does" not in line
        )


def test_the_portrait_from_camera_to_points(ros):
    shots = [
        show(320 + 150 * np.sin(step / 20), 200, 60, 15 * np.sin(step / 30)) for step in range(210)
    ]
    check_whole_life(ros, *zip(*shots, strict=True), 30)


@pytest.mark.slow
def test_real_video_from_camera_to_points(ros, data):
    path = data / "eval" / "clips" / "webcam_a.mp4"
    video, labels = VideoReader(str(path)), read_labels(path.with_suffix(".csv"), "frame")
    images = [frame.pixels for frame, _ in video]
    check_whole_life(ros, images, [labels[str(i)][0].eyes for i in range(len(images))], video.fps)


def test_services_diagnostics_markers_and_people(ros):
    ros.start_pair(max_people=2)
    stream, image = Stream(ros), show(450, 200, 60, onto=show(150, 200, 40)[0])[0]
    markers, people = ros.listen("eyes/markers", MarkerArray), ros.listen("eyes/people")
    health, overlay = (
        ros.listen("/diagnostics", DiagnosticArray),
        ros.listen("eyes/debug_image", Image),
    )
    stream.until(image, state="TRACKING", reason="ok", track_id="1")
    ros.until(
        lambda: markers and sum(m.ns == "head" for m in markers[-1].markers) == 2 and overlay,
        lambda: stream.send(image),
    )
    ros.until(
        lambda: people and [point.z for point in people[-1].polygon.points] == [1, 1, 2, 2],
        lambda: stream.send(image),
    )
    stream.until(image, state="TRACKING")
    assert {m.id for m in markers[-1].markers if m.ns == "eyes"} == {1, 2}
    assert [values(stream.heard[-1], index)["track_id"] for index in (0, 1)] == ["1", "2"]
    assert (overlay[-1].encoding, overlay[-1].width) == ("bgr8", 640)
    ros.until(
        lambda: health and float(values(health[-1])["processing_ms"]), lambda: stream.send(image)
    )
    assert {"input_rate_hz", "frames_dropped", "frame_age_ms"} < values(health[-1]).keys()

    assert ros.call(Trigger, "tracker_node/reset", Trigger.Request()).success
    stream.until(image, state="TRACKING", track_id="3")
    stream.until(wall(), state="LOST")
    ros.until(lambda: len(markers[-1].markers) == 2)
    assert markers[-1].markers[0].action == Marker.DELETEALL
    assert ros.call(SetBool, "tracker_node/enable", SetBool.Request(data=False)).success
    stream.until(image, reason="disabled")
    ros.until(lambda: not stream.camera.get_subscription_count())
    ros.call(SetBool, "tracker_node/enable", SetBool.Request(data=True))
    stream.until(image, state="TRACKING")


def test_camera_info_may_be_absent_zero_late_or_changed(ros):
    ros.start_pair()
    stream, infos, centres = (
        Stream(ros),
        ros.camera("camera_info", kind=CameraInfo),
        ros.listen("eyes/center"),
    )
    stream.until(FACE, state="TRACKING", geometry="field_of_view (no camera_info)")
    for focal, width, source in [
        (0.0, 640, "field_of_view (camera_info is not calibrated)"),
        (900.0, 640, "camera_info"),
        (900.0, 1280, "camera_info (scaled from 1280x960)"),
    ]:
        k = [focal, 0.0, width / 2, 0.0, focal, width * 3 / 8, 0.0, 0.0, 1.0]
        info = CameraInfo(width=width, height=width * 3 // 4, k=k)
        stream.until(FACE, lambda image, info=info: infos.publish(info), geometry=source)
        expected = pytest.approx((focal * 640 / width or 554) * 0.063 / 60, rel=0.04)
        ros.until(
            lambda z=expected: centres and centres[-1].point.z == z, lambda: stream.send(FACE)
        )


def test_the_detector_alone_answers_every_image_and_rests_when_unread(ros):
    ros.start("detector_node", "-r", "eyes/search_image:=any/image")
    camera = ros.camera("any/image")
    ros.until(camera.get_subscription_count)
    ros.until(lambda: not camera.get_subscription_count(), lambda: camera.publish(ros.image(FACE)))
    answers = ros.listen("eyes/detections", PolygonStamped)
    ros.until(lambda: answers, lambda: camera.publish(ros.image(FACE)), period_s=0.2)
    assert error(polygon_pair(answers[0]), TRUTH) < 0.05
    assert 0.9 < answers[0].polygon.points[0].z <= 1
    for message in (ros.image(wall()), Image(header=ros.header())):
        camera.publish(message)
        ros.until(lambda header=message.header: answers[-1].header == header)
        assert not answers[-1].polygon.points


def test_a_dead_detector_is_reported_and_the_lock_outlives_it(ros):
    _, detector = ros.start_pair()
    stream, requests = Stream(ros), ros.listen("eyes/search_image", Image)
    stream.until(FACE, state="TRACKING", detector="ok")
    detector.kill()
    assert {stream.once(ros.image(FACE))["state"] for _ in range(20)} == {"TRACKING"}
    stream.until(wall(), state="LOST", reason="no_detector", detector="missing")
    ros.until(lambda: requests, lambda: stream.send(wall()))
    assert requests[-1].encoding == "mono8"
    ros.start("detector_node")
    stream.until(FACE, state="TRACKING", detector="ok")


def test_parameters_are_described_checked_and_live(ros, tmp_path):
    file = tmp_path / "my params.yaml"
    file.write_text("/**:\n  ros__parameters:\n    field_of_view_deg: 90\n    max_peple: 2\n")
    tracker, _ = ros.start_pair("--params-file", str(file))
    stream, centres = Stream(ros), ros.listen("eyes/center")

    def range_m():
        centres.clear()
        ros.until(lambda: len(centres) > 3, lambda: stream.send(FACE))
        return centres[-1].point.z

    refusal = functools.partial(ros.set_parameter, "tracker_node")
    assert range_m() == pytest.approx(320 * 0.063 / 60, rel=0.04)
    assert "did you mean 'max_people'" in ros.log(tracker)
    assert not refusal("field_of_view_deg", 60)
    assert "from 5 to 170" in refusal("field_of_view_deg", 500)
    assert "one of 0, 90" in refusal("rotation", 45)
    assert "true or false" in refusal("mirrored", "yes")
    assert "no model file" in refusal("model", "missing.npz")
    assert "read-only" in refusal("image_transport", "compressed")
    assert range_m() == pytest.approx(554 * 0.063 / 60, rel=0.04)
    request = DescribeParameters.Request(names=["coast_s"])
    (described,) = ros.call(
        DescribeParameters, "tracker_node/describe_parameters", request
    ).descriptors
    assert "seconds" in described.description and described.floating_point_range[0].to_value == 10

    refused = ros.start("tracker_node", max_people=0)
    assert refused.wait(30) == 2
    assert ros.log(refused) == "tracker_node: max_people must be from 1 to 16, not 0\n"


@pytest.mark.parametrize("signals", [[signal.SIGINT] * 2, [signal.SIGTERM]])
def test_every_node_ends_quietly_on_a_signal(ros, signals):
    nodes = [*ros.start_pair(), ros.start("sim_node"), ros.start("follower_node")]
    centres = ros.listen("eyes/center")
    ros.until(lambda: centres and ros.node.count_publishers("head_controller/joint_trajectory"))
    for node in nodes:
        for number in signals:
            node.send_signal(number)
            time.sleep(0.02)
        assert node.wait(20) == 0
        assert "Traceback" not in ros.log(node)
