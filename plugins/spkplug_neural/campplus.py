"""Read CAM++'s layers out of an ONNX file by the flow of data, never by the names of its nodes."""

from typing import TYPE_CHECKING

import attrs
import numpy as np

from spkplug import Floats

if TYPE_CHECKING:
    from onnx import ModelProto, NodeProto


@attrs.frozen(eq=False)
class Convolution:
    """`weight` is [outputs, inputs, *kernel]. A batch normalisation that follows is folded in.

    `before` is the scale and shift of a normalisation and ReLU that come first, and `source` is the
    tensor that they read. `input` and `output` name the convolution's own tensors.
    """

    weight: Floats
    bias: Floats
    strides: list[int]
    pads: list[int]
    dilations: list[int]
    before: tuple[Floats, Floats] | None
    source: str
    input: str
    output: str


def convolutions(model: "ModelProto") -> list[Convolution]:
    """In the order in which the network applies them."""
    from onnx import helper, numpy_helper

    nodes = model.graph.node
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    constants |= {node.output[0]: node.attribute[0].t for node in nodes if node.op_type == "Constant"}
    producers = {name: node for node in nodes for name in node.output}

    def behind(name: str, *kinds: str) -> str:
        while name in producers and producers[name].op_type in kinds:
            name = producers[name].input[0]
        return name

    def value(name: str) -> Floats:
        return numpy_helper.to_array(constants[behind(name, "Identity")])

    def attributes(node: "NodeProto") -> dict[str, list[int]]:
        return {each.name: helper.get_attribute_value(each) for each in node.attribute}

    def affine(norm: "NodeProto") -> tuple[Floats, Floats]:
        gain, shift, mean, variance = map(value, norm.input[1:])
        scale = gain / np.sqrt(variance + attributes(norm).get("epsilon", 1e-5))
        return scale, shift - mean * scale

    norms = [node for node in nodes if node.op_type == "BatchNormalization"]
    following = {behind(norm.input[0], "Squeeze"): norm for norm in norms}
    shared = {name for node in nodes if node.op_type == "Concat" for name in node.input}
    folded: set[str] = set()
    layers = []
    for node in (node for node in nodes if node.op_type == "Conv"):
        weight, output, settings = value(node.input[1]), node.output[0], attributes(node)
        bias = value(node.input[2]) if len(node.input) > 2 else np.zeros(len(weight), np.float32)
        if output in following and output not in shared:
            scale, shift = affine(following[output])
            weight, bias, output = (weight.T * scale).T, bias * scale + shift, following[output].output[0]
            folded.add(output)
        source, before = node.input[0], None
        norm = producers.get(behind(source, "Relu"))
        if norm and norm.op_type == "BatchNormalization" and norm.output[0] not in folded:
            source, before = norm.input[0], affine(norm)
        axes = weight.ndim - 2
        geometry = (
            settings.get(*each)
            for each in [("strides", [1] * axes), ("pads", [0, 0] * axes), ("dilations", [1] * axes)]
        )
        strides, pads, dilations = geometry
        layers.append(
            Convolution(weight, bias, strides, pads, dilations, before, source, node.input[0], output)
        )
    return layers
