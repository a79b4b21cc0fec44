"""What each launch file starts, as plain data, so that it is tested where `launch` is absent."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...geometry.topics import info_topic
from ..environment import large_image_variables

PACKAGE = "terrain_eye_tracker"
_DRIVERS = {"usb_cam": "usb_cam_node_exe", "v4l2_camera": "v4l2_camera_node"}
_QUARTER_BACK = "-1.5707963267948966"


class LaunchError(RuntimeError):
    """The launch cannot work; the message says what to do."""


class Argument(NamedTuple):
    """A launch argument; with no default it is required."""

    default: str | None
    help: str
    choices: tuple[str, ...] | None = None


@dataclass
class Process:
    """A node, or without a package a plain command. If it is `vital`, its end ends the launch."""

    package: str | None
    executable: str
    arguments: list[str] = field(default_factory=list)
    parameters: list[dict | str] = field(default_factory=list)
    remappings: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    respawn: bool = False
    vital: bool = False


def _switch(default: str, help: str) -> Argument:
    return Argument(default, help, ("true", "false", "True", "False"))


_COMMON = {
    "namespace": Argument("", "Namespace of every node and topic, and prefix of the frames"),
    "params_file": Argument("", "Parameter file for every node; it overrides these arguments"),
    "image_topic": Argument("image_raw", "Image topic; camera_info is read from beside it"),
    "image_transport": Argument("raw", "How images arrive", ("raw", "compressed")),
    "rviz": _switch("false", "Open rviz2"),
    "fixed_frame": Argument("", "rviz2's fixed frame; by default the camera's"),
    "frame_id": Argument("", "The images' frame; by default NAMESPACE/camera_optical_frame"),
    "publish_tf": _switch("true", "Publish the static transform from camera_link to frame_id"),
}
_LIVE = {
    "width": Argument("640", "Image width in pixels"),
    "height": Argument("480", "Image height in pixels"),
    "record": _switch("false", "Record what a replay needs"),
    "bag": Argument("", "New folder to record into; by default one named by the time"),
}
ARGUMENTS: dict[str, dict[str, Argument]] = {
    "webcam": {
        "driver": Argument("usb_cam", "Camera driver to start", (*_DRIVERS, "none")),
        "device": Argument("/dev/video0", "The camera's device"),
        "follow": _switch("false", "Move a pan/tilt head to hold eye contact"),
        **_LIVE,
        **_COMMON,
    },
    "sim": {
        "source": Argument("", "A picture or video of a face; by default the portrait"),
        "follow": _switch("true", "Move the simulated head"),
        **_LIVE,
        **_COMMON,
    },
    "replay": {
        "bag": Argument(None, "The bag to play"),
        "rate": Argument("1.0", "Playback rate"),
        "loop": _switch("false", "Play it again and again"),
        **_COMMON,
    },
}


class Plan:
    """The processes for one launch file. `share` is this package's share folder."""

    def __init__(
        self, values: Mapping[str, str], share: Path, installed: Callable[[str], bool]
    ) -> None:
        self._values, self._share, self._installed = values, share, installed
        self.namespace = values["namespace"].strip("/")
        self._prefix = f"{self.namespace}/" if self.namespace else ""
        self._frame = values["frame_id"] or f"{self._prefix}camera_optical_frame"
        self._files = [self._path("params_file")] if values["params_file"] else []
        image = values["image_topic"]
        self._image = image if image.startswith("/") else f"/{self._prefix}{image}"
        if values["image_transport"] == "compressed" and not image.endswith("/compressed"):
            self._image += "/compressed"
        self._info = info_topic(self._image)
        camera_topic = self._image.removesuffix("/compressed")
        self._camera_topics = {"image_raw": camera_topic, "camera_info": self._info}

    def webcam(self) -> list[Process]:
        """Return a driver, the nodes, and whatever else is asked for."""
        driver = self._values["driver"]
        camera = [] if driver == "none" else [self._driver(driver)]
        return camera + self._live({"trust_stamps": driver != "usb_cam"})

    def sim(self) -> list[Process]:
        """Return the simulated rig and the nodes, in a closed loop."""
        if self._image.endswith("/compressed"):
            raise LaunchError("the simulator publishes raw images; leave out image_transport")
        width, height = self._size()
        camera = {"frame_id": self._frame, "image_width": width, "image_height": height}
        source = {"source": self._path("source")} if self._values["source"] else {}
        rig = self._node("sim_node", camera | source)
        rig.remappings, rig.vital = self._camera_topics, True
        return [rig, *self._live({})]

    def replay(self) -> list[Process]:
        """Return the bag player and the nodes, on the bag's time."""
        # Only inputs are played, so that recorded results cannot mix with the new ones.
        topics = [self._image, self._info, "/tf", "/tf_static"]
        arguments = ["bag", "play", self._path("bag"), "--rate", self._values["rate"]]
        arguments += [
            "--clock",
            "--delay",
            "2",
            *["--loop"] * self._on("loop"),
            "--topics",
            *topics,
        ]
        player = Process(None, "ros2", arguments, environment=large_image_variables())
        player.vital = not self._on("rviz")
        return [player, *self._tracking({"use_sim_time": True})]

    def _on(self, name: str) -> bool:
        return self._values[name].lower() == "true"

    def _path(self, name: str) -> str:
        path = Path(self._values[name]).expanduser()
        if not path.exists():
            raise LaunchError(f"{name}:={self._values[name]} does not exist")
        return str(path.resolve())

    def _size(self) -> tuple[int, int]:
        width, height = self._values["width"], self._values["height"]
        if not (width.isdecimal() and height.isdecimal()):
            raise LaunchError(f"width and height must be whole numbers, not {width} and {height}")
        return int(width), int(height)

    def _need(self, package: str, otherwise: str) -> None:
        if not self._installed(package):
            apt_name = package.replace("_", "-")
            raise LaunchError(
                f"{package} is not installed. Run `sudo apt install ros-$ROS_DISTRO-{apt_name}`, "
                f"or launch with {otherwise}"
            )

    def _node(self, name: str, parameters: dict) -> Process:
        return Process(PACKAGE, name, parameters=[*filter(None, [parameters]), *self._files])

    def _driver(self, name: str) -> Process:
        self._need(name, "driver:=none and start your own")
        device, (width, height) = self._values["device"], self._size()
        device = f"/dev/video{device}" if device.isdecimal() else device
        if not Path(device).exists():
            found = ", ".join(sorted(map(str, Path("/dev").glob("video*")))) or "none"
            raise LaunchError(
                f"there is no camera at {device} (video devices: {found}). Plug one in, choose one "
                "with device:=..., or try sim.launch.py, which needs none"
            )
        parameters: dict = {"video_device": str(Path(device).resolve())}
        if name == "usb_cam":  # It would force the brightness to 50.
            size = {"image_width": width, "image_height": height}
            parameters |= size | {"frame_id": self._frame, "brightness": -1}
        else:
            parameters |= {"image_size": [width, height], "camera_frame_id": self._frame}
        compressed = {"image_raw/compressed": f"{self._camera_topics['image_raw']}/compressed"}
        return Process(
            name,
            _DRIVERS[name],
            parameters=[parameters, *self._files],
            remappings=self._camera_topics | compressed,
            environment=large_image_variables(),
            respawn=True,
        )

    def _live(self, follower: dict) -> list[Process]:
        processes = self._tracking({})
        if self._on("follow"):
            processes.append(self._node("follower_node", follower))
        if self._on("record"):
            self._need("ros2bag", "record:=false")
            bag = str(Path(self._values["bag"]).expanduser()) if self._values["bag"] else ""
            if bag and Path(bag).exists():
                raise LaunchError(f"bag:={bag} exists; record into a new folder")
            topics = [self._image, self._info, f"/{self._prefix}joint_states", "/tf", "/tf_static"]
            # A pattern is the one way of naming topics that every distribution accepts.
            arguments = ["bag", "record", "--regex", f"^({'|'.join(topics)})$"]
            arguments += ["--output", bag] if bag else []
            processes.append(Process(None, "ros2", arguments))
        return processes

    def _tracking(self, shared: dict) -> list[Process]:
        tracker = self._node("tracker_node", shared)
        tracker.remappings, tracker.vital = {"image_raw": self._image}, True
        detector = self._node("detector_node", shared)
        detector.respawn = True
        processes, fixed = [tracker, detector], self._frame
        if self._on("publish_tf"):
            self._need("tf2_ros", "publish_tf:=false")
            fixed = f"{self._prefix}camera_link"
            turn = ["--yaw", _QUARTER_BACK, "--roll", _QUARTER_BACK]
            frames = ["--frame-id", fixed, "--child-frame-id", self._frame]
            processes.append(Process("tf2_ros", "static_transform_publisher", turn + frames))
        if self._on("rviz"):
            self._need("rviz2", "rviz:=false")
            config = str(self._share / "config" / "eyes.rviz")
            arguments = ["-d", config, "-f", self._values["fixed_frame"] or fixed]
            processes.append(Process("rviz2", "rviz2", arguments, [*filter(None, [shared])]))
        return processes
