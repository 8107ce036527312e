"""The segmentation network, opened up: its first layer runs by FFT, and its LSTMs' states come out."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from spkplug import Floats
from spkplug_neural.runtime import Network
from spkplug_neural.sinc import SincLayer, detached_sinc_layer

if TYPE_CHECKING:
    from onnx import ModelProto

# The later layers know little but their own answer.
OPEN_LAYERS = 2


class Segmenter:
    """`network` runs a graph from `opened`."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._sinc = SincLayer(**{key: np.array(json.loads(text), np.float32) for key, text in network.notes})

    def __call__(self, windows: Sequence[Floats]) -> tuple[Floats, Floats]:
        """Probabilities [windows, frames, 7] and states [windows, frames, 512], for equally long windows."""
        logits, *states = self._network.outputs(np.stack([self._sinc(samples) for samples in windows]))
        return np.exp(logits), np.concatenate(states, axis=2).swapaxes(0, 1)


def opened(model: "ModelProto") -> "ModelProto":
    """Changes `model` in place."""
    from onnx import helper

    layer = detached_sinc_layer(model)
    helper.set_model_props(model, {key: json.dumps(values.tolist()) for key, values in layer.items()})
    readers = [node for node in model.graph.node if node.op_type == "LSTM"][1 : 1 + OPEN_LAYERS]
    model.graph.output.extend(helper.make_empty_tensor_value_info(node.input[0]) for node in readers)
    return model
