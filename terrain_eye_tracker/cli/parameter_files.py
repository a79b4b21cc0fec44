"""The nodes' parameter files, read for the command line."""

import re
from pathlib import Path
from typing import Any

from ..declare import SettingError, unknown_name
from ..ros.settings import KNOWN_NAMES, is_known

_OUR_NODES = ("**", "*", "detector_node", "tracker_node")
_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$")


def _sections(tree: Any, name: str = "") -> list[tuple[str, Any]]:
    """Return each node's name and parameters; namespaces may be nested."""
    if not isinstance(tree, dict):
        return []
    if "ros__parameters" in tree:
        return [(name.rpartition("/")[2], tree["ros__parameters"])]
    return [found for key, value in tree.items() for found in _sections(value, str(key))]


def read_parameters(path: Path) -> dict[str, Any]:
    """Return what a file sets for every node, the detector or the tracker; later sections win."""
    import yaml

    class Loader(yaml.SafeLoader):
        """Reads 1e-3 as a number, as ROS does."""

    Loader.add_implicit_resolver("tag:yaml.org,2002:float", _EXPONENT, list("-+.0123456789"))
    try:
        tree = yaml.load(path.read_bytes(), Loader)
    except yaml.YAMLError as error:
        raise SettingError(f"{path} is not valid YAML: {error}") from error
    sections = [values for node, values in _sections(tree) if node in _OUR_NODES]
    if not sections or not all(isinstance(values, dict) for values in sections):
        raise SettingError(f"{path} must have `/**:`, under it `ros__parameters:`, then settings")
    values = {str(name): value for section in sections for name, value in section.items()}
    for name in sorted(name for name in values if not is_known(name)):
        raise SettingError(f"{path}: {unknown_name(name, KNOWN_NAMES)}")
    return values
