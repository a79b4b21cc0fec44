"""Turns the tracker's `eyes/head`, or `eyes/center`, into commands for a pan/tilt head."""

import math
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from ...control.drive import PERIOD_S
from ...control.follower import Activity, Command, Follower
from ...control.joints import SILENCE_S
from ...control.reports import explain
from ...control.settings import FollowerSettings
from ...declare import Declared
from ...image.encodings import stamp_seconds
from .base import SettingsNode

_LIVE = (
    *("dead_zone_deg", "aim_left_deg", "aim_down_deg", "hold_s", "max_speed_deg_s"),
    *("prediction", "latency_s", "trust_stamps", "servo_lag_s"),
)
_REPORT_S = 0.5
_DISCOVERY_S = 3.0  # How long a publisher of joint_states may take to be found.


class FollowerNode(SettingsNode):
    """See docs/nodes.md."""

    def __init__(self) -> None:
        super().__init__("follower_node", live=_LIVE)
        settings = self.settings(FollowerSettings)
        self._follower, self._names = Follower(settings), [settings.pan_joint, settings.tilt_joint]
        self._as_array = settings.command_type == "array"
        kind = Float64MultiArray if self._as_array else JointTrajectory
        topic = f"{settings.controller}/{'commands' if self._as_array else 'joint_trajectory'}"
        self._commands = self.create_publisher(kind, topic, 1)
        self._health = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_subscription(PoseStamped, "eyes/head", self._on_head, 5)
        self.create_subscription(PointStamped, "eyes/center", self._on_center, 5)
        self.create_subscription(DiagnosticArray, "eyes/status", self._on_status, 5)
        if settings.joint_feedback:
            self.create_subscription(
                JointState, "joint_states", self._on_joints, qos_profile_sensor_data
            )
        self._head_at = -math.inf
        self._last_stamp = self._needed_since = math.nan
        self._joint_names: set[str] = set()
        self._said = ""
        self.every(PERIOD_S, self._command)
        self.every(_REPORT_S, self._report)
        self.get_logger().info(
            f"Commanding {' and '.join(self._names)} on {self._commands.topic_name}"
        )

    def apply(self, changed: Declared) -> None:
        if isinstance(changed, FollowerSettings):
            self._follower.settings = changed

    def _age(self, header: Header) -> float:
        return self.get_clock().now().nanoseconds * 1e-9 - stamp_seconds(header.stamp)

    def _on_joints(self, message: JointState) -> None:
        angles, age = (
            dict(zip(message.name, message.position, strict=False)),
            self._age(message.header),
        )
        self._joint_names.update(angles)
        names = *self._names, self._follower.settings.roll_joint
        measured_at = time.monotonic() - (age if 0 <= age < SILENCE_S / 2 else 0)
        self._follower.hear_joints(measured_at, *[angles.get(name, math.nan) for name in names])

    def _on_status(self, message: DiagnosticArray) -> None:
        values = {
            pair.key: pair.value for chosen in list(message.status)[:1] for pair in chosen.values
        }
        self._follower.hear_status(time.monotonic(), values.get("track_id", ""))

    def _on_head(self, message: PoseStamped) -> None:
        first = time.monotonic() - self._head_at > SILENCE_S
        self._head_at = time.monotonic()
        if not (first and stamp_seconds(message.header.stamp) == self._last_stamp):
            self._on_point(message.header, message.pose.position)

    def _on_center(self, message: PointStamped) -> None:
        if time.monotonic() - self._head_at > SILENCE_S:
            self._on_point(message.header, message.point)

    def _on_point(self, header: Header, point: Point) -> None:
        now, self._last_stamp = time.monotonic(), stamp_seconds(header.stamp)
        if math.isnan(self._needed_since):
            self._needed_since = now
        self._follower.hear_point(now, self._age(header), (point.x, point.y, point.z))

    def _command(self) -> None:
        if command := self._follower.command(time.monotonic()):
            self._commands.publish(self._message(command))

    def _message(self, command: Command) -> Float64MultiArray | JointTrajectory:
        if self._as_array:
            return Float64MultiArray(data=list(command))
        # The time from start stays zero, so that the step is taken at once: the controller would
        # start a longer segment from the measured angles, and the next would replace it unfinished.
        # The stamp stays zero too, since a stamped trajectory that ends in the past is refused.
        point = JointTrajectoryPoint(positions=list(command), velocities=[0.0, 0.0])
        return JointTrajectory(joint_names=self._names, points=[point])

    def _report(self) -> None:
        """Publish the diagnostics, and log why the head has stopped, once."""
        follower, now = self._follower, time.monotonic()
        activity, response = follower.activity, follower.watch.response
        cause = explain(follower, now, self._joint_names, self._commands.topic_name)
        starting = activity is Activity.NO_JOINTS and not now - self._needed_since > _DISCOVERY_S
        fault = bool(cause) and not starting and activity is not Activity.NO_TRACKER
        if fault and cause != self._said:
            self.get_logger().warning(f"Not moving: {cause}")
        self._said = cause if fault else ""
        values = {
            "delay_ms": "unknown"
            if math.isnan(response.delay_s)
            else f"{1e3 * response.delay_s:.0f}",
            "servo_lag_ms": f"{1e3 * follower.drive.lag_s:.0f}",
            "picture_gain": f"{response.gain:.2f}",
            "detail": cause,
        }
        levels = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
        status = DiagnosticStatus(
            level=levels[bool(cause) + fault],
            name=f"{self.get_fully_qualified_name()}: head",
            message=activity.value,
            hardware_id=follower.settings.controller,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        header = Header(stamp=self.get_clock().now().to_msg())
        self._health.publish(DiagnosticArray(header=header, status=[status]))
