"""Find the voices that sound most alike, in near-linear time."""

from collections.abc import Iterator, Sequence

import numpy as np

from spkplug import Extractor, Floats, Ints, Voiceprint
from spkplug.arrays import unit

NEIGHBOURS = 4  # For each voice. A few are enough, since a group grows through its members' neighbours.
SEARCH_ALL = 4096  # Up to this many voices, every pair is looked at.
CELL, ROUNDS = 512, 20  # Beyond it, voices meet in cells of about this size, drawn anew so many times.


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


def _nearest(vectors: Floats, owners: Ints) -> Ints:
    """[voices, NEIGHBOURS], padded with -1."""
    found = np.full((len(vectors), NEIGHBOURS), -1)
    similarity = np.full(found.shape, -np.inf, np.float32)
    for cell in _cells(vectors):
        cosines = vectors[cell] @ vectors[cell].T
        cosines[owners[cell][:, None] == owners[cell]] = -np.inf
        rows = np.arange(len(cell))
        for _ in range(NEIGHBOURS):
            best, weakest = cosines.argmax(axis=1), similarity[cell].argmin(axis=1)
            better = cosines[rows, best] > similarity[cell, weakest]
            if not better.any():
                break
            new = better & (found[cell] != cell[best][:, None]).all(axis=1)
            found[cell[new], weakest[new]] = cell[best[new]]
            similarity[cell[new], weakest[new]] = cosines[rows[new], best[new]]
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
