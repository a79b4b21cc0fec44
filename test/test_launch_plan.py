"""What the launch files start. This needs no `launch`; test_launch.py runs them for real."""

import xml.etree.ElementTree as ElementTree
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from helpers import ROOT

from terrain_eye_tracker.geometry.kinematics import FROM_OPTICAL, rotation
from terrain_eye_tracker.ros.environment import PROFILE, SMALL_PROFILE, large_image_variables
from terrain_eye_tracker.ros.launch import drivers
from terrain_eye_tracker.ros.launch.arguments import ARGUMENTS, LaunchError
from terrain_eye_tracker.ros.launch.plan import PACKAGE, Plan
from terrain_eye_tracker.ros.launch.recordings import ImageTopic, Recording
from terrain_eye_tracker.ros.settings import is_known


def plan(name, missing=(), holds=None, **given):
    values = {key: argument.default for key, argument in ARGUMENTS[name].items()}
    values |= {"device": "/dev/null"} | given
    made = Plan(values, ROOT, lambda package: package not in missing, lambda bag: holds)
    return {process.name or process.executable: process for process in getattr(made, name)()}


def replay(images, parents=None, **given):
    topics = {name: ImageTopic("lens", encoding) for name, encoding in images.items()}
    return plan("replay", holds=Recording(topics, parents or {}), bag=".", **given)


def test_the_default_is_usb_cam_and_the_two_nodes_and_nothing_moves():
    started = plan("webcam")
    assert list(started) == [
        "usb_cam_node_exe",
        "tracker_node",
        "detector_node",
        "static_transform_publisher",
    ]
    driver = started["usb_cam_node_exe"]
    assert (
        driver.parameters[0].items()
        >= {"brightness": -1, "frame_id": "camera_optical_frame"}.items()
    )
    assert driver.environment and all(Path(path).is_file() for path in driver.environment.values())
    assert started["detector_node"].respawn
    words = started["static_transform_publisher"].arguments
    yaw, roll = (float(words[words.index(flag) + 1]) for flag in ("--yaw", "--roll"))
    assert np.allclose(rotation(yaw, 0, roll), FROM_OPTICAL)


def test_a_namespace_prefixes_frames_and_topics():
    every = {"rviz": "true", "record": "true", "follow": "true", "width": "1280"}
    started = plan(
        "webcam", driver="v4l2_camera", namespace="/left", image_topic="cam/image", **every
    )
    driver = started["v4l2_camera_node"]
    assert driver.parameters[0]["camera_frame_id"] == "left/camera_optical_frame"
    assert driver.parameters[0]["image_size"] == [1280, 480]
    assert driver.remappings["image_raw"] == started["tracker_node"].remappings["image_raw"]
    assert "^(/left/cam/image|/left/cam/camera_info|" in started["recorder"].arguments[3]
    assert started["rviz2"].arguments[-1] == "left/camera_link"
    assert (
        plan("sim", rviz="true", publish_tf="false")["rviz2"].arguments[-1]
        == "camera_optical_frame"
    )


def test_a_parameter_file_has_the_last_word():
    file = str(ROOT / "config" / "head.yaml")
    tracker = plan("webcam", depth_topic="d", params_file=file)["tracker_node"]
    assert tracker.parameters == [{"depth_topic": "/d"}, file]


def test_replay_plays_only_inputs_on_the_bags_time_with_no_gap():
    images = {"/image_raw": "rgb8", "/image_raw/compressed": "jpeg", "/depth": "16UC1"}
    started = replay(
        images, loop="true", image_transport="compressed", rviz="true", depth_topic="depth"
    )
    words = started["player"].arguments
    assert {"--clock", "--loop", "--start-paused"} < set(words) and "--delay" not in words
    played = words[words.index("--topics") + 1 :]
    assert played == ["/image_raw/compressed", "/camera_info", "/depth", "/tf", "/tf_static"]
    assert started["player"].environment and "replay_node" in started
    assert all(started[n].parameters[0]["use_sim_time"] for n in ("tracker_node", "rviz2"))


@pytest.mark.parametrize(
    ("camera", "others"),
    [
        ({"/one/image_raw": "yuv422_yuy2"}, {"/one/eyes/debug_image": "bgr8"}),
        ({"/cam/image/compressed": "rgb8; jpeg compressed bgr8"}, {}),
        ({"/cam/image": "mono8"}, {"/cam/image/compressed": "mono8; jpeg", "/depth": "mono16"}),
        ({"/color": "rgb8"}, {"/ir": "mono8", "/d": "16UC1", "/d/compressedDepth": ""}),
    ],
)
def test_replay_picks_the_only_camera_and_its_frame(camera, others):
    started = replay(others | camera)
    assert [started["tracker_node"].remappings["image_raw"]] == list(camera)
    assert started["static_transform_publisher"].arguments[-1] == "lens"


