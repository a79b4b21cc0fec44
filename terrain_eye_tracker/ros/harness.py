"""For tests and benchmarks: real nodes in their own processes, and one here that plays camera."""

import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import rclpy
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ..messages.results import RESULT_TOPICS
from .environment import large_image_variables, private_variables
from .launch.processes import node_command, stop_all
from .nodes.base import new_executor
from .topics.conversion import message_type, to_image


def values(message: Any, index: int = 0) -> dict[str, str]:
    """Return a status as a dictionary, with its state under "state"."""
    status = message.status[index]
    return {"state": status.message, **{pair.key: pair.value for pair in status.values}}


def cpu_seconds(process: subprocess.Popen) -> float:
    """Return the CPU time of all a process's threads."""
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) * 1e-9


def memory_mb(pid: int, field: str = "VmRSS") -> float:
    """Return a field of a process's status, in megabytes."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


class Harness:
    """A private ROS domain on this machine. Use it in a `with` block."""

    def __init__(self, **variables: str) -> None:
        self._environment = dict(os.environ)
        os.environ.update(private_variables() | variables)
        self.child_environment = dict(os.environ)  # The nodes must find the profile themselves.
        os.environ.update(large_image_variables())
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("harness")
        self._executor = new_executor()
        self._executor.add_node(self.node)
        self.heard: dict[str, list[Any]] = defaultdict(list)
        self.processes: list[subprocess.Popen] = []
        self._logs: dict[subprocess.Popen, IO[bytes]] = {}

    def __enter__(self) -> "Harness":
        return self

    def __exit__(self, *error: object) -> None:
        stop_all(self.processes)
        for log in self._logs.values():
            log.close()
        self._executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown()
        os.environ.clear()
        os.environ.update(self._environment)

    def run(self, command: Sequence[str], **options: Any) -> subprocess.Popen:
        """Start a process in the domain, keeping its output."""
        log = tempfile.NamedTemporaryFile()  # noqa: SIM115 (closed on exit)
        process = subprocess.Popen(
            command, env=self.child_environment, stdout=log, stderr=log, **options
        )
        self.processes.append(process)
        self._logs[process] = log
        return process

    def start(self, name: str, *extra: str, **parameters: object) -> subprocess.Popen:
        """Start one of the package's nodes."""
        return self.run(node_command(name, parameters, extra))

    def start_pair(self, *extra: str, **parameters: object) -> list[subprocess.Popen]:
        """Start the tracker and the detector."""
        return [
            self.start(name, *extra, **parameters) for name in ("tracker_node", "detector_node")
        ]

    def log(self, process: subprocess.Popen) -> str:
        """Return what a process has printed."""
        return Path(self._logs[process].name).read_text()

    def listen(
        self,
        topic: str,
        kind: Any = None,
        qos: QoSProfile | int = 100,
        callback: Callable[[Any], None] | None = None,
    ) -> list[Any]:
        """Collect a topic's messages, in the list that is returned."""
        kind = kind or message_type(RESULT_TOPICS["eyes/" + topic.rpartition("/")[2]])
        self.node.create_subscription(kind, topic, callback or self.heard[topic].append, qos)
        return self.heard[topic]

    def camera(self, topic: str = "image_raw", reliable: bool = True, kind: Any = Image) -> Any:
        """Return a publisher like a driver's."""
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        return self.node.create_publisher(kind, topic, QoSProfile(depth=10, reliability=policy))

    def header(self) -> Header:
        """Return a camera header stamped now."""
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id="camera_optical_frame")

    def image(self, pixels: np.ndarray, encoding: str = "") -> Image:
        """Return an image message stamped now."""
        return to_image(pixels, self.header(), encoding)

    def spin(self, seconds: float) -> None:
        """Handle messages for a while."""
        self._executor.spin_until_future_complete(Future(), timeout_sec=max(seconds, 1e-4))

    def until(
        self,
        condition: Callable[[], object],
        act: Callable[[], object] | None = None,
        timeout_s: float = 30.0,
        period_s: float = 1 / 30,
    ) -> None:
        """Call `act` each period until `condition` holds; fail with the nodes' output if not."""
        deadline = time.monotonic() + timeout_s
        while not condition():
            if time.monotonic() > deadline:
                last = {topic: heard[-1] for topic, heard in self.heard.items() if heard}
                logs = "".join(map(self.log, self.processes))
                raise TimeoutError(f"{logs}\nLast heard: {str(last)[:2000]}")
            if act:
                act()
            self.spin(period_s)
            # On a busy machine, catch up with what has been heard before sending more.
            self._executor.spin_until_future_complete(self._executor.create_task(int), timeout_s)

    def play(self, camera: Any, messages: Iterable[Any], rate_hz: float) -> list[tuple[int, int]]:
        """Publish messages at a rate, stamping each as it leaves; return their stamps."""
        start, stamps = time.monotonic(), []
        for index, message in enumerate(messages):
            self.spin(start + index / rate_hz - time.monotonic())
            message.header = self.header()
            stamps.append((message.header.stamp.sec, message.header.stamp.nanosec))
            camera.publish(message)
        self.spin(0.3)
        return stamps

    def call(self, kind: Any, name: str, request: Any) -> Any:
        """Call a service and return its response."""
        client: Any = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        for _ in range(5):  # A reply is lost if it leaves before the server has discovered us.
            answer, deadline = client.call_async(request), time.monotonic() + 3
            while not answer.done() and time.monotonic() < deadline:
                self.spin(0.02)
            if answer.done():
                break
        return answer.result()

    def set_parameter(self, node: str, name: str, value: Any) -> str:
        """Set a running node's parameter, and return why it was refused, if it was."""
        change = Parameter(name, value=value).to_parameter_msg()
        request = SetParameters.Request(parameters=[change])
        return self.call(SetParameters, f"{node}/set_parameters", request).results[0].reason
