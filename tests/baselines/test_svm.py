import attrs
import numpy as np
import pytest

from spkplug import Example, ModelError
from spkplug.testing import make_example
from spkplug_baselines.svm import SvmLabeler


@pytest.fixture(scope="module")
def trained():
    return SvmLabeler().fit([make_example(600, seed=seed) for seed in range(2)])


def test_undoes_a_bias_of_the_extractor():
    example = make_example(400, noise=0.3)
    swapped = Example(example.observations, example.costs[:, [1, 0, 2, 3, 4]])
    labels = SvmLabeler().fit([swapped]).label(example.observations).labels
    assert (labels == swapped.truth).mean() > 0.95


def test_confidences_are_calibrated(trained):
    test = make_example(3000, seed=7)
    labeling = trained.label(test.observations)
    right = labeling.labels == test.truth
    assert labeling.confidences.mean() == pytest.approx(right.mean(), abs=0.06)
    assert right[labeling.confidences > 0.9].mean() > 0.9


def test_untrained_says_how_to_train():
    with pytest.raises(ModelError, match=r"spkplug train .*--labeler svm"):
        SvmLabeler().label(make_example(5).observations)


def test_refuses_a_voice_that_it_never_saw(trained):
    with pytest.raises(ModelError, match=r"\(Ada, Ben, Cy\), without Dee"):
        trained.label(make_example(5, names=("Ada", "Dee")).observations)


def test_matches_the_cast_by_name_not_by_position(trained):
    test = make_example(200, names=("cy", "ADA"), seed=3, noise=0.3)
    assert (trained.label(test.observations).labels == test.truth).mean() > 0.95


@pytest.mark.parametrize("labels", [[2], [0, 4]])
def test_learns_from_one_or_two_labels(labels):
    example = make_example(200, noise=0.3)
    kept = np.isin(example.truth, labels)
    model = SvmLabeler().fit([attrs.evolve(example, costs=example.costs * kept[:, None])])
    assert (model.label(example.observations).labels == example.truth)[kept].mean() > 0.95


def test_needs_a_labelled_segment():
    example = make_example(10)
    with pytest.raises(ModelError, match="no labelled segment"):
        SvmLabeler().fit([attrs.evolve(example, costs=0 * example.costs)])
