import itertools
import subprocess
import sys

import attrs
import numpy as np
import pytest

from spkplug import Registry, UnavailableError
from spkplug.cli.main import main
from spkplug.testing import make_example
from spkplug_crf import CrfLabeler, loader, stand_ins

needs_pystruct = pytest.mark.skipif(
    not (loader.FOLDER / "__init__.py").exists(), reason="built without pystruct"
)


@pytest.mark.parametrize("nodes", [1, 2, 5])
def test_viterbi_finds_the_best_path(nodes):
    random = np.random.default_rng(nodes)
    for _ in range(10):
        unaries, pairwise = random.normal(size=(nodes, 3)), random.normal(size=(nodes - 1, 3, 3))
        paths = np.array(list(itertools.product(range(3), repeat=nodes)))
        totals = unaries[np.arange(nodes), paths].sum(axis=1)
        totals += pairwise[np.arange(nodes - 1), paths[:, :-1], paths[:, 1:]].sum(axis=1)
        assert stand_ins.viterbi(unaries, pairwise).tolist() == paths[totals.argmax()].tolist()


@needs_pystruct
def test_loss_augmented_inference_agrees_with_pystructs_exhaustive_search():
    random = np.random.default_rng(0)
    model = loader.pystruct("models").ChainCRF(3, 2)
    x, y, w = random.normal(size=(4, 2)), np.array([0, 2, 1, 1]), random.normal(size=15)
    expected = loader.pystruct("utils").exhaustive_loss_augmented_inference(model, x, y, w)
    assert model.loss_augmented_inference(x, y, w).tolist() == expected.tolist()


@needs_pystruct
def test_multiclass_joint_feature_adds_up_single_ones():
    model = loader.pystruct("models").MultiClassClf(2, 3)
    x, y = np.arange(8.0).reshape(4, 2), np.array([0, 2, 2, 1])
    assert model.batch_joint_feature(x, y).tolist() == [0, 1, 6, 7, 6, 8]


@needs_pystruct
def test_transitions_beat_the_extractors_decision():
    trained = CrfLabeler(penalties=(1.0,)).fit([make_example(500, seed=seed) for seed in range(2)])
    test = make_example(1000, seed=9)
    labels = trained.label(test.observations).labels
    assert (labels != test.truth).sum() < 0.85 * (test.observations.decision != test.truth).sum()
    pairwise = trained.weights["pairwise"]
    assert pairwise[:3].argmax(axis=1).tolist() == [0, 1, 2]


@needs_pystruct
def test_labels_are_pystructs_best_path():
    example = make_example(120)
    trained = CrfLabeler(penalties=(1.0,), passes=3).fit([example])
    observations = example.observations
    model = loader.pystruct("models").ChainCRF(*trained.weights["unary"].shape)
    w = np.r_[trained.weights["unary"].ravel(), trained.weights["pairwise"].ravel()]
    path = model.inference(observations.paper_vectors() * observations.durations[:, None], w)
    assert trained.label(observations).labels.tolist() == path.tolist()


@needs_pystruct
def test_learns_when_a_label_never_occurs():
    example = make_example(100)
    partial = attrs.evolve(example, costs=example.costs * (example.truth != 0)[:, None])
    assert len(CrfLabeler(passes=2).fit([partial]).label(example.observations).labels) == 100


@needs_pystruct
def test_stand_ins_stay_inside_pystruct():
    loader.pystruct("learners")
    assert not {"pystruct", "cvxopt", "sklearn.externals.joblib"} & set(sys.modules)
    assert "float" not in vars(np)


def test_a_build_without_pystruct_says_why(tmp_path, monkeypatch, capsys):
    (tmp_path / "MISSING").write_text("no matching distribution")
    monkeypatch.setattr(loader, "FOLDER", tmp_path)
    with pytest.raises(UnavailableError, match=r"needs pystruct.*no matching distribution"):
        CrfLabeler().prepare()
    monkeypatch.setattr(CrfLabeler, "__doc__", CrfLabeler.__doc__)
    assert main(["list"], Registry.load()) == 0
    assert "Unavailable: pystruct" in capsys.readouterr().out


@pytest.mark.parametrize(("option", "offline"), [("--offline", True), ("--no-index", True), ("-q", False)])
def test_the_build_uses_no_index_if_the_installer_must_not(monkeypatch, option, offline):
    monkeypatch.delenv("UV_OFFLINE", raising=False)
    build = "from spkplug_crf.build_hook import is_offline; print(is_offline())"
    installer = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {build!r}])"
    assert subprocess.check_output([sys.executable, "-c", installer, option], text=True) == f"{offline}\n"
