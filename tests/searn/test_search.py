import math

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spkplug import UNDECIDED, Labeling, PluginError
from spkplug.arrays import softmax
from spkplug.testing import make_example
from spkplug_searn.policy import EVIDENCE, Policy, block_of
from spkplug_searn.search import Oracle, Search, refresh_steps
from spkplug_templates import GroupVotes, Neighbourhood, TurnTaking, VoiceLinks, VoiceSimilarity

TEMPLATES = (VoiceSimilarity(), GroupVotes(), VoiceLinks(k=3), TurnTaking(k=2), Neighbourhood())


def random_policy(observations, seed):
    rng = np.random.default_rng(seed)
    blank = Labeling(np.full(len(observations), UNDECIDED), np.zeros(len(observations)))
    weights = {EVIDENCE: rng.normal(size=observations.evidence.shape[2])}
    for template in TEMPLATES:
        width = template.features(observations, blank, np.array([0])).shape[2]
        weights[block_of(template)] = rng.normal(
            size=(observations.candidates, width) if template.per_label else width
        )
    return Policy(TEMPLATES, weights)


def naive_search(policy, observations, easy_first):
    """Equations 3 and 4 as written: score every open position again at every step."""
    count = len(observations)
    history = Labeling(np.full(count, UNDECIDED), np.zeros(count))
    for step in range(count):
        if step in refresh_steps(count):
            stale = Labeling(history.labels.copy(), history.confidences.copy())
        waiting = np.flatnonzero(history.labels == UNDECIDED)
        scores = observations.evidence[waiting] @ policy.weights[EVIDENCE]
        for template in policy.templates:
            features = template.features(observations, history if template.reach else stale, waiting)
            scores += (features * policy.weights[block_of(template)]).sum(axis=2)
        chances = softmax(scores)
        row = chances.max(axis=1).argmax() if easy_first else 0
        history.labels[waiting[row]], history.confidences[waiting[row]] = (
            chances[row].argmax(),
            chances[row].max(),
        )
    return history


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(1, 50), st.integers(0, 1000), st.booleans())
def test_search_equals_a_naive_one_with_the_same_refresh_schedule(count, seed, easy_first):
    observations = make_example(count, seed=seed).observations
    policy = random_policy(observations, seed)
    fast, naive = (
        Search(policy, observations).run(easy_first).history,
        naive_search(policy, observations, easy_first),
    )
    assert fast.labels.tolist() == naive.labels.tolist()
    assert fast.confidences == pytest.approx(naive.confidences, abs=1e-4)


@pytest.mark.parametrize("count", [1, 2, 100, 20_000, 10**6])
def test_whole_recording_templates_refresh_a_logarithmic_number_of_times(count):
    steps = refresh_steps(count)
    assert 0 in steps and max(steps) < count and len(steps) <= 2 * math.log2(count) + 1


def test_the_oracle_takes_positions_in_its_own_order():
    example, seen = make_example(12), []

    class Watching(TurnTaking):
        def features(self, observations, history, positions):
            seen.append(set(np.flatnonzero(history.labels != UNDECIDED).tolist()))
            return super().features(observations, history, positions)

    order = np.random.default_rng(0).permutation(12)
    oracle = Oracle(example.truth, np.ones(12, bool), order)
    search = Search(Policy([Watching()], {}), example.observations).run(True, oracle)
    assert search.history.labels.tolist() == example.truth.tolist()
    assert len(seen[-1]) > 6 and all(decided == set(order[: len(decided)].tolist()) for decided in seen)


@pytest.mark.parametrize(
    ("spoil", "message"), [(lambda f: f[:, :2], "shape"), (lambda f: f * np.nan, "finite")]
)
def test_a_faulty_template_is_named(spoil, message):
    @attrs.frozen(kw_only=True, slots=False)
    class Faulty(TurnTaking):
        name = "faulty"

        def features(self, *arguments):
            return spoil(super().features(*arguments))

    with pytest.raises(PluginError, match=f"template faulty.*{message}"):
        Search(Policy([Faulty()], {}), make_example(5).observations).run(True)
