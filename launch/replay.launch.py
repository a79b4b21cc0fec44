"""Play a bag through the tracker. `--show-args` lists the arguments."""

from launch import LaunchDescription
from terrain_eye_tracker.ros.launch.actions import describe


def generate_launch_description() -> LaunchDescription:
    return describe("replay")
