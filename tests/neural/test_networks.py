import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import spkplug
from spkplug import Audio, ModelError, UnavailableError
from spkplug.arrays import unit
from spkplug_media.filterbank import log_mel
from spkplug_neural import networks
from spkplug_neural.downloads import SEGMENTATION, SPEAKER
from spkplug_neural.segmenter import without_sinc_layer

SCENE = Path(__file__).parents[2] / "examples" / "demo" / "scene.opus"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPKPLUG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "networks"


def test_missing_models_say_where_to_put_them():
    with pytest.raises(UnavailableError, match=rf"{SPEAKER.file_name}.*SPKPLUG_MODELS"):
        spkplug.run(SCENE, extractor="neural")


@pytest.mark.parametrize("load", [networks.load_segmenter, networks.load_embedder])
def test_a_damaged_model_is_named(tmp_path, load):
    (tmp_path / "broken.onnx").write_bytes(b"not a network")
    with pytest.raises(ModelError, match=r"broken\.onnx: damaged"):
        load(tmp_path / "broken.onnx", int8=True)


def test_onnxruntimes_telemetry_is_off_before_it_is_imported(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    script = """if True:
        import os, sys
        from spkplug_neural import networks
        def watch(event, arguments):
            if event == "import" and arguments[0] == "onnxruntime":
                print(os.environ["ORT_DISABLE_TELEMETRY"])
        sys.addaudithook(watch)
        networks.runtime_version()"""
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
    quantised = networks.Network(networks._quantised_campplus(model).SerializeToString())
    clips = log_mel(Audio(SCENE).samples())[100:2500].reshape(12, 200, 80)
    clips -= clips.mean(axis=1, keepdims=True)
    assert (unit(quantised(clips)) * unit(networks.Network(SPEAKER.path())(clips))).sum(axis=1).mean() > 0.96


@pytest.mark.parametrize("size", [4000, 19_999, 160_000])
def test_the_first_layer_by_fft_gives_the_original_networks_answers(neural_models, size):
    samples = Audio(SCENE).samples()[20_000:][:size]
    classes = networks.load_segmenter(SEGMENTATION.path(), int8=False)([samples])
    expected = np.exp(networks.Network(SEGMENTATION.path())(samples[None, None]))
    assert classes.shape == expected.shape
    assert np.abs(classes - expected).mean() < 0.005


def test_8_bits_are_cached_and_rebuilt_when_damaged(neural_models, cache):
    arguments = SEGMENTATION.path(), networks._quantised_segmenter, networks.segment_probe
    first = networks.segment_probe(networks._in_8_bits(*arguments))
    (stored,) = cache.iterdir()
    whole = stored.read_bytes()
    stored.write_bytes(whole[:-5000] + bytes(100) + whole[-4900:])
    assert np.array_equal(networks.segment_probe(networks._in_8_bits(*arguments)), first)
    assert stored.read_bytes() == whole


def test_the_speaker_network_agrees_with_the_shipped_answers(neural_models):
    assert networks._in_8_bits(SPEAKER.path(), networks._quantised_campplus, networks.embed_probe)


def test_float_is_used_where_8_bits_disagree_and_a_warning_says_so(neural_models, cache, monkeypatch, caplog):
    def spoil(model):
        bias = next(each for each in model.graph.initializer if tuple(each.dims) == (7,))
        bias.CopyFrom(onnx.numpy_helper.from_array(np.float32([0, 0, 0, 0, 0, 0, 99]), bias.name))
        return without_sinc_layer(model)

    monkeypatch.setattr(networks, "_quantised_segmenter", spoil)
    window, load = [Audio(SCENE).samples()[:160_000]], networks.load_segmenter.__wrapped__
    chosen, plain = (load(SEGMENTATION.path(), int8)(window) for int8 in (True, False))
    assert np.array_equal(chosen, plain) and not cache.exists()
    assert "runs in float" in caplog.text and "other answers" in caplog.text


def test_float_embeddings_of_short_clips_are_right_on_this_onnxruntime(neural_models):
    """Before 1.29, the unchanged graph gives a cosine of 0.97 for these clips, and 0.54 for 0.3 s."""
    with np.load(networks.ANSWERS) as answers:
        found = networks.embed_probe(networks.load_embedder(SPEAKER.path(), int8=False))
        assert (unit(found) * unit(answers["embed_probe"])).sum(axis=1).min() > 0.995
