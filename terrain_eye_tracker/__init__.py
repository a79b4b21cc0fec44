"""Find and follow eyes by reading the image as terrain (Wang and Yin, 2005).

The public names load on first use, so that a node or command can limit NumPy's threads before
NumPy is imported.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .detection.detector import EyeDetector
    from .geometry.camera import Camera
    from .person import Eye, EyePair, Face, Gaze, Head, Person, Reason, State, TrackResult
    from .settings import Settings
    from .tracking.tracker import EyeTracker

__version__ = "0.2.0"
__all__ = [
    "Camera",
    "Eye",
    "EyeDetector",
    "EyePair",
    "EyeTracker",
    "Face",
    "Gaze",
    "Head",
    "Person",
    "Reason",
    "Settings",
    "State",
    "TrackResult",
]

_HOMES = {
    "Camera": ".geometry.camera",
    "EyeDetector": ".detection.detector",
    "EyeTracker": ".tracking.tracker",
    "Settings": ".settings",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, ".person"), __name__), name)
