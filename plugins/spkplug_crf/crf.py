"""The SEARN paper's chain CRF (its equation 2), trained and decoded by pystruct."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import attrs
import numpy as np

from spkplug import Array, Example, Floats, Ints, Observations, option
from spkplug.spans import true_runs
from spkplug_baselines.one_cast import OneCastLabeler
from spkplug_crf.loader import pystruct, require_pystruct

# Frank-Wolfe steps once a chain: shorter chains converge in fewer passes, and lose more transitions.
CHAIN_SEGMENTS = 32


@attrs.frozen(kw_only=True, slots=False)
class CrfLabeler(OneCastLabeler):
    """pystruct's chain CRF over consecutive segments. Learns one cast."""

    name = "crf"

    passes: int = option(12, "Passes of Frank-Wolfe over the data.", validator=attrs.validators.ge(1))

    def prepare(self) -> None:
        require_pystruct()

    def learn(self, examples: Sequence[Example], penalty: float, seed: int) -> dict[str, Any]:
        features, costs = zip(*(chain for example in examples for chain in _chains(example)), strict=True)
        states, width = costs[0].shape[1], features[0].shape[1]
        learner = pystruct("learners").FrankWolfeSSVM(
            _cost_sensitive_chain()(states, width),
            C=penalty,
            max_iter=self.passes,
            check_dual_every=self.passes,
            random_state=seed,
        )
        # pystruct's own initialisation fails unless every label occurs.
        learner.fit(features, costs, initialize=False)
        unary, pairwise = np.split(learner.w, [states * width])
        return {"unary": unary.reshape(states, width), "pairwise": pairwise.reshape(states, states)}

    def scores(self, observations: Observations) -> Floats:
        """Each label's score between its neighbours on the best path, so the highest are that path."""
        unary, pairwise = self.weights["unary"], self.weights["pairwise"]
        features = _features(observations)
        model = pystruct("models").ChainCRF(*unary.shape)
        path = model.inference(features, np.concatenate([unary.ravel(), pairwise.ravel()]))
        scores: Floats = features @ unary.T
        scores[1:] += pairwise[path[:-1]]
        scores[:-1] += pairwise.T[path[1:]]
        return scores


def _features(observations: Observations) -> Floats:
    """Scaled by duration like the costs, so that a short segment leans more on its neighbours."""
    return observations.paper_vectors() * observations.durations[:, None]


def _chains(example: Example) -> Iterator[tuple[Floats, Floats]]:
    """Features and costs of short runs of labelled segments; the true label costs nothing."""
    features = _features(example.observations)
    costs = example.costs - example.costs.min(axis=1, keepdims=True)
    for first, end in true_runs(example.known).tolist():
        for start in range(first, end, CHAIN_SEGMENTS):
            run = slice(start, min(start + CHAIN_SEGMENTS, end))
            yield features[run], costs[run]


@cache
def _cost_sensitive_chain() -> Any:
    class CostSensitiveChain(pystruct("models").ChainCRF):  # type: ignore[misc]
        """Takes costs [segments, candidates] in place of true labels, so the loss is seconds of error."""

        def joint_feature(self, x: Floats, y: Array) -> Any:
            return super().joint_feature(x, y.argmin(axis=1) if y.ndim == 2 else y)

        def loss(self, y: Floats, y_hat: Ints) -> float:
            return float(y[np.arange(len(y)), y_hat].sum())

        def loss_augment_unaries(self, unary_potentials: Floats, y: Floats) -> None:
            unary_potentials += y

    return CostSensitiveChain
