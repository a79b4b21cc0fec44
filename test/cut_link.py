"""Run by test_rig_nodes.py inside the robot's network namespace, with the detector in another."""

import os
import subprocess

from stream import Stream

from terrain_eye_tracker.ros.harness import Harness
from terrain_eye_tracker.simulation.frames import show, wall

if __name__ == "__main__":
    kept = {name: os.environ[name] for name in ("ROS_DOMAIN_ID", "ROS_STATIC_PEERS")}
    blank = wall((320, 240))
    face = show(160, 100, onto=blank.copy())[0]
    with Harness(**kept) as ros:
        ros.start("tracker_node")
        stream = Stream(ros)
        stream.until(face, state="TRACKING", track_id="1")
        subprocess.run(["ip", "link", "set", "wire", "down"], check=True)
        assert {stream.once(ros.image(face))["state"] for _ in range(60)} == {"TRACKING"}
        stream.until(blank, state="LOST", reason="no_detector")
        subprocess.run(["ip", "link", "set", "wire", "up"], check=True)
        stream.until(face, state="TRACKING", detector="ok")
