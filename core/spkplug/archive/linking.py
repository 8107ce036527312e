"""Find the same voice in different recordings, in near-linear time."""

import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from spkplug.arrays import Floats, Ints, sigmoid, unit
from spkplug.base.extractor import Extractor
from spkplug.observations import Voiceprint

NEIGHBOURS = 4  # For each voice. A few are enough, since a group grows through its members' neighbours.
SEARCH_ALL = 4096  # Up to this many voices, every pair is looked at.
CELL, ROUNDS = 512, 20  # Beyond it, voices meet in cells of about this size, drawn anew so many times.
MARGIN = 3.0  # The log odds that a link needs: 95%.
CROWD = 8  # While groups form, no voice is taken to compete with more than this many others.
SPLIT_PENALTY = 5.0  # The log odds against one person being two speakers of one recording.
MOST_CREDIT = 2.5  # Log odds. It is bounded, since a sample says little of the rarest lookalikes.
SAMPLED, FEWEST_PAIRS = 300, 400
TELLING = 3.0  # Seconds. With this much speech on both sides, one poor score rules a link out.
DELEGATES = 6  # The longest members of a group, which speak for it.


@attrs.frozen(eq=False)
class Links:
    """`groups` [voices] is equal for one person. `fits` [voices] is the probability that each belongs."""

    groups: Ints
    fits: Floats


@attrs.frozen
class _Group:
    size: int
    delegates: list[int]
    recordings: set[int]


def link(voices: Sequence[Voiceprint], recordings: Sequence[int], extractor: Extractor) -> Links:
    """Join groups, best match first, while all their delegates agree. So chains do not form.

    The more voices there are for each member of a group, the more match it by chance, and the better a
    match must be. A host's first two episodes cannot show that yet, so it is enforced at the end.
    """
    seconds = np.array([voice.seconds for voice in voices])
    credit = _credit(voices, recordings, extractor)

    def log_odds(first: list[int], second: list[int], rivals: float) -> float:
        """From the pooled voices, which are the least noisy, unless any two members disagree."""
        one, other = [voices[i] for i in first], [voices[j] for j in second]
        scores = extractor.compare(one, other)
        if (scores[np.minimum.outer(seconds[first], seconds[second]) >= TELLING] < 0).any():
            return -math.inf
        if len({recordings[index] for index in first + second}) == 1:  # No score is calibrated for this.
            return -math.inf
        if scores.size > 1:
            scores = extractor.compare([extractor.pool(one)], [extractor.pool(other)])
        return float(scores[0, 0]) + credit - math.log(rivals)

    parents = list(range(len(voices)))
    groups = {index: _Group(1, [index], {recording}) for index, recording in enumerate(recordings)}
    refused = set()

    def root(index: int) -> int:
        while parents[index] != index:
            index = parents[index]
        return index

    for _, i, j in sorted(likely_pairs(voices, recordings, extractor, MARGIN - credit), reverse=True):
        small, large = sorted((root(i), root(j)), key=lambda index: (groups[index].size, index))
        one, other = groups[small], groups[large]
        if small == large or (attempt := (small, one.size, large, other.size)) in refused:
            continue
        needed = MARGIN + SPLIT_PENALTY * (not one.recordings.isdisjoint(other.recordings))
        if log_odds(one.delegates, other.delegates, min(len(voices) / other.size, CROWD)) < needed:
            refused.add(attempt)
            continue
        longest = sorted(one.delegates + other.delegates, key=lambda index: (-seconds[index], index))
        other.recordings.update(groups.pop(small).recordings)
        groups[large] = _Group(one.size + other.size, longest[:DELEGATES], other.recordings)
        parents[small] = large
    roots = np.array([root(index) for index in range(len(voices))], int)
    odds = np.full(len(voices), np.inf)
    for index, group in enumerate(groups[each] for each in roots.tolist()):
        if others := [each for each in group.delegates if each != index]:
            odds[index] = log_odds([index], others, len(voices) / (group.size - 1))
            odds[index] -= credit * (group.size == 2)  # A lone pair is where lookalikes meet.
    roots = np.where(odds >= MARGIN, roots, len(voices) + np.arange(len(voices)))
    return Links(roots, np.where(np.bincount(roots)[roots] > 1, sigmoid(odds), 1.0))


