"""Turns `eyes/center` into commands for a pan/tilt head."""

import time

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from ...control.follower import PERIOD_S, SILENCE_S, Command, Follower
from ...control.settings import FollowerSettings
from ...declare import Declared
from ...image.encodings import stamp_seconds
from .base import SettingsNode

_LIVE = (
    *("dead_zone_deg", "aim_left_deg", "aim_down_deg", "hold_s", "max_speed_deg_s"),
    *("prediction", "latency_s", "trust_stamps", "servo_lag_s"),
)
_SPLINE_PEAK = 1.5  # A cubic from rest to rest peaks at this multiple of its mean speed.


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
        self.create_subscription(PointStamped, "eyes/center", self._on_eyes, 5)
        self.create_subscription(DiagnosticArray, "eyes/status", self._on_status, 5)
        if settings.joint_feedback:
            self.create_subscription(
                JointState, "joint_states", self._on_joints, qos_profile_sensor_data
            )
        self._joints_due = time.monotonic() + 2.0
        self.every(PERIOD_S, self._command)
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
        if all(name in angles for name in self._names):
            measured_at = time.monotonic() - (age if 0 <= age < SILENCE_S / 2 else 0)
            pan, tilt = (angles[name] for name in self._names)
            roll = angles.get(self._follower.settings.roll_joint, 0.0)
            self._follower.hear_joints(measured_at, pan, tilt, roll)

    def _on_status(self, message: DiagnosticArray) -> None:
        values = {pair.key: pair.value for status in message.status for pair in status.values}
        self._follower.hear_status(time.monotonic(), values.get("track_id", ""))

    def _on_eyes(self, message: PointStamped) -> None:
        now, point = time.monotonic(), message.point
        if now > self._joints_due and not self._follower.has_joints(now):
            self.get_logger().warning(
                f"Not moving: joint_states has no {' and '.join(self._names)}. Set pan_joint and "
                "tilt_joint, or joint_feedback to false if the servos report no position",
                throttle_duration_sec=30,
            )
        self._follower.hear_eyes(now, self._age(message.header), (point.x, point.y, point.z))

    def _command(self) -> None:
        if command := self._follower.command(time.monotonic()):
            self._commands.publish(self._message(command))

    def _message(self, command: Command) -> Float64MultiArray | JointTrajectory:
        angles = [command.pan, command.tilt]
        if self._as_array:
            return Float64MultiArray(data=angles)
        duration = Duration(seconds=_SPLINE_PEAK * command.duration_s).to_msg()
        point = JointTrajectoryPoint(
            positions=angles, velocities=[0.0, 0.0], time_from_start=duration
        )
        # The stamp stays zero: the controller refuses a stamped trajectory that ends in the past.
        return JointTrajectory(joint_names=self._names, points=[point])
