"""Flags made from the declared settings, and the flags that commands share."""

import argparse
import math
from pathlib import Path
from typing import Any, TypeVar

from ..declare import Declared
from ..files.tables import FORMATS
from .parameter_files import read_parameters

D = TypeVar("D", bound=Declared)


def count(text: str) -> int:
    """Parse a whole number from 0."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number from 0, not {text!r}")
    return int(text)


def positive(text: str) -> float:
    """Parse a number above 0."""
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a number above 0, not {text!r}")
    return float(text)


class Formatter(argparse.HelpFormatter):
    """Keeps the tuning flags, which have a section of their own, out of the usage line."""

    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: Any = None) -> None:
        own = [action for action in actions if not getattr(action, "is_setting", False)]
        super().add_usage(usage, own, groups, prefix)


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    """Add the flag that `outputs.guard` takes."""
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files that are not earlier outputs"
    )


def add_settings(parser: argparse.ArgumentParser, *kinds: type[Declared]) -> None:
    """Add --params-file, --jobs and a flag for each setting."""
    parser.add_argument(
        "-j", "--jobs", type=count, default=0, metavar="N", help="processes (default: one a core)"
    )
    parser.add_argument("--params-file", type=Path, metavar="FILE", help="a ROS 2 parameter file")
    group = parser.add_argument_group(
        "tuning", "The defaults suit most uses. These flags override the parameter file."
    )
    for kind in kinds:
        for name, spec in kind.specs().items():
            options: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
            if not isinstance(spec.default, bool):
                text = isinstance(spec.default, str)
                options = {"type": str if text else float, "metavar": "TEXT" if text else "N"}
            help = f"{spec.describe()} [{spec.default}]".replace("%", "%%")
            action = group.add_argument(f"--{name.replace('_', '-')}", help=help, **options)
            vars(action)["is_setting"] = True


def settings_from(arguments: argparse.Namespace, kind: type[D]) -> D:
    """Return the settings that the parameter file and the flags give."""
    values = read_parameters(arguments.params_file) if arguments.params_file else {}
    flags = {name: value for name, value in vars(arguments).items() if value is not None}
    return kind().adopt(values | flags)


def add_table(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say where results go."""
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="the table (default: standard output)"
    )
    parser.add_argument("--format", choices=FORMATS, help="default: by the suffix, else csv")
