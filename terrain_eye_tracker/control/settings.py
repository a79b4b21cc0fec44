"""Every setting of the head follower."""

from dataclasses import dataclass

from ..declare import Declared, SettingError, setting

_TURN = (-180.0, 180.0)
_REACH = (-2.0, 2.0)


@dataclass(frozen=True)
class HeadSettings(Declared):
    """What the follower and the simulated rig must agree on."""

    pan_joint: str = setting("head_pan", "Name of the joint that turns left and right")
    tilt_joint: str = setting("head_tilt", "Name of the joint that turns up and down")
    roll_joint: str = setting("head_roll", "Name of a joint that rolls the camera, if there is one")
    controller: str = setting("head_controller", "Name of the ros2_control controller")
    camera_mount: str = setting("head", "What the camera is fixed to", choices=("head", "body"))
    servo_lag_s: float = setting(
        0.1,
        "The servos' time constant; the follower measures it from joint_states",
        "seconds",
        (0.0, 1.0),
    )


@dataclass(frozen=True)
class FollowerSettings(HeadSettings):
    """How the head is moved. Angles are the joints' own."""

    command_type: str = setting(
        "trajectory",
        "JointTrajectory for a trajectory controller, or Float64MultiArray for a forward one",
        choices=("trajectory", "array"),
    )
    pan_sign: int = setting(1, "1 if a positive pan turns left, else -1", choices=(1, -1))
    tilt_sign: int = setting(1, "1 if a positive tilt looks down, else -1", choices=(1, -1))
    pan_min_deg: float = setting(-80.0, "Lowest pan commanded", "degrees", _TURN)
    pan_max_deg: float = setting(80.0, "Highest pan commanded", "degrees", _TURN)
    tilt_min_deg: float = setting(-45.0, "Lowest tilt commanded", "degrees", _TURN)
    tilt_max_deg: float = setting(45.0, "Highest tilt commanded", "degrees", _TURN)
    pan_home_deg: float = setting(0.0, "Pan to return to after a loss", "degrees", _TURN)
    tilt_home_deg: float = setting(0.0, "Tilt to return to after a loss", "degrees", _TURN)
    max_speed_deg_s: float = setting(100.0, "Fastest either joint moves", "degrees/s", (1.0, 720.0))
    dead_zone_deg: float = setting(
        1.5, "A resting head ignores a target this near its aim", "degrees", (0.0, 30.0)
    )
    aim_left_deg: float = setting(0.0, "Aim this far left of the eyes", "degrees", (-45.0, 45.0))
    aim_down_deg: float = setting(0.0, "Aim this far below the eyes", "degrees", (-45.0, 45.0))
    hold_s: float = setting(
        2.0, "Time to hold after a loss, before going home", "seconds", (0, 3600)
    )
    prediction: float = setting(
        1.0, "Share of the person's motion to lead by; lower is calmer", limits=(0, 1)
    )
    joint_feedback: bool = setting(
        True, "Read joint_states; false estimates the angles from the commands, for hobby servos"
    )
    trust_stamps: bool = setting(
        True, "Take each frame's timing from its stamp, whatever the offset; false uses arrival"
    )
    latency_s: float = setting(
        0.08,
        "Delay of a camera on the body without usable stamps; on the head it is learnt",
        "seconds",
        (0, 2),
    )
    camera_forward_m: float = setting(0.0, "Camera's place ahead of the pivot", "metres", _REACH)
    camera_left_m: float = setting(0.0, "Camera's place left of the pivot", "metres", _REACH)
    camera_up_m: float = setting(0.0, "Camera's place above the pivot", "metres", _REACH)
    camera_yaw_deg: float = setting(0.0, "Camera's turn to the left on its mount", "degrees", _TURN)
    camera_pitch_deg: float = setting(0.0, "Camera's turn downward on its mount", "degrees", _TURN)
    camera_roll_deg: float = setting(
        0.0, "Camera's clockwise turn on its mount, seen from behind", "degrees", (-360.0, 360.0)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for joint in ("pan", "tilt"):
            low, home, high = (
                getattr(self, f"{joint}_{end}_deg") for end in ("min", "home", "max")
            )
            if not low <= home <= high:
                raise SettingError(
                    f"{joint}_home_deg ({home:g}) must lie from {joint}_min_deg ({low:g}) "
                    f"to {joint}_max_deg ({high:g})"
                )
