"""The SEARN paper's unstructured classifier."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spkplug import Example, Floats, Observations
from spkplug_baselines.one_cast import OneCastLabeler

UNSEEN_SCORE = -1e3


class SvmLabeler(OneCastLabeler):
    """A linear SVM on each segment's observation vector alone. Learns one cast."""

    name = "svm"

    def learn(self, examples: Sequence[Example], penalty: float, seed: int) -> dict[str, Any]:
        from sklearn.svm import LinearSVC

        vectors = np.vstack([each.observations.paper_vectors()[each.known] for each in examples])
        costs = np.vstack([each.costs[each.known] for each in examples])
        truth = costs.argmin(axis=1)
        seen = np.unique(truth)
        slopes = np.zeros((costs.shape[1], vectors.shape[1]))
        intercepts = np.full(costs.shape[1], UNSEEN_SCORE)
        intercepts[seen] = 0
        if len(seen) > 1:
            svm = LinearSVC(C=penalty, dual=False, random_state=seed)
            svm.fit(vectors, truth, sample_weight=np.ptp(costs, axis=1))
            # With two classes scikit-learn keeps one row, which scores the second against the first.
            rows = seen[-len(svm.coef_) :]
            slopes[rows], intercepts[rows] = svm.coef_, svm.intercept_
        return {"slopes": slopes, "intercepts": intercepts}

    def scores(self, observations: Observations) -> Floats:
        scores: Floats = observations.paper_vectors() @ self.weights["slopes"].T + self.weights["intercepts"]
        return scores
