import shutil

import numpy as np
import pytest

from parakeet_tiny import PIECES, REFERENCE
from spkplug import ModelError, UnavailableError
from spkplug.testing.speech import make_speech
from spkplug_parakeet import ParakeetTranscriber
from spkplug_parakeet.features import features
from spkplug_parakeet.graph import Graph, quantized
from spkplug_parakeet.installation import BUILT, CHECKPOINT, built_model, loaded
from spkplug_parakeet.model import Network


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def test_the_features_are_the_reference_implementations():
    assert np.allclose(features(make_speech())[::30], np.load(REFERENCE)["features"], atol=1e-3)


def test_the_encoder_is_the_reference_implementations_but_for_rounding(model):
    assert error(model.encode(make_speech()), np.load(REFERENCE)["encoded"]) < 0.06


def test_the_transducer_is_the_reference_implementations_but_for_rounding(model):
    reference, state, predictions = np.load(REFERENCE), np.zeros((1, 64), np.float32), []
    for token in len(PIECES), 1, 4, 7:
        prediction, state = model.predictor(np.array([token]), state)
        predictions.append(prediction[0])
    assert error(np.array(predictions), reference["predictions"]) < 0.03
    tokens, durations = model.joint(reference["predictions"] + reference["encoded"][:4])
    logits = reference["logits"][:, :-5]
    assert error(tokens, logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)) < 0.03
    assert error(durations, reference["logits"][:, -5:]) < 0.03


def test_no_pair_of_products_can_saturate_16_bits():
    integers, _ = quantized(np.random.default_rng(0).normal(0.5, 1, (64, 256)).astype(np.float32))
    assert 255 * np.abs(integers[0::2].astype(int) + integers[1::2]).max() < 2**15


def test_a_linear_layer_is_right_at_the_extremes_and_for_a_quiet_row(tmp_path):
    weight, rows = np.ones((256, 512), np.float32), np.float32([[900], [0.001], [0]]).repeat(512, axis=1)
    with (tmp_path / "weights").open("wb") as file:
        graph = Graph(file)
        graph.save(tmp_path / "one.onnx", [graph.linear(graph.input("x", 3, 512), weight)])
    assert np.allclose(Network(tmp_path / "one.onnx")(rows)[0], rows @ weight.T, rtol=0.01)


def test_a_model_that_mishears_the_known_clip_is_not_kept(checkpoint):
    with pytest.raises(ModelError, match="overshooting the flowers"):
        ParakeetTranscriber().prepare()
    assert not [path for path in CHECKPOINT.cached.parent.iterdir() if path.is_dir()]


def test_it_is_built_once_and_the_users_files_stay(unchecked, caplog):
    assert built_model() == built_model()
    assert len(caplog.records) == 1 and unchecked.exists()


def test_the_download_is_deleted_once_the_model_is_built(unchecked):
    CHECKPOINT.cached.parent.mkdir(parents=True)
    unchecked.rename(CHECKPOINT.cached)
    assert built_model().is_dir() and not CHECKPOINT.cached.exists()


def test_a_built_model_may_be_supplied(unchecked):
    supplied = shutil.move(built_model(), unchecked.with_name(BUILT))
    unchecked.unlink()
    assert built_model() == supplied


def test_a_checkpoint_that_is_cut_short_is_named(checkpoint):
    checkpoint.write_bytes(checkpoint.read_bytes()[:-5000])
    with pytest.raises(ModelError, match=r"safetensors .* is damaged"):
        built_model()


def test_another_kind_of_file_is_named(checkpoint):
    checkpoint.write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ModelError, match=r"safetensors .* is damaged"):
        built_model()


def test_a_damaged_model_is_named(unchecked):
    (built_model() / "encoder.onnx").write_bytes(b"damaged")
    with pytest.raises(ModelError, match=f"{BUILT}.*Delete the folder"):
        loaded(built_model())


def test_without_the_files_or_a_network_it_says_where_to_put_them(checkpoint):
    checkpoint.unlink()
    with pytest.raises(UnavailableError, match="SPKPLUG_MODELS"):
        built_model()
