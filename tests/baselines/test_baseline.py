import attrs
import numpy as np

from spkplug import Example
from spkplug.testing import make_example
from spkplug_baselines import Baseline


def test_untrained_it_is_the_extractors_decision():
    seen = make_example().observations
    assert Baseline().label(seen).labels.tolist() == seen.decision.tolist()


def test_training_mends_a_threshold_that_names_too_many_strangers():
    example = make_example(1000)
    skewed = example.observations.probabilities * np.exp([0, 0, 0, -3, 0])
    skewed /= skewed.sum(axis=1, keepdims=True)
    seen = attrs.evolve(example.observations, probabilities=skewed, decision=skewed.argmax(axis=1))
    trained = Baseline().fit([Example(seen, example.costs)])
    assert trained.weights["shifts"][0] >= 2
    assert (trained.label(seen).labels != example.truth).sum() < 0.8 * (seen.decision != example.truth).sum()
