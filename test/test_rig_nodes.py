"""The closed loop over ROS, the rviz2 config, the example and the demo."""

import math
import os
import shutil
import subprocess
import sys
import time

import pytest
import yaml
from helpers import ROOT, write_clip

from terrain_eye_tracker.files.video import VideoReader
from terrain_eye_tracker.simulation.frames import show

pytest.importorskip("rclpy", reason="needs ROS 2 or its wheels (make setup)")
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PointStamped, Pose, PoseStamped
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from stream import Stream
from trajectory_msgs.msg import JointTrajectory

from terrain_eye_tracker.ros.harness import values
from terrain_eye_tracker.ros.launch.processes import node_command


@pytest.mark.parametrize("command_type", ["trajectory", "array"])
def test_the_head_turns_to_the_person_and_stops_if_the_tracker_dies(ros, command_type):
    tracker, _ = ros.start_pair()
    head = {"pan_joint": "neck", "controller": "servos"}
    ros.start("follower_node", command_type=command_type, hold_s=1, **head)
    oldest = {"controller_version": "old", "controller_rate_hz": 50}  # Stalls on short segments.
    ros.start("sim_node", motion="step", image_width=320, image_height=240, **oldest, **head)
    joints = ros.listen("joint_states", JointState)
    arrays = ros.listen("servos/commands", Float64MultiArray)
    trajectories = ros.listen("servos/joint_trajectory", JointTrajectory)
    ros.until(lambda: joints and abs(math.degrees(joints[-1].position[0]) - 20) < 1)
    tracker.kill()
    ros.spin(0.7)
    sent = len(arrays), len(trajectories)
    ros.spin(1.2)
    assert (len(arrays), len(trajectories)) == sent
    assert (bool(arrays), bool(trajectories)) == (command_type == "array", command_type != "array")
    for trajectory in trajectories:
        (point,) = trajectory.points
        assert list(trajectory.joint_names) == ["neck", "head_tilt"]
        assert (trajectory.header.stamp.sec, list(point.velocities)) == (0, [0, 0])
        assert point.time_from_start.nanosec == 0


@pytest.mark.parametrize("topic", ["eyes/head", "eyes/center"])
def test_either_topic_alone_moves_joints_that_report_separately(ros, topic):
    follower = ros.start("follower_node", command_type="array")
    commands = ros.listen("head_controller/commands", Float64MultiArray)
    reports = ros.listen("/diagnostics", DiagnosticArray)
    kind, right = PoseStamped if topic == "eyes/head" else PointStamped, Point(x=0.2, z=1.0)
    content = {"pose": Pose(position=right)} if kind is PoseStamped else {"point": right}
    tracker = ros.node.create_publisher(kind, topic, 5)
    joints = ros.node.create_publisher(JointState, "joint_states", 5)

    def send():
        for name in ("head_pan", "head_tilt"):
            joints.publish(JointState(header=ros.header(), name=[name], position=[0.0]))
        tracker.publish(kind(header=ros.header(), **content))

    ros.until(lambda: reports and reports[-1].status[0].message == "stuck", send)
    assert math.degrees(commands[-1].data[0]) == pytest.approx(-2)
    assert values(reports[-1])["delay_ms"] == "unknown"
    assert "Is its controller active" in ros.log(follower)
    assert "joint_states" not in ros.log(follower)


def test_an_external_head_turns_the_simulated_camera(ros):
    ros.start("sim_node", external_head=True, motion="still", image_width=64, image_height=64)
    truths = ros.listen("sim/eyes_center", PointStamped)
    joints = ros.node.create_publisher(JointState, "joint_states", 5)
    turned = JointState(name=["head_tilt", "head_pan"], position=[0.0, 0.2])
    ros.until(lambda: truths and truths[-1].point.x > 0.1, lambda: joints.publish(turned))
    assert truths[-1].point.x == pytest.approx(0.7 * math.sin(0.2))
    assert ros.node.count_publishers("joint_states") == 1


def test_two_namespaced_rigs_run_side_by_side(ros):
    streams = {}
    for name in ("one", "two"):
        ros.start_pair("-r", f"__ns:=/{name}")
        streams[name] = Stream(ros, prefix=f"{name}/")
    ones, twos = ros.listen("one/eyes/center"), ros.listen("two/eyes/center")

    def send():
        streams["one"].send(show(150, 200)[0])
        streams["two"].send(show(500, 200)[0])

    ros.until(lambda: len(ones) > 5 and len(twos) > 5, send)
    assert max(m.point.x for m in ones) < 0 < min(m.point.x for m in twos)


