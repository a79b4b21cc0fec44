"""The demo's subscriber, which prints what the nodes say and films it."""

import math
import time
from collections import Counter

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header

from ..control.joints import Joints
from ..drawing.dashboard import Plan, draw_dashboard
from ..files.video import VideoWriter
from ..geometry.rotations import Quaternion
from ..image.encodings import stamp_seconds
from ..person import State
from .nodes.base import new_executor
from .topics.conversion import to_frame

_PRINT_EVERY_S = 1.0
_FRESH_S = 0.12  # A message whose stamp is this near a frame's is drawn with it.


def _axes(message: PoseStamped) -> Quaternion:
    turn = message.pose.orientation
    return turn.x, turn.y, turn.z, turn.w


class Audience(Node):
    """The log and the video share one clock: the stamps, counted from the first frame's."""

    def __init__(self, video: VideoWriter, fps: float) -> None:
        super().__init__("demo")
        self.states: Counter[str] = Counter()
        self.clock_s = 0.0
        self._video, self._fps, self._filmed = video, fps, 0
        self._first_stamp, self._printed_at = math.nan, -math.inf
        self._state, self._news = State.SEARCHING, {"state": "", "head": ""}
        self._joints, self._picture = Joints(), np.zeros(0)
        self._latest: dict[str, Image | PoseStamped | PointStamped] = {}
        self._runner = new_executor()
        self._runner.add_node(self)
        self.create_subscription(DiagnosticArray, "eyes/status", self._on_status, 10)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        self.create_subscription(PointStamped, "eyes/right", self._on_right, 10)
        self.create_subscription(JointState, "joint_states", self._on_joints, 50)
        self.create_subscription(Image, "eyes/debug_image", self._on_overlay, 10)
        self._keep(PointStamped, "eyes/left")
        self._keep(PoseStamped, "eyes/head")
        self._keep(PoseStamped, "eyes/gaze")
        self._keep(Image, "eyes/terrain_image")

    def listen(self, until: float) -> None:
        """Handle messages until this time on the steady clock."""
        while (left := until - time.monotonic()) > 0:
            self._runner.spin_once(timeout_sec=min(left, 0.1))

    def _keep(self, kind: type, topic: str) -> None:
        self.create_subscription(kind, topic, lambda new: self._latest.update({topic: new}), 1)

    def _fresh(self, topic: str, header: Header) -> Image | PoseStamped | PointStamped | None:
        message = self._latest.get(topic)
        stamp = stamp_seconds(message.header.stamp) if message else math.inf
        return message if abs(stamp - stamp_seconds(header.stamp)) < _FRESH_S else None

    def _say(self, text: str) -> None:
        print(f"{self.clock_s:5.1f} s  {text}", flush=True)

    def _tell(self, subject: str, text: str) -> None:
        if text != self._news[subject]:
            self._news[subject] = text
            self._say(text)

    def _on_status(self, message: DiagnosticArray) -> None:
        status, stamp = next(iter(message.status)), stamp_seconds(message.header.stamp)
        if not self.states:
            if status.message == "NO_IMAGE":
                return
            self._first_stamp = stamp
        self.clock_s = max(self.clock_s, stamp - self._first_stamp)
        self.states[status.message] += 1
        self._state, values = State[status.message], {kv.key: kv.value for kv in status.values}
        who = "" if values["track_id"] == "0" else f", person {values['track_id']}"
        contact = ", eye contact" if values["eye_contact"] == "true" else ""
        self._tell("state", f"{status.message} ({values['reason']}){who}{contact}")

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        values = {kv.key: kv.value for status in message.status for kv in status.values}
        if values.get("delay_ms", "").isdecimal() and not self._news["head"]:
            self._tell("head", f"The head has learnt the camera's delay: {values['delay_ms']} ms")

    def _on_right(self, right: PointStamped) -> None:
        left, due = self._latest.get("eyes/left"), self.clock_s - self._printed_at > _PRINT_EVERY_S
        if left and left.header == right.header and due and self.states:
            self._printed_at = self.clock_s
            a, b = (f"({p.x:+.3f}, {p.y:+.3f}, {p.z:.3f})" for p in (left.point, right.point))
            pan, tilt = np.degrees(self._joints.latest)
            has_head = self._joints.ages(0).max() < math.inf
            head = f"  head pan {pan:+5.1f} tilt {tilt:+5.1f} deg" if has_head else ""
            self._say(f"  /eyes/left {a}  /eyes/right {b} m{head}")

    def _on_joints(self, message: JointState) -> None:
        pan, tilt, roll = message.position
        self._joints.add(stamp_seconds(message.header.stamp), (pan, tilt, roll))

    def _on_overlay(self, message: Image) -> None:
        """Film at the stamps' pace, so that a dropped frame does not speed the video up."""
        header = message.header
        time_s = stamp_seconds(header.stamp) - self._first_stamp
        if not time_s >= 0 or (due := round(time_s * self._fps)) < self._filmed - 1:
            return
        terrain = self._fresh("eyes/terrain_image", header)
        picture = draw_dashboard(
            to_frame(message).bgr(), terrain and to_frame(terrain).bgr(), self._plan(header), time_s
        )
        for _ in range(self._filmed, due):
            self._video.write(self._picture if self._picture.size else picture)
        self._video.write(picture)
        self._picture, self._filmed = picture, max(self._filmed, due) + 1

    def _plan(self, header: Header) -> Plan:
        angles = self._joints.at(np.array(stamp_seconds(header.stamp)))
        head, gaze = (self._fresh(topic, header) for topic in ("eyes/head", "eyes/gaze"))
        if head is None:
            return Plan(angles)
        at = head.pose.position
        return Plan(angles, self._state, (at.x, at.y, at.z), _axes(head), gaze and _axes(gaze))
