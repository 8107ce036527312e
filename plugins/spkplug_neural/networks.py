"""Run the networks on onnxruntime, in 8 bits where this processor gives the same answers."""

import hashlib
import os
import platform
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug import Audio, Floats, ModelError, OutputError, atomic_write, cache_folder, log_mel, unit

DATA = Path(__file__).parent / "data"
RANGES = DATA / "ranges.npz"
REFINER = DATA / "refiner.onnx"
PROBE = DATA / "probe.opus"
# The lowest mean cosine between the two precisions' answers on the probe that counts as agreeing.
AGREEMENT = 0.95
# Raise this when the 8-bit graphs change, so that they are built again.
BUILD = 1

_loading = threading.Lock()


class Network:
    """Any number of threads may call it, and each call keeps to one core."""

    def __init__(self, source: Path | bytes) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read at import; the call below is for Windows.
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        settings.log_severity_level = 4
        settings.enable_mem_pattern = False  # It would keep a plan and a buffer for every clip length.
        self._session = onnxruntime.InferenceSession(source, settings, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: Floats) -> Floats:
        return self.outputs(*inputs)[0]

    def outputs(self, *inputs: Floats) -> list[Floats]:
        return list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))


@attrs.frozen
class Networks:
    segmentation: Network
    refiner: Network
    speaker: Network


def load_networks(segmentation: Path, speaker: Path, int8: bool) -> Networks:
    """Loaded once in a process."""
    with _loading:
        return _load(segmentation, speaker, int8)


@cache
def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def _load(segmentation: Path, speaker: Path, int8: bool) -> Networks:
    if not int8:
        return Networks(_original(segmentation), Network(REFINER), _original(speaker))
    return Networks(
        _fastest(segmentation, _quantised_segmentation, _segment_probe),
        Network(REFINER),
        _fastest(speaker, _quantised_speaker, _embed_probe),
    )


def _original(path: Path) -> Network:
    try:
        return Network(path)
    except Exception as error:  # onnxruntime's errors share no base class.
        raise ModelError(f"{path}: damaged, or not an ONNX network. Delete it or replace it.") from error


def _fastest(path: Path, quantise: Callable[[Any], Any], probe: Callable[[Network], Floats]) -> Network:
    """The 8-bit network, built and checked once for each machine; the original if anything is amiss."""
    key = f"{file_hash(path)} {file_hash(RANGES)} {BUILD} {platform.node()} {platform.machine()}"
    cached = cache_folder() / "networks" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.int8"
    with suppress(Exception):
        stored = cached.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return Network(stored[32:])
    original = _original(path)
    try:
        import onnx

        graph = quantise(onnx.load(path)).SerializeToString()
        network = Network(graph)
        agreement = np.mean((unit(probe(network)) * unit(probe(original))).sum(axis=-1))
    except Exception:
        return original
    if not agreement >= AGREEMENT:
        return original
    with suppress(OutputError), atomic_write(cached) as file:
        file.write(hashlib.sha256(graph).digest() + graph)
    return network


def _quantised_segmentation(model: Any) -> Any:
    from spkplug_neural.lstm_int8 import with_quantised_lstms

    return with_quantised_lstms(model)


def _quantised_speaker(model: Any) -> Any:
    from spkplug_neural.campplus import convolutions
    from spkplug_neural.campplus_int8 import quantised

    with np.load(RANGES) as ranges:
        return quantised(convolutions(model), ranges)


def _segment_probe(network: Network) -> Floats:
    return np.exp(network(Audio(PROBE).samples()[None, None]))


def _embed_probe(network: Network) -> Floats:
    clips = log_mel(Audio(PROBE).samples())[:300].reshape(2, 150, -1)
    return network(clips - clips.mean(axis=1, keepdims=True))
