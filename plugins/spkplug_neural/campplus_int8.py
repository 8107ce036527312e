"""Rebuild CAM++ as an 8-bit graph with channels last.

A general quantiser converts to float and back around each of the 52 dense layers. Here the features
stay bytes throughout, which is what makes it fast.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from spkplug import Array, Floats
from spkplug_neural.campplus import Convolution

MICROSOFT = "com.microsoft"
# Seven bits: without VNNI, x86 adds pairs of products in 16 bits, and eight would saturate.
LARGEST_WEIGHT = 63
# For each dense block. The last has gates that open rarely, and clipping them changes an embedding badly.
HEADROOM = (1, 1, 2)
ONE, ZERO = np.float32(1), np.uint8(0)


@attrs.frozen(eq=False)
class Bytes:
    """A tensor whose real value is `step * (byte - zero) + base`, with a step and base for each channel."""

    name: str
    step: Floats
    base: Floats
    zero: int = 0

    def uniform(self) -> "Bytes":
        """With one step for all channels."""
        return attrs.evolve(self, step=np.full_like(self.step, self.step.max()))


def quantised(layers: Sequence[Convolution], ranges: Mapping[str, Floats]) -> ModelProto:
    """`ranges` has each channel's low, mean and high, [3, channels], by `<layer>.<source|input|output>`."""
    return _Builder(layers, ranges).model()


