"""The transducer's prediction and joint networks as ONNX graphs, each for a batch of chunks."""

import onnx

from spkplug_parakeet.checkpoint import Checkpoint
from spkplug_parakeet.graph import Graph

LSTM_LAYERS = 2


def predictor(graph: Graph, weights: Checkpoint) -> list[str]:
    """One step: the last token and the LSTM's state to the prediction and the next state.

    The state is [batch, layers * 2 * width]: each layer's output and cell, side by side.
    """
    embeddings = weights["decoder.embedding.weight"]
    x = graph("Gather", embeddings, graph.input("tokens", "batch", kind=onnx.TensorProto.INT64))
    state = graph.input("state", "batch", 2 * LSTM_LAYERS * embeddings.shape[1])
    before, after = graph.split(state, 2 * LSTM_LAYERS, axis=1), []
    for layer in range(LSTM_LAYERS):
        from_input, from_output = (
            graph.linear(
                value, *(weights[f"decoder.lstm.{part}_{side}_l{layer}"] for part in ("weight", "bias"))
            )
            for value, side in ((x, "ih"), (before[2 * layer], "hh"))
        )
        admit, keep, candidate, show = graph.split(graph("Add", from_input, from_output), 4, axis=1)
        kept = graph("Mul", graph("Sigmoid", keep), before[2 * layer + 1])
        cell = graph("Add", kept, graph("Mul", graph("Sigmoid", admit), graph("Tanh", candidate)))
        x = graph("Mul", graph("Sigmoid", show), graph("Tanh", cell))
        after += [x, cell]
    projection = weights["decoder.decoder_projector.weight"], weights["decoder.decoder_projector.bias"]
    return [graph.linear(x, *projection), graph("Concat", *after, axis=1)]


def joint(graph: Graph, weights: Checkpoint) -> list[str]:
    """An encoded frame plus a prediction to the tokens' log probabilities and the durations' logits."""
    head, bias = weights["joint.head.weight"], weights["joint.head.bias"]
    logits = graph.linear(graph("Relu", graph.input("sum", "batch", head.shape[1])), head, bias)
    tokens = len(weights["decoder.embedding.weight"])
    return [
        graph("LogSoftmax", graph("Slice", logits, [0], [tokens], [1])),
        graph("Slice", logits, [tokens], [len(head)], [1]),
    ]
