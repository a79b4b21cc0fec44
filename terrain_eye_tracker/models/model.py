"""The trained parts, and their file: an .npz of plain arrays with a format version."""

import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from ..settings import DetectorSettings
from .format_one import OUTPUTS_OF_FORMAT_ONE, with_the_rest_of
from .mixture import Mixture
from .network import Layer, Network

FORMAT_VERSION = 2
SHIPPED = Path(__file__).parent
MAX_BYTES = 64 << 20
_MIXTURE_ARRAYS = ("means", "covariances", "priors")


class ModelError(ValueError):
    """A model file cannot be used; the message names the cause."""


@dataclass
class Model:
    """Networks and mixtures by name. docs/model-card.md lists them."""

    networks: dict[str, Network] = field(default_factory=dict)
    mixtures: dict[str, Mixture] = field(default_factory=dict)

    def over(self, base: "Model") -> "Model":
        """Return these parts, and those of `base` that this model lacks."""
        return Model(base.networks | self.networks, base.mixtures | self.mixtures)

    def save(self, path: Path) -> None:
        """Write the model to `path`."""
        arrays: dict = {"format_version": np.array(FORMAT_VERSION)}
        for name, network in self.networks.items():
            arrays[f"{name}.shape"] = np.array(network.shape)
            arrays[f"{name}.strides"] = np.array([layer.stride for layer in network.layers])
            arrays[f"{name}.outputs"] = np.array([*network.widths])
            arrays[f"{name}.widths"] = np.array([*network.widths.values()])
            for index, layer in enumerate(network.layers):
                arrays[f"{name}.weights{index}"] = layer.weights
                arrays[f"{name}.bias{index}"] = layer.bias
        for name, mixture in self.mixtures.items():
            for part in _MIXTURE_ARRAYS:
                arrays[f"{name}.{part}"] = getattr(mixture, part).astype(np.float32)
            if math.isfinite(mixture.unfamiliar):
                arrays[f"{name}.unfamiliar"] = np.array(mixture.unfamiliar)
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
        if version == 1:
            return _from_format_one(arrays)
        if version == FORMAT_VERSION:
            return _assemble(arrays)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"{path} is damaged or is not a model file: {error}") from error
    raise ModelError(
        f"{path} has model format {version} and this release reads formats 1 to {FORMAT_VERSION}; "
        "upgrade terrain_eye_tracker"
    )


def _from_format_one(arrays: dict[str, np.ndarray]) -> Model:
    for name, widths in OUTPUTS_OF_FORMAT_ONE.items():
        arrays[f"{name}.outputs"] = np.array([*widths])
        arrays[f"{name}.widths"] = np.array([*widths.values()])
    model = _assemble(arrays)
    if pupils := model.networks.pop("pupil", None):
        model.networks["eyes"] = with_the_rest_of(pupils, shipped("default").networks["eyes"])
    return model


def _assemble(arrays: Mapping[str, np.ndarray]) -> Model:
    model = Model()
    for key, array in arrays.items():
        name, _, part = key.partition(".")
        if part != "outputs" and not (array.dtype.kind in "iuf" and np.isfinite(array).all()):
            raise ValueError(f"{key} holds values that are not finite")
        if part == "means":
            means, covariances, priors = (arrays[f"{name}.{each}"] for each in _MIXTURE_ARRAYS)
            unfamiliar = float(arrays.get(f"{name}.unfamiliar", -math.inf))
            model.mixtures[name] = Mixture(means, covariances, priors, unfamiliar)
        elif part == "strides":
            model.networks[name] = _network(arrays, name)
    return model


def _network(arrays: Mapping[str, np.ndarray], name: str) -> Network:
    layers = [
        Layer(arrays[f"{name}.weights{index}"], arrays[f"{name}.bias{index}"], int(stride))
        for index, stride in enumerate(arrays[f"{name}.strides"])
    ]
    height, width = arrays[f"{name}.shape"].tolist()
    names, widths = arrays[f"{name}.outputs"].tolist(), arrays[f"{name}.widths"].tolist()
    network = Network((height, width), layers, dict(zip(names, widths, strict=True)))
    network.run(np.zeros((1, height, width, layers[0].weights.shape[2]), np.float32))
    return network


@cache
def shipped(name: str) -> Model:
    """Return the model called default or paper."""
    return load_model(SHIPPED / f"{name}.npz")


def model_for(settings: DetectorSettings) -> Model:
    """Load the model that `settings` names, and check that it has the parts they turn on.

    The default model serves for the head's parts where a model has none.
    """
    name = settings.model
    model = shipped(name) if name in ("default", "paper") else load_model(Path(name).expanduser())
    needs = {
        "pit_filter": {"pit"},
        "pair_screen": {"screen"},
        "soft_terrain": {"pair", "soft"},
        "refine_pupils": {"eyes"},
    }
    held = model.networks.keys() | model.mixtures.keys()
    lacking = [key for key, parts in needs.items() if getattr(settings, key) and parts - held]
    if lacking:
        raise ModelError(f"model {name} was trained without {', '.join(lacking)}; set to false")
    if not settings.soft_terrain and {"labels", "bridge"} - held:
        raise ModelError(f"model {name} has no mixture on labels; set soft_terrain to true")
    return model.over(shipped("default"))
