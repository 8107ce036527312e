"""A labeler for spkplug: the likeliest path when speakers tend to keep the floor."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from spkplug import Example, Floats, Ints, Labeler, Labeling, Observations, hookimpl, option

BONUSES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)


@attrs.frozen(kw_only=True, slots=False)
class ViterbiLabeler(Labeler):
    """Viterbi decoding with a bonus for keeping the last label. Works for any cast."""

    name = "viterbi"

    bonus: float = option(1.0, "Log odds in favour of the last label, until `fit` finds better.")

    def label(self, observations: Observations) -> Labeling:
        labels = best_path(observations.probabilities, self.weights.get("bonus", self.bonus))
        return Labeling(labels, observations.probabilities[np.arange(len(labels)), labels])

    def fit(self, examples: Sequence[Example], seed: int = 0) -> Self:
        def seconds_wrong(bonus: float) -> float:
            paths = [best_path(each.observations.probabilities, bonus) for each in examples]
            return sum(
                float(each.costs[np.arange(len(path)), path].sum())
                for each, path in zip(examples, paths, strict=True)
            )

        return attrs.evolve(self, weights={"bonus": min(BONUSES, key=seconds_wrong)})


def best_path(probabilities: Floats, bonus: float) -> Ints:
    best = np.log(probabilities + 1e-6)
    stay = bonus * np.eye(best.shape[1])
    for segment in range(1, len(best)):
        best[segment] += (best[segment - 1] + stay).max(axis=1)
    labels: Ints = best.argmax(axis=1)
    for segment in reversed(range(len(best) - 1)):
        labels[segment] = (best[segment] + stay[labels[segment + 1]]).argmax()
    return labels


@hookimpl
def spkplug_labelers() -> list[type[Labeler]]:
    return [ViterbiLabeler]
