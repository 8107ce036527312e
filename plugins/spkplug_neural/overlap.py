"""Tell the two voices of a mixture apart. Two at once embed close to the sum of their embeddings."""

import attrs
import numpy as np

from spkplug import Floats
from spkplug.arrays import totals, unit
from spkplug_neural.clustering import cluster_embeddings
from spkplug_neural.segments import Segments

TOUCHING_SECONDS = 0.02
# Not all of the clearer voice is taken out, since it may have been mistaken for the other.
REMOVAL = 0.8
# How fast a subwindow loses weight with its cosine to the clearer voice.
AVERSION = 8.0
ROWS_AT_ONCE = 20_000


def unmixed(segments: Segments) -> Segments:
    return _without_the_clearer_voice(_continued(segments)) if (segments.alone < 1).any() else segments


def _continued(segments: Segments) -> Segments:
    """A segment under another voice borrows from the segments of its turn that touch it."""
    earlier, later = segments.same.T
    touching = segments.same[np.abs(segments.spans[later, 0] - segments.spans[earlier, 1]) < TOUCHING_SECONDS]
    here, there = np.vstack([touching, touching[:, ::-1]]).T
    shares = (1 - segments.alone[here]) * segments.alone[there]
    sums, seconds = segments.weighted, segments.seconds.copy()
    np.add.at(sums, here, shares[:, None] * segments.weighted[there])
    np.add.at(seconds, here, shares * segments.seconds[there] / 2)
    return attrs.evolve(segments, vectors=unit(sums), seconds=seconds)


def _without_the_clearer_voice(segments: Segments) -> Segments:
    groups = cluster_embeddings(segments)
    under, over, shares = segments.overlaps()
    order = np.argsort(shares, kind="stable")  # Of several, the one that covers most is written last.
    voices = np.zeros_like(segments.vectors)
    voices[under[order]] = unit(groups.sums)[groups.choices[over[order], 0]]
    vectors = unit(segments.vectors + _towards_its_own_subwindows(segments, voices))
    along = (vectors * voices).sum(axis=1).clip(0) * np.minimum(2 * (1 - segments.alone), 1) * REMOVAL
    return attrs.evolve(segments, vectors=unit(vectors - along[:, None] * voices))


def _towards_its_own_subwindows(segments: Segments, voices: Floats) -> Floats:
    """How each vector moves when its subwindows count less the more they sound like its row of `voices`."""
    weighted, plain = np.zeros((2, *voices.shape), np.float32)
    for first in range(0, len(segments.windowed), ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        subwindows, owners = segments.subwindows[rows].astype(np.float32), segments.windowed[rows]
        weights = np.exp(-AVERSION * (subwindows * voices[owners]).sum(axis=1, keepdims=True))
        weighted += totals(weights * subwindows, owners, len(voices))
        plain += totals(subwindows, owners, len(voices))
    return unit(weighted) - unit(plain)
