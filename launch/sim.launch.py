"""Track eyes on the simulated rig, in a closed loop. `--show-args` lists the arguments."""

from launch import LaunchDescription
from terrain_eye_tracker.ros.launch.actions import describe


def generate_launch_description() -> LaunchDescription:
    return describe("sim")
