"""Load the networks, in 8 bits where this processor gives the same answers."""

import hashlib
import platform
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from spkplug import Floats, ModelError, OutputError, cache_folder
from spkplug.arrays import unit
from spkplug.files import atomic_write
from spkplug_media.decode import Audio
from spkplug_media.filterbank import log_mel
from spkplug_neural.runtime import Network
from spkplug_neural.segmenter import Segmenter, opened

DATA = Path(__file__).parent / "data"
RANGES = DATA / "ranges.npz"
REFINER = DATA / "refiner.onnx"
# A clip, and what the networks answer to it in float.
PROBE, ANSWERS = DATA / "probe.opus", DATA / "probe.npz"
DIMENSIONS = 192
# The lowest mean cosine between the two precisions' answers that counts as agreeing.
AGREEMENT = 0.95
# Raise this when the 8-bit graphs change, so that they are built again.
BUILD = 2

_loading = threading.Lock()


@attrs.frozen
class Networks:
    segmenter: Segmenter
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
    return Networks(load_segmenter(segmentation, int8), Network(REFINER), load_speaker(speaker, int8))


def load_segmenter(path: Path, int8: bool) -> Segmenter:
    fast = _in_8_bits(path, _quantised_segmentation, segment_probe) if int8 else None
    return Segmenter(fast or _in_float(path, lambda: _rebuilt(path, opened)))


def load_speaker(path: Path, int8: bool) -> Network:
    fast = _in_8_bits(path, _quantised_speaker, embed_probe) if int8 else None
    return fast or _in_float(path, lambda: path)


def _in_float(path: Path, source: Callable[[], Path | bytes]) -> Network:
    try:
        return Network(source())
    except Exception as error:  # The errors of onnx and onnxruntime share no base class.
        raise ModelError(f"{path}: damaged, or not this ONNX network. Delete it or replace it.") from error


def _in_8_bits(
    path: Path, quantise: Callable[[Any], Any], probe: Callable[[Network], Floats]
) -> Network | None:
    """Built and checked once for each machine. None if anything is amiss."""
    key = f"{file_hash(path)} {file_hash(RANGES)} {BUILD} {platform.node()} {platform.machine()}"
    cached = cache_folder() / "networks" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.int8"
    with suppress(Exception):
        stored = cached.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return Network(stored[32:], optimise=False)
    try:
        graph = _rebuilt(path, quantise)
        network = Network(graph, optimise=False)
        with np.load(ANSWERS) as answers:
            agreement = np.mean((unit(probe(network)) * unit(answers[probe.__name__])).sum(axis=-1))
    except Exception:
        return None
    if not agreement >= AGREEMENT:
        return None
    with suppress(OutputError), atomic_write(cached) as file:
        file.write(hashlib.sha256(graph).digest() + graph)
    return network


def _rebuilt(path: Path, change: Callable[[Any], Any]) -> bytes:
    import onnx

    return bytes(change(onnx.load(path)).SerializeToString())


def _quantised_segmentation(model: Any) -> Any:
    from spkplug_neural.lstm_int8 import with_quantised_lstms

    return with_quantised_lstms(opened(model))


def _quantised_speaker(model: Any) -> Any:
    from spkplug_neural.campplus import convolutions
    from spkplug_neural.campplus_int8 import quantised

    with np.load(RANGES) as ranges:
        return quantised(convolutions(model), dict(ranges))


@cache
def _probe() -> Floats:
    return Audio(PROBE).samples()


def segment_probe(network: Network) -> Floats:
    return Segmenter(network)([_probe()])[0]


def embed_probe(network: Network) -> Floats:
    clips = log_mel(_probe())[:300].reshape(2, 150, -1)
    return network(clips - clips.mean(axis=1, keepdims=True))
