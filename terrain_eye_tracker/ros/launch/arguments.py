"""The arguments of the three launch files."""

from typing import NamedTuple


class LaunchError(RuntimeError):
    """The launch cannot work; the message says what to do."""


class Argument(NamedTuple):
    """A launch argument; with no default it is required."""

    default: str | None
    help: str
    choices: tuple[str, ...] | None = None


def _switch(default: str, help: str) -> Argument:
    return Argument(default, help, ("true", "false", "True", "False"))


_COMMON = {
    "namespace": Argument("", "Namespace of every node and topic, and prefix of the frames"),
    "params_file": Argument("", "Parameter file for every node; it overrides these arguments"),
    "image_topic": Argument("image_raw", "Image topic; camera_info is read from beside it"),
    "image_transport": Argument("raw", "How images arrive", ("raw", "compressed")),
    "depth_topic": Argument("", "A depth image aligned to the colour image, to take range from"),
    "hri": _switch("false", "Publish faces under /humans, as ROS4HRI has them"),
    "rviz": _switch("false", "Open rviz2"),
    "fixed_frame": Argument("", "rviz2's fixed frame; by default the root of the camera's"),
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
        "driver": Argument("usb_cam", "Camera driver to start", ("usb_cam", "v4l2_camera", "none")),
        "device": Argument("/dev/video0", "The camera's device"),
        "pixel_format": Argument(
            "", "The driver's pixel format; by default one that USB 2 carries"
        ),
        "camera_name": Argument("", "Name of the calibration file; by default from the namespace"),
        "follow": _switch("false", "Move a pan/tilt head to hold eye contact"),
        **_LIVE,
        **_COMMON,
    },
    "sim": {
        "source": Argument("", "A picture or video of a face; by default the portrait"),
        "follow": _switch("true", "Move the simulated head"),
        "ros2_control": _switch("false", "Move it through ros2_control, on mock hardware"),
        **_LIVE,
        **_COMMON,
    },
    "replay": {
        "bag": Argument(None, "The bag to play"),
        "rate": Argument("1.0", "Playback rate"),
        "loop": _switch("false", "Play it again and again"),
        **_COMMON,
        "image_topic": Argument("", "Image topic; by default the bag's only colour topic"),
        "frame_id": Argument("", "The images' frame; by default the one that they name"),
    },
}
