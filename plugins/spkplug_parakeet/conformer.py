"""The FastConformer encoder as two ONNX graphs. Each function adds its nodes and returns its outputs."""

import numpy as np

from spkplug import Floats
from spkplug_parakeet.checkpoint import Checkpoint
from spkplug_parakeet.features import BANDS
from spkplug_parakeet.graph import CONTRIBUTED, Graph

# The longest input, in frames of 80 ms.
MAX_FRAMES = 384
BATCH_NORM_EPSILON = 1e-5


def subsampler(graph: Graph, weights: Checkpoint) -> list[str]:
    """Log mel features [frames, bands] to [frames / 8, channels * bands / 8]."""
    x = graph("Unsqueeze", graph.input("features", "frames", BANDS), [0, 1])
    for layer in 0, 2, 3, 5, 6:
        kernel, bias = (weights[f"encoder.subsampling.layers.{layer}.{part}"] for part in ("weight", "bias"))
        depthwise, pointwise = layer in (2, 5), layer in (3, 6)
        stride = {} if pointwise else {"strides": [2, 2], "pads": [1, 1, 1, 1]}
        x = graph("Conv", x, kernel, bias, group=len(kernel) if depthwise else 1, **stride)
        x = x if depthwise else graph("Relu", x)
    return [graph("Flatten", graph("Transpose", x, perm=[2, 0, 1, 3]))]


def encoder(graph: Graph, weights: Checkpoint) -> list[str]:
    """The subsampler's output to the joint network's input, [frames, width]."""
    first = weights["encoder.subsampling.linear.weight"]
    x = graph.input("subsampled", "frames", first.shape[1])
    x = graph.linear(x, first, weights["encoder.subsampling.linear.bias"])
    layer = 0
    while f"encoder.layers.{layer}.norm_out.weight" in weights:
        x = _Block(graph, weights, f"encoder.layers.{layer}.")(x)
        layer += 1
    return [graph.linear(x, weights["encoder_projector.weight"], weights["encoder_projector.bias"])]


def _sinusoids(width: int) -> Floats:
    """[distances, width], for the distances from `MAX_FRAMES - 1` down to `-MAX_FRAMES`."""
    angles = np.arange(MAX_FRAMES - 1, -MAX_FRAMES - 1, -1)[:, None] / 1e4 ** (np.arange(0, width, 2) / width)
    return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(-1, width).astype(np.float32)


class _Block:
    """One conformer block."""

    def __init__(self, graph: Graph, weights: Checkpoint, prefix: str) -> None:
        self.graph, self.weights, self.prefix = graph, weights, prefix

    def __getitem__(self, name: str) -> Floats:
        return self.weights[self.prefix + name]

    def __call__(self, x: str) -> str:
        x = self.graph("Add", x, self.feed_forward(x, "feed_forward1"))
        x = self.graph("Add", x, self.attention(self.norm(x, "self_att")))
        x = self.graph("Add", x, self.convolution(self.norm(x, "conv")))
        x = self.graph("Add", x, self.feed_forward(x, "feed_forward2"))
        return self.norm(x, "out")

    def norm(self, x: str, name: str) -> str:
        return self.graph("LayerNormalization", x, self[f"norm_{name}.weight"], self[f"norm_{name}.bias"])

    def swish(self, x: str) -> str:
        return self.graph("QuickGelu", x, alpha=1.0, domain=CONTRIBUTED)

    def feed_forward(self, x: str, name: str) -> str:
        """Half a step, with its norm, whose bias has outliers and is therefore added after quantizing."""
        normed = self.graph("LayerNormalization", x, self[f"norm_{name}.weight"])
        weight = self[f"{name}.linear1.weight"]
        hidden = self.swish(self.graph.linear(normed, weight, weight @ self[f"norm_{name}.bias"]))
        return self.graph.linear(hidden, self[f"{name}.linear2.weight"] / 2)

    def attention(self, x: str) -> str:
        """Self-attention with Transformer-XL's relative positions."""
        graph = self.graph
        heads, size = self["self_attn.bias_u"].shape
        scale = np.float32(size**-0.5)
        stacked = np.vstack([self[f"self_attn.{part}_proj.weight"] for part in "qkv"])
        stacked[: heads * size] *= scale
        projected = graph("Reshape", graph.linear(x, stacked), [0, 3 * heads, size])
        query, key, value = graph.split(graph("Transpose", projected, perm=[1, 0, 2]), 3, axis=0)
        by_content = self.dot(graph("Add", query, scale * self["self_attn.bias_u"][:, None]), key)
        by_position = self.position_scores(
            graph("Add", query, scale * self["self_attn.bias_v"][:, None]), heads
        )
        mixed = graph("MatMul", graph("Softmax", graph("Add", by_content, by_position)), value)
        joined = graph("Flatten", graph("Transpose", mixed, perm=[1, 0, 2]))
        return graph.linear(joined, self["self_attn.o_proj.weight"])

    def dot(self, query: str, key: str) -> str:
        return self.graph("FusedMatMul", query, key, transB=1, domain=CONTRIBUTED)

    def position_scores(self, query: str, heads: int) -> str:
        """[heads, frames, frames]. The positions' keys depend on no audio, so they are constants."""
        # With a length of its own, a block slices its keys when it runs. Else all blocks would, at once.
        graph, frames = self.graph, self.graph("Shape", query, start=1, end=2)
        projection = self["self_attn.relative_k_proj.weight"]
        keys = (_sinusoids(len(projection)) @ projection.T).reshape(2 * MAX_FRAMES, heads, -1).swapaxes(0, 1)
        near = graph(
            "Slice", keys, graph("Sub", [MAX_FRAMES], frames), graph("Add", [MAX_FRAMES], frames), [1]
        )
        # Row i needs the columns from frames - 1 - i on. Rows that are one shorter start just there.
        flat = graph("Flatten", self.dot(query, near))
        skewed = graph("Slice", flat, graph("Sub", frames, [1]), [-1], [1])
        rows = graph("Reshape", skewed, graph("Concat", [heads], frames, [-1], axis=0))
        return graph("Slice", rows, [0], frames, [2])

    def convolution(self, x: str) -> str:
        graph = self.graph
        value, gate = graph.split(graph.linear(x, self["conv.pointwise_conv1.weight"]), 2, axis=1)
        gated = graph("Mul", value, graph("Sigmoid", gate))
        gain = self["conv.norm.weight"] / np.sqrt(self["conv.norm.running_var"] + BATCH_NORM_EPSILON)
        kernel = self["conv.depthwise_conv.weight"] * gain[:, None, None]
        bias = self["conv.norm.bias"] - gain * self["conv.norm.running_mean"]
        # onnxruntime has a fast depthwise convolution for images only.
        image = graph("Transpose", graph("Unsqueeze", gated, [0, 1]), perm=[0, 3, 1, 2])
        pads = [0, kernel.shape[2] // 2] * 2
        image = graph("Conv", image, kernel[:, :, None], bias, group=len(kernel), pads=pads)
        rows = graph("Squeeze", graph("Transpose", image, perm=[0, 2, 3, 1]), [0, 1])
        return graph.linear(self.swish(rows), self["conv.pointwise_conv2.weight"])
