"""The camera drivers' parameters: device, pixel format and calibration file."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from .arguments import LaunchError

EXECUTABLES = {"usb_cam": "usb_cam_node_exe", "v4l2_camera": "v4l2_camera_node"}
_USB_2_PIXELS = 400_000  # At 30 Hz and two bytes each, these fill its 24 MB a second.
_FIRST_DEVICE = Path("/dev/video0")


def find_device(name: str) -> Path:
    """Return the camera of this path or number, or raise `LaunchError`."""
    device = Path(f"/dev/video{name}" if name.isdecimal() else name).absolute()
    if not device.exists():
        found = ", ".join(sorted(map(str, Path("/dev").glob("video*")))) or "none"
        raise LaunchError(
            f"there is no camera at {device} (video devices: {found}). Plug one in, choose one "
            "with device:=..., or try sim.launch.py, which needs none"
        )
    return device


def _cameras_plugged_in() -> int:
    """A USB camera has two devices: index 0 for pictures, and another for their metadata."""
    indices = Path("/sys/class/video4linux").glob("video*/index")
    return sum(index.read_text().strip() == "0" for index in indices)


@dataclass
class Webcam:
    """Parameters for one driver and device. What the user should know is added to `notices`."""

    driver: str
    device: Path
    size: tuple[int, int]
    frame: str
    notices: list[str]

    def basics(self) -> dict:
        """Return the device, size and frame, under this driver's names."""
        parameters: dict = {"video_device": str(self.device.resolve())}
        if self.driver == "v4l2_camera":
            return parameters | {"image_size": list(self.size), "camera_frame_id": self.frame}
        parameters |= {"image_width": self.size[0], "image_height": self.size[1]}
        return parameters | {"frame_id": self.frame, "brightness": -1}  # It would force 50.

    def pixel_format(self, given: str) -> dict:
        """Return the given format, or a compressed one where the drivers' YUYV would be slow."""
        if given:
            return {"pixel_format": given}
        if self.size[0] * self.size[1] <= _USB_2_PIXELS:
            return {}
        if self.driver == "usb_cam":
            return {"pixel_format": "mjpeg2rgb"}
        self.notices.append(
            "USB 2 cannot carry YUYV at this size and 30 Hz; driver:=usb_cam would use MJPEG"
        )
        return {}

    def calibration(self, given: str, namespace: str) -> dict:
        """Return what gives each rig a calibration file of its own.

        The driver's default file stays with the camera that is likely to have made it: one in no
        namespace, or else the first or only camera, until that has a file under its own name.
        """
        if given and not re.fullmatch(r"\w+", given, re.ASCII):
            raise LaunchError(f"camera_name:={given} may hold only letters, digits and _")
        name = given or namespace.replace("/", "_")
        if not name:
            return {}
        folder = Path(os.environ.get("ROS_HOME") or Path.home() / ".ros") / "camera_info"
        own = folder / f"{name}.yaml"
        # v4l2_camera's default file is named after the camera's model.
        earlier = sorted(folder.glob("default_cam.yaml" if self.driver == "usb_cam" else "*.yaml"))
        if earlier and not given and not own.exists():
            if self.device.resolve() == _FIRST_DEVICE or _cameras_plugged_in() == 1:
                self.notices.append(f"{own} does not exist, so the driver's default file is used")
                return {}
            self.notices.append(
                f"This camera's calibration is {own}, which does not exist yet. If {earlier[0]} "
                "was made for it, rename that"
            )
        if self.driver == "usb_cam":
            return {"camera_name": name}
        return {"camera_info_url": f"file://{own.absolute()}"}
