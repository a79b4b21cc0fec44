"""The demo: the real nodes in their own processes, and a subscriber that shows what they say."""

import math
import subprocess
import time
from contextlib import ExitStack, closing
from pathlib import Path

import rclpy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ..files.video import VideoReader, VideoWriter
from ..simulation.scene import TOUR_S, portrait
from ..simulation.settings import SimSettings
from .audience import Audience
from .launch.processes import node_command, stop_all
from .topics.conversion import to_image

_START_UP_S = 30.0
_CAMERA_S = 20.0
_STORY = (
    "A simulated pan/tilt head follows a person who walks about, turns away, is passed in front, "
    "leaves and comes back."
)


def _wait_for(audience: Audience, nodes: list[subprocess.Popen], topics: list[str]) -> None:
    """Return once each topic has a publisher."""
    deadline = time.monotonic() + _START_UP_S
    while not all(map(audience.count_publishers, topics)):
        if time.monotonic() > deadline or any(node.poll() is not None for node in nodes):
            raise OSError("the nodes did not start; their messages are above")
        audience.listen(time.monotonic() + 0.05)
    audience.listen(time.monotonic() + 0.2)


def _play(audience: Audience, source: VideoReader, seconds: float) -> None:
    """Be the camera driver: publish each frame when it is due."""
    camera = audience.create_publisher(Image, "image_raw", 5)
    audience.listen(time.monotonic() + 0.5)
    start = time.monotonic()
    for frame, stamp in source:
        if stamp > seconds:
            break
        audience.listen(max(start + stamp, time.monotonic() + 0.01))
        header = Header(stamp=audience.get_clock().now().to_msg(), frame_id="camera_optical_frame")
        camera.publish(to_image(frame.pixels, header))
    audience.listen(time.monotonic() + 0.3)


def run_demo(source: str | None, output: Path, seconds: float | None) -> int:
    """Run the simulated rig, or a video or camera, through the nodes; return the exit status."""
    reader = VideoReader(source) if source else None
    if not reader:
        portrait()  # Says what to install, before any node starts.
    nodes: list[subprocess.Popen] = []

    def start(*names: str) -> None:
        quiet = ["--log-level", "error"]
        nodes.extend(subprocess.Popen(node_command(name, extra=quiet)) for name in names)

    with ExitStack() as stack:
        fps = reader.fps if reader else SimSettings().rate_hz
        video = stack.enter_context(closing(VideoWriter(output, fps, marked=True)))
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        stack.callback(stop_all, nodes)
        audience = Audience(video, fps)
        stack.callback(audience.destroy_node)
        start("tracker_node", "detector_node")
        _wait_for(audience, nodes, ["eyes/status", "eyes/detections"])
        if reader:
            _play(audience, reader, seconds or (_CAMERA_S if reader.live else math.inf))
        else:
            print(_STORY)
            start("follower_node")
            _wait_for(audience, nodes, ["head_controller/joint_trajectory"])
            start("sim_node")
            _wait_for(audience, nodes, ["image_raw"])
            audience.listen(time.monotonic() + (seconds or TOUR_S - 1))
        if not audience.states or any(node.poll() is not None for node in nodes):
            raise OSError("a node stopped or no frame was processed; see the messages above")
    counts = ", ".join(f"{count} {state}" for state, count in audience.states.most_common())
    print(f"Frames: {counts}.\nSaved the video as {output}")
    return 0
