"""Agglomerative clustering. `members` [segments] gives each segment's cluster, or -1 for none."""

from collections.abc import Callable, Iterator

import numpy as np

from spkplug import Array, Floats, Ints
from spkplug.arrays import totals
from spkplug_neural.segments import Segments, reliability

# A cluster's similarity to itself starts at the usual one, with the weight of about one pair of segments.
USUAL_WITHIN, WITHIN_PRIOR = 1.1, 0.3
# Similarity that rests on very little speech counts for less.
DOUBT = 0.05
# The similarity that a narrow band alone gives two strangers.
NARROW_BAND_SIMILARITY = 0.2
# Past this many clusters, they are first merged a block at a time, which keeps a long recording quick.
BLOCK = 800

# Given the members and their similarities, which pairs of clusters may merge: [clusters, clusters].
Criterion = Callable[[Ints, Floats], Array]


def renumbered(members: Ints) -> Ints:
    """From 0, without gaps."""
    return np.asarray(np.unique(np.r_[-1, members], return_inverse=True)[1][1:] - 1)


def agglomerate(segments: Segments, members: Ints, may_merge: Criterion) -> Ints:
    members = renumbered(members)
    if members.max() >= BLOCK:
        for first in range(0, members.max() + 1, BLOCK):
            inside = (members >= first) & (members < first + BLOCK)
            members[inside] = (
                first + _merged(segments, np.where(inside, members - first, -1), may_merge)[inside]
            )
    return _merged(segments, renumbered(members), may_merge)


def _merged(segments: Segments, members: Ints, may_merge: Criterion) -> Ints:
    """Each round merges all the allowed pairs that are each other's nearest."""
    tallies = tallies_of(segments, members)
    while True:
        scores = similarities(tallies)
        scores[~may_merge(members, scores) | np.eye(len(scores), dtype=bool)] = -np.inf
        rows, nearest = np.arange(len(scores)), scores.argmax(axis=1)
        merging = (nearest[nearest] == rows) & (nearest < rows) & np.isfinite(scores[rows, nearest])
        if not merging.any():
            return members
        into = renumbered(np.where(merging, nearest, rows))
        members, tallies = np.append(into, -1)[members], totals(tallies, into)


def subclusters(segments: Segments, founders: Ints, least_similarity: float) -> Ints:
    """Small, pure clusters of the segments `founders`."""
    members = np.full(len(segments), -1)
    members[founders] = np.arange(len(founders))
    return agglomerate(segments, members, lambda _, scores: scores > least_similarity)


def tallies_of(segments: Segments, members: Ints) -> Floats:
    """With r for reliability, each cluster's sums of r ** 2, r ** 4 and r * embedding."""
    inside = np.flatnonzero(members >= 0)
    trust = reliability(segments.seconds[inside]).astype(np.float32)[:, None]
    return totals(np.hstack([trust**2, trust**4, segments.vectors[inside] * trust]), members[inside])


def similarities(tallies: Floats) -> Floats:
    """The mean cosine between two clusters' segments, over that within them.

    It estimates the cosine that the centroids would have with endless speech: 1 for one speaker who never
    changes, however short or noisy the segments are.
    """
    weights, squares, sums = tallies[:, 0], tallies[:, 1], tallies[:, 2:]
    products = sums @ sums.T
    within = (products.diagonal() - weights + WITHIN_PRIOR * USUAL_WITHIN) / (
        weights**2 - squares + WITHIN_PRIOR
    )
    scale = np.sqrt(within.clip(0.1))
    return np.asarray(products / np.outer(scale, scale) / (np.outer(weights, weights) + DOUBT))


def merge_features(segments: Segments, members: Ints, scores: Floats) -> Iterator[Floats]:
    """Each is [clusters, clusters], for two clusters being one speaker.

    A sentence or two can be unlike the rest of their speaker's speech, so the smaller one's size counts.
    """
    inside = members >= 0
    seconds, narrow = (
        totals((segments.seconds * each)[inside], members[inside]).astype(np.float32)
        for each in (1, segments.narrow)
    )
    floor = NARROW_BAND_SIMILARITY * np.minimum.outer(narrow / seconds, narrow / seconds)
    yield (scores - floor) / (1 - floor)
    yield np.minimum.outer(reliability(seconds), reliability(seconds))
