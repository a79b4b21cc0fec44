"""A long run through the nodes, in which people come and go and some frames are bad."""

import time
from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..messages.results import RESULT_TOPICS
from ..simulation.frames import show, wall
from .harness import Harness, memory_mb, values

_PARTS = 5
_SIZE = (320, 240)
_FRAME_NS = 33_333_333
_FORGOTTEN_NS = 11 * 10**9  # Someone who is away for this long returns under a new id.


class Part(NamedTuple):
    """The nodes' memory after a part of the run, and the delay from image to status during it."""

    frames: int
    tracker_mb: float
    detector_mb: float
    median_ms: float
    p99_ms: float
    ids: int
    states: set[str]


def _visits(ros: Harness) -> Iterator[tuple[Any, int]]:
    """Yield messages and their stamps for ever: one person, a second beside them, then nobody."""
    visit = []
    for step in range(150):
        picture = show(90 + 25 * np.sin(step / 16), 100, 40, onto=wall(_SIZE))[0]
        if 40 < step < 120:
            show(245, 110 + 10 * np.sin(step / 10), 30, onto=picture)
        visit.append(ros.image(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)))
    visit += [ros.image(wall(_SIZE))] * 30 + [ros.image(wall(_SIZE), "32FC1")]
    stamp_ns = 0
    for pause_ns in cycle((0, _FORGOTTEN_NS)):
        stamp_ns += pause_ns
        for message in visit:
            stamp_ns += _FRAME_NS
            yield message, stamp_ns


def soak(ros: Harness, frames: int) -> list[Part]:
    """Send each frame as soon as the last is answered, stamped as if at 30 Hz."""
    nodes, camera, latest = ros.start_pair(max_people=2), ros.camera(), ros.listen("eyes/status")
    for topic in RESULT_TOPICS.keys() - {"eyes/status"}:
        ros.listen(topic, callback=lambda message: None)
    ros.until(lambda: latest and camera.get_subscription_count())
    ros.until(lambda: ros.node.count_publishers("eyes/detections"))
    parts, visits, ids = [], _visits(ros), 0
    for part in range(1, _PARTS + 1):
        delays, states = [], set()
        for message, stamp_ns in islice(visits, frames // _PARTS):
            stamp = message.header.stamp
            stamp.sec, stamp.nanosec = divmod(stamp_ns, 10**9)
            latest.clear()
            sent = time.monotonic()
            camera.publish(message)
            while not (answers := [each for each in latest if each.header.stamp == stamp]):
                ros.spin(0.0003)
                if time.monotonic() > sent + 10:
                    raise TimeoutError(f"no status for the frame stamped {stamp}")
            delays.append(1e3 * (time.monotonic() - sent))
            statuses = [values(answers[0], index) for index in range(len(answers[0].status))]
            states.add(statuses[0]["state"])
            ids = max(ids, *(int(status["track_id"]) for status in statuses))
        tracker_mb, detector_mb = (memory_mb(node.pid) for node in nodes)
        median, p99 = np.percentile(delays, (50, 99))
        sent_so_far = part * (frames // _PARTS)
        parts.append(Part(sent_so_far, tracker_mb, detector_mb, median, p99, ids, states))
    return parts
