"""Another embedding model, for which no scorers have been fitted."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

import spkplug
from spkplug import ModelError
from spkplug_neural import NeuralExtractor
from spkplug_neural.downloads import SPEAKER

DEMO = Path(__file__).parents[2] / "examples" / "demo"
PEOPLE = ["Nora Finch", "Oscar Bramble", "Iris Wexford"]


class Uncentred(NeuralExtractor):
    """Fewer dimensions, and all cosines near 1, as with plain x-vectors."""

    name = "uncentred"

    def embed(self, clips):
        embeddings = super().embed(clips)[:, :150]
        return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True) + 0.3


@pytest.fixture
def scene(tmp_path, neural_models):
    return shutil.copy(DEMO / "scene.opus", tmp_path)


def test_a_subclass_with_one_method_names_the_enrolled_and_no_stranger(scene):
    result = spkplug.run(scene, voices=DEMO / "voices", cast=PEOPLE[:2], extractor=Uncentred())
    assert [speaker.name for speaker in result.speakers] == [*PEOPLE[:2], None]


def test_an_onnx_file_with_another_dimension(scene, tmp_path):
    model = onnx.load(SPEAKER.path())
    model.graph.node.append(helper.make_node("Concat", [model.graph.output[0].name] * 2, ["twice"], axis=1))
    model.graph.output[0].CopyFrom(helper.make_empty_tensor_value_info("twice"))
    onnx.save(model, tmp_path / "twice.onnx")
    extractor = NeuralExtractor(embedding_model=str(tmp_path / "twice.onnx"))
    result = spkplug.run(scene, voices=DEMO / "voices", extractor=extractor)
    assert [speaker.name for speaker in result.speakers] == PEOPLE
    assert spkplug.analyze(scene, extractor).analysis.arrays["embeddings"].shape[1] == 384


@pytest.mark.parametrize(
    ("file", "cause"),
    [("absent.onnx", "no such file"), ("pyannote-segmentation-3.0.onnx", "does not take filterbanks")],
)
def test_a_file_that_is_no_embedding_model_is_named(scene, neural_models, file, cause):
    with pytest.raises(ModelError, match=rf"{file}: .*{cause}"):
        spkplug.analyze(scene, NeuralExtractor(embedding_model=str(neural_models / file)))


def test_only_what_changes_the_analysis_changes_its_key(neural_models):
    class SameName(NeuralExtractor):
        embed = Uncentred.embed

    key = NeuralExtractor().cache_key()
    assert NeuralExtractor(clustering_threshold=0.9, min_pause=2).cache_key() == key
    assert key not in (NeuralExtractor(speech_threshold=0.6).cache_key(), SameName().cache_key())
