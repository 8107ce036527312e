"""Measure the range of each channel of CAM++, which the `neural` extractor quantises by.

    python examples/recipes/train_neural_ranges.py MATERIAL EPISODES OUT

MATERIAL and EPISODES are simulate.py's input and output. OUT gets ranges.npz, and probe.npz, which the
quantised networks are checked against. Both ship in plugins/spkplug_neural/data/.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx

import spkplug
from simulate import FRAME, loud_frames
from spkplug import SAMPLE_RATE, Floats
from spkplug_media.filterbank import log_mel
from spkplug_neural.campplus import convolutions
from spkplug_neural.downloads import SEGMENTATION, SPEAKER
from spkplug_neural.networks import ANSWERS, RANGES, embed_probe, segment_probe
from spkplug_neural.runtime import Network
from spkplug_neural.segmenter import without_sinc_layer

CLIPS_OF_EACH_KIND = 120
# A few clips' extremes are clipped, so that the steps are finer for the rest.
PERCENTILE = 99.3


def clips(material: Path, episodes: Path, rng: np.random.Generator) -> Iterator[Floats]:
    """Noisy speech, clean speech, and speech with dead silence in its pauses, whose range is widest."""
    voices = sorted(path for path in (material / "voices").rglob("*") if path.is_file())
    for folder in sorted(episodes.iterdir())[:CLIPS_OF_EACH_KIND]:
        turns = spkplug.read(folder / "episode.rttm").turns()
        start = int(turns[rng.integers(len(turns))][0] * SAMPLE_RATE)
        clean, other = (spkplug.Audio(voices[index]).samples() for index in rng.integers(len(voices), size=2))
        gate = np.repeat(np.convolve(loud_frames(other), np.ones(5), "same") > 0, FRAME)
        gated = other[: len(gate)] * gate
        for samples in (spkplug.Audio(folder / "episode.wav").samples()[start:], clean[8000:], gated[8000:]):
            yield np.resize(samples, int(rng.uniform(0.4, 2) * SAMPLE_RATE))


def save_answers(path: Path) -> None:
    segmentation = Network(without_sinc_layer(onnx.load(SEGMENTATION.path())).SerializeToString())
    np.savez(
        path, segment_probe=segment_probe(segmentation), embed_probe=embed_probe(Network(SPEAKER.path()))
    )


def main(material: Path, episodes: Path, out: Path) -> None:
    model = onnx.load(SPEAKER.path())
    wanted, mean_only = {}, set()
    for number, layer in enumerate(convolutions(model)):
        wanted[f"{number}.input"] = layer.input
        if layer.before:
            mean_only.add(f"{number}.input")
        if layer.weight.shape[2:] in [(3, 3), (1, 1), (3,)] or len(layer.weight) > 192:
            wanted[f"{number}.output"] = layer.output
        if layer.before and len(layer.weight) > 128:
            wanted[f"{number}.source"] = layer.source
    names = sorted(set(wanted.values()))
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    network, seen = Network(model.SerializeToString()), {name: [] for name in names}
    for samples in clips(material, episodes, np.random.default_rng(0)):
        features = log_mel(samples)
        for name, tensor in zip(
            names, network.outputs((features - features.mean(axis=0))[None])[1:], strict=True
        ):
            channels = tensor[0].reshape(tensor.shape[1], -1)
            seen[name].append([channels.min(axis=1), channels.mean(axis=1), channels.max(axis=1)])
    ranges = {}
    for key, name in wanted.items():
        low, mean, high = np.swapaxes(seen[name], 0, 1)
        summary = [np.percentile(low, 100 - PERCENTILE, 0), mean.mean(0), np.percentile(high, PERCENTILE, 0)]
        ranges[key] = np.array(summary, np.float32)
        if key in mean_only:
            ranges[key][::2] = 0  # Zeros take no room.
    out.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(out / RANGES.name, **ranges)
    save_answers(out / ANSWERS.name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
