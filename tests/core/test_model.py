import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from spkplug import Model, ModelError, OutputError, model
from spkplug.files import atomic_write
from spkplug.testing import make_example

# Every later release must open this file, and label as it does here. Never rebuild it.
VERSION_1 = Path(__file__).with_name("model_v1.zip")


def rewritten(path, header=None, members=None):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        changes = {
            "model.json": json.dumps(json.loads(old.read("model.json")) | (header or {})),
            **(members or {}),
        }
        for name in old.namelist():
            new.writestr(name, changes.get(name, old.read(name)))
    return path


def test_a_version_1_model_opens_whole_and_labels_as_it_did():
    loaded = Model.load(VERSION_1)
    labeler = loaded.component
    assert (loaded.extractor.name, labeler.name, labeler.iterations) == ("gmm", "searn-easy-first", 2)
    assert [each.name for each in labeler.templates][-1] == "neighbourhood" and labeler.templates[-1].k == 2
    assert labeler.weights["names"] == ["Ada", "Ben", "Cy"]
    labeling = labeler.label(make_example(12, seed=5).observations)
    assert labeling.labels.tolist() == [3, 3, 2, 2, 2, 4, 2, 2, 1, 4, 3, 3]
    assert labeling.confidences.mean() == pytest.approx(0.6806, abs=1e-3)


def test_saving_again_gives_the_same_bytes(tmp_path):
    for name in "ab":
        Model.load(VERSION_1).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_any_truncation_or_flipped_byte_is_reported_or_harmless(tmp_path):
    whole, path = VERSION_1.read_bytes(), tmp_path / "model.zip"
    weights, refused = Model.load(VERSION_1).component.weights, 0
    for place in range(0, len(whole), 13):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            try:
                loaded = Model.load(path).component.weights
            except ModelError:
                refused += 1
            else:
                assert all(np.array_equal(loaded[key], weights[key]) for key in weights)
    assert refused > len(whole) // 13


def test_a_newer_format_says_so(tmp_path):
    with pytest.raises(ModelError, match="newer format"):
        Model.load(rewritten(tmp_path / "model.zip", {"version": 2}))


def test_a_missing_plugin_is_named(tmp_path):
    with pytest.raises(ModelError, match="'rhymes'"):
        Model.load(rewritten(tmp_path / "model.zip", {"templates": [{"name": "rhymes", "options": {}}]}))


def test_pickles_are_refused(tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([print], object))
    with pytest.raises(ModelError, match="damaged"):
        Model.load(rewritten(tmp_path / "model.zip", members={"evidence.npy": pickled.getvalue()}))


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(model, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(ModelError, match="limit"):
        Model.load(VERSION_1)


@pytest.mark.parametrize(("mishap", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, OutputError)])
def test_an_interrupted_write_leaves_the_old_file(tmp_path, mishap, seen):
    (tmp_path / "file").write_text("old")
    with pytest.raises(seen), atomic_write(tmp_path / "file") as file:
        file.write(b"half")
        raise mishap
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_model_refuses_features_that_it_was_not_trained_on(tmp_path, monkeypatch):
    old = Model.load(VERSION_1)
    monkeypatch.setattr(type(old.extractor), "evidence_names", ("pitch", "cosine"))
    old.save(tmp_path / "model.zip")
    assert Model.load(tmp_path / "model.zip").extractor == old.extractor
    for names, cause in [(("pitch", "energy"), "cosine, energy"), (("cosine", "pitch"), "their order")]:
        monkeypatch.setattr(type(old.extractor), "evidence_names", names)
        with pytest.raises(
            ModelError, match=rf"model\.zip: trained on other features.*{cause}.*spkplug train"
        ):
            Model.load(tmp_path / "model.zip")
