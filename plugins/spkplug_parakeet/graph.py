"""Write an ONNX graph whose weights go to disk as they come, with 8-bit linear layers."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import helper, numpy_helper

from spkplug import Array, Floats

# onnxruntime maps weights into memory if they start at a multiple of this. Smaller ones stay in the graph.
ALIGNMENT = 1 << 16
CONTRIBUTED = "com.microsoft"

# The name of a value in the graph, or a constant. An empty name leaves an optional input out.
Operand = str | Array | np.generic | Sequence[int]


def quantized(weight: Floats) -> tuple[Array, Floats]:
    """From [outputs, inputs]: int8 [inputs, outputs], and a scale for each output.

    Without VNNI, an x86 CPU adds each two neighbouring products in 16 bits, and saturation there ruins
    the model. So the scale also keeps each such pair of weights within 128, as 255 * 128 just fits.
    """
    pairs = np.abs(weight[:, 0::2] + weight[:, 1::2]).max(axis=1)
    scale = np.maximum(np.abs(weight).max(axis=1), pairs).clip(1e-12) / 127
    return np.rint(weight / scale[:, None]).astype(np.int8).T, scale


class Graph:
    """Calling it adds a node, and gives the name of its output. Graphs may share the file `weights`."""

    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def __call__(self, operator: str, *inputs: Operand, **attributes: Any) -> str:
        return self._node(operator, inputs, 1, **attributes)[0]

    def input(self, name: str, *shape: int | str, kind: int = onnx.TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def split(self, value: str, parts: int, axis: int) -> list[str]:
        return self._node("Split", [value], parts, axis=axis, num_outputs=parts)

    def linear(self, rows: str, weight: Floats, bias: Floats | None = None) -> str:
        """`rows @ weight.T + bias`, in 8 bits.

        onnxruntime quantizes all rows with one scale. Each is first divided by its own peak, so that
        one loud frame does not cost the others their precision.
        """
        lowest, highest = self("ReduceMin", rows, [1]), self("ReduceMax", rows, [1])
        peak = self("Max", self("Neg", lowest), highest, np.float32(1e-6))
        even = self("Mul", rows, self("Reciprocal", peak))
        integers, scale = quantized(weight.reshape(len(weight), -1))
        product = self("Mul", self("DynamicQuantizeMatMul", even, integers, scale, domain=CONTRIBUTED), peak)
        return product if bias is None else self("Add", product, bias)

    def save(self, path: Path, outputs: Sequence[str]) -> None:
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(CONTRIBUTED, 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())

    def _node(self, operator: str, inputs: Sequence[Operand], count: int, **attributes: Any) -> list[str]:
        names = [each if isinstance(each, str) else self._constant(np.asarray(each)) for each in inputs]
        outputs = [f"{operator}{len(self._nodes)}_{number}" for number in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        if array.nbytes < ALIGNMENT:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        offset = self._weights.seek(-self._weights.tell() % ALIGNMENT, os.SEEK_CUR)
        self._weights.write(array.tobytes())
        place = {"location": Path(self._weights.name).name, "offset": offset, "length": array.nbytes}
        tensor = onnx.TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
            external_data=[onnx.StringStringEntryProto(key=k, value=str(v)) for k, v in place.items()],
        )
        self._constants.append(tensor)
        return name