def alike(voices: int) -> float:
    """The `Extractor.compare` score at which two voices are one, when so many might match by chance."""
    return MARGIN + math.log(voices or 1)


def likely_pairs(
    voices: Sequence[Voiceprint], owners: Sequence[int], extractor: Extractor, least: float
) -> Iterator[tuple[float, int, int]]:
    """The score and indices of near neighbours that have different owners and score `least` or more."""
    if len(set(owners)) < 2:
        return
    nearest = _nearest(np.array([voice.vector for voice in voices], np.float32), np.array(owners))
    for index, row in enumerate(nearest.tolist()):
        others = [other for other in row if other >= 0]
        scores = extractor.compare([voices[index]], [voices[other] for other in others])[0] if others else []
        yield from ((float(s), index, other) for s, other in zip(scores, others, strict=True) if s >= least)


def _credit(voices: Sequence[Voiceprint], recordings: Sequence[int], extractor: Extractor) -> float:
    """How much more a good score means in this run than the extractor, which must fear any audio, allows.

    Most pairs are strangers, so their spread says how often chance gives a score of `MARGIN`. A shared
    channel or many regulars widen that spread, and then there is no credit.
    """
    step = len(voices) // SAMPLED + 1
    sample, owners = list(voices[::step]), np.array(recordings[::step])
    apart = owners[:, None] < owners
    if apart.sum() < FEWEST_PAIRS:
        return 0.0
    middle, high = np.percentile(extractor.compare(sample, sample)[apart], [50, 95])
    spread = max(high - middle, 1.0) / 1.4  # 1.645 for a normal curve; real tails are heavier.
    # Against one person's scores, which lie anywhere in a range of about 10.
    log_ratio = (max(MARGIN - middle, 0) / spread) ** 2 / 2 + math.log(spread * math.sqrt(2 * math.pi) / 10)
    return float(np.clip(log_ratio - MARGIN, 0, MOST_CREDIT))


def _nearest(vectors: Floats, owners: Ints) -> Ints:
    """[voices, NEIGHBOURS], padded with -1."""
    found = np.full((len(vectors), NEIGHBOURS), -1)
    closeness = np.full(found.shape, -np.inf, np.float32)
    for cell in _cells(vectors):
        cosines = vectors[cell] @ vectors[cell].T
        cosines[owners[cell][:, None] == owners[cell]] = -np.inf
        rows = np.arange(len(cell))
        for _ in range(NEIGHBOURS):
            best, weakest = cosines.argmax(axis=1), closeness[cell].argmin(axis=1)
            better = cosines[rows, best] > closeness[cell, weakest]
            if not better.any():
                break
            new = better & (found[cell] != cell[best][:, None]).all(axis=1)
            found[cell[new], weakest[new]] = cell[best[new]]
            closeness[cell[new], weakest[new]] = cosines[rows[new], best[new]]
            cosines[rows, best] = -np.inf
    return found


def _cells(vectors: Floats) -> Iterator[Ints]:
    """Sets of voices to compare in full. Each goes to the nearest of some voices drawn at random."""
    if len(vectors) <= SEARCH_ALL:
        yield np.arange(len(vectors))
        return
    random = np.random.default_rng(0)
    centred = unit(vectors - vectors.mean(axis=0))
    for _ in range(ROUNDS):
        pivots = centred[random.choice(len(vectors), len(vectors) // CELL, replace=False)]
        homes = (centred @ pivots.T).argmax(axis=1)
        order = np.lexsort((random.random(len(vectors)), homes))
        for cell in np.split(order, np.flatnonzero(np.diff(homes[order])) + 1):
            yield from np.array_split(cell, -(-len(cell) // (2 * CELL)))
