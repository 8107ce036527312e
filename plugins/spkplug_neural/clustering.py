"""Tell a recording's voices apart, with no regard to any cast."""

import attrs
import numpy as np

from spkplug import Floats, Ints
from spkplug.arrays import softmax, totals, unit
from spkplug_neural.segments import Segments, reliability

# Shorter segments join the voices that longer ones have found, and found none themselves.
FOUNDING_SECONDS = 0.6
# Two clusters merge while their similarity is this share of each one's similarity to itself.
MERGE_SHARE, BETWEEN_SLOPE = 0.56, 0.3
USUAL_BETWEEN, USUAL_WITHIN, USUAL_LINKS = 0.15, 1.0, 8
# A cluster's similarity to itself starts as the recording's, with this weight.
SELF_PRIOR = 0.3
# Similarity that rests on little speech counts for less.
DOUBT = 0.05
MERGE_BLOCK = 1500
SHARPNESS = 50.0
LINK_WEIGHT = 0.7
OVERLAP_WEIGHT = 8.0
SIZE_WEIGHT = 1.0
REASSIGNMENTS = 2
ALTERNATIVES = 4


@attrs.frozen(eq=False)
class Clusters:
    """A recording's voices.

    choices  [segments, alternatives]  the groups that a segment may belong to, likeliest first
    shares   [segments, alternatives]  the probability of each
    fits     [segments, alternatives]  the cosine to each one's other segments
    sums     [groups, dimensions]  `Segments.weighted`, added up
    seconds  [groups]
    between  the similarity of two different voices here, which a shared room or microphone raises
    """

    choices: Ints
    shares: Floats
    fits: Floats
    sums: Floats
    seconds: Floats
    between: float

    @property
    def best(self) -> Ints:
        return np.unique(self.choices[:, 0], return_inverse=True)[1]

    def averaged(self, values: Floats) -> Floats:
        """[groups, ...] to [segments, ...], by each segment's shares."""
        shares = self.shares.astype(np.float32).reshape(*self.shares.shape, *[1] * (values.ndim - 1))
        return np.asarray(sum(values[choice] * shares[:, n] for n, choice in enumerate(self.choices.T)))


def cluster_embeddings(segments: Segments, strictness: float = 0.0) -> Clusters:
    """Needs at least one segment. With `strictness`, groups are purer, and a voice may have several."""
    trust = reliability(segments.seconds)
    # Many "different" links are wrong, so only their lower quartile shows two voices.
    between = min(_similarity(segments, trust, segments.different, 25, USUAL_BETWEEN), 0.4)
    within = _similarity(segments, trust, segments.same, 50, USUAL_WITHIN)
    limit = MERGE_SHARE + strictness + BETWEEN_SLOPE * max(between - USUAL_BETWEEN, 0)
    founders = np.flatnonzero(segments.seconds >= min(FOUNDING_SECONDS, segments.seconds.max()))
    tallies = np.column_stack([trust**2, trust**4, segments.vectors * trust[:, None]])[founders]
    members = np.full(len(segments), -1)
    members[founders] = _clusters(tallies.astype(np.float32), within, limit)
    groups = _assigned(segments, trust, members, between, None)
    for _ in range(REASSIGNMENTS):
        groups = _assigned(segments, trust, groups.best, between, groups)
    return groups


def _similarity(segments: Segments, trust: Floats, links: Ints, percentile: float, usual: float) -> float:
    """The cosine that linked segments would have if they were long. Few links leave it near the usual."""
    first, second = links[(segments.seconds[links] >= FOUNDING_SECONDS).all(axis=1)].T
    cosines = np.einsum("ld,ld->l", segments.vectors[first], segments.vectors[second])
    measured = np.percentile(cosines / trust[first] / trust[second], percentile) if len(first) else usual
    return float((len(first) * measured + USUAL_LINKS * usual) / (len(first) + USUAL_LINKS))


def _clusters(tallies: Floats, within: float, limit: float) -> Ints:
    """Long recordings are merged a block at a time first, so that the work stays linear."""
    if len(tallies) <= MERGE_BLOCK:
        return _merged(tallies, within, limit)
    labels = np.full(len(tallies), -1)
    for block in np.array_split(np.arange(len(tallies)), -(-len(tallies) // MERGE_BLOCK)):
        labels[block] = labels.max() + 1 + _merged(tallies[block], within, 1.1 * limit)
    rest = _clusters if labels.max() < 0.8 * len(tallies) else _merged
    return rest(totals(tallies, labels), within, limit).take(labels)


def _merged(tallies: Floats, within: float, limit: float) -> Ints:
    """Average linkage, corrected for short segments' noise. Each round merges all mutually closest pairs.

    With r for reliability, a row of `tallies` adds up its segments' r ** 2, r ** 4 and r * vector.
    """
    labels = np.arange(len(tallies))
    while True:
        weights, squares, sums = tallies[:, 0], tallies[:, 1], tallies[:, 2:]
        products, support = sums @ sums.T, np.outer(weights, weights)
        own = (products.diagonal() - weights + SELF_PRIOR * within) / (weights**2 - squares + SELF_PRIOR)
        scale = np.sqrt(own.clip(0.1))
        shares = products / np.outer(scale, scale) / (support + DOUBT)
        np.fill_diagonal(shares, -np.inf)
        rows, closest = np.arange(len(tallies)), shares.argmax(axis=1)
        merging = (closest[closest] == rows) & (shares[rows, closest] > limit) & (closest < rows)
        if not merging.any():
            return labels
        into = np.unique(np.where(merging, closest, rows), return_inverse=True)[1]
        labels, tallies = into[labels], totals(tallies, into)


def _assigned(
    segments: Segments, trust: Floats, members: Ints, between: float, last: Clusters | None
) -> Clusters:
    """Each segment against each group's other members, helped by its linked neighbours' groups."""
    inside, weighted = np.flatnonzero(members >= 0), segments.weighted
    own = members[inside]
    sums, seconds = totals(weighted[inside], own), totals(segments.seconds[inside], own).astype(np.float32)
    fits = segments.vectors @ unit(sums).T
    fits[inside, own] = np.einsum("sd,sd->s", segments.vectors[inside], unit(sums[own] - weighted[inside]))
    support = np.tile(seconds, (len(segments), 1))
    support[inside, own] = np.maximum(seconds[own] - segments.seconds[inside], 0)
    expected = trust[:, None].astype(np.float32) * reliability(support)
    middle = np.float32(between + 0.4 * (1 - between))
    scores = SHARPNESS * expected * (fits - middle * expected) + SIZE_WEIGHT * np.log(support + 0.1)
    if last is not None:
        for links, sign in [(segments.same, 1), (segments.different, -1)]:
            here, there = np.vstack([links, links[:, ::-1]]).T
            votes = sign * LINK_WEIGHT * last.shares[there, 0] / np.sqrt(np.bincount(here)[here])
            np.add.at(scores, (here, members[there]), votes)
        under, over, shares = segments.overlaps()  # Nobody talks over themself.
        np.add.at(scores, (under, members[over]), -OVERLAP_WEIGHT * shares)
    count = min(ALTERNATIVES, len(sums))
    choices = np.argpartition(-scores, count - 1, axis=1)[:, :count]
    choices = np.take_along_axis(choices, np.argsort(-np.take_along_axis(scores, choices, 1), axis=1), 1)
    shares = softmax(np.take_along_axis(scores, choices, 1))
    return Clusters(choices, shares, np.take_along_axis(fits, choices, 1), sums, seconds, between)
