"""Gradient descent on a `Network`, through the same forward pass that runs in the product."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np
from tqdm import trange

from ..models.network import Layer, Network

# From a batch's outputs and targets to each sample's loss and its gradient by the outputs.
Loss = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
Batches = Iterator[tuple[np.ndarray, np.ndarray]]
BATCH = 256


def new_network(
    rng: np.random.Generator,
    shape: tuple[int, int, int],
    convolutions: Sequence[tuple[int, int, int]],
    dense: Sequence[int],
) -> Network:
    """Return random weights for (H, W, C) inputs; convolutions are (kernel, stride, channels)."""
    height, width, channels = shape
    layers = []
    for kernel, stride, outputs in [*convolutions, *[(0, 1, size) for size in dense]]:
        size = (kernel or height, kernel or width, channels)
        weights = rng.normal(0, (2 / np.prod(size)) ** 0.5, (*size, outputs)).astype(np.float32)
        layers.append((weights, np.zeros(outputs, np.float32), stride))
        height, width = (height - size[0]) // stride + 1, (width - size[1]) // stride + 1
        channels = outputs
    layers[-1][0][...] *= 0.1
    return Network(shape[:2], layers)


def _spread(layer: Layer, columns: np.ndarray) -> np.ndarray:
    """Add each column entry back onto the input it was taken from."""
    if layer.out_shape == (1, 1):
        return columns
    (rows, cells), (tall, wide, channels), step = (
        layer.out_shape,
        layer.weights.shape[:3],
        layer.stride,
    )
    parts = columns.reshape(-1, rows, cells, tall, wide, channels)
    total = np.zeros((len(parts), *layer.shape, channels), columns.dtype)
    for y, x in product(range(tall), range(wide)):
        total[:, y : y + rows * step : step, x : x + cells * step : step] += parts[:, :, :, y, x]
    return total


def gradients(
    network: Network, inputs: np.ndarray, targets: np.ndarray, loss: Loss
) -> tuple[float, list[np.ndarray]]:
    """Return the summed loss and its gradient by each layer's matrix and bias, in order."""
    tape: list[tuple[np.ndarray, np.ndarray]] = []
    losses, upstream = loss(network(inputs, tape), targets)
    found: list[np.ndarray] = []
    for layer, (columns, outputs) in zip(network.layers[::-1], tape[::-1], strict=True):
        upstream = upstream.reshape(outputs.shape).astype(outputs.dtype, copy=False)
        if found:
            upstream *= outputs > layer.floor
        upstream = upstream.reshape(len(columns), -1)
        by_bias = np.ones(len(upstream), outputs.dtype) @ upstream
        found += [by_bias, columns.T @ upstream + np.outer(layer.owed, by_bias)]
        if layer is not network.layers[0]:
            upstream = _spread(layer, upstream @ layer.matrix.T)
    return float(losses.sum()), found[::-1]


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    """Bring every singular value near 1 by Newton-Schulz steps, as Muon does (Jordan, 2024)."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x


def descend(
    network: Network, batches: Batches, loss: Loss, steps: int, name: str, chunk: int = 32
) -> None:
    """Train in place: Muon for hidden matrices and Adam for the rest, decaying to a stop."""
    parameters = [part for layer in network.layers for part in (layer.matrix, layer.bias)]
    momenta = [np.zeros_like(part) for part in parameters]
    powers = [np.zeros_like(part) for part in parameters]
    progress, running = trange(steps, desc=name, mininterval=2), 0.0
    for step, (inputs, targets) in zip(progress, batches, strict=False):
        cuts = [slice(start, start + chunk) for start in range(0, len(inputs), chunk)]
        losses, found = zip(
            *[gradients(network, inputs[cut], targets[cut], loss) for cut in cuts], strict=True
        )
        rate = min((step + 1) / 50, 1 - step / steps)
        for index, (part, momentum, power) in enumerate(
            zip(parameters, momenta, powers, strict=True)
        ):
            gradient = sum(each[index] for each in found) / len(inputs)
            momentum += 0.08 * (gradient - momentum)
            if part.ndim == 2 and index < len(parameters) - 2:
                part *= 1 - 4e-4 * rate
                part -= 0.02 * rate * _orthogonal(momentum + 0.08 * (gradient - momentum))
            else:
                power += max(0.01, 1 / (step + 1)) * (gradient * gradient - power)
                part -= 0.002 * rate * momentum / (np.sqrt(power) + 1e-8)
        network.fold_biases()
        running += max(0.005, 1 / (step + 1)) * (sum(losses) / len(inputs) - running)
        progress.set_postfix_str(f"loss {running:.4f}", refresh=False)


def shuffled(rng: np.random.Generator, inputs: np.ndarray, targets: np.ndarray) -> Batches:
    """Yield each sample once, in batches."""
    order = rng.permutation(len(inputs))
    for part in np.array_split(order, max(1, len(order) // BATCH)):
        yield inputs[part], targets[part]
