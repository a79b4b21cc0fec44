"""The simulated rig: a camera driver and a head controller in one."""

import time

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float64MultiArray, Header
from trajectory_msgs.msg import JointTrajectory

from ...image.encodings import stamp_seconds
from ...simulation.cards import card_source
from ...simulation.neck import Waypoint
from ...simulation.settings import SimSettings
from ...simulation.simulator import Simulator
from ..topics.conversion import to_image
from .base import SettingsNode

_TICK_S = 0.01


class SimNode(SettingsNode):
    """See docs/nodes.md."""

    def __init__(self) -> None:
        super().__init__("sim_node", live=())
        settings = self.settings(SimSettings)
        self._rig = Simulator(settings, card_source(settings.source) if settings.source else None)
        self._names = [settings.pan_joint, settings.tilt_joint, settings.roll_joint]
        matrix = self._rig.camera.matrix
        self._info = CameraInfo(
            width=settings.image_width,
            height=settings.image_height,
            distortion_model="plumb_bob",
            d=[settings.lens_k1, 0.0, 0.0, 0.0, 0.0],
            k=matrix.ravel(),
            r=np.eye(3).ravel(),
            p=(matrix @ np.eye(3, 4)).ravel(),
        )
        self._images = self.create_publisher(Image, "image_raw", 5)
        self._infos = self.create_publisher(CameraInfo, "camera_info", 5)
        self._truths = self.create_publisher(PointStamped, "sim/eyes_center", 10)
        self._joints = None
        if settings.external_head:
            self.create_subscription(
                JointState, "joint_states", self._on_joints, qos_profile_sensor_data
            )
        else:
            self._joints = self.create_publisher(JointState, "joint_states", 10)
            head = settings.controller
            self.create_subscription(
                JointTrajectory, f"{head}/joint_trajectory", self._on_trajectory, 1
            )
            self.create_subscription(Float64MultiArray, f"{head}/commands", self._on_array, 1)
        self._started_at = time.monotonic()
        self.every(min(_TICK_S, 1 / settings.rate_hz), self._tick)

    def _on_trajectory(self, trajectory: JointTrajectory) -> None:
        if unknown := set(trajectory.joint_names) - set(self._names):
            self.get_logger().error(
                f"Refused a trajectory for {', '.join(sorted(unknown))}: the joints are "
                f"{', '.join(self._names)}",
                throttle_duration_sec=10,
            )
            return
        points = [
            Waypoint(
                stamp_seconds(point.time_from_start),
                np.array(point.positions),
                np.array(point.velocities) if len(point.velocities) else None,
            )
            for point in trajectory.points
        ]
        self._rig.neck.follow([self._names.index(name) for name in trajectory.joint_names], points)

    def _on_array(self, array: Float64MultiArray) -> None:
        self._rig.neck.forward(list(array.data))

    def _on_joints(self, message: JointState) -> None:
        neck = self._rig.neck
        angles = dict(zip(self._names, neck.angles, strict=True))
        angles |= dict(zip(message.name, message.position, strict=False))
        if np.isfinite(chosen := [angles[name] for name in self._names]).all():
            neck.place(chosen)

    def _tick(self) -> None:
        now, clock = time.monotonic() - self._started_at, self.get_clock().now()
        shots = self._rig.advance(now)
        if self._joints:
            header, angles = Header(stamp=clock.to_msg()), self._rig.neck.angles.tolist()
            self._joints.publish(JointState(header=header, name=self._names, position=angles))
        for shot in shots:
            stamp = (clock - Duration(seconds=now - shot.time)).to_msg()
            header = self._info.header = Header(stamp=stamp, frame_id=self._rig.settings.frame_id)
            self._infos.publish(self._info)
            self._images.publish(to_image(shot.image, header))
            if shot.truth is not None:
                x, y, z = shot.truth.tolist()
                self._truths.publish(PointStamped(header=header, point=Point(x=x, y=y, z=z)))
