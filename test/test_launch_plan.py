"""What the launch files start. This needs no `launch`; test_launch.py runs them for real."""

import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT

from terrain_eye_tracker.geometry.kinematics import FROM_OPTICAL, rotation
from terrain_eye_tracker.ros.environment import large_image_variables
from terrain_eye_tracker.ros.launch.plan import ARGUMENTS, PACKAGE, LaunchError, Plan
from terrain_eye_tracker.ros.settings import is_known


def plan(name, missing=(), **given):
    values = {key: argument.default for key, argument in ARGUMENTS[name].items()}
    values |= {"device": "/dev/null"} | given
    processes = getattr(Plan(values, ROOT, lambda package: package not in missing), name)()
    return {process.executable: process for process in processes}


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
    assert "^(/left/cam/image|/left/cam/camera_info|" in started["ros2"].arguments[3]
    assert started["rviz2"].arguments[-1] == "left/camera_link"
    assert (
        plan("sim", rviz="true", publish_tf="false")["rviz2"].arguments[-1]
        == "camera_optical_frame"
    )


def test_usb_cams_stamps_are_not_trusted_and_a_parameter_file_has_the_last_word():
    file = str(ROOT / "config" / "head.yaml")
    follower = plan("webcam", follow="true", params_file=file)["follower_node"]
    assert follower.parameters == [{"trust_stamps": False}, file]


def test_replay_plays_only_inputs_on_the_bags_time(tmp_path):
    started = plan(
        "replay", bag=str(tmp_path), loop="true", image_transport="compressed", rviz="true"
    )
    words = started["ros2"].arguments
    assert {"--clock", "--loop"} < set(words) and started["ros2"].environment
    assert words[words.index("--topics") + 1 :][:2] == ["/image_raw/compressed", "/camera_info"]
    assert all(started[n].parameters == [{"use_sim_time": True}] for n in ("tracker_node", "rviz2"))


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"missing": ["usb_cam"]}, "apt install ros-\\$ROS_DISTRO-usb-cam"),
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
