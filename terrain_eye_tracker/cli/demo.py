"""The `demo` command."""

import argparse
import os
from pathlib import Path

from ..ros.environment import large_image_variables, private_variables
from .options import add_overwrite
from .outputs import guard

_OUTPUT = Path("out/demo.mp4")  # The demo's own, which it always replaces.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "--input", help="a video, or a camera's number (default: the simulated rig)"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=_OUTPUT,
        metavar="VIDEO",
        help="the annotated video (default: %(default)s)",
    )
    parser.add_argument(
        "--seconds", type=float, help="when to stop (default: the input's end; 20 for a camera)"
    )
    add_overwrite(parser)


def run(arguments: argparse.Namespace) -> int:
    """Run the nodes in a private ROS domain, print what they publish, and save a video."""
    inputs = [Path(arguments.input)] if arguments.input else []
    guard([arguments.output], inputs, arguments.overwrite or arguments.output == _OUTPUT)
    os.environ.update(private_variables() | large_image_variables())
    from ..ros.demo import run_demo

    return run_demo(arguments.input, arguments.output, arguments.seconds)
