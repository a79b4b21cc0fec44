"""Real cameras, clocks and mistakes, against the real nodes."""

import array
import signal
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import polygon_pair
from images import ENCODINGS, encode

from terrain_eye_tracker import State
from terrain_eye_tracker.drawing.overlay import STATE_COLOURS
from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.simulation.frames import show, wall

pytest.importorskip("rclpy", reason="needs ROS 2 or its wheels (make setup)")
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PolygonStamped
from rclpy.qos import ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image
from stream import Stream, stamped

from terrain_eye_tracker.messages.results import polygon
from terrain_eye_tracker.ros.harness import values
from terrain_eye_tracker.ros.soak import soak
from terrain_eye_tracker.ros.topics.conversion import make

FACE, TRUTH = show(160, 100, onto=wall((321, 241)))


def message(spelling="bgr8", padding=0, **changes):
    fields = vars(encode(FACE, spelling, padding)) | changes
    return Image(**fields | {"data": array.array("B", fields["data"])})


def test_encodings_bad_frames_and_sizes_mid_stream(ros):
    tracker, _ = ros.start_pair()
    stream, pixels = Stream(ros), ros.listen("eyes/pixels")
    ros.until(lambda: pixels and pixels[-1].polygon.points, lambda: stream.send(FACE))
    stream.until(FACE, state="TRACKING")
    for index, spelling in enumerate(ENCODINGS):
        assert stream.once(message(spelling, index % 3))["track_id"] == "1", spelling
    assert max(error(polygon_pair(m), TRUTH) for m in pixels[-len(ENCODINGS) :]) < 0.05
    for bad, cause in [
        (message(data=b"short"), "buffer has 5 bytes"),
        (Image(), "empty"),
        (message("mono16", encoding="16UC1"), "depth"),
        (message(encoding="cmyk"), "'cmyk' is unknown"),
        (message(step=10), "step is 10"),
        (message(width=20000, height=20000), "8K"),
    ]:
        status = stream.once(bad)
        assert (status["state"], status["reason"]) == ("NO_IMAGE", "bad_image")
        assert cause in status["detail"]
        assert stream.once(message())["state"] == "TRACKING"
    assert 1 <= ros.log(tracker).count("Bad image") < 6
    large, truth = show(900, 400, 150, onto=wall((1920, 1080)))
    stream.until(large, state="TRACKING", track_id="2")
    ros.until(lambda: pixels[-1].polygon.points and error(polygon_pair(pixels[-1]), truth) < 0.05)


def test_compressed_images_from_a_turned_and_mirrored_camera(ros):
    remap = ("-r", "image_raw:=front/image")
    ros.start_pair(*remap, image_transport="compressed", rotation=180, mirrored=True)
    overlay = ros.listen("eyes/debug_image", Image, 1)
    stream = Stream(ros, ros.camera("front/image/compressed", kind=CompressedImage))
    lefts, rights = ros.listen("eyes/left"), ros.listen("eyes/right")
    picture = show(450, 150)[0][::-1]  # Upside down, then mirrored.

    def coloured():
        shown = np.reshape(overlay[-1].data, (-1, 3)).astype(int) if overlay else np.zeros((1, 3))
        return np.mean(shown[:, 2] > shown[:, 0] + 30) > 0.03  # Skin, hair and an orange suit.

    for kind in ("png", "jpeg"):
        data = array.array("B", cv2.imencode(f".{kind}", picture)[1].tobytes())
        stream.until(CompressedImage(format=kind, data=data), state="TRACKING")
    ros.until(
        lambda: lefts and rights and coloured(),
        lambda: stream.send(CompressedImage(format=kind, data=data)),
    )
    assert lefts[-1].point.x < rights[-1].point.x < 0 < lefts[-1].point.y
    assert "cut off" in stream.once(CompressedImage(format="jpeg", data=data[:5000]))["detail"]
    assert stream.once(CompressedImage(format="jpeg", data=data))["state"] == "TRACKING"


@pytest.mark.parametrize("first_reliable", [True, False])
def test_hears_either_kind_of_camera_and_a_restarted_driver(ros, first_reliable):
    stream = Stream(ros, ros.camera(reliable=first_reliable))
    ros.start_pair()
    for reliable in (not first_reliable, first_reliable):
        stream.until(FACE, state="TRACKING")
        ros.node.destroy_publisher(stream.camera)
        ros.until(lambda: values(stream.heard[-1])["reason"] == "no_frames")
        stream.camera = ros.camera(reliable=reliable)
    stream.until(FACE, state="TRACKING")


