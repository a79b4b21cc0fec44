"""What each launch file starts, as plain data, so that it is tested where `launch` is absent."""

import sys
import xml.etree.ElementTree as ElementTree
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...geometry.topics import info_topic
from ..environment import large_image_variables
from ..settings import RECORDED_TF
from .arguments import LaunchError
from .drivers import EXECUTABLES, Webcam, find_device
from .processes import node_command
from .recordings import Recording, read_recording

PACKAGE = "terrain_eye_tracker"
_QUARTER_BACK = "-1.5707963267948966"
_CONTROL_PACKAGES = ("controller_manager", "joint_state_broadcaster", "joint_trajectory_controller")


@dataclass
class Process:
    """A node, or without a package a plain command.

    If it is `vital`, its end ends the launch. If it is vital or `checked`, its failure fails the
    launch. `prefix` is a command that runs it.
    """

    package: str | None
    executable: str
    arguments: list[str] = field(default_factory=list)
    parameters: list[dict | str] = field(default_factory=list)
    remappings: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    prefix: list[str] = field(default_factory=list)
    name: str | None = None
    respawn: bool = False
    vital: bool = False
    checked: bool = False


class Plan:
    """The processes for one launch file, and `notices` for its user.

    `share` is this package's share folder, and `read` tells what a bag holds.
    """

    def __init__(
        self,
        values: Mapping[str, str],
        share: Path,
        installed: Callable[[str], bool],
        read: Callable[[str], Recording] = read_recording,
    ) -> None:
        self._values, self._installed, self._read = values, installed, read
        self._config, self.namespace = share / "config", values["namespace"].strip("/")
        self._prefix = f"{self.namespace}/" if self.namespace else ""
        self._frame = values["frame_id"] or f"{self._prefix}camera_optical_frame"
        self._files = [self._path("params_file")] if values["params_file"] else []
        self._image, self._depth = self._topic("image_topic"), self._topic("depth_topic")
        if self._image and values["image_transport"] == "compressed":
            self._image = f"{self._image.removesuffix('/compressed')}/compressed"
        self.notices: list[str] = []

    def webcam(self) -> list[Process]:
        """Return a driver, the nodes, and whatever else is asked for."""
        driver = self._values["driver"]
        camera = [] if driver == "none" else [self._driver(driver)]
        return camera + self._live()

    def sim(self) -> list[Process]:
        """Return the simulated rig and the nodes, in a closed loop."""
        if self._image.endswith("/compressed"):
            raise LaunchError("the simulator publishes raw images; leave out image_transport")
        width, height = self._size()
        settings: dict = {"frame_id": self._frame, "image_width": width, "image_height": height}
        settings |= {"source": self._path("source")} if self._values["source"] else {}
        settings |= {"external_head": True} if self._on("ros2_control") else {}
        rig = self._node("sim_node", settings)
        rig.remappings, rig.vital = self._camera_topics(), True
        head = self._ros2_control() if self._on("ros2_control") else []
        if not (head or self._on("publish_tf")):
            return [rig, *self._live()]
        return [rig, self._model(), *head, *self._live(f"{self._prefix}base_link")]

    def replay(self) -> list[Process]:
        """Return the bag player and the nodes, on the bag's time."""
        bag = self._path("bag")
        self._need("ros2bag")
        recording = self._read(bag)
        self._image = recording.camera(self._image, self._values["image_transport"])
        if self._depth:
            recording.check_depth(self._depth)
        self._frame = self._values["frame_id"] or recording.images[self._image].frame or self._frame
        self.notices.append(f"Playing {self._image}, in the frame {self._frame}")
        # Only inputs are played, so that recorded results cannot mix with the new ones.
        # `--delay` would come again in every loop, so the player waits for the nodes instead.
        arguments = [
            "bag",
            "play",
            bag,
            "--rate",
            self._values["rate"],
            "--clock",
            "--start-paused",
        ]
        arguments += ["--loop"] * self._on("loop")
        arguments += ["--remap", f"/tf:={RECORDED_TF}", "--topics", *self._inputs()]
        player = Process(
            None, "ros2", arguments, environment=large_image_variables(), name="player"
        )
        player.vital, player.checked = not self._on("rviz"), True
        where = ["-r", f"image_raw:={self._image}", "-r", f"__ns:=/{self.namespace}"]
        python, *words = node_command("replay_node", extra=where)
        usher = Process(None, python, words, name="replay_node", checked=True)
        root = recording.root_of(self._frame)
        return [player, usher, *self._tracking({"use_sim_time": True}, root, placed=bool(root))]

    def _on(self, name: str) -> bool:
        return self._values[name].lower() == "true"

    def _path(self, name: str) -> str:
        path = Path(self._values[name]).expanduser()
        if not path.exists():
            raise LaunchError(f"{name}:={self._values[name]} does not exist")
        return str(path.resolve())

    def _topic(self, name: str) -> str:
        topic = self._values[name]
        return f"/{self._prefix}{topic}" if topic and not topic.startswith("/") else topic

    def _inputs(self) -> list[str]:
        return [
            self._image,
            info_topic(self._image),
            *filter(None, [self._depth]),
            "/tf",
            "/tf_static",
        ]

    def _camera_topics(self) -> dict[str, str]:
        image = self._image.removesuffix("/compressed")
        return {"image_raw": image, "camera_info": info_topic(image)}

    def _size(self) -> tuple[int, int]:
        width, height = self._values["width"], self._values["height"]
        if not (width.isdecimal() and height.isdecimal()):
            raise LaunchError(f"width and height must be whole numbers, not {width} and {height}")
        return int(width), int(height)

    def _need(self, package: str, otherwise: str = "") -> None:
        if not self._installed(package):
            apt_name = package.replace("_", "-")
            raise LaunchError(
                f"{package} is not installed. Run `sudo apt install ros-$ROS_DISTRO-{apt_name}`"
                + (f", or {otherwise}" if otherwise else "")
            )

    def _node(self, name: str, parameters: dict) -> Process:
        return Process(PACKAGE, name, parameters=[*filter(None, [parameters]), *self._files])

    def _driver(self, name: str) -> Process:
        self._need(name, "launch with driver:=none and start your own")
        size, device = self._size(), find_device(self._values["device"])
        webcam = Webcam(name, device, size, self._frame, self.notices)
        parameters = webcam.basics() | webcam.pixel_format(self._values["pixel_format"])
        parameters |= webcam.calibration(self._values["camera_name"], self.namespace)
        topics = self._camera_topics()
        return Process(
            name,
            EXECUTABLES[name],
            parameters=[parameters, *self._files],
            remappings=topics | {"image_raw/compressed": f"{topics['image_raw']}/compressed"},
            environment=large_image_variables(),
            prefix=[sys.executable, "-m", f"{__package__}.supervisor", str(device)],
            vital=True,
        )

    def _model(self) -> Process:
        """Return the publisher of the head's URDF, with its links in the namespace."""
        self._need("robot_state_publisher", "launch with publish_tf:=false")
        robot = ElementTree.parse(self._config / "head.urdf").getroot()
        for tag, key in (("link", "name"), ("parent", "link"), ("child", "link")):
            for element in robot.iter(tag):
                element.attrib[key] = self._prefix + element.attrib[key]
        description = {"robot_description": ElementTree.tostring(robot, encoding="unicode")}
        parameters: list[dict | str] = [description | {"publish_frequency": 100.0}]
        return Process("robot_state_publisher", "robot_state_publisher", parameters=parameters)

    def _ros2_control(self) -> list[Process]:
        for package in _CONTROL_PACKAGES:
            self._need(package, "launch with ros2_control:=false")
        file = str(self._config / "head_controllers.yaml")
        manager = Process("controller_manager", "ros2_control_node", parameters=[file], vital=True)
        manager.remappings = {"~/robot_description": "robot_description"}  # Humble's name for it.
        controllers = ["joint_state_broadcaster", "head_controller", "--param-file", file]
        return [manager, Process("controller_manager", "spawner", controllers, checked=True)]

    def _live(self, root: str = "") -> list[Process]:
        processes = self._tracking({}, root)
        if self._on("follow"):
            processes.append(self._node("follower_node", {}))
        if self._on("record"):
            self._need("ros2bag", "launch with record:=false")
            bag = str(Path(self._values["bag"]).expanduser()) if self._values["bag"] else ""
            if bag and Path(bag).exists():
                raise LaunchError(f"bag:={bag} exists; record into a new folder")
            topics = [*self._inputs(), f"/{self._prefix}joint_states"]
            # A pattern is the one way of naming topics that every distribution accepts.
            arguments = ["bag", "record", "--regex", f"^({'|'.join(topics)})$"]
            arguments += ["--output", bag] if bag else []
            processes.append(Process(None, "ros2", arguments, name="recorder", checked=True))
        return processes

    def _tracking(self, shared: dict, root: str = "", placed: bool = False) -> list[Process]:
        """`root` is that of the robot's frames, and `placed` says that they reach the images'."""
        extras: dict = {"depth_topic": self._depth} if self._depth else {}
        if self._on("hri"):
            self._need("hri_msgs", "on Kilted build it from github.com/ros4hri/hri_msgs")
            extras["hri"] = True
        tracker = self._node("tracker_node", shared | extras)
        tracker.remappings, tracker.vital = {"image_raw": self._image}, True
        detector = self._node("detector_node", shared)
        detector.respawn = True
        processes, link = [tracker, detector], f"{self._prefix}camera_link"
        if self._on("publish_tf") and not placed and self._frame != link:
            self._need("tf2_ros", "launch with publish_tf:=false")
            turn = ["--yaw", _QUARTER_BACK, "--roll", _QUARTER_BACK]
            frames = ["--frame-id", link, "--child-frame-id", self._frame]
            processes.append(Process("tf2_ros", "static_transform_publisher", turn + frames))
            root = root or link
        if self._on("rviz"):
            self._need("rviz2", "launch with rviz:=false")
            fixed = self._values["fixed_frame"] or root or self._frame
            arguments = ["-d", str(self._config / "eyes.rviz"), "-f", fixed]
            processes.append(Process("rviz2", "rviz2", arguments, [*filter(None, [shared])]))
        return processes
