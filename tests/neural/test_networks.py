import subprocess
import sys
from pathlib import Path

import huggingface_hub
import numpy as np
import onnx
import pytest

import spkplug
from spkplug import Audio, ModelError, UnavailableError, log_mel, unit
from spkplug_neural import networks
from spkplug_neural.downloads import SEGMENTATION, SPEAKER

SCENE = Path(__file__).parents[2] / "examples" / "demo" / "scene.opus"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPKPLUG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "networks"


def test_a_model_is_downloaded_once_at_its_pinned_revision(tmp_path, monkeypatch):
    requests = []

    def download(repository, path, revision, **_):
        requests.append((repository, path, revision))
        (tmp_path / "fetched").write_bytes(b"weights")
        return tmp_path / "fetched"

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert [SEGMENTATION.path().read_bytes() for _ in range(2)] == [b"weights"] * 2
    assert requests == [
        (SEGMENTATION.repository, "onnx/model.onnx", "733a93b6473d019a773298e08cefa686894b1854")
    ]


def test_missing_models_say_where_to_put_them():
    assert huggingface_hub.constants.HF_HUB_OFFLINE
    with pytest.raises(UnavailableError, match=rf"{SPEAKER.file_name}.*SPKPLUG_MODELS"):
        spkplug.run(SCENE, extractor="neural")


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "broken.onnx").write_bytes(b"not a network")
    with pytest.raises(ModelError, match=r"broken\.onnx: damaged"):
        networks.load_networks(tmp_path / "broken.onnx", tmp_path / "broken.onnx", int8=True)


def test_onnxruntimes_telemetry_is_off_before_it_is_imported(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    script = """if True:
        import os, sys
        from spkplug_neural import networks
        def watch(event, arguments):
            if event == "import" and arguments[0] == "onnxruntime":
                print(os.environ["ORT_DISABLE_TELEMETRY"])
        sys.addaudithook(watch)
        networks.Network(networks.REFINER)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split()[0] == "1"


def test_the_8_bit_speaker_network_agrees_whatever_the_nodes_are_called(neural_models):
    model = onnx.load(SPEAKER.path())
    names = {"x": "x", "embedding": "embedding", "": ""}
    for tensor in model.graph.initializer:
        tensor.name = names.setdefault(tensor.name, f"n{len(names)}")
    for node in model.graph.node:
        node.name = ""
        for tensors in (node.input, node.output):
            tensors[:] = [names.setdefault(name, f"n{len(names)}") for name in tensors]
    quantised = networks.Network(networks._quantised_speaker(model).SerializeToString())
    clips = log_mel(Audio(SCENE).samples())[100:2500].reshape(12, 200, 80)
    clips -= clips.mean(axis=1, keepdims=True)
    assert (unit(quantised(clips)) * unit(networks.Network(SPEAKER.path())(clips))).sum(axis=1).mean() > 0.96


def test_8_bits_are_cached_and_rebuilt_when_damaged(neural_models, cache):
    arguments = SEGMENTATION.path(), networks._quantised_segmentation, networks._segment_probe
    first = networks._segment_probe(networks._fastest(*arguments))
    (stored,) = cache.iterdir()
    whole = stored.read_bytes()
    stored.write_bytes(whole[:-5000] + bytes(100) + whole[-4900:])
    assert np.array_equal(networks._segment_probe(networks._fastest(*arguments)), first)
    assert stored.read_bytes() == whole


def test_float_is_used_where_8_bits_disagree(neural_models, cache):
    def spoil(model):
        bias = next(each for each in model.graph.initializer if tuple(each.dims) == (7,))
        bias.CopyFrom(onnx.numpy_helper.from_array(np.float32([0, 0, 0, 0, 0, 0, 99]), bias.name))
        return model

    probe = networks._segment_probe
    chosen = networks._fastest(SEGMENTATION.path(), spoil, probe)
    assert np.array_equal(probe(chosen), probe(networks.Network(SEGMENTATION.path())))
    assert not cache.exists()
