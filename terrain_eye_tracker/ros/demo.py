"""The demo: the real nodes in their own processes, and a subscriber that shows what they say."""

import math
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header

from ..files.video import VideoReader, VideoWriter
from ..simulation.scene import TOUR_S, portrait
from .launch.processes import node_command, stop_all
from .nodes.base import new_executor
from .topics.conversion import to_frame, to_image

_PRINT_EVERY_S = 0.5
_START_UP_S = 30.0
_CAMERA_S = 20.0


class _Audience(Node):
    """Prints states and points as they arrive, and saves the overlay."""

    def __init__(self, video: VideoWriter) -> None:
        super().__init__("demo")
        self.states: Counter[str] = Counter()
        self.started_at = time.monotonic()
        self._state, self._head, self._printed_at = "", "", -math.inf
        self._left: PointStamped | None = None
        self._runner = new_executor()
        self._runner.add_node(self)
        self.create_subscription(DiagnosticArray, "eyes/status", self._on_status, 10)
        self.create_subscription(PointStamped, "eyes/left", self._on_left, 10)
        self.create_subscription(PointStamped, "eyes/right", self._on_right, 10)
        self.create_subscription(JointState, "joint_states", self._on_joints, 1)
        self.create_subscription(
            Image, "eyes/debug_image", lambda image: video.write(to_frame(image).pixels), 10
        )

    def listen(self, until: float) -> None:
        """Handle messages until this time on the steady clock."""
        while (left := until - time.monotonic()) > 0:
            self._runner.spin_once(timeout_sec=min(left, 0.1))

    def _say(self, text: str) -> None:
        print(f"{time.monotonic() - self.started_at:5.1f} s  {text}", flush=True)

    def _on_status(self, message: DiagnosticArray) -> None:
        status = next(iter(message.status))
        if status.message == "NO_IMAGE" and not self.states:
            return
        self.states[status.message] += 1
        if status.message != self._state:
            self._state = status.message
            self._say(f"{status.message} ({next(iter(status.values)).value})")

    def _on_left(self, message: PointStamped) -> None:
        self._left = message

    def _on_right(self, right: PointStamped) -> None:
        left, now = self._left, time.monotonic()
        if left and left.header == right.header and now - self._printed_at > _PRINT_EVERY_S:
            self._printed_at = now
            a, b = (f"({p.x:+.3f}, {p.y:+.3f}, {p.z:.3f})" for p in (left.point, right.point))
            self._say(f"  /eyes/left {a}  /eyes/right {b} m{self._head}")

    def _on_joints(self, message: JointState) -> None:
        pan, tilt, _ = map(math.degrees, message.position)
        self._head = f"  head pan {pan:+5.1f} tilt {tilt:+5.1f} deg"


def _wait_for(audience: _Audience, nodes: list[subprocess.Popen], topics: list[str]) -> None:
    """Return once each topic has a publisher."""
    deadline = time.monotonic() + _START_UP_S
    while not all(map(audience.count_publishers, topics)):
        if time.monotonic() > deadline or any(node.poll() is not None for node in nodes):
            raise OSError("the nodes did not start; their messages are above")
        audience.listen(time.monotonic() + 0.05)
    audience.listen(time.monotonic() + 0.2)


def _play(audience: _Audience, source: VideoReader, seconds: float) -> None:
    """Be the camera driver: publish each frame when it is due."""
    camera = audience.create_publisher(Image, "image_raw", 5)
    audience.listen(time.monotonic() + 0.5)
    start = audience.started_at = time.monotonic()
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
        video = stack.enter_context(closing(VideoWriter(output, reader.fps if reader else 30.0)))
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.shutdown)
        stack.callback(stop_all, nodes)
        audience = _Audience(video)
        stack.callback(audience.destroy_node)
        start("tracker_node", "detector_node")
        _wait_for(audience, nodes, ["eyes/status", "eyes/detections"])
        if reader:
            _play(audience, reader, seconds or (_CAMERA_S if reader.live else math.inf))
        else:
            print("A simulated pan/tilt head follows a portrait, which leaves and comes back.")
            start("follower_node", "sim_node")
            _wait_for(audience, nodes, ["image_raw"])
            audience.started_at = time.monotonic()
            audience.listen(audience.started_at + (seconds or TOUR_S - 1))
        if not audience.states or any(node.poll() is not None for node in nodes):
            raise OSError("a node stopped or no frame was processed; see the messages above")
    counts = ", ".join(f"{count} {state}" for state, count in audience.states.most_common())
    print(f"Frames: {counts}.\nSaved the annotated video as {output}")
    return 0
