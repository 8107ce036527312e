"""The segmentation network's first layer, by FFT.

As a convolution, its 40 pairs of band-pass filters take a third of the network's time, and 8 bits are too few
for a waveform. Each pair is one narrow complex filter, so an inverse FFT of its own band alone gives its
strided output.
"""

from typing import TYPE_CHECKING

import numpy as np

from spkplug import Floats
from spkplug_media.filterbank import frames

if TYPE_CHECKING:
    from onnx import ModelProto

PAIRS, TAPS, STRIDE, POOL = 40, 251, 10, 3
# For each block of samples: the bins that a filter keeps, and the outputs that no wrap-around spoils.
BINS, OUTPUTS = 1024, 999


class SincLayer:
    """`filters` [2 * PAIRS, TAPS] read the waveform with this `gain` and `shift`, once it is standardised."""

    def __init__(self, filters: Floats, gain: Floats, shift: Floats) -> None:
        size = BINS * STRIDE
        responses = np.fft.ifft(filters[:PAIRS] + 1j * filters[PAIRS:], size).T
        lowest = np.abs(responses).argmax(axis=0) - BINS // 2
        # Striding folds the spectrum, so each bin takes the place of its remainder.
        self._bins = (lowest + (np.arange(BINS)[:, None] - lowest) % BINS) % size
        kept = np.take_along_axis(responses, self._bins, axis=0)
        self._responses = (kept * np.sqrt(size * BINS)).astype(np.complex64)
        self._gain, self._shift = gain, shift

    def __call__(self, samples: Floats) -> Floats:
        """[steps, 2 * PAIRS]: each filter's pooled magnitude."""
        steps = (len(samples) - TAPS) // STRIDE + 1
        samples = (samples - samples.mean()) * (self._gain / np.sqrt(samples.var() + 1e-5)) + self._shift
        blocks = frames(np.pad(samples, (0, BINS * STRIDE)), BINS * STRIDE, OUTPUTS * STRIDE)
        spectra = np.fft.fft(blocks[: -(-steps // OUTPUTS)].astype(np.complex64), norm="ortho")
        pooled = np.empty((len(spectra), OUTPUTS // POOL, 2 * PAIRS), np.float32)
        # One block at a time stays in the processor's cache.
        for spectrum, part in zip(spectra, pooled, strict=True):
            outputs = np.fft.ifft(spectrum.take(self._bins) * self._responses, axis=0, norm="ortho")
            sizes = np.abs(outputs[:OUTPUTS].view(np.float32))
            np.maximum(np.maximum(sizes[0::POOL], sizes[1::POOL]), sizes[2::POOL], out=part)
        return pooled.reshape(-1, 2 * PAIRS)[: steps // POOL]


def detached_sinc_layer(model: "ModelProto") -> dict[str, Floats]:
    """The arguments of `SincLayer`. `model` is changed in place, to read that layer's output."""
    from onnx import helper, numpy_helper

    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    filters = next(each for each in tensors.values() if tuple(each.dims) == (2 * PAIRS, 1, TAPS))
    gain, shift = (numpy_helper.to_array(tensors[name]) for name in graph.node[0].input[1:])
    last = next(number for number, node in enumerate(graph.node) if node.op_type == "MaxPool")
    norm, convolution = graph.node[last + 1], next(node for node in graph.node if node.op_type == "Conv")
    for name, axis in [(norm.input[1], 0), (norm.input[2], 0), (convolution.input[1], 1)]:
        # A complex number's two parts lie side by side, so the channels must too.
        values = numpy_helper.to_array(tensors[name]).take(
            np.arange(2 * PAIRS).reshape(2, -1).T.ravel(), axis
        )
        tensors[name].CopyFrom(numpy_helper.from_array(values, name))
    graph.node[last].CopyFrom(helper.make_node("Transpose", ["pooled"], norm.input[:1], perm=[0, 2, 1]))
    del graph.node[:last], graph.value_info[:]
    graph.input[0].CopyFrom(
        helper.make_tensor_value_info("pooled", filters.data_type, [None, None, 2 * PAIRS])
    )
    return {"filters": numpy_helper.to_array(filters)[:, 0], "gain": gain, "shift": shift}
