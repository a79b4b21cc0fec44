"""CPU time, delivery and delay through the nodes. Each function yields table rows."""

import sys
import time
from itertools import cycle, islice

import numpy as np

from benchmarks.data import frames_of
from benchmarks.speed_python import versus
from terrain_eye_tracker.files.pictures import pictures_in, read_picture
from terrain_eye_tracker.image.encodings import stamp_seconds
from terrain_eye_tracker.ros.harness import Harness, cpu_seconds
from terrain_eye_tracker.simulation.frames import panned, to_yuy2

SECONDS = 10


def yuy2(ros, images):
    return [ros.image(to_yuy2(image), "yuv422_yuy2") for image in images]


def person(ros, data, size=(640, 480)):
    """Return a clip's messages, forward and back, so that it loops smoothly."""
    frames = islice(frames_of(data / "eval" / "clips" / "webcam_a.mp4", size), 75)
    messages = yuy2(ros, (image for image, _ in frames))
    return messages + messages[::-1]


def core_share(ros, nodes, camera, messages):
    """Return the percentage of one core that processes use on a 30 Hz stream, after a warm-up."""
    ros.until(camera.get_subscription_count)
    ros.play(camera, islice(cycle(messages), 60), 30)
    before = sum(map(cpu_seconds, nodes))
    ros.play(camera, islice(cycle(messages), 60, 60 + 30 * SECONDS), 30)
    return 100 * (sum(map(cpu_seconds, nodes)) - before) / SECONDS


def cost(data):
    shares = {}
    for kind in ("ours", "mediapipe", "empty"):
        with Harness() as ros:
            peer = [sys.executable, "-m", "benchmarks.peer_node", kind]
            nodes = ros.start_pair() if kind == "ours" else [ros.run(peer)]
            points = ros.listen("eyes/left")
            shares[kind] = core_share(ros, nodes, ros.camera(), person(ros, data))
            assert kind == "empty" or len(points) > 30 * SECONDS, f"{kind} did not track"
    yield versus(
        "Both nodes tracking, 30 Hz YUY2", shares["ours"], shares["mediapipe"], "% of a core"
    )
    yield ["An empty rclpy subscriber, the floor", f"{shares['empty']:.3g} % of a core", "", ""]


def empty_room(data):
    with Harness() as ros:
        nodes, camera, points = ros.start_pair(), ros.camera(), ros.listen("eyes/left")
        pictures = pictures_in(data / "eval" / "negatives")[::10]
        views = (view for path in pictures for view in panned(read_picture(path).bgr(), 10))
        room, face = yuy2(ros, map(np.ascontiguousarray, views)), person(ros, data)[:10]
        share, delays = core_share(ros, nodes, camera, room), []
        for wait in range(20, 28):
            points.clear()
            sec, nanosec = ros.play(camera, room[:wait] + face, 30)[wait]
            delays.append(stamp_seconds(points[0].header.stamp) - sec - nanosec * 1e-9)
        locks = f"locks within {max(delays):.2f} s"
        yield ["Both nodes, cluttered empty room", f"{share:.3g} % of a core", "", locks]


def delivery(data):
    for size, rate in (((640, 480), 30), ((640, 480), 120), ((1280, 720), 30), ((1920, 1080), 30)):
        with Harness() as ros:
            camera, messages, delays = ros.camera(), person(ros, data, size), []

            def heard(point, delays=delays):
                delays.append(1e3 * (time.time() - stamp_seconds(point.header.stamp)))

            ros.listen("eyes/left", callback=heard)
            ros.start_pair()
            ros.until(delays.__len__, lambda: ros.play(camera, messages[:5], rate))  # noqa: B023
            ros.spin(0.2)
            delays.clear()
            sent = ros.play(camera, islice(cycle(messages), rate * SECONDS), rate)
            delay = "{:.1f} ms median, {:.1f} ms at 99%".format(*np.percentile(delays, (50, 99)))
            share = f"{100 * len(delays) / len(sent):.1f}% delivered"
            yield [f"Image to point, {size[0]}x{size[1]} at {rate} Hz", delay, "", share]


def start_up(data):
    times = []
    for _ in range(5):
        with Harness() as ros:
            camera, points, message = ros.camera(), ros.listen("eyes/left"), person(ros, data)[0]

            def send(camera=camera, message=message):
                message.header = ros.header()
                camera.publish(message)

            start = time.monotonic()
            ros.start_pair()
            ros.until(points.__len__, send)
            times.append(time.monotonic() - start)
    yield [
        "Start of both nodes to first point",
        f"{np.median(times):.2f} s",
        "",
        f"{max(times):.2f} s at worst",
    ]