class _Builder:
    def __init__(self, layers: Sequence[Convolution], ranges: Mapping[str, Floats]) -> None:
        self.layers, self.ranges = layers, ranges
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def model(self) -> ModelProto:
        features = self.head()
        transits = [n for n, layer in enumerate(self.layers) if layer.before and len(layer.weight) > 128]
        producer = 12
        for transit, headroom in zip(transits, HEADROOM, strict=True):
            features = self.dense_block(features, producer, transit, headroom)
            producer = transit
        frames = self.convolve(features, producer, self.rectified(f"{producer}.output"))
        self.nodes.append(helper.make_node("Identity", [self.pooled(frames)], ["embedding"]))
        graph = helper.make_graph(
            self.nodes,
            "campplus",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["clips", "frames", 80])],
            [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["clips", 192])],
            self.constants,
        )
        versions = [helper.make_opsetid("", 13), helper.make_opsetid(MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def head(self) -> Bytes:
        """The residual 2-D convolutions, on [clips, frames, bands, channels]."""
        image = self.signed("0.input")
        filterbank = self.op("Unsqueeze", "x", np.array([3]))
        image = attrs.evolve(image, name=self.op("QuantizeLinear", filterbank, *_operands(image)[1:]))
        image = self.convolve(image, 0, self.rectified("1.input").uniform())
        for first, shortcut, after in [(1, 3, 4), (4, None, 6), (6, 8, 9), (9, None, 11)]:
            inner = self.convolve(image, first, self.rectified(f"{first + 1}.input").uniform())
            inner = self.convolve(inner, first + 1, self.signed(f"{first + 1}.output").uniform())
            if shortcut:
                image = self.convolve(image, shortcut, self.signed(f"{shortcut}.output").uniform())
            total = self.rectified(f"{after}.input").uniform()
            terms = (*_operands(inner), *_operands(image), *_operands(total)[1:])
            image = attrs.evolve(total, name=self.op("QLinearAdd", *terms, domain=MICROSOFT))
        image = self.convolve(image, 11, self.rectified("11.output"))
        flat = self.op("Reshape", self.op("Transpose", image.name, perm=[0, 1, 3, 2]), np.array([0, 0, 320]))
        return Bytes(flat, np.repeat(image.step, 10), np.zeros(320))

    def dense_block(self, previous: Bytes, producer: int, transit: int, headroom: float) -> Bytes:
        """Each layer reads all that came before it, and adds 32 channels."""
        width, measured = len(self.layers[producer].weight), self.signed(f"{transit}.source").step
        low, _, high = self.ranges[f"{transit}.source"][:, :width]
        stack = self.convolve(previous, producer, Bytes("", np.maximum(high - low, 1e-6) / 255, low))
        for number in range(producer + 1, transit, 4):
            hidden = self.convolve(stack, number, self.rectified(f"{number + 1}.input"))
            local = self.convolve(hidden, number + 1, self.signed(f"{number + 1}.output"))
            step, zero = (
                np.minimum(headroom * measured[len(stack.step) :][:32], local.step),
                np.uint8(local.zero),
            )
            gate = self.op("Mul", self.gate(hidden, number + 2), local.step / step)
            masked = self.op("Mul", self.op("DequantizeLinear", local.name, ONE, zero), gate)
            joined = self.op("Concat", stack.name, self.op("QuantizeLinear", masked, ONE, zero), axis=2)
            stack = Bytes(joined, np.r_[stack.step, step], np.r_[stack.base, -local.zero * step])
        return stack

    def gate(self, hidden: Bytes, number: int) -> str:
        """The context mask. CAM++ adds the clip's mean to that of each 2 s; short clips make them one."""
        finer = np.float32(0.5)
        mean = self.op(
            "QLinearGlobalAveragePool", hidden.name, ONE, ZERO, finer, ZERO, domain=MICROSOFT, channels_last=1
        )
        context = self.op("DequantizeLinear", mean, finer, ZERO)
        context = self.op("Relu", self.dense(context, self.layers[number], 2 * hidden.step))
        return self.op("Sigmoid", self.dense(context, self.layers[number + 1], np.ones(1)))

    def pooled(self, frames: Bytes) -> str:
        values = self.op("DequantizeLinear", frames.name, ONE, ZERO)
        mean = self.op("ReduceMean", values, axes=[1])
        centred = self.op("Sub", values, mean)
        count = self.op(
            "Cast", self.op("Gather", self.op("Shape", values), np.array(1)), to=TensorProto.FLOAT
        )
        squares = self.op("ReduceSum", self.op("Mul", centred, centred), np.array([1]))
        deviation = self.op("Sqrt", self.op("Div", squares, self.op("Sub", count, ONE)))
        statistics = self.op("Squeeze", self.op("Concat", mean, deviation, axis=2), np.array([1]))
        return self.dense(statistics, self.layers[-1], np.tile(frames.step, 2))

    def dense(self, name: str, layer: Convolution, input_step: Floats) -> str:
        weight = (layer.weight[:, :, 0] * input_step).T.astype(np.float32)
        return self.op("Add", self.op("MatMul", name, weight), layer.bias)

    def convolve(self, source: Bytes, number: int, target: Bytes) -> Bytes:
        """Steps and bases fold into the weights and biases, and clamping to a byte is the ReLU after."""
        layer = self.layers[number]
        name, step, base = source.name, source.step, source.base
        if layer.before:
            # relu(scale * x + shift) = scale * max(x, -shift / scale) + shift: one pass over bytes.
            scale, shift = layer.before
            step, base = np.where(scale * step == 0, 1e-20, scale * step), scale * base + shift
            knee = np.clip(np.rint(-base / step), 0, 255)
            name = self.op("Max", name, np.where(step > 0, knee, 0).astype(np.uint8))
            if (step < 0).any():
                name = self.op("Min", name, np.where(step < 0, knee, 255).astype(np.uint8))
        weight, strides, pads = layer.weight, layer.strides, layer.pads
        if weight.ndim == 4:
            weight, strides = weight.swapaxes(2, 3), strides[::-1]
        flat = weight.reshape(*weight.shape[:2], -1).astype(float)
        per_byte = flat * step[:, None]
        weight_step = np.maximum(np.abs(per_byte).max(axis=(1, 2)) / LARGEST_WEIGHT, 1e-6 * target.step)
        rounded = np.rint(per_byte / weight_step[:, None, None])
        # The bias makes up for the rounding, so that the mean output is exact.
        mean = self.ranges[f"{number}.input"][1]
        mean_byte = np.clip((mean - base) / step, -255, 255)
        bias = (layer.bias + flat.sum(axis=2) @ mean - target.base) / weight_step - rounded.sum(
            axis=2
        ) @ mean_byte
        output = self.op(
            "QLinearConv",
            *(name, ONE, np.uint8(source.zero)),
            rounded.reshape(weight.shape).astype(np.int8),
            (weight_step / target.step).astype(np.float32),
            np.int8(0),
            *(ONE, np.uint8(target.zero)),
            np.rint(bias).clip(-(2**30), 2**30).astype(np.int32),
            domain=MICROSOFT,
            channels_last=1,
            strides=strides,
            pads=pads,
            dilations=layer.dilations,
        )
        return attrs.evolve(target, name=output)

    def rectified(self, key: str) -> Bytes:
        high = self.ranges[key][2]
        high = np.maximum(high, high.max() * 1e-3)
        return Bytes("", high / 255, np.zeros_like(high))

    def signed(self, key: str) -> Bytes:
        reach = np.abs(self.ranges[key]).max(axis=0)
        reach = np.maximum(reach, reach.max() * 1e-3)
        return Bytes("", reach / 127, np.zeros_like(reach), 128)

    def op(self, kind: str, *inputs: "str | Array | np.generic", **settings: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
                value = self.constants[-1].name
            names.append(value)
        output = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **settings))
        return output


def _operands(tensor: Bytes) -> tuple[str, np.float32, np.uint8]:
    """For operators that take one step for all channels."""
    return tensor.name, np.float32(tensor.step[0]), np.uint8(tensor.zero)
