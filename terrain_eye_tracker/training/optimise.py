"""Train a `Network` with PyTorch, and hand it back in the form that the product runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from ..models.network import Layer, Network

Targets = dict[str, np.ndarray]  # By output name; NaN is "not known".
Batches = Iterator[tuple[np.ndarray, Targets]]
Loss = Callable[[dict[str, Tensor], dict[str, Tensor]], Tensor]  # From outputs and targets.
BATCH = 256
_MUON_RATE, _ADAM_RATE, _GENTLE_RATE = 0.015, 0.002, 8e-6
_KEEPING = 4.0  # In a gentle course, the weight of staying near the first outputs.


class Course(NamedTuple):
    """How long to train, as a share of the shipped model's course, and whether gently.

    A gentle course takes small steps, and holds the outputs near those that the network began
    with, so that a few pictures cannot undo what it knows.
    """

    effort: float
    gentle: bool = False

    def of(self, count: int) -> int:
        """Return this course's share of a full course's steps or scenes."""
        return max(1, round(count * self.effort))


def new_network(
    rng: np.random.Generator,
    shape: tuple[int, int, int],
    convolutions: Sequence[tuple[int, int, int]],
    dense: Sequence[int],
    outputs: Mapping[str, int],
) -> Network:
    """Return random weights for (H, W, C) inputs; convolutions are (kernel, stride, channels)."""
    height, width, channels = shape
    layers = []
    whole = [(0, 1, size) for size in (*dense, sum(outputs.values()))]
    for kernel, stride, count in [*convolutions, *whole]:
        size = (kernel or height, kernel or width, channels)
        weights = rng.normal(0, (2 / np.prod(size)) ** 0.5, (*size, count)).astype(np.float32)
        layers.append(Layer(weights, np.zeros(count, np.float32), stride))
        height, width = (height - size[0]) // stride + 1, (width - size[1]) // stride + 1
        channels = count
    layers[-1].weights[...] *= 0.1
    return Network(shape[:2], layers, outputs)


class Trainable(nn.Module):
    """A `Network` as a PyTorch module. Each kernel is held as a matrix, which Muon needs."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self._network = network
        flat = [layer.weights.reshape(-1, len(layer.bias)).T for layer in network.layers]
        self.matrices = nn.ParameterList(torch.tensor(matrix.copy()) for matrix in flat)
        self.biases = nn.ParameterList(torch.tensor(layer.bias) for layer in network.layers)

    def forward(self, inputs: Tensor) -> dict[str, Tensor]:
        x = inputs.reshape(len(inputs), *self._network.shape, -1).permute(0, 3, 1, 2)
        hidden = zip(self._network.layers[:-1], self.matrices, self.biases, strict=False)
        for layer, matrix, bias in hidden:
            window = layer.weights.shape[:3]
            if x.ndim == 4 and x.shape[2:] != window[:2]:
                kernel = matrix.view(-1, *window).permute(0, 3, 1, 2)
                x = nn.functional.conv2d(x, kernel, bias, layer.stride).relu_()
            else:
                rows = x.permute(0, 2, 3, 1).flatten(1) if x.ndim == 4 else x
                x = nn.functional.linear(rows, matrix, bias).relu_()
        with torch.autocast(x.device.type, enabled=False):  # Pupils need every digit.
            x = nn.functional.linear(x.float(), self.matrices[-1], self.biases[-1])
        return {name: x[:, place] for name, place in self._network.outputs.items()}

    def export(self) -> Network:
        """Return the present weights as a network that needs only NumPy."""
        layers = [
            Layer(
                matrix.numpy(force=True).T.reshape(layer.weights.shape).copy(),
                bias.numpy(force=True).copy(),
                layer.stride,
            )
            for layer, matrix, bias in zip(
                self._network.layers, self.matrices, self.biases, strict=True
            )
        ]
        return Network(self._network.shape, layers, self._network.widths)


def _optimisers(module: Trainable, gentle: bool) -> list[torch.optim.Optimizer]:
    """Return Muon for the hidden matrices and Adam for the rest; or, if `gentle`, slow Adam."""
    if gentle:
        return [torch.optim.Adam(module.parameters(), _GENTLE_RATE)]
    *hidden, last = module.matrices
    return [
        torch.optim.Muon(hidden, _MUON_RATE, weight_decay=0.025, momentum=0.92),
        torch.optim.Adam([last, *module.biases], _ADAM_RATE, fused=True),
    ]


def descend(
    module: Trainable, batches: Batches, loss: Loss, steps: int, name: str, gentle: bool
) -> Network:
    """Train `module` at a rate that falls to nothing, on a GPU if there is one, and export it."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    native_bf16 = (
        torch.cuda.is_bf16_supported if device == "cuda" else torch.cpu._is_avx512_bf16_supported
    )
    half = native_bf16() and not gentle  # Twice as fast, but too coarse for small steps.
    before = deepcopy(module.to(device)).requires_grad_(False)
    optimisers = _optimisers(module, gentle)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda at: min((at + 1) / 50, 1 - at / steps))
        for each in optimisers
    ]
    progress, running = trange(steps, desc=name, mininterval=5), 0.0
    for step, (patches, answers) in zip(progress, batches, strict=False):
        inputs = torch.from_numpy(patches).to(device)
        targets = {
            key: torch.from_numpy(value).to(device, torch.float32) for key, value in answers.items()
        }
        with torch.autocast(device, torch.bfloat16, enabled=half):
            outputs = module(inputs)
        total = loss(outputs, targets)
        if gentle:
            for key, value in before(inputs).items():
                total = total + _KEEPING * nn.functional.smooth_l1_loss(
                    outputs[key], value, beta=0.2
                )
        module.zero_grad()
        total.backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        running += max(0.002, 1 / (step + 1)) * (total.item() - running)
        progress.set_postfix_str(f"loss {running:.4f}", refresh=False)
    return module.export()


def stacked(samples: Sequence[Mapping[str, object]], widths: Mapping[str, int]) -> Targets:
    """Return each target's (N, width) array, NaN where a sample does not give it."""
    return {
        name: np.array([each.get(name, (np.nan,) * width) for each in samples], np.float32).reshape(
            -1, width
        )
        for name, width in widths.items()
    }


def shuffled(rng: np.random.Generator, inputs: np.ndarray, targets: Targets) -> Batches:
    """Yield the samples in random batches of one size, for which PyTorch plans only once."""
    order = rng.permutation(len(inputs))
    for start in range(0, max(len(order) - BATCH, 0) + 1, BATCH):
        part = order[start : start + BATCH]
        yield inputs[part], {name: values[part] for name, values in targets.items()}
