"""Speaker verification: the features by which segments and clusters are scored against enrolled voices."""

from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from spkplug import Floats, Voiceprint
from spkplug.arrays import best_of_the_others, unit
from spkplug_neural.clustering import Clusters
from spkplug_neural.scorers import Scorers, stacked
from spkplug_neural.segments import Segments, reliability

SMALL_CAST = 24
# The most log-odds that a large cast takes from a plain match.
PLAIN_MATCH_PENALTY = 1.0


@attrs.frozen(eq=False)
class Voices:
    """Embeddings of length 1, the seconds that each rests on, and the share of those that is narrow-band."""

    vectors: Floats
    seconds: Floats
    narrow: Floats

    @classmethod
    def of(cls, voiceprints: Sequence[Voiceprint], dimensions: int) -> "Voices":
        """A voiceprint's `statistics` are its narrow-band seconds."""
        vectors = np.array([each.vector for each in voiceprints], np.float32).reshape(-1, dimensions)
        seconds = np.array([each.seconds for each in voiceprints])
        narrow = np.array([0 if each.statistics is None else each.statistics[0] for each in voiceprints])
        return cls(vectors, seconds, narrow / seconds.clip(1e-6))


def bands(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """[first, second], twice: how far both sides are narrow-band, and how far only one is."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    return np.minimum.outer(first, second), np.abs(np.subtract.outer(first, second))


def match_features(first: Voices | Segments, second: Voices) -> Iterator[Floats]:
    """Each is [first, second], for one person against two, in different recordings."""
    cosines = first.vectors @ second.vectors.T
    trust = np.outer(reliability(first.seconds), reliability(second.seconds)).astype(np.float32)
    both, one = bands(first.narrow, second.narrow)
    yield from (cosines, cosines * trust, trust, np.maximum(cosines - 0.5, 0) * trust)
    yield from (both, both * cosines, one, one * cosines)


def cluster_features(clusters: Clusters, voices: Voices) -> Floats:
    """[clusters, voices, features]: for a cluster being that voice, seen beside the recording's others."""
    centroids = unit(clusters.sums)
    cosines, alike = centroids @ voices.vectors.T, centroids @ centroids.T
    trust, voice_trust = reliability(clusters.seconds)[:, None], reliability(voices.seconds)
    # Another cluster that fits this voice better counts against it, unless the two are alike.
    favourite = (cosines * np.sqrt(trust)).argmax(axis=0)
    behind = np.maximum(cosines[favourite, np.arange(len(voice_trust))] * trust - cosines, 0)
    # Score normalization: how this voice scores against the other people here is what the channel adds.
    weights = trust**2 * (alike[:, favourite] < 0.6)
    cohort = ((weights * cosines).sum(axis=0) + 0.1) / (weights.sum(axis=0) + 1)
    # Past the casts seen in training, `cluster_odds` lowers the odds by the cast's size instead.
    size = np.full((1, 1), np.log(min(len(voice_trust), SMALL_CAST)) / 10)
    scores = [cosines, cosines / np.maximum(trust * voice_trust, 0.4), behind, behind * alike[:, favourite]]
    context = [cohort, best_of_the_others(cosines), trust - 0.7, voice_trust - 0.8, size]
    return 4 * stacked([*scores, *context, *(each / 4 for each in bands(clusters.narrow, voices.narrow))])


def cluster_odds(clusters: Clusters, voices: Voices, scorers: Scorers) -> Floats:
    """[clusters, voices]: the log-odds that a cluster is that voice."""
    if not (count := len(voices.seconds)):
        return np.zeros((len(clusters.sums), 0), np.float32)
    odds = scorers.log_odds("cluster", cluster_features(clusters, voices))
    penalty = float(np.log(max(count / SMALL_CAST, 1)))
    # The scorer levels off, so in a cast of hundreds a plain match rests on the likelihood ratio.
    centroids = Voices(unit(clusters.sums), clusters.seconds, clusters.narrow)
    plain = scorers.linear("match", match_features(centroids, voices)) - np.float32(np.log(count))
    return np.asarray(plain.clip(odds - penalty, odds - min(penalty, PLAIN_MATCH_PENALTY)))
