"""A small convolutional network, run as one gather and one matrix product a layer."""

from collections.abc import Sequence

import cv2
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
        self._windows = None if self.out_shape == (1, 1) else windows.ravel()
        self.spread_bias()

    def spread_bias(self) -> None:
        """Repeat the bias at each output position: NumPy adds one long row much faster."""
        self.bias_row = np.tile(self.bias, self.out_shape[0] * self.out_shape[1])

    def columns(self, inputs: np.ndarray) -> np.ndarray:
        """Return one row for each output position of each of the (N, ...) `inputs`."""
        if self._windows is not None:
            cells = inputs.reshape(len(inputs), -1, self.weights.shape[2])
            inputs = cells.take(self._windows, 1, mode="clip")  # Skips the bounds check.
        return inputs.reshape(-1, len(self.matrix))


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

    def __call__(self, inputs: np.ndarray, tape: list | None = None) -> np.ndarray:
        """Map (N, H, W, C) float32, in any shape of that size, to (N, outputs).

        Training passes a `tape`, which receives each layer's columns and output.
        """
        count, last = len(inputs), self.layers[-1]
        for layer in self.layers:
            columns = layer.columns(inputs)
            inputs = columns.dot(layer.matrix).reshape(count, -1)
            inputs += layer.bias_row
            if layer is not last:
                cv2.threshold(inputs, 0, 0, cv2.THRESH_TOZERO, inputs)
            if tape is not None:
                tape.append((columns, inputs.reshape(len(columns), -1)))
        return inputs
