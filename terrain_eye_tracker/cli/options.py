"""Flags made from the declared settings, and the flags that commands share."""

import argparse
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


def add_settings(parser: argparse.ArgumentParser, *kinds: type[Declared]) -> None:
    """Add --params-file, --jobs and a flag for each setting."""
    parser.add_argument(
        "-j", "--jobs", type=count, default=0, metavar="N", help="processes (default: one a core)"
    )
    group = parser.add_argument_group("settings", "Flags override the parameter file.")
    group.add_argument("--params-file", type=Path, metavar="FILE", help="a ROS 2 parameter file")
    for kind in kinds:
        for name, spec in kind.specs().items():
            options: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
            if not isinstance(spec.default, bool):
                text = isinstance(spec.default, str)
                options = {"type": str if text else float, "metavar": "TEXT" if text else "N"}
            help = f"{spec.describe()} [{spec.default}]"
            group.add_argument(f"--{name.replace('_', '-')}", help=help, **options)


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
