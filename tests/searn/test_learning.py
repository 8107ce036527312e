import attrs
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from vowpalwabbit import Workspace

from spkplug import Example, ModelError
from spkplug.arrays import sigmoid
from spkplug.testing import make_example
from spkplug_searn import EasyFirst, LeftToRight, labelers
from spkplug_searn.wabbit import example_lines, logistic_weights
from spkplug_templates import LastLabels, TurnTaking, VoiceSimilarity

TEMPLATES = (VoiceSimilarity(), TurnTaking())


def error(example, labels):
    return example.costs[np.arange(len(labels)), labels].sum() / example.observations.durations.sum()


def test_the_weights_read_out_are_the_optimum():
    rng = np.random.default_rng(0)
    features, importances = (
        rng.normal(0.3, 1, (500, 20)) * (rng.random((500, 20)) < 0.5),
        rng.uniform(0.2, 2, 500),
    )
    features[:, 7] = 0
    signs = np.resize([1, -1], 500)
    exact = LogisticRegression(C=0.1, fit_intercept=False, tol=1e-8).fit(
        features * signs[:, None], signs, importances
    )
    assert logistic_weights(features, importances, np.zeros(500), 10) == pytest.approx(
        exact.coef_[0], abs=0.02
    )
    offsets = rng.normal(size=500)
    weights = logistic_weights(features, importances, offsets, 10)
    assert importances * sigmoid(-offsets - features @ weights) @ features == pytest.approx(
        10 * weights, abs=0.5
    )


def test_the_read_out_gives_vowpal_wabbits_own_predictions():
    features = np.random.default_rng(0).normal(0.5, 1, (30, 9)).round(2)
    lines = example_lines(features, np.ones(30), np.zeros(30)).splitlines()
    learner = Workspace("--quiet --noconstant --loss_function logistic -b 4")
    for line in lines:
        learner.learn(line)
    weights = [learner.get_weight(number) for number in range(9)]
    assert features @ weights == pytest.approx([learner.predict(line) for line in lines], abs=1e-4)


@pytest.mark.parametrize("cls", [EasyFirst, LeftToRight])
def test_history_halves_the_error_on_an_unseen_cast(cls):
    trained = cls(templates=TEMPLATES, iterations=3, beta_step=0.5).fit(
        [make_example(300, seed=s) for s in (1, 2)]
    )
    unseen = make_example(400, names=("Dee", "Eve", "Flo", "Gus", "Hal"), seed=3)
    labeling = trained.label(unseen.observations)
    assert error(unseen, labeling.labels) < error(unseen, unseen.observations.decision) / 2


def test_confidence_is_the_share_of_speech_that_is_right():
    training = [make_example(400, seed=seed, noise=3) for seed in (1, 2)]
    trained = EasyFirst(templates=TEMPLATES[1:], iterations=3, beta_step=0.5).fit(training)
    unseen = make_example(1500, seed=3, noise=3)
    labeling, seen = trained.label(unseen.observations), unseen.observations
    speech = (labeling.labels != seen.non_speech) & (unseen.truth != seen.non_speech)
    for sure in (True, False):
        chosen = speech & ((labeling.confidences > np.median(labeling.confidences)) == sure)
        right, seconds = (labeling.labels == unseen.truth)[chosen], seen.durations[chosen]
        claimed = np.average(labeling.confidences[chosen], weights=seconds)
        assert claimed == pytest.approx(np.average(right, weights=seconds), abs=0.08)


def test_the_policys_share_rises_from_zero_by_a_tenth(monkeypatch):
    shares = []

    def watching(truth, takes_over, order, make=labelers.Oracle):
        shares.append(1 - takes_over.mean())
        return make(truth, takes_over, order)

    monkeypatch.setattr(labelers, "Oracle", watching)
    EasyFirst().fit([make_example(600)])
    assert shares == pytest.approx(np.arange(11) / 10, abs=0.06)
    assert (shares[0], shares[-1]) == (0, 1)


def test_long_segments_outweigh_many_short_ones():
    seen = make_example(300).observations
    evidence = np.zeros((300, seen.candidates, 1), np.float32)
    evidence[:, 0] = 1
    costs = np.full((300, seen.candidates), 0.1)
    costs[:, 1] = 0
    costs[:30] = 20
    costs[:30, 0] = 0
    alike = attrs.evolve(seen, evidence=evidence)
    assert (LeftToRight(iterations=1).fit([Example(alike, costs)]).label(alike).labels == 0).all()


def test_training_further_stays_near_the_model_and_takes_a_new_template():
    first = EasyFirst(templates=TEMPLATES[:1], iterations=2).fit([make_example(400)])
    second = attrs.evolve(first, templates=TEMPLATES).fit([make_example(30, seed=1)])
    old, new = first.weights["evidence"], second.weights["evidence"]
    assert 0 < np.linalg.norm(new - old) < 0.2 * np.linalg.norm(old)
    assert second.weights["template.turn-taking"].any()


def test_the_papers_templates_refuse_another_cast():
    trained = LeftToRight(templates=(LastLabels(),), iterations=1).fit([make_example(60)])
    with pytest.raises(ModelError, match="one cast: Ada, Ben, Cy"):
        trained.label(make_example(10, names=("Ada", "Ben", "Dee")).observations)
