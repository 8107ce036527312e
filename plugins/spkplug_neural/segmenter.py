"""The segmentation network, with its first layer run by FFT."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from spkplug import Floats
from spkplug_neural.runtime import Network
from spkplug_neural.sinc import SincLayer, detached_sinc_layer

if TYPE_CHECKING:
    from onnx import ModelProto


class Segmenter:
    """`network` runs a graph from `without_sinc_layer`."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._sinc = SincLayer(**{key: np.array(json.loads(text), np.float32) for key, text in network.notes})

    def __call__(self, windows: Sequence[Floats]) -> Floats:
        """Powerset posteriors [windows, frames, 7], for equally long windows."""
        return np.asarray(np.exp(self._network(np.stack([self._sinc(samples) for samples in windows]))))


def without_sinc_layer(model: "ModelProto") -> "ModelProto":
    """Changes `model` in place. The layer's weights move to the metadata."""
    from onnx import helper

    layer = detached_sinc_layer(model)
    helper.set_model_props(model, {key: json.dumps(values.tolist()) for key, values in layer.items()})
    return model
