"""Send many frames through the nodes, with losses and bad frames: python -m benchmarks.soak [N]"""

import sys
import time
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.harness import Harness, memory_mb, values
from terrain_eye_tracker.evaluation.reports import table
from terrain_eye_tracker.simulation.frames import show, wall

PARTS = 5


class Part(NamedTuple):
    """The nodes' memory after a part of the run, and the delay from image to status during it."""

    frames: int
    tracker_mb: float
    detector_mb: float
    median_ms: float
    p99_ms: float
    states: set


def soak(ros: Harness, frames: int) -> list[Part]:
    """Send each frame as soon as the last is answered, stamped as if at 30 Hz."""
    nodes, camera, latest = ros.start_pair(), ros.camera(), []
    ros.listen("eyes/status", callback=latest.append)
    for topic in ("left", "right", "center", "pixels"):
        ros.listen(f"eyes/{topic}", callback=lambda message: None)
    size = (320, 240)
    pictures = [
        show(160 + 50 * np.sin(step / 16), 100, 45, onto=wall(size))[0] for step in range(100)
    ]
    cycle = [ros.image(cv2.cvtColor(each, cv2.COLOR_BGR2GRAY)) for each in pictures * 2]
    cycle += [ros.image(wall(size))] * 30 + [ros.image(wall(size), "32FC1")]
    ros.until(lambda: latest and camera.get_subscription_count())
    ros.until(lambda: ros.node.count_publishers("eyes/detections"))
    parts, delays, states = [], [], set()
    for index in range(frames):
        message = cycle[index % len(cycle)]
        stamp = message.header.stamp
        stamp.sec, stamp.nanosec = divmod((index + 1) * 33_333_333, 10**9)
        latest.clear()
        sent = time.monotonic()
        camera.publish(message)
        while not (latest and latest[-1].header.stamp == stamp):
            ros.spin(0.0003)
            if time.monotonic() > sent + 10:
                raise TimeoutError(f"no status for frame {index}")
        delays.append(1e3 * (time.monotonic() - sent))
        states.add(values(latest[-1])["state"])
        if (index + 1) % (frames // PARTS) == 0:
            memory = [memory_mb(node.pid) for node in nodes]
            parts.append(Part(index + 1, *memory, *np.percentile(delays, (50, 99)), states))
            delays, states = [], set()
    return parts


if __name__ == "__main__":
    with Harness() as harness:
        results = soak(harness, int(sys.argv[1]) if sys.argv[1:] else 200_000)
    header = ["Frames", "Tracker MB", "Detector MB", "Median ms", "99th percentile ms"]
    print(table(header, [part[:-1] for part in results]))
