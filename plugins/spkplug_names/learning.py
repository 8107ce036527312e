"""Train the networks of `network.py`, so that each recording also gets scores from one that never saw it."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from spkplug import Array, Floats
from spkplug_names.network import LIMITS, Layers, Options, forward, inputs_of, normalised, scores_of
from spkplug_names.table import Table

# Members that learn from every fold, beside those that each leave one out.
WHOLE_MEMBERS = 1


@attrs.frozen
class TrainingExample:
    """One recording's options. Any option that is `right` will do; where none is, the answer is none.

    Nothing is learned from an option that is `doubtful`.
    """

    options: Options
    right: Array
    doubtful: Array
    weights: Floats
    fold: int


@attrs.frozen
class Schedule:
    """`decay` shrinks the layers, and `dropout` hides word patterns: both trade fit for transfer."""

    epochs: int
    batch: int = 2048
    decay: float = 0.3
    hidden: tuple[int, int] = (64, 32)
    pattern_size: int = 12
    rate: float = 0.008
    dropout: float = 0.7
    min_steps: int = 200


def cross_fit(
    examples: Sequence[TrainingExample], schedule: Schedule, patterns: int, seed: int
) -> tuple[list[Layers], list[Floats]]:
    """An ensemble, and each example's scores by the member that never saw its fold."""
    useful = [example for example in examples if len(example.right)]

    def member(fold: int) -> Layers:
        others = [example for example in useful if example.fold != fold]
        return train(others or useful or examples, schedule, patterns, np.random.default_rng([seed, fold]))

    folds = sorted({example.fold for example in examples})
    # Numbers past the last fold leave nothing out.
    members = {fold: member(fold) for fold in (*folds, *range(folds[-1] + 1, folds[-1] + 1 + WHOLE_MEMBERS))}
    return list(members.values()), [scores_of([members[each.fold]], each.options) for each in examples]


