"""The launch files under the real `ros2 launch`, from an installed package."""

import os
import shutil
import signal
from pathlib import Path

import cv2
import pytest

pytest.importorskip(
    "launch_ros", reason="needs ROS 2's launch and launch_ros, which are not on PyPI"
)
from ament_index_python.packages import get_packages_with_prefixes
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CompressedImage, JointState
from stream import Stream

from terrain_eye_tracker.ros.harness import values
from terrain_eye_tracker.simulation.frames import show, wall

PACKAGES = get_packages_with_prefixes()
TRANSFORM = f"publish_tf:={PACKAGES.keys() >= {'tf2_ros', 'robot_state_publisher'}}"
pytestmark = pytest.mark.skipif(
    "terrain_eye_tracker" not in PACKAGES or not shutil.which("ros2"),
    reason="needs the ros2 command and this package built and sourced",
)


@pytest.fixture
def launch(ros):
    started = []

    def start(name, *arguments):
        line = ["ros2", "launch", "terrain_eye_tracker", f"{name}.launch.py", TRANSFORM, *arguments]
        started.append(ros.run(line, start_new_session=True))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(30) == 0
            assert "Traceback" not in ros.log(process)


def test_webcam_tracks_and_restarts_a_killed_detector(ros, launch):
    process = launch("webcam", "driver:=none", "namespace:=robot", "image_topic:=cam/image")
    stream = Stream(ros, ros.camera("robot/cam/image"), "robot/")
    stream.until(show()[0], state="TRACKING")
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    children = [pid for task in tasks for pid in (task / "children").read_text().split()]
    (detector,) = [p for p in children if "detector_node" in Path(f"/proc/{p}/cmdline").read_text()]
    os.kill(int(detector), signal.SIGKILL)
    stream.until(wall(), state="LOST")
    stream.until(show()[0], state="TRACKING", detector="ok")


def test_a_missing_driver_or_device_gets_advice(ros, launch):
    process = launch("webcam", "device:=/dev/video99")
    assert process.wait(30) != 0
    assert ("no camera at" if "usb_cam" in PACKAGES else "apt install") in ros.log(process)


@pytest.mark.parametrize("real_controller", [False, True])
def test_the_simulated_head_follows(ros, launch, real_controller):
    if real_controller and "joint_trajectory_controller" not in PACKAGES:
        pytest.skip("needs ros2_control")
    launch("sim", f"ros2_control:={real_controller}", "namespace:=one")
    joints = ros.listen("one/joint_states", JointState)
    ros.until(lambda: joints and joints[-1].position[0] > 0.15, timeout_s=90)


def record(ros, path, topics):
    """Write a bag with two seconds of JPEGs on each topic, and a face that was found then."""
    bags = pytest.importorskip("rosbag2_py", reason="needs rosbag2")
    from geometry_msgs.msg import TransformStamped
    from tf2_msgs.msg import TFMessage

    writer = bags.SequentialWriter()
    writer.open(bags.StorageOptions(str(path), "sqlite3"), bags.ConverterOptions("", ""))
    kinds = dict.fromkeys(topics, "sensor_msgs/msg/CompressedImage")
    numbered = {"id": 0} if hasattr(bags.TopicMetadata, "id") else {}  # Humble has no ids.
    for name, kind in (kinds | {"/tf": "tf2_msgs/msg/TFMessage"}).items():
        topic = bags.TopicMetadata(**numbered, name=name, type=kind, serialization_format="cdr")
        writer.create_topic(topic)
    image = CompressedImage(format="jpeg", data=cv2.imencode(".jpg", show()[0])[1].tobytes())
    image.header.frame_id = "lens"
    frames = [TransformStamped(header=image.header, child_frame_id=n) for n in ("face_77", "hat")]
    for at_ns in range(10**11, 10**11 + 2 * 10**9, 10**8):
        image.header.stamp.sec, image.header.stamp.nanosec = divmod(at_ns, 10**9)
        writer.write("/tf", serialize_message(TFMessage(transforms=frames)), at_ns)
        for name in topics:
            writer.write(name, serialize_message(image), at_ns)
    return ros.listen("/tf", TFMessage)


def test_a_replay_finds_its_topic_and_drops_old_faces(ros, launch, tmp_path):
    transforms = record(ros, tmp_path / "bag", ["/robot/front/image/compressed"])
    statuses = ros.listen("eyes/status")
    launch("replay", f"bag:={tmp_path / 'bag'}", "loop:=true")

    def frames():
        return {each.child_frame_id for message in transforms for each in message.transforms}

    ros.until(lambda: {"hat", "face_2"} <= frames(), timeout_s=90)  # Each loop brings a new id.
    assert "face_77" not in frames()
    assert {m.header.frame_id for m in statuses if values(m)["state"] == "TRACKING"} == {"lens"}


def test_a_replay_of_two_cameras_lists_them_and_fails(ros, launch, tmp_path):
    record(ros, tmp_path / "bag", ["/a/compressed", "/b/compressed"])
    process = launch("replay", f"bag:={tmp_path / 'bag'}")
    assert process.wait(60) != 0
    assert "image_topic:=/a/compressed or image_topic:=/b/compressed" in ros.log(process)