def test_a_wrong_topic_lists_the_right_ones(ros):
    tracker, stream = ros.start("tracker_node"), Stream(ros, ros.camera("camera/color/image"))
    hint = "no images on /image_raw; image topics with a publisher: /camera/color/image"
    stream.until(FACE, state="NO_IMAGE", reason="no_frames", detail=hint)
    ros.until(lambda: hint in ros.log(tracker))


def shown_state(image):
    """Return the state whose colour fills most of the overlay's top left corner."""
    corner = np.reshape(image.data, (image.height, image.width, 3))[:40, :130].astype(int)
    return max(State, key=lambda state: (abs(corner - STATE_COLOURS[state]).sum(2) < 30).sum()).name


def test_the_overlay_and_the_status_tell_when_frames_are_absent_or_frozen(ros):
    ros.start_pair()
    stream, overlay = Stream(ros), ros.listen("eyes/debug_image", Image)
    face = show(400, 300, onto=np.full((480, 640, 3), 60, np.uint8))[0]

    def shows(state, act=None):
        ros.until(lambda: overlay and shown_state(overlay[-1]) == state, act)

    freeze = stamped(77)
    shows("NO_IMAGE")
    shows("TRACKING", lambda: stream.send(face))
    assert "one picture" in stream.until(face, freeze, state="NO_IMAGE", reason="frozen")["detail"]
    shows("NO_IMAGE", lambda: stream.send(face, freeze))
    shows("TRACKING", lambda: stream.send(face))
    shows("NO_IMAGE")
    ros.until(lambda: "its publisher, /harness" in values(stream.heard[-1]).get("detail", ""))


def test_a_second_publisher_is_named_unless_it_replaces_a_silent_one(ros):
    ros.start_pair()
    stream, second = Stream(ros), ros.camera()
    assert "2 publishers" in stream.until(wall(), reason="many_cameras")["detail"]
    ros.node.destroy_publisher(second)
    assert "detail" not in stream.until(wall(), reason="no_face")
    ros.until(lambda: values(stream.heard[-1])["reason"] == "no_frames")
    stream.camera, start = ros.camera(), len(stream.heard)
    ros.until(lambda: stream.camera.get_subscription_count() and len(stream.heard) > start + 5)
    assert "detail" not in stream.until(wall(), reason="no_face")


def test_qos_overrides_are_obeyed_or_refused(ros):
    given = {
        "qos_overrides./eyes/left.publisher.reliability": "best_effort",
        "qos_overrides./image_raw.subscription.reliability": "best_effort",
    }
    ros.start("tracker_node", **given)
    refused = ros.start("tracker_node", **{"qos_overrides./eyes/left.publisher.dept": 1})
    assert refused.wait(30) == 2 and "did you mean 'depth'" in ros.log(refused)
    lefts, rights, images = (
        lambda: ros.node.get_publishers_info_by_topic("/eyes/left"),
        lambda: ros.node.get_publishers_info_by_topic("/eyes/right"),
        lambda: ros.node.get_subscriptions_info_by_topic("/image_raw"),
    )

    def policies():
        return [
            {each.qos_profile.reliability for each in find()} for find in (lefts, images, rights)
        ]

    best_effort, reliable = {ReliabilityPolicy.BEST_EFFORT}, {ReliabilityPolicy.RELIABLE}
    ros.until(lambda: policies()[0] == best_effort and policies()[2] == reliable)
    assert best_effort <= policies()[1]


def test_a_detector_slower_than_the_timeout_still_gives_a_lock(ros):
    ros.start("tracker_node", search_timeout_s=0.05)
    stream, requests = Stream(ros), ros.listen("eyes/search_image", Image)
    answers = ros.camera("eyes/detections", kind=PolygonStamped)
    ros.until(answers.get_subscription_count)
    ros.until(lambda: len(requests) >= 3, lambda: stream.send(FACE))
    answers.publish(polygon(make, requests[-3].header, [(TRUTH, 1.0)]))
    stream.until(FACE, state="TRACKING")


