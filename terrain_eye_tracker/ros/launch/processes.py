"""This package's nodes as child processes, for the demo, the tests and the benchmark."""

import json
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence


def node_command(
    name: str, parameters: Mapping[str, object] | None = None, extra: Sequence[str] = ()
) -> list[str]:
    """Return the command that runs a node; `extra` are further ROS arguments."""
    values = [f"{key}:={json.dumps(value)}" for key, value in (parameters or {}).items()]
    flags = [word for value in values for word in ("-p", value)]
    return [
        sys.executable,
        "-m",
        "terrain_eye_tracker.ros.main",
        name,
        "--ros-args",
        *flags,
        *extra,
    ]


def stop_all(processes: Iterable[subprocess.Popen]) -> None:
    """End processes, by force if they take more than five seconds."""
    processes = list(processes)
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
