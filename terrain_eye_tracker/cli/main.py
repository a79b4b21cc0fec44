"""Choose a command, and turn errors and signals into a message and an exit status."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..files.tables import TableError
from ..parallel import unwind_on_signals
from ..threads import use_one_thread
from .console import note, silence
from .options import Formatter

_COMMANDS = {
    "demo": "run the real nodes on a simulated head, a video or a webcam",
    "detect": "find eyes, heads and gazes in pictures and folders",
    "track": "follow people through videos, ROS 2 bags or a camera",
    "evaluate": "score labelled folders and clips",
    "train": "fit a model to labelled folders",
}
# What pip calls the modules that only some commands need.
_OPTIONAL = {
    "rosbags": "rosbags",
    "torch": "torch",
    "tqdm": "tqdm",
    "skimage": "scikit-image",
    "matplotlib": "matplotlib",
    "scipy": "scipy",
}
_BESIDE_ROS = (
    "Beside an installed ROS 2, do that in a venv made with --system-site-packages, "
    "then run its python with -m terrain_eye_tracker"
)
_NO_ROS = 'source ROS 2, or in the checkout run: pip install ".[ros]"'


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, 1 if some input failed, or 2 if nothing could be done."""
    unwind_on_signals()
    use_one_thread()
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # We name the cause ourselves.
    parser = argparse.ArgumentParser(
        prog="terrain-eye-tracker", description="Find and follow eyes."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, help in _COMMANDS.items():
        module = import_module(f".{name}", __package__)
        command = commands.add_parser(
            name, help=help, description=f"{help[0].upper()}{help[1:]}.", formatter_class=Formatter
        )
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments)
    except BrokenPipeError:  # The reader, such as `head`, has all it wants.
        silence(sys.stdout)
        return 0
    except ModuleNotFoundError as error:
        module_name = (error.name or "").partition(".")[0]
        if module_name == "rclpy":
            note(f"error: {error}; {_NO_ROS}")
        elif module_name in _OPTIONAL:
            note(f"error: {error}; run: pip install {_OPTIONAL[module_name]}\n{_BESIDE_ROS}")
        else:
            raise
    except (ValueError, OSError, TableError) as error:
        note(f"error: {error}")
    return 2
