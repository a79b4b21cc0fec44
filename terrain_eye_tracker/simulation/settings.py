"""Every setting of the simulated rig."""

from dataclasses import dataclass

from ..control.settings import HeadSettings
from ..declare import setting


@dataclass(frozen=True)
class SimSettings(HeadSettings):
    """The simulated camera, and what it sees."""

    source: str = setting("", "A picture or video of a face to show; empty for the portrait")
    motion: str = setting(
        "tour",
        "How the person moves; in the tour they also turn away, are passed in front, and leave",
        choices=("tour", "still", "step", "cross"),
    )
    distance_m: float = setting(0.7, "The person's distance", "metres", (0.15, 10.0))
    frame_id: str = setting("camera_optical_frame", "The images' frame")
    image_width: int = setting(640, "Image width", "pixels", (64, 3840))
    image_height: int = setting(480, "Image height", "pixels", (64, 2160))
    rate_hz: float = setting(30.0, "Frame rate", "Hz", (1.0, 240.0))
    lens_view_deg: float = setting(60.0, "Horizontal field of view", "degrees", (20.0, 120.0))
    lens_k1: float = setting(0.0, "Radial distortion; negative is barrel", limits=(-0.25, 0.25))
    camera_delay_s: float = setting(0.15, "Time from capture to publication", "seconds", (0.0, 2.0))
    noise: float = setting(2.0, "Sensor noise, as a standard deviation", "grey levels", (0.0, 30.0))
    sway_deg: float = setting(0.0, "Amplitude of a slow roll of the camera", "degrees", (0.0, 60.0))
    controller_version: str = setting(
        "new",
        "Whose interpolation to copy: old is joint_trajectory_controller up to 4.16, and Humble's",
        choices=("old", "new"),
    )
    controller_rate_hz: float = setting(100.0, "The controller's update rate", "Hz", (10.0, 1000.0))
    external_head: bool = setting(
        False, "Take the head's angles from joint_states, in place of simulating its controller"
    )
