"""The simulated rig: a camera driver and a head controller in one."""

import time
from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from rclpy.duration import Duration
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float64MultiArray, Header
from trajectory_msgs.msg import JointTrajectory

from ...simulation.cards import card_source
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
        self._rig = Simulator(settings, card_source(settings.source))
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
        self._joints = self.create_publisher(JointState, "joint_states", 10)
        self._truths = self.create_publisher(PointStamped, "sim/eyes_center", 10)
        head = settings.controller
        self.create_subscription(
            JointTrajectory, f"{head}/joint_trajectory", self._on_trajectory, 1
        )
        self.create_subscription(
            Float64MultiArray,
            f"{head}/commands",
            lambda array: self._obey(self._names, array.data),
            1,
        )
        self._started_at = time.monotonic()
        self.every(min(_TICK_S, 1 / settings.rate_hz), self._tick)

    def _on_trajectory(self, trajectory: JointTrajectory) -> None:
        for point in list(trajectory.points)[-1:]:
            self._obey(trajectory.joint_names, point.positions)

    def _obey(self, names: Iterable[str], angles: Iterable[float]) -> None:
        for name, angle in zip(names, angles, strict=False):
            if name in self._names:
                self._rig.command(self._names.index(name), angle)

    def _tick(self) -> None:
        now, clock = time.monotonic() - self._started_at, self.get_clock().now()
        shots = self._rig.advance(now)
        angles = self._rig.angles.tolist()
        self._joints.publish(
            JointState(header=Header(stamp=clock.to_msg()), name=self._names, position=angles)
        )
        for shot in shots:
            stamp = (clock - Duration(seconds=now - shot.time)).to_msg()
            header = self._info.header = Header(stamp=stamp, frame_id=self._rig.settings.frame_id)
            self._infos.publish(self._info)
            self._images.publish(to_image(shot.image, header))
            if shot.truth:
                x, y, z = shot.truth.center
                self._truths.publish(PointStamped(header=header, point=Point(x=x, y=y, z=z)))
