"""CPU time, delivery and delay through the nodes. Each measure yields table rows.

python -m benchmarks.speed_ros
"""

import sys
import time
from itertools import cycle, islice

import numpy as np
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from benchmarks.data import frames_of, parser_for
from benchmarks.speed_python import versus
from terrain_eye_tracker.evaluation.reports import table
from terrain_eye_tracker.files.pictures import pictures_in, read_picture
from terrain_eye_tracker.image.encodings import stamp_seconds
from terrain_eye_tracker.ros.harness import Harness, cpu_seconds, memory_mb, values
from terrain_eye_tracker.simulation.frames import panned, show, to_yuy2, wall

SECONDS = 8
READ = ("eyes/head", "eyes/gaze", "eyes/status")


def yuy2(ros, images):
    return [ros.image(to_yuy2(image), "yuv422_yuy2") for image in images]


def person(ros, data, size=(640, 480)):
    """Return a clip's messages, forward and back, so that it loops smoothly."""
    frames = islice(frames_of(data / "eval" / "clips" / "webcam_a.mp4", size), 75)
    messages = yuy2(ros, (image for image, _ in frames))
    return messages + messages[::-1]


def portraits(ros, people):
    """Return a loop of one to eight portraits, which all sway."""
    images = [wall() for _ in range(60)]
    for step, image in enumerate(images):
        for index in range(people):
            sway = 6 * np.sin(2 * np.pi * step / len(images) + index)
            show(80 + 160 * (index % 4) + sway, 100 + 240 * (index // 4), 34, onto=image)
    return yuy2(ros, images)


def core_share(ros, nodes, camera, messages):
    """Return the percentage of one core that processes use on a 30 Hz stream, after a warm-up."""
    ros.until(camera.get_subscription_count)
    ros.play(camera, islice(cycle(messages), 60), 30)
    before = sum(map(cpu_seconds, nodes))
    ros.play(camera, islice(cycle(messages), 60, 60 + 30 * SECONDS), 30)
    return 100 * (sum(map(cpu_seconds, nodes)) - before) / SECONDS


def cost(data):
    shares, memory = {}, {}
    for kind in ("ours", "mediapipe", "empty"):
        with Harness() as ros:
            peer = [sys.executable, "-m", "benchmarks.peer_node", kind]
            nodes = ros.start_pair() if kind == "ours" else [ros.run(peer)]
            heard = [ros.listen(topic) for topic in (READ if kind == "ours" else ["eyes/left"])]
            shares[kind] = core_share(ros, nodes, ros.camera(), person(ros, data))
            memory[kind] = sum(memory_mb(node.pid) for node in nodes)
            tracked = min(map(len, heard)) > 20 * SECONDS
            assert kind == "empty" or tracked, f"{kind} did not track"
    job = "Both nodes, with head, gaze and status read, 30 Hz YUY2"
    yield versus(job, shares["ours"], shares["mediapipe"], "% of a core")
    yield ["An empty rclpy subscriber, the floor", f"{shares['empty']:.3g} % of a core", "", ""]
    yield ["Both nodes' memory", f"{memory['ours']:.0f} MB", f"{memory['mediapipe']:.0f} MB", ""]


class DepthCamera:
    """A camera that sends a flat depth image with each colour one."""

    def __init__(self, ros, range_mm):
        self._colour, self._depth = ros.camera(), ros.camera("depth")
        self._message = ros.image(np.full((480, 640), range_mm, np.uint16), "16UC1")
        self.get_subscription_count = self._depth.get_subscription_count

    def publish(self, message):
        self._message.header = message.header
        self._depth.publish(self._message)
        self._colour.publish(message)


def features(data):
    """Each row adds one thing to the first."""
    looking = {"eyes/debug_image": Image, "eyes/markers": MarkerArray}
    for job, people, parameters, also in (
        ("one portrait", 1, {}, {}),
        ("eight portraits", 8, {"max_people": 8}, {}),
        ("one portrait with depth", 1, {"depth_topic": "depth"}, {}),
        ("one portrait, overlay and markers read", 1, {}, looking),
    ):
        with Harness() as ros:
            nodes, (*_, statuses) = ros.start_pair(**parameters), map(ros.listen, READ)
            for topic, kind in also.items():
                ros.listen(topic, kind, 1, lambda message: None)
            camera = DepthCamera(ros, 950) if "depth_topic" in parameters else ros.camera()
            share = core_share(ros, nodes, camera, portraits(ros, people))
            last = next(each for each in reversed(statuses) if values(each)["track_id"] != "0")
            outcome = f"{len(last.status)} followed, by {values(last)['range_source']}"
            yield [f"Both nodes, {job}", f"{share:.3g} % of a core", "", outcome]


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


MEASURES = (cost, features, empty_room, delivery, start_up)

if __name__ == "__main__":
    folder = parser_for(__doc__).parse_args().data
    rows = [row for measure in MEASURES for row in measure(folder)]
    print(table(["Job", "Ours", "MediaPipe", "Result"], rows))
