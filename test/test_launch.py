"""The launch files under the real `ros2 launch`, from an installed package."""

import os
import shutil
import signal
from pathlib import Path

import pytest

pytest.importorskip(
    "launch_ros", reason="needs ROS 2's launch and launch_ros, which are not on PyPI"
)
from ament_index_python.packages import get_packages_with_prefixes
from sensor_msgs.msg import JointState
from stream import Stream

from terrain_eye_tracker.simulation.frames import show, wall

PACKAGES = get_packages_with_prefixes()
TRANSFORM = f"publish_tf:={'tf2_ros' in PACKAGES}"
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
            assert process.wait(10) == 0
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
    stream.until(show()[0], state="TRACKING", track_id="2")


def test_a_missing_driver_or_device_gets_advice(ros, launch):
    process = launch("webcam", "device:=/dev/video99")
    assert process.wait(30) != 0
    assert ("no camera at" if "usb_cam" in PACKAGES else "apt install") in ros.log(process)


def test_the_simulated_head_follows(ros, launch):
    launch("sim")
    joints = ros.listen("joint_states", JointState)
    ros.until(lambda: joints and joints[-1].position[0] > 0.15)
