"""Tell the two speakers of overlapped speech apart. It embeds close to the sum of their embeddings."""

import attrs
import numpy as np

from spkplug import Floats, Ints
from spkplug.arrays import unit
from spkplug_neural.clustering import cluster_embeddings
from spkplug_neural.scorers import Scorers
from spkplug_neural.segments import Segments

TOUCHING_SECONDS = 0.02
# Not all of the clearer speaker is taken out, since they may have been mistaken for the other.
REMOVAL = 0.8


def unmixed(segments: Segments, scorers: Scorers, threshold: float) -> Segments:
    if (segments.alone == 1).all():
        return segments
    segments = _continued(segments)
    clusters, _ = cluster_embeddings(segments, scorers, threshold)
    return _without_the_clearer_speaker(segments, unit(clusters.sums), clusters.choices[:, 0])


def _continued(segments: Segments) -> Segments:
    """An overlapped segment's embedding is averaged with those of its channel that touch it."""
    earlier, later = segments.same.T
    touching = segments.same[np.abs(segments.spans[later, 0] - segments.spans[earlier, 1]) < TOUCHING_SECONDS]
    here, there = np.vstack([touching, touching[:, ::-1]]).T
    shares = (1 - segments.alone[here]) * segments.alone[there]
    sums, seconds = segments.weighted, segments.seconds.copy()
    np.add.at(sums, here, shares[:, None] * segments.weighted[there])
    np.add.at(seconds, here, shares * segments.seconds[there] / 2)
    return attrs.evolve(segments, vectors=unit(sums), seconds=seconds)


def _without_the_clearer_speaker(segments: Segments, centroids: Floats, members: Ints) -> Segments:
    under, over, shares = segments.overlaps()
    order = np.argsort(shares, kind="stable")  # Of several, the one that covers most is written last.
    clearer = np.zeros_like(segments.vectors)
    clearer[under[order]] = centroids[members[over[order]]]
    along = (segments.vectors * clearer).sum(axis=1).clip(0) * np.minimum(2 * (1 - segments.alone), 1)
    return attrs.evolve(segments, vectors=unit(segments.vectors - REMOVAL * along[:, None] * clearer))
