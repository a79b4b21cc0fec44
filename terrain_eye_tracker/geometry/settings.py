"""Every setting of the camera geometry."""

from dataclasses import dataclass

from ..declare import Declared, setting


@dataclass(frozen=True)
class CameraSettings(Declared):
    """How pixels become metres."""

    eye_spacing_m: float = setting(
        0.063, "Assumed distance between the pupils; range scales with it", "metres", (0.02, 0.2)
    )
    field_of_view_deg: float = setting(
        60.0, "Horizontal field of view, used without a valid camera_info", "degrees", (5.0, 170.0)
    )
    image_kind: str = setting(
        "auto",
        "Whether lens distortion is already removed; auto says so if the topic's name has 'rect'",
        choices=("auto", "raw", "rectified"),
    )
