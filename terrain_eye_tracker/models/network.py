"""A small convolutional network, run as one gather and one matrix product a layer."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


class Layer:
    """An unpadded convolution. One whose kernel covers its whole input is a dense layer."""

    def __init__(
        self, shape: tuple[int, int], weights: np.ndarray, bias: np.ndarray, stride: int
    ) -> None:
        """Take the input's (H, W), weights (kh, kw, channels in, channels out) and their bias."""
        self.shape, self.weights, self.bias, self.stride = shape, weights, bias, stride
        places = np.arange(shape[0] * shape[1]).reshape(shape)
        windows = sliding_window_view(places, weights.shape[:2])[::stride, ::stride]
        self.out_shape = windows.shape[0], windows.shape[1]
        self.matrix = weights.reshape(-1, weights.shape[3])
        run = math.gcd(shape[1], weights.shape[1], stride)  # Neighbours that always move together.
        self.cell, self.depth = run * weights.shape[2], len(self.matrix)
        self.windows = None if self.out_shape == (1, 1) else windows[..., ::run].ravel() // run
        self.owed = self.floor = np.zeros(0, np.float32)


class Network:
    """Layers with a rectifier after each but the last."""

    def __init__(
        self, shape: tuple[int, int], layers: Sequence[tuple[np.ndarray, np.ndarray, int]]
    ) -> None:
        """Take the input's (H, W) and each layer's weights, bias and stride."""
        self.layers: list[Layer] = []
        for weights, bias, stride in layers:
            self.layers.append(Layer(shape, weights, bias, stride))
            shape = self.layers[-1].out_shape
        self.fold_biases()

    def fold_biases(self) -> None:
        """Make bias and rectifier one step; call it after any change to the weights.

        Since max(x + b, 0) = max(x, -b) + b, a layer only raises its outputs to a `floor` of -b.
        The next layer's inputs are then `owed` that b, which joins its own bias.
        """
        bias = np.zeros(self.layers[0].weights.shape[2], np.float32)
        for layer in self.layers:
            layer.owed = np.tile(bias, layer.depth // len(bias))
            bias = layer.bias + layer.owed @ layer.matrix
            # NumPy is much faster along one long row than along each position's channels.
            layer.floor = np.tile(-bias, (1, layer.out_shape[0] * layer.out_shape[1]))

    def __call__(self, inputs: np.ndarray, tape: list | None = None) -> np.ndarray:
        """Map (N, H, W, C) float32, in any shape of that size, to (N, outputs).

        Training passes a `tape`, which receives each layer's input columns and output.
        """
        count, last = len(inputs), self.layers[-1]
        for layer in self.layers:
            if layer.windows is not None:  # "clip" skips the bounds check.
                inputs = inputs.reshape(count, -1, layer.cell).take(layer.windows, 1, None, "clip")
            columns = inputs.reshape(-1, layer.depth)
            inputs = columns.dot(layer.matrix).reshape(count, -1)
            (np.subtract if layer is last else np.maximum)(inputs, layer.floor, out=inputs)
            if tape is not None:
                tape.append((columns, inputs))
        return inputs
