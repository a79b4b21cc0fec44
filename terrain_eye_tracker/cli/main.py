"""Choose a command, and turn errors and signals into a message and an exit status."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..threads import use_one_thread

_COMMANDS = {
    "demo": "run the real nodes on a simulated head, a video or a webcam",
    "detect": "find eyes in pictures and folders",
    "track": "follow eyes through videos, ROS 2 bags or a camera",
    "evaluate": "score labelled folders and clips",
    "train": "fit a model to labelled folders",
}
_EXTRAS = {"tqdm": "train", "rosbags": "bags", "skimage": "demo", "rclpy": "ros"}
_STOP = (signal.SIGINT, signal.SIGTERM)


def _interrupt(signum: int, _frame: object) -> None:
    """Unwind once, so that files are finished; a second signal must not cut that short."""
    for each in _STOP:
        signal.signal(each, signal.SIG_IGN)
    raise SystemExit(128 + signum)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0, 1 if some input failed, or 2 if nothing could be done."""
    for each in _STOP:
        signal.signal(each, _interrupt)
    use_one_thread()
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # We name the cause ourselves.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    parser = argparse.ArgumentParser(
        prog="terrain-eye-tracker", description="Find and follow eyes."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, help in _COMMANDS.items():
        module = import_module(f".{name}", __package__)
        command = commands.add_parser(name, help=help, description=help.capitalize() + ".")
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments)
    except BrokenPipeError:  # The reader, such as `head`, has all it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except ModuleNotFoundError as error:
        extra = _EXTRAS.get((error.name or "").partition(".")[0])
        if not extra:
            raise
        print(f'error: {error}; in the checkout, run: pip install ".[{extra}]"', file=sys.stderr)
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
    return 2
