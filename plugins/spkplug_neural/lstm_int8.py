"""Give the segmentation network's LSTMs 8-bit weights."""

import numpy as np
from onnx import ModelProto, helper, numpy_helper

from spkplug_neural.campplus_int8 import LARGEST_WEIGHT, MICROSOFT


def with_quantised_lstms(model: ModelProto) -> ModelProto:
    """Changes `model` in place. onnxruntime's own quantiser does the same, but takes long to import."""
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type != "LSTM":
            continue
        node.op_type, node.domain = "DynamicQuantizeLSTM", MICROSOFT
        node.input.extend([""] * (8 - len(node.input)))
        for name in node.input[1:3]:
            weights = numpy_helper.to_array(tensors[name]).swapaxes(1, 2)
            steps = np.maximum(np.abs(weights).max(axis=1), 1e-9) / LARGEST_WEIGHT
            tensors[name].CopyFrom(
                numpy_helper.from_array(np.rint(weights / steps[:, None]).astype(np.int8), name)
            )
            for suffix, values in [("steps", steps), ("zeros", np.zeros(steps.shape, np.int8))]:
                model.graph.initializer.append(numpy_helper.from_array(values, f"{name}.{suffix}"))
                node.input.append(f"{name}.{suffix}")
    model.opset_import.append(helper.make_opsetid(MICROSOFT, 1))
    return model
