"""Line 16 of Algorithm 1: learn a policy from the collected decisions.

Cost-sensitive classification is reduced to pairs. The cheapest label must outscore each other one,
and the pair weighs as many seconds as that mistake would cost. The logistic loss on such pairs
estimates the same weights as a softmax, so the scores are log-probabilities.
"""

from collections.abc import Sequence

import numpy as np

from spkplug import Example, Floats, Ints
from spkplug.arrays import sigmoid
from spkplug_searn.policy import Policy, block_of
from spkplug_searn.search import Search
from spkplug_searn.wabbit import logistic_weights

# Pairs that the policy already gets right are sampled at no less than this rate, and weigh more for it.
RAREST_SAMPLING = 0.03
MOST_PAIRS = 100_000
# A feature that hardly varies is not blown up to unit variance.
RIDGE = 1e-3


def learned_weights(
    start: Policy,
    searches: Sequence[Search],
    examples: Sequence[Example],
    penalty: float,
    rng: "np.random.Generator",
) -> dict[str, Floats]:
    """`penalty`, in seconds of speech, holds the weights near those of `start`."""
    per_label = {block_of(template) for template in start.templates if template.per_label}
    pairs = _sampled_pairs(searches, examples, rng)
    importances = np.concatenate([weights for *_, weights in pairs])
    blocks = {
        block: np.vstack(
            [
                _differences(search.features[block][rows], right, wrong, search, block in per_label)
                for search, (rows, right, wrong, _) in zip(searches, pairs, strict=True)
            ]
        )
        for block in sorted(searches[0].features, key=per_label.__contains__)
    }
    widths = [block.shape[1] for block in blocks.values()]
    previous = np.concatenate(
        [
            np.ravel(start.weights.get(name, np.zeros(width)))
            for name, width in zip(blocks, widths, strict=True)
        ]
    )
    features = np.hstack(list(blocks.values()))
    offsets = features @ previous.astype(np.float32)
    shared = sum(width for name, width in zip(blocks, widths, strict=True) if name not in per_label)
    whitening = _whitening(features[:, :shared], importances)
    features[:, :shared] = features[:, :shared] @ whitening
    change = logistic_weights(features, importances, offsets, penalty)
    change[:shared] = whitening @ change[:shared]
    parts = np.split((previous + change).astype(np.float32), np.cumsum(widths)[:-1])
    candidates = searches[0].observations.candidates
    return {
        name: part.reshape(candidates, -1) if name in per_label else part
        for name, part in zip(blocks, parts, strict=True)
    }


def _sampled_pairs(
    searches: Sequence[Search], examples: Sequence[Example], rng: "np.random.Generator"
) -> list[tuple[Ints, Ints, Ints, Floats]]:
    """For each recording: the pairs' segments, right labels, wrong labels and importances."""
    rates, regrets = [], []
    for search, example in zip(searches, examples, strict=True):
        regret = example.costs - example.costs.min(axis=1, keepdims=True)
        right_score = np.take_along_axis(search.scores, example.truth[:, None], axis=1)
        rates.append(np.clip(8 * sigmoid(search.scores - right_score), RAREST_SAMPLING, 1) * (regret > 0))
        regrets.append(regret)
    thinning = min(MOST_PAIRS / sum(rate.sum() for rate in rates), 1)
    pairs: list[tuple[Ints, Ints, Ints, Floats]] = []
    for rate, regret, example in zip(rates, regrets, examples, strict=True):
        rows, wrong = kept = np.nonzero(rng.random(rate.shape) < rate * thinning)
        pairs.append((rows, example.truth[rows], wrong, regret[kept] / (rate[kept] * thinning)))
    return pairs


def _differences(features: Floats, right: Ints, wrong: Ints, search: Search, per_label: bool) -> Floats:
    """[pairs, weights]: the right label's features minus the wrong one's."""
    rows = np.arange(len(features))
    features = np.broadcast_to(features, (len(rows), search.observations.candidates, features.shape[2]))
    if not per_label:
        return np.asarray(features[rows, right] - features[rows, wrong], np.float32)
    crossed = np.zeros(features.shape, np.float32)
    crossed[rows, right], crossed[rows, wrong] = features[rows, right], -features[rows, wrong]
    return crossed.reshape(len(rows), features.shape[1] * features.shape[2])


def _whitening(features: Floats, importances: Floats) -> Floats:
    """Decorrelates the features, so that the optimiser needs few passes."""
    moments = (features.T * importances) @ features / max(importances.sum(), 1e-9)
    variances, directions = np.linalg.eigh(moments)
    return np.asarray(directions / np.sqrt(np.maximum(variances, 0) + RIDGE) @ directions.T, np.float32)
