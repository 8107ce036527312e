"""Load the networks, in 8 bits where this processor and this onnxruntime give the same answers."""

import hashlib
import logging
import platform
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from spkplug import Floats, ModelError, OutputError, cache_folder
from spkplug.arrays import unit
from spkplug.files import atomic_write
from spkplug_media.filterbank import log_mel
from spkplug_neural.runtime import Network, runtime_version
from spkplug_neural.segmenter import Segmenter, without_sinc_layer

log = logging.getLogger("spkplug")

DATA = Path(__file__).parent / "data"
RANGES = DATA / "ranges.npz"
# A clip, and what the networks answer to it in float.
PROBE, ANSWERS = DATA / "probe.opus", DATA / "probe.npz"
# The lowest mean cosine between the two precisions' answers that counts as agreeing.
AGREEMENT = 0.95
# Raise this when the 8-bit graphs change, so that they are built again.
BUILD = 3

# Hold it around the cached loaders, so that threads do not each build the same network.
loading = threading.Lock()


@cache
def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def load_segmenter(path: Path, int8: bool) -> Segmenter:
    fast = _in_8_bits(path, _quantised_segmenter, segment_probe) if int8 else None
    return Segmenter(fast or _in_float(path, without_sinc_layer))


@cache
def load_embedder(path: Path, int8: bool) -> Network:
    """Only CAM++ can be run in 8 bits."""
    fast = _in_8_bits(path, _quantised_campplus, embed_probe) if int8 else None
    return fast or _in_float(path, _averaging_real_frames)


def filterbanks(clips: Floats) -> Floats:
    """[clips, frames, 80]: Kaldi's log mel energies, less each clip's mean."""
    features = np.stack([log_mel(clip) for clip in clips])
    return np.asarray(features - features.mean(axis=1, keepdims=True))


def _in_float(path: Path, change: Callable[[Any], Any]) -> Network:
    try:
        return Network(_rebuilt(path, change))
    except Exception as error:  # The errors of onnx and onnxruntime share no base class.
        raise ModelError(f"{path}: damaged, or not this ONNX network. Delete it or replace it.") from error


def _in_8_bits(
    path: Path, quantise: Callable[[Any], Any], probe: Callable[[Network], Floats]
) -> Network | None:
    """Built and checked once for each machine. None, with a warning, if anything is amiss."""
    key = (file_hash(path), file_hash(RANGES), BUILD, runtime_version(), platform.node(), platform.machine())
    cached = cache_folder() / "networks" / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.int8"
    with suppress(Exception):
        stored = cached.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return Network(stored[32:], optimise=False)
    try:
        graph = _rebuilt(path, quantise)
        network = Network(graph, optimise=False)
        with np.load(ANSWERS) as answers:
            agreement = np.mean((unit(probe(network)) * unit(answers[probe.__name__])).sum(axis=-1))
        cause = None if agreement >= AGREEMENT else "it gives other answers on this processor"
    except Exception:
        cause = f"onnxruntime {runtime_version()} cannot run it"
    if cause:
        log.warning(
            f"{path.name} runs in float, which is slower, because in 8 bits {cause}. "
            "`--set extractor.int8=false` skips the attempt."
        )
        return None
    with suppress(OutputError), atomic_write(cached) as file:
        file.write(hashlib.sha256(graph).digest() + graph)
    return network


def _rebuilt(path: Path, change: Callable[[Any], Any]) -> bytes:
    import onnx

    return bytes(change(onnx.load(path)).SerializeToString())


def _averaging_real_frames(model: Any) -> Any:
    """Before 1.29, onnxruntime divides a window that overhangs the input by the whole kernel's size.

    Where there is no padding, not counting it means the same, and every version gets that right.
    """
    for node in model.graph.node:
        settings = {each.name: each for each in node.attribute}
        padded = "pads" in settings and any(settings["pads"].ints)
        if node.op_type == "AveragePool" and "count_include_pad" in settings and not padded:
            settings["count_include_pad"].i = 0
    return model


def _quantised_segmenter(model: Any) -> Any:
    from spkplug_neural.lstm_int8 import with_quantised_lstms

    return with_quantised_lstms(without_sinc_layer(model))


def _quantised_campplus(model: Any) -> Any:
    from spkplug_neural.campplus import convolutions
    from spkplug_neural.campplus_int8 import quantised

    with np.load(RANGES) as ranges:
        return quantised(convolutions(model), dict(ranges))


@cache
def probe_samples() -> Floats:
    from spkplug_media.decode import Audio

    return Audio(PROBE).samples()


def segment_probe(network: Network) -> Floats:
    return Segmenter(network)([probe_samples()])


def embed_probe(network: Network) -> Floats:
    clips = log_mel(probe_samples())[:300].reshape(2, 150, -1)
    return network(clips - clips.mean(axis=1, keepdims=True))