@pytest.mark.parametrize("kind", ["zero", "stuck", "shuffled"])
def test_poor_stamps_neither_reset_it_nor_stop_its_time(ros, kind):
    rng = np.random.default_rng(0)

    def restamp(image):
        stamp = image.header.stamp
        seconds = stamp.sec + stamp.nanosec * 1e-9 - 3600 - rng.choice([0, 0.05, 0.9])
        seconds = {"zero": 0, "stuck": 77, "shuffled": seconds}[kind]
        image.data[0] = int(rng.integers(256))  # A camera's noise; without any, it is frozen.
        image.header.stamp = Time(sec=int(seconds), nanosec=int(seconds % 1 * 1e9))

    ros.start_pair()
    stream = Stream(ros)
    stream.until(FACE, restamp, state="TRACKING")
    start = len(stream.heard)
    ros.until(lambda: len(stream.heard) > start + 30, lambda: stream.send(FACE, restamp))
    of_frames = [
        each for each in map(values, stream.heard[start:]) if each["reason"] != "no_frames"
    ]
    assert {(each["state"], each["track_id"]) for each in of_frames} == {("TRACKING", "1")}
    stream.until(wall((321, 241)), restamp, state="LOST")


def test_a_stalled_tracker_skips_to_the_newest_frame_and_counts_the_rest(ros):
    tracker, _ = ros.start_pair()
    stream, health = Stream(ros), ros.listen("/diagnostics", DiagnosticArray)
    stream.until(FACE, state="TRACKING")
    tracker.send_signal(signal.SIGSTOP)
    ros.until(lambda: Path(f"/proc/{tracker.pid}/stat").read_text().split()[2] == "T")
    start = len(stream.heard)
    stamps = ros.play(stream.camera, [message("mono8")] * 40, 200)
    tracker.send_signal(signal.SIGCONT)
    ros.until(lambda: health and int(values(health[-1])["frames_dropped"]) >= 4)

    def heard():
        return {(m.header.stamp.sec, m.header.stamp.nanosec) for m in stream.heard[start:]}

    ros.until(lambda: stamps[-1] in heard())
    assert len(heard() & set(stamps)) < 20


def test_an_overloaded_tracker_keeps_its_timers_and_services(ros):
    slowed = (
        "import sys, time; from terrain_eye_tracker import EyeTracker as T; follow = T.follow;"
        "T.follow = lambda *a, **k: time.sleep(0.1) or follow(*a, **k);"
        "from terrain_eye_tracker.ros.main import run; sys.exit(run('tracker_node'))"
    )
    ros.run([sys.executable, "-c", slowed])
    stream, health = Stream(ros), ros.listen("/diagnostics", DiagnosticArray)
    stream.until(FACE, state="SEARCHING")
    ros.until(lambda: len(health) >= 4, lambda: stream.send(FACE), period_s=0.005)
    # A report is due every second, which is ten of these frames at the most.
    assert np.diff([int(values(report)["frames_received"]) for report in health]).max() <= 13


def test_a_bags_loop_resets_it_and_drops_older_detections(ros):
    ros.start("tracker_node", use_sim_time=True, search_timeout_s=30)
    stream, requests = Stream(ros), ros.listen("eyes/search_image", Image)
    clock, answers = (
        ros.camera("/clock", kind=Clock),
        ros.camera("eyes/detections", kind=PolygonStamped),
    )
    ros.until(lambda: answers.get_subscription_count() and clock.get_subscription_count())
    now_ms = 50_000

    def bag_time(image):
        nonlocal now_ms
        now_ms += 33
        image.header.stamp = Time(sec=now_ms // 1000, nanosec=now_ms % 1000 * 10**6)
        clock.publish(Clock(clock=image.header.stamp))

    def play_until_request(number):
        ros.until(lambda: len(requests) == number, lambda: stream.send(FACE, bag_time))

    play_until_request(1)
    now_ms = 10_000
    play_until_request(2)
    answers.publish(polygon(make, requests[0].header, [(TRUTH, 1.0)]))
    ros.spin(0.2)
    for _ in range(3):
        stream.until(FACE, bag_time, state="SEARCHING")
    answers.publish(polygon(make, requests[1].header, [(TRUTH, 1.0)]))
    stream.until(FACE, bag_time, state="TRACKING")
    ros.until(lambda: values(stream.heard[-1])["state"] == "NO_IMAGE")  # Paused.
    stream.until(FACE, bag_time, state="TRACKING", track_id="1")
    now_ms -= 300  # A seek too short to show in the stamps.
    stream.until(FACE, bag_time, state="SEARCHING")


@pytest.mark.slow
def test_a_short_soak_keeps_memory_flat(ros):
    parts = soak(ros, 6000)
    assert parts[-1].tracker_mb - parts[1].tracker_mb < 3
    assert parts[-1].detector_mb - parts[1].detector_mb < 3
    assert all(part.states >= {"TRACKING", "LOST", "NO_IMAGE"} for part in parts)
