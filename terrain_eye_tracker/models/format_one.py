"""Models of format 1, whose outputs had no names and whose eye network knew only pupils."""

import numpy as np

from .network import Layer, Network

OUTPUTS_OF_FORMAT_ONE = {
    "pit": {"odds": 1, "offset": 2},
    "screen": {"odds": 1, "offsets": 4},
    "pair": {"embedding": 8, "offsets": 4},
    "pupil": {"first_eye": 5, "second_eye": 5},
}
# Where the pupil network had each of the eye network's outputs.
_COLUMNS = {"offsets": [0, 1, 5, 6], "spread": [2, 7], "seen": [3, 8], "closed": [4, 9]}


def with_the_rest_of(pupils: Network, eyes: Network) -> Network:
    """Return one network with the outputs of `pupils`, and from `eyes` those that it lacks.

    The two have the same windows, so their channels lie side by side and never mix.
    """
    layers = []
    for index, (old, new) in enumerate(zip(pupils.layers, eyes.layers, strict=True)):
        old_in, old_out = old.weights.shape[2:]
        skipped = old_in if index else 0  # Both first layers read the one patch.
        weights = np.pad(new.weights, ((0, 0), (0, 0), (skipped, 0), (old_out, 0)))
        weights[:, :, :old_in, :old_out] = old.weights
        layers.append(Layer(weights, np.concatenate([old.bias, new.bias]), new.stride))
    last = layers.pop()
    chosen = np.arange(len(pupils.layers[-1].bias), len(last.bias))
    for name, columns in _COLUMNS.items():
        chosen[eyes.outputs[name]] = columns
    layers.append(Layer(last.weights[..., chosen], last.bias[chosen], last.stride))
    return Network(eyes.shape, layers, eyes.widths)
