"""A conditional model with two small hidden layers: it chooses one of several options, or none."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug_names.table import Table

Layers = Mapping[str, Floats]
LAYERS = ("patterns", "first", "first_bias", "second", "second_bias", "last", "direct")
# [2, features]: the range seen in training, beyond which a network's answers are wild. Old models lack it.
LIMITS = "limits"


@attrs.frozen
class Options:
    """Options, sorted by the question that each answers.

    question   [options] rising from 0; a question may have no option
    features   [options, features]; the last is the constant 1
    bags       [bags, patterns] indexes of word patterns, padded with 0
    uses       [options, slots] the bags that describe each option
    """

    question: Ints
    features: Table
    bags: Ints = attrs.Factory(lambda: np.zeros((0, 0), np.int32))
    uses: Ints = attrs.Factory(lambda self: np.zeros((len(self.question), 0), np.int32), takes_self=True)


def forward(layers: Layers, inputs: Floats) -> tuple[Floats, Floats, Floats]:
    """Each option's score, and both hidden layers."""
    first = np.maximum(inputs @ layers["first"] + layers["first_bias"], 0)
    second = np.maximum(first @ layers["second"] + layers["second_bias"], 0)
    return second @ layers["last"] + inputs @ layers["direct"], first, second


def inputs_of(options: Options, bag_vectors: Floats) -> Floats:
    """Each option's features, then the embeddings of its bags."""
    width = options.uses.shape[1] * bag_vectors.shape[1]
    return np.hstack([options.features.values, bag_vectors[options.uses].reshape(len(options.uses), width)])


def scores_of(members: Sequence[Layers], options: Options) -> Floats:
    """The members' mean log odds of each option against none."""
    scores = []
    for layers in members:
        bag_vectors = layers["patterns"][options.bags].sum(axis=1)
        inputs = inputs_of(options, bag_vectors)
        if (limits := layers.get(LIMITS)) is not None:
            features = inputs[:, : limits.shape[1]]
            features.clip(*limits, out=features)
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
