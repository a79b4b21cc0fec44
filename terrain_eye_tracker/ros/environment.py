"""Environment variables for processes that publish images, or that must stay on this machine."""

import os
import random
import shutil
import socket
from collections.abc import Mapping
from importlib.metadata import distributions
from pathlib import Path

PROFILE = Path(__file__).with_name("large_images.xml")
SMALL_PROFILE = Path(__file__).with_name("large_images_small_memory.xml")
# Free shared memory in which each is used. Every process that sends images takes a segment, and a
# launch starts them all at once; Docker's default is 64 MB.
_ROOM_NEEDED = {PROFILE: 200e6, SMALL_PROFILE: 25e6}
_SHARED_MEMORY = Path("/dev/shm")
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_PROFILE_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")


def large_image_variables(environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Return the variables that select a Fast DDS profile that fits; none if the user has one."""
    chosen = any(name in environment for name in _PROFILE_VARIABLES)
    if chosen or any(Path(name).exists() for name in _PROFILE_FILES):
        return {}
    room = shutil.disk_usage(_SHARED_MEMORY).free if _SHARED_MEMORY.is_dir() else 0
    fitting = [profile for profile, needed in _ROOM_NEEDED.items() if room >= needed]
    if not fitting:
        return {}
    # From Kilted (rclpy 9) on, the first name still works but draws a warning.
    renamed = any(int(rclpy.version.split(".")[0]) >= 9 for rclpy in distributions(name="rclpy"))
    return dict.fromkeys(_PROFILE_VARIABLES[renamed:], str(fitting[0]))


def _is_free(domain: int) -> bool:
    """Tell whether the port of a domain's first participant is unused on this machine."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("127.0.0.1", 7410 + 250 * domain))
        except OSError:
            return False
    return True


def private_variables() -> dict[str, str]:
    """Return variables that keep nodes to this machine and away from a robot's usual domain."""
    usual = os.environ.get("ROS_DOMAIN_ID")
    domains = [
        str(domain) for domain in range(50, 100) if str(domain) != usual and _is_free(domain)
    ]
    variables = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_DOMAIN_ID": random.SystemRandom().choice(domains),
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    }
    if os.environ.get("ROS_DISTRO") == "humble":  # It predates the discovery range.
        variables["ROS_LOCALHOST_ONLY"] = "1"
    return variables
