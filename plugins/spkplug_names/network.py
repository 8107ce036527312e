"""A conditional model with two small hidden layers: it chooses one of several options, or none."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from spkplug import Array, Floats, Ints

Layers = Mapping[str, Floats]
LAYERS = ("patterns", "first", "first_bias", "second", "second_bias", "last", "direct")
# [2, measures]: the range seen in training, beyond which a network's answers are wild. Old models lack it.
LIMITS = "limits"


@attrs.frozen
class Options:
    """Options, sorted by the question that each answers.

    question   [options] rising from 0; a question may have no option
    measures   [options, measures]; the last is the constant 1, and a new one goes just before it
    bags       [bags, patterns] indexes of word patterns, padded with 0
    uses       [options, slots] the bags that describe each option
    """

    question: Ints
    measures: Floats
    bags: Ints = attrs.Factory(lambda: np.zeros((0, 0), np.int32))
    uses: Ints = attrs.Factory(lambda self: np.zeros((len(self.question), 0), np.int32), takes_self=True)


def forward(layers: Layers, inputs: Floats) -> tuple[Floats, Floats, Floats]:
    """Each option's score, and both hidden layers."""
    first = np.maximum(inputs @ layers["first"] + layers["first_bias"], 0)
    second = np.maximum(first @ layers["second"] + layers["second_bias"], 0)
    return second @ layers["last"] + inputs @ layers["direct"], first, second


def inputs_of(options: Options, bag_vectors: Floats, inputs: int) -> Floats:
    """For a network with so many `inputs`. One that was stored with fewer measures takes the first ones."""
    width, measures = options.uses.shape[1] * bag_vectors.shape[1], options.measures
    bags = bag_vectors[options.uses].reshape(len(options.uses), width)
    return np.hstack([measures[:, : inputs - width - 1], measures[:, -1:], bags])


def scores_of(members: Sequence[Layers], options: Options) -> Floats:
    """The members' mean log odds of each option against none."""
    scores = []
    for layers in members:
        bag_vectors = layers["patterns"][options.bags].sum(axis=1)
        inputs = inputs_of(options, bag_vectors, len(layers["direct"]))
        if (limits := layers.get(LIMITS)) is not None:
            measures = inputs[:, : limits.shape[1]]
            measures.clip(*limits, out=measures)
        scores.append(forward(layers, inputs)[0])
    mean: Floats = np.mean(scores, axis=0)
    return mean


def normalised(scores: Floats, question: Ints, questions: int, none: float = 0.0) -> tuple[Floats, Floats]:
    """Equation 2: the probability of each option, and of none (scored `none`) for each question."""
    top = largest(question, scores, questions, max(none, -1e30))
    weights, rest = np.exp(scores - top[question]), np.exp(none - top)
    totals = np.maximum(np.bincount(question, weights, questions) + rest, 1e-300)
    return weights / totals[question], rest / totals


def summed(group: Ints, values: Array, groups: int) -> Floats:
    return np.bincount(group, values, groups).astype(float, copy=False)


def largest(group: Ints, values: Array, groups: int, least: float = 0.0) -> Floats:
    top = np.full(groups, least)
    np.maximum.at(top, group, values.astype(float))
    return top


def log_odds(probability: Floats) -> Floats:
    """Limited to about ±9, beyond which nothing was learned."""
    return np.log((probability + 1e-4) / (np.maximum(1 - probability, 0) + 1e-4))


def table(*columns: Array) -> Floats:
    """Columns and blocks of columns, side by side."""
    return np.column_stack(columns).astype(np.float32, copy=False)