def test_the_rviz_config_matches_what_the_tracker_publishes(ros):
    ros.start("tracker_node", "-r", "__ns:=/robot")
    config = yaml.safe_load((ROOT / "config" / "eyes.rviz").read_text())
    displays = [each for each in config["Visualization Manager"]["Displays"] if "Topic" in each]
    assert len(displays) == 2
    for display in displays:
        topic = f"/robot/{display['Topic']['Value']}"
        ros.until(lambda topic=topic: ros.node.get_publishers_info_by_topic(topic))
        (publisher,) = ros.node.get_publishers_info_by_topic(topic)
        assert publisher.topic_type.split("/")[-1] == display["Class"].split("/")[-1]
        qos, wanted = publisher.qos_profile, display["Topic"]
        assert qos.reliability == ReliabilityPolicy[wanted["Reliability Policy"].upper()]
        assert qos.durability == DurabilityPolicy[wanted["Durability Policy"].upper()]


def test_the_documented_subscriber_prints_eyes(ros):
    example = (ROOT / "docs" / "nodes.md").read_text().split("```python\n")[1].split("```")[0]
    assert len([line for line in example.splitlines() if line]) <= 10
    ros.start_pair()
    subscriber, stream = ros.run([sys.executable, "-u", "-c", example]), Stream(ros)
    ros.until(
        lambda: "0.58 m" in ros.log(subscriber) or "0.59 m" in ros.log(subscriber),
        lambda: stream.send(show()[0]),
    )


@pytest.mark.slow
def test_the_demo_on_the_simulated_rig_and_on_a_video(cli, tmp_path):
    printed = cli("demo").stdout
    assert printed.index("TRACKING") < printed.index("LOST") < printed.rindex("/eyes/left")
    times = [float(line.split()[0]) for line in printed.splitlines() if line[5:9] == " s  "]
    assert times == sorted(times)
    assert times[0] == 0
    stamps = [stamp for _, stamp in VideoReader(str(tmp_path / "out" / "demo.mp4"))]
    assert times[-1] - 0.5 < stamps[-1] < times[-1] + 3
    write_clip(tmp_path / "mön clip.mp4", 30)
    assert "/eyes/right" in cli("demo", "--input", "mön clip.mp4", "-o", "own.avi").stdout
    assert "no such file" in cli("demo", "--input", "missing.mp4", status=2).stderr


@pytest.fixture
def two_hosts():
    """Two new network namespaces joined by one link, with no route to anywhere else."""
    names = [f"eyes{os.getpid()}{side}" for side in "ab"]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", names[0]]).returncode:
        pytest.skip("needs root and iproute2, to make network namespaces")

    def ip(host, line):
        subprocess.run(["ip", "-n", names[host], *line.split()], check=True)

    try:
        subprocess.run(["ip", "netns", "add", names[1]], check=True)
        ip(0, f"link add wire type veth peer name wire netns {names[1]}")
        for host in (0, 1):
            for line in (
                f"addr add 192.0.2.{host + 1}/24 dev wire",
                "link set lo up",
                "link set wire up",
            ):
                ip(host, line)
        for name in names:  # Fast DDS ignores for good an interface that is not yet running.
            show_link = ["ip", "-n", name, "link", "show", "wire"]
            for _ in range(100):
                if b"state UP" in subprocess.check_output(show_link):
                    break
                time.sleep(0.05)
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name])


@pytest.mark.slow
def test_the_detector_on_another_host_and_a_cut_link(two_hosts, ros):
    names = two_hosts

    def on(host, command):
        # Each host has its own shared memory, so that only the link can carry messages.
        script = 'mount -t tmpfs none /dev/shm && exec "$@"'
        peer = f"ROS_STATIC_PEERS=192.0.2.{2 - host}"
        return ["ip", "netns", "exec", names[host], "sh", "-c", script, "sh", "env", peer, *command]

    ros.run(on(1, node_command("detector_node")))
    script = (
        "import runpy, sys; sys.path.append('test'); runpy.run_module('cut_link', None, '__main__')"
    )
    robot = ros.run(on(0, [sys.executable, "-c", script]), cwd=ROOT)
    assert robot.wait(120) == 0, ros.log(robot)
