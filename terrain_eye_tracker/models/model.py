"""The trained parts, and their file: an .npz of plain arrays with a format version."""

import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ..settings import DetectorSettings
from .mixture import Mixture
from .network import Network

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent
MAX_BYTES = 64 << 20
_MIXTURE_ARRAYS = ("means", "covariances", "priors")


class ModelError(ValueError):
    """A model file cannot be used; the message names the cause."""


@dataclass
class Model:
    """Networks (pit, screen, pair, pupil) and mixtures (soft, labels, bridge), by name."""

    networks: dict[str, Network] = field(default_factory=dict)
    mixtures: dict[str, Mixture] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        """Write the model to `path`."""
        arrays: dict = {"format_version": np.array(FORMAT_VERSION)}
        for name, network in self.networks.items():
            arrays[f"{name}.shape"] = np.array(network.layers[0].shape)
            arrays[f"{name}.strides"] = np.array([layer.stride for layer in network.layers])
            for index, layer in enumerate(network.layers):
                arrays[f"{name}.weights{index}"] = layer.weights
                arrays[f"{name}.bias{index}"] = layer.bias
        for name, mixture in self.mixtures.items():
            for part in _MIXTURE_ARRAYS:
                arrays[f"{name}.{part}"] = getattr(mixture, part).astype(np.float32)
        with path.open("wb") as file:
            np.savez_compressed(file, **arrays)


def load_model(path: Path) -> Model:
    """Read a model file, or raise `ModelError`."""
    if not path.is_file():
        raise ModelError(f"there is no model file {path}; the shipped models are default and paper")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MB")
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        version = int(arrays["format_version"])
        if version == FORMAT_VERSION:
            return _assemble(arrays)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"{path} is damaged or is not a model file: {error}") from error
    raise ModelError(
        f"{path} has model format {version} and this release reads format {FORMAT_VERSION}; "
        "upgrade terrain_eye_tracker"
    )


def _assemble(arrays: Mapping[str, np.ndarray]) -> Model:
    model = Model()
    for key, array in arrays.items():
        name, _, part = key.partition(".")
        if not np.isfinite(array).all():
            raise ValueError(f"{key} holds values that are not finite")
        if part == "means":
            model.mixtures[name] = Mixture(*[arrays[f"{name}.{p}"] for p in _MIXTURE_ARRAYS])
        elif part == "strides":
            layers = [
                (arrays[f"{name}.weights{index}"], arrays[f"{name}.bias{index}"], int(stride))
                for index, stride in enumerate(array)
            ]
            height, width = arrays[f"{name}.shape"].tolist()
            network = model.networks[name] = Network((height, width), layers)
            network(np.zeros((1, height, width, layers[0][0].shape[2]), np.float32))
    return model


@cache
def _shipped(name: str) -> Model:
    return load_model(SHIPPED / f"{name}.npz")


def model_for(settings: DetectorSettings) -> Model:
    """Load the model that `settings` names, and check that it has the parts they turn on."""
    name = settings.model
    model = _shipped(name) if name in ("default", "paper") else load_model(Path(name).expanduser())
    needs = {
        "pit_filter": {"pit"},
        "pair_screen": {"screen"},
        "soft_terrain": {"pair", "soft"},
        "refine_pupils": {"pupil"},
    }
    held = model.networks.keys() | model.mixtures.keys()
    lacking = [key for key, parts in needs.items() if getattr(settings, key) and parts - held]
    if lacking:
        raise ModelError(f"model {name} was trained without {', '.join(lacking)}; set to false")
    if not settings.soft_terrain and {"labels", "bridge"} - held:
        raise ModelError(f"model {name} has no mixture on labels; set soft_terrain to true")
    return model