@pytest.mark.parametrize(
    ("images", "given", "advice"),
    [
        ({"/a": "rgb8", "/b": "bgr8"}, {}, "image_topic:=/a or image_topic:=/b"),
        ({"/a": "rgb8"}, {"image_topic": "b"}, "no camera images on /b.*image_topic:=/a"),
        ({"/d": "32FC1"}, {}, "no camera images, only /d"),
        ({}, {}, "no camera images"),
        ({"/a": "rgb8", "/d": "16UC1"}, {"depth_topic": "e"}, "its depth topics: /d"),
    ],
)
def test_replay_lists_the_choices_where_it_cannot_pick(images, given, advice):
    with pytest.raises(LaunchError, match=advice):
        replay(images, **given)


def test_replay_leaves_a_recorded_tree_of_frames_alone():
    started = replay({"/a": "rgb8"}, {"lens": "neck", "neck": "odom"}, rviz="true")
    assert "static_transform_publisher" not in started
    assert started["rviz2"].arguments[-1] == "odom"


def driver_parameters(**given):
    return next(iter(plan("webcam", **given).values())).parameters[0]


def test_720p_gets_a_compressed_format():
    assert "pixel_format" not in driver_parameters()
    assert driver_parameters(width="1280", height="720")["pixel_format"] == "mjpeg2rgb"
    assert driver_parameters(width="1280", pixel_format="uyvy")["pixel_format"] == "uyvy"


def test_each_rig_has_its_own_calibration_and_a_lone_camera_keeps_its_old_one(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    monkeypatch.setattr(drivers, "_cameras_plugged_in", lambda: 2)
    folder = tmp_path / "camera_info"
    folder.mkdir()
    (folder / "default_cam.yaml").touch()
    assert "camera_name" not in driver_parameters()
    assert driver_parameters(namespace="robot/left")["camera_name"] == "robot_left"
    url = driver_parameters(namespace="two", driver="v4l2_camera")["camera_info_url"]
    assert url == f"file://{folder}/two.yaml"
    monkeypatch.setattr(drivers, "_cameras_plugged_in", lambda: 1)
    assert "camera_name" not in driver_parameters(namespace="one")
    assert driver_parameters(camera_name="wide")["camera_name"] == "wide"
    (folder / "one.yaml").touch()
    assert driver_parameters(namespace="one")["camera_name"] == "one"


def test_the_simulated_head_has_a_model_that_its_controllers_fit():
    started = plan("sim", namespace="one", ros2_control="true", rviz="true")
    robot = ElementTree.fromstring(
        started["robot_state_publisher"].parameters[0]["robot_description"]
    )
    links = [link.get("name") for link in robot.findall("link")]
    assert links[0] == started["rviz2"].arguments[-1] == "one/base_link"
    assert links[-1] in started["static_transform_publisher"].arguments
    assert {end.get("link") for end in robot.findall("joint/*[@link]")} == set(links)
    controllers = yaml.safe_load(Path(started["ros2_control_node"].parameters[0]).read_text())
    head = yaml.safe_load((ROOT / "config" / "head.yaml").read_text())["/**"]["ros__parameters"]
    joints = controllers[f"/**/{head['controller']}"]["ros__parameters"]["joints"]
    assert joints == [head["pan_joint"], head["tilt_joint"]]
    assert joints == [joint.get("name") for joint in robot.findall("joint")]
    assert joints == [joint.get("name") for joint in robot.findall("ros2_control/joint")]


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"missing": ["usb_cam"]}, "apt install ros-\\$ROS_DISTRO-usb-cam"),
        ({"missing": ["hri_msgs"], "hri": "true"}, "apt install ros-\\$ROS_DISTRO-hri-msgs"),
        ({"camera_name": "my cam"}, "only letters"),
        ({"device": "99"}, "no camera at /dev/video99"),
        ({"params_file": "nowhere.yaml"}, "nowhere.yaml does not exist"),
        ({"width": "wide"}, "whole numbers"),
        ({"record": "true", "bag": "."}, "new folder"),
    ],
)
def test_what_is_missing_gets_advice(given, advice):
    with pytest.raises(LaunchError, match=advice):
        plan("webcam", **given)


def test_package_xml_declares_all_that_is_started_and_the_nodes_know_their_parameters():
    declared = {item.text for item in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    for name, given in (("webcam", {}), ("webcam", {"driver": "v4l2_camera"}), ("sim", {})):
        for process in plan(name, rviz="true", record="true", follow="true", **given).values():
            if process.package == PACKAGE:
                assert all(is_known(key) for values in process.parameters for key in values)
            else:
                assert (process.package or "ros2bag") in declared


def test_a_users_own_fast_dds_profile_is_kept():
    assert large_image_variables({})
    assert not large_image_variables({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"})


@pytest.mark.parametrize(
    ("free_mb", "profiles"), [(8000, {PROFILE}), (64, {SMALL_PROFILE}), (8, set())]
)
def test_the_profile_fits_the_shared_memory(monkeypatch, free_mb, profiles):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=free_mb * 2**20))
    assert set(map(Path, large_image_variables({}).values())) == profiles
    assert 4 * int(ElementTree.parse(SMALL_PROFILE).find(".//{*}segment_size").text) < 50e6
