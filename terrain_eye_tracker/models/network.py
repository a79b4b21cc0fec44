"""A small convolutional network with named outputs, run by NumPy alone."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

OFFSET_UNIT = 0.1  # Eye spacings per unit of a network's offset outputs.


class Layer(NamedTuple):
    """An unpadded convolution. One whose kernel covers its whole input is a dense layer."""

    weights: np.ndarray  # (height, width, channels in, channels out)
    bias: np.ndarray
    stride: int


class _Step(NamedTuple):
    """A layer, laid out to run."""

    windows: np.ndarray | None  # Which cells of the input make each window; None if dense.
    cell: int  # How many neighbouring numbers always move together.
    matrix: np.ndarray
    minus_bias: np.ndarray  # Repeated for every position: NumPy is fastest along one long row.


class Network:
    """Computes x = max(correlate(x, weights) + bias, 0) for each layer; the last has no max.

    Since max(x + b, 0) = max(x, -b) + b, a layer only raises its outputs to -b, and the b that
    they then lack joins the next layer's bias. That saves one of four calls a layer.
    """

    def __init__(
        self, shape: tuple[int, int], layers: Sequence[Layer], widths: Mapping[str, int]
    ) -> None:
        """Take the input's (H, W), the layers, and how many numbers each output has, in order."""
        if sum(widths.values()) != len(layers[-1].bias):
            raise ValueError(f"{len(layers[-1].bias)} outputs do not fit the names {[*widths]}")
        self.shape, self.layers, self.widths = shape, tuple(layers), dict(widths)
        ends = accumulate(widths.values())
        self.outputs = {n: slice(end - widths[n], end) for n, end in zip(widths, ends, strict=True)}
        self._steps: list[_Step] = []
        lacking = np.zeros(layers[0].weights.shape[2], np.float32)
        for weights, bias, stride in layers:
            places = np.arange(shape[0] * shape[1]).reshape(shape)
            windows = sliding_window_view(places, weights.shape[:2])[::stride, ::stride]
            run = math.gcd(shape[1], weights.shape[1], stride)
            shape = windows.shape[0], windows.shape[1]
            lacking = bias + lacking @ weights.sum((0, 1))
            self._steps.append(
                _Step(
                    None if shape == (1, 1) else windows[..., ::run].ravel() // run,
                    run * weights.shape[2],
                    np.ascontiguousarray(weights.reshape(-1, weights.shape[3])),
                    np.tile(-lacking, (1, shape[0] * shape[1])),
                )
            )

    def run(self, inputs: np.ndarray) -> np.ndarray:
        """Map (N, H, W, C) float32, in any shape of that size, to (N, all outputs)."""
        count, last = len(inputs), self._steps[-1].matrix
        for windows, cell, matrix, minus_bias in self._steps:
            if windows is not None:  # "clip" skips the bounds check.
                inputs = inputs.reshape(count, -1, cell).take(windows, 1, None, "clip")
            inputs = inputs.reshape(-1, len(matrix)).dot(matrix).reshape(count, -1)
            (np.subtract if matrix is last else np.maximum)(inputs, minus_bias, out=inputs)
        return inputs

    def named(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Split what `run` returned into each output's (N, width)."""
        return {name: rows[:, place] for name, place in self.outputs.items()}

    def __call__(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        """Return each output's (N, width) by name."""
        return self.named(self.run(inputs))