def train(
    examples: Sequence[TrainingExample], schedule: Schedule, patterns: int, random: "np.random.Generator"
) -> Layers:
    """Adam, with a rate that falls to zero."""
    sample = np.concatenate([each.options.features.values[:: len(each.right) // 64 + 1] for each in examples])
    mean, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.25)
    batches = [_Batch(group, mean, spread) for group in _grouped(examples, schedule.batch, random)]
    inputs = len(mean) + examples[0].options.uses.shape[1] * schedule.pattern_size
    layers = _initial(inputs, patterns, schedule, random)
    moments = {key: (np.zeros_like(layer), np.zeros_like(layer)) for key, layer in layers.items()}
    epochs = max(schedule.epochs, -(-schedule.min_steps // len(batches)))
    order = np.concatenate([random.permutation(len(batches)) for _ in range(epochs)])
    for step, number in enumerate(order.tolist(), 1):
        batch = batches[number]
        rate = schedule.rate * min(step / 30, 1.0, 1.5 * (1 - step / len(order))) * (1 - 0.995**step) ** 0.5
        for key, gradient in batch.gradients(layers, schedule.dropout, random).items():
            rows = batch.patterns if key == "patterns" else slice(None)
            drift, power = moments[key]
            drift[rows] = moved = 0.9 * drift[rows] + 0.1 * gradient
            power[rows] = size = 0.995 * power[rows] + 0.005 * gradient**2
            # A pattern that is seldom seen has a small gradient, and this floor keeps its steps small too.
            floor = 1e-4 if key == "patterns" else 1e-7
            layers[key][rows] -= rate * (moved / (np.sqrt(size) + floor) + schedule.decay * layers[key][rows])
    return {**_unscaled(layers, mean, spread), LIMITS: np.stack([sample.min(axis=0), sample.max(axis=0)])}


def _grouped(
    examples: Sequence[TrainingExample], size: int, random: "np.random.Generator"
) -> list[list[TrainingExample]]:
    groups: list[list[TrainingExample]] = [[]]
    filled = 0
    for number in random.permutation(len(examples)):
        if filled >= size:
            groups.append([])
            filled = 0
        groups[-1].append(examples[number])
        filled += len(examples[number].right)
    return groups


def _initial(
    inputs: int, patterns: int, schedule: Schedule, random: "np.random.Generator"
) -> dict[str, Floats]:
    first, second = schedule.hidden
    layers = {
        "patterns": np.zeros((patterns, schedule.pattern_size)),
        "first": random.normal(0, inputs**-0.5, (inputs, first)),
        "first_bias": np.zeros(first),
        "second": random.normal(0, first**-0.5, (first, second)),
        "second_bias": np.zeros(second),
        "last": random.normal(0, second**-0.5, second),
        "direct": np.zeros(inputs),
    }
    return {key: layer.astype(np.float32) for key, layer in layers.items()}


def _unscaled(layers: dict[str, Floats], mean: Floats, spread: Floats) -> Layers:
    """The same network for features as they come. The last feature is the constant 1."""
    size = len(mean)
    layers["first"][:size] /= spread[:, None]
    layers["direct"][:size] /= spread
    layers["first_bias"] -= mean[:-1] @ layers["first"][: size - 1]
    layers["direct"][size - 1] -= mean[:-1] @ layers["direct"][: size - 1]
    return layers


class _Batch:
    def __init__(self, examples: Sequence[TrainingExample], mean: Floats, spread: Floats) -> None:
        from scipy.sparse import csr_array

        each = [example.options for example in examples]
        first_question = np.cumsum([0, *(len(example.weights) for example in examples)])
        first_bag = np.cumsum([0, *(len(options.bags) for options in each)])
        values = np.concatenate([options.features.values for options in each])
        self.options = Options(
            np.concatenate([o.question + first for o, first in zip(each, first_question, strict=False)]),
            Table(each[0].features.names, (values - np.append(mean[:-1], np.float32(0))) / spread),
            uses=np.concatenate([o.uses + first for o, first in zip(each, first_bag, strict=False)]),
        )
        self.right = np.concatenate([example.right for example in examples])
        self.doubtful = np.concatenate([example.doubtful for example in examples]) & ~self.right
        self.weights = np.concatenate([example.weights for example in examples])
        sizes = np.concatenate([[0], *((o.bags > 0).sum(axis=1) for o in each)])
        self.patterns, columns = np.unique(
            np.concatenate([o.bags[o.bags > 0] for o in each]), return_inverse=True
        )
        shape = (int(first_bag[-1]), len(self.patterns))
        self.bags: Any = csr_array((np.ones(len(columns), np.float32), columns, np.cumsum(sizes)), shape)
        uses = self.options.uses.ravel()
        self.users: Any = csr_array(
            (np.ones(len(uses), np.float32), (uses, np.arange(len(uses)))), (shape[0], len(uses))
        )

    def gradients(self, layers: Layers, dropout: float, random: "np.random.Generator") -> dict[str, Floats]:
        """Of minus the log probability of a right answer."""
        kept = random.random(self.bags.nnz, np.float32) >= dropout
        self.bags.data = kept / np.float32(1 - dropout)
        inputs = inputs_of(self.options, self.bags @ layers["patterns"][self.patterns])
        scores, first, second = forward(layers, inputs)
        question, questions = self.options.question, len(self.weights)
        chosen, _ = normalised(np.where(self.doubtful, -np.inf, scores), question, questions)
        wanted, _ = normalised(np.where(self.right, scores, -np.inf), question, questions, -np.inf)
        error = ((chosen - wanted) * self.weights[question] / max(self.weights.sum(), 1)).astype(np.float32)
        at_second = error[:, None] * layers["last"] * (second > 0)
        at_first = (at_second @ layers["second"].T) * (first > 0)
        gradients = {
            "first": inputs.T @ at_first,
            "first_bias": at_first.sum(axis=0),
            "second": first.T @ at_second,
            "second_bias": at_second.sum(axis=0),
            "last": error @ second,
            "direct": error @ inputs,
        }
        if len(self.patterns):
            size = len(self.options.features.names)
            at_bags = at_first @ layers["first"][size:].T + error[:, None] * layers["direct"][size:]
            gradients["patterns"] = self.bags.T @ (
                self.users @ at_bags.reshape(-1, layers["patterns"].shape[1])
            )
        return gradients
