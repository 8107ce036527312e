"""A base for labelers that keep weights for each character, as the SEARN paper's SVM and CRF do."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import attrs
import numpy as np

from spkplug import Example, Floats, Ints, Labeler, Labeling, ModelError, Observations, name_key, option
from spkplug.arrays import softmax

# Cross-validation holds out runs of segments, since neighbours are not independent.
HELD_OUT_RUN = 64
TEMPERATURES = np.geomspace(0.02, 20, 31)


@attrs.frozen(kw_only=True, slots=False)
class OneCastLabeler(Labeler):
    """Override `learn` and `scores`. Both see the candidates of the training cast, in one order.

    This class refuses other casts, chooses the penalty C by cross-validation, and calibrates.
    """

    needs_training = True

    penalties: tuple[float, ...] = option(
        (0.03, 0.3, 3.0),
        "The values of C that cross-validation chooses from.",
        validator=attrs.validators.deep_iterable(attrs.validators.gt(0), attrs.validators.min_len(1)),
    )

    @abstractmethod
    def learn(self, examples: Sequence[Example], penalty: float, seed: int) -> dict[str, Any]:
        """Weights, from the segments that are `known`. There is at least one."""

    @abstractmethod
    def scores(self, observations: Observations) -> Floats:
        """[segments, candidates] under `self.weights`; the highest is the label. Never called empty."""

    def fit(self, examples: Sequence[Example], seed: int = 0) -> Self:
        examples = [example for example in examples if example.known.any()]
        if not examples:
            raise ModelError(f"The labeler {self.name} has no labelled segment to learn from.")
        names = tuple(dict.fromkeys(name for example in examples for name in example.observations.names))
        examples = [_example_for(names, example) for example in examples]
        costs = np.vstack([example.costs for example in examples])
        trials = {penalty: self._held_out_scores(examples, penalty, seed) for penalty in self.penalties}
        rows = np.arange(len(costs))
        penalty = min(trials, key=lambda each: costs[rows, trials[each].argmax(axis=1)].sum())
        chosen = {
            "names": list(names),
            "penalty": penalty,
            "temperature": _temperature(trials[penalty], costs),
        }
        return attrs.evolve(self, weights=self.learn(examples, penalty, seed) | chosen)

    def label(self, observations: Observations) -> Labeling:
        if not self.weights:
            raise ModelError(
                f"The labeler {self.name} learns one cast. Make a model with `spkplug train CORPUS "
                f"--voices DIR --labeler {self.name} -o MODEL`, then pass `--model MODEL`."
            )
        names = tuple(self.weights["names"])
        columns = _columns(names, observations)
        if not len(observations):
            return Labeling(np.zeros(0, int), np.zeros(0))
        scores = self.scores(_observations_for(names, observations))[:, columns]
        return Labeling(scores.argmax(axis=1), softmax(scores / self.weights["temperature"]).max(axis=1))

    def _held_out_scores(self, examples: Sequence[Example], penalty: float, seed: int) -> Floats:
        """Each segment's scores under weights learned from the other half of the segments."""
        costs = np.vstack([example.costs for example in examples])
        known = np.concatenate([example.known for example in examples])
        half = np.cumsum(known) // min(HELD_OUT_RUN, known.sum() // 2 + 1) % 2
        ends = np.cumsum([len(example.costs) for example in examples])[:-1]
        scores = np.zeros(costs.shape)
        for held_out in (half == 0, half == 1):
            if known[~held_out].any():
                kept = np.split(costs * ~held_out[:, None], ends)
                rest = [Example(each.observations, part) for each, part in zip(examples, kept, strict=True)]
                trained = attrs.evolve(self, weights=self.learn(rest, penalty, seed))
                scores[held_out] = np.vstack([trained.scores(each.observations) for each in rest])[held_out]
        return scores


def _temperature(scores: Floats, costs: Floats) -> float:
    """The one under which the true labels are likeliest, by duration."""
    rows, truth, seconds = np.arange(len(costs)), costs.argmin(axis=1), np.ptp(costs, axis=1)
    losses = [-seconds @ np.log(softmax(scores / each)[rows, truth] + 1e-4) for each in TEMPERATURES]
    return float(TEMPERATURES[np.argmin(losses)])


def _columns(names: tuple[str, ...], observations: Observations) -> Ints:
    """[candidates]: where each candidate stands among those of the cast `names`."""
    index = {name_key(name): number for number, name in enumerate(names)}
    if unseen := [name for name in observations.names if name_key(name) not in index]:
        raise ModelError(
            f"This model learned one cast ({', '.join(names) or 'nobody'}), without {', '.join(unseen)}. "
            "Run `spkplug train` again with these voices, or limit them with --cast."
        )
    return np.array([*(index[name_key(name)] for name in observations.names), len(names), len(names) + 1])


def _observations_for(names: tuple[str, ...], observations: Observations) -> Observations:
    """With the candidates of a larger cast; the added ones have no evidence."""
    columns = _columns(names, observations)

    def widened(values: Floats) -> Floats:
        wide = np.zeros((len(values), len(names) + 2, *values.shape[2:]), values.dtype)
        wide[:, columns] = values
        return wide

    return attrs.evolve(
        observations,
        names=names,
        probabilities=widened(observations.probabilities),
        evidence=widened(observations.evidence),
        decision=columns[observations.decision],
    )


def _example_for(names: tuple[str, ...], example: Example) -> Example:
    costs = np.repeat(example.costs.max(axis=1, keepdims=True), len(names) + 2, axis=1)
    costs[:, _columns(names, example.observations)] = example.costs
    return Example(_observations_for(names, example.observations), costs)
