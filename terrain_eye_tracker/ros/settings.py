"""Settings of the nodes themselves, and which declarations make up each node's parameters."""

from dataclasses import dataclass

from ..control.settings import FollowerSettings
from ..declare import Declared, setting
from ..settings import DetectorSettings, Settings
from ..simulation.settings import SimSettings


@dataclass(frozen=True)
class InputSettings(Declared):
    """How images arrive."""

    image_transport: str = setting(
        "raw", "Read Image, or CompressedImage from TOPIC/compressed", choices=("raw", "compressed")
    )


@dataclass(frozen=True)
class RequestSettings(Declared):
    """How the tracker treats the detector."""

    search_timeout_s: float = setting(
        0.5, "How long to wait for the detector's answer before asking again", "seconds", (0.05, 30)
    )


@dataclass(frozen=True)
class RobotSettings(Declared):
    """What else the tracker joins in a robot."""

    depth_topic: str = setting(
        "", "A 16UC1 or 32FC1 depth image aligned to the colour image, to take range from"
    )
    hri: bool = setting(False, "Publish faces under /humans, as ROS4HRI has them; needs hri_msgs")


@dataclass(frozen=True)
class AnswerSettings(Declared):
    """What the detector answers."""

    max_pairs: int = setting(0, "Most pairs in an answer; 0 for everyone", limits=(0, 1000))


RECORDED_TF = "/replay/tf"  # Where a replay plays the bag's /tf, to be sifted.
NODE_SETTINGS: dict[str, tuple[type[Declared], ...]] = {
    "tracker_node": (Settings, InputSettings, RequestSettings, RobotSettings),
    "detector_node": (DetectorSettings, InputSettings, AnswerSettings),
    "follower_node": (FollowerSettings,),
    "sim_node": (SimSettings,),
}
# One parameter file may serve all the nodes, so only a name that none knows is misspelt.
KNOWN_NAMES = {name for kinds in NODE_SETTINGS.values() for kind in kinds for name in kind.specs()}


def is_known(name: str) -> bool:
    """Tell whether some node of this package, or ROS itself, has a parameter of this name."""
    of_ros = ("use_sim_time", "start_type_description_service", "qos_overrides")
    return name in KNOWN_NAMES or name.partition(".")[0] in of_ros
