"""The SEARN paper's baseline: no structure at all."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from spkplug import Example, Ints, Labeler, Labeling, Observations

SHIFTS = np.array(sorted(np.linspace(-4, 4, 17), key=abs))


class Baseline(Labeler):
    """The extractor's own decision for each segment. Training tunes its two thresholds."""

    name = "baseline"
    role = "fallback"

    def label(self, observations: Observations) -> Labeling:
        labels = _decisions(observations, *self.weights.get("shifts", (0, 0)))
        return Labeling(labels, observations.probabilities[np.arange(len(labels)), labels])

    def fit(self, examples: Sequence[Example], seed: int = 0) -> Self:
        def cost(shifts: tuple[float, float]) -> float:
            chosen = ((each.costs, _decisions(each.observations, *shifts)) for each in examples)
            return float(sum(costs[np.arange(len(labels)), labels].sum() for costs, labels in chosen))

        grid = [(stranger, silence) for stranger in SHIFTS.tolist() for silence in SHIFTS.tolist()]
        return attrs.evolve(self, weights={"shifts": list(min(grid, key=cost))})


def _decisions(observations: Observations, stranger: float, silence: float) -> Ints:
    """The shifts, in nats, favour "someone else" and "not speech". With none, nothing changes."""
    if not stranger and not silence:
        return observations.decision.copy()
    shifts = np.r_[np.zeros(observations.other), stranger, silence]
    return np.asarray((observations.probabilities * np.exp(shifts)).argmax(axis=1))
