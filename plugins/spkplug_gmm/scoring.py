"""A recording's segments, and their raw scores against a cast."""

from collections.abc import Sequence

import attrs
import numpy as np

from spkplug import Analysis, Array, Floats, Ints, Voiceprint
from spkplug_gmm.calibration import terms
from spkplug_gmm.clustering import cluster, cluster_sums, cluster_voices
from spkplug_gmm.detection import span_means
from spkplug_gmm.features import FRAME_SECONDS, frame_spans
from spkplug_gmm.models import Models
from spkplug_gmm.vectors import Voices


@attrs.frozen(eq=False)
class Recording:
    """What is known of a recording before any cast is given; its fields are the arrays of an `Analysis`.

    table     [frames, columns]  see `features`
    ratios    [frames]  the detector's
    voice     [frames]  whether it is speech near a vowel
    spans     [segments, 2]
    seconds   [segments]  of such frames
    vectors   [segments, dimensions]
    clusters  [segments, choices]  the likeliest, with the segment's `shares` in them
    """

    table: Array
    ratios: Array
    voice: Array
    spans: Floats
    seconds: Floats
    vectors: Floats
    clusters: Ints
    shares: Floats

    @classmethod
    def of(cls, analysis: Analysis) -> "Recording":
        return cls(**analysis.arrays)

    @classmethod
    def cut(cls, models: Models, table: Array, ratios: Array, voice: Array, spans: Floats) -> "Recording":
        """With `spans` as its segments."""
        bounds = frame_spans(spans, len(table))
        batches = map(models.space.vectors, models.identifier.statistics(table, voice, bounds))
        vectors = np.concatenate([np.zeros((0, len(models.space.centre)), np.float32), *batches])
        seconds = span_means(voice, bounds) * np.diff(bounds)[:, 0] * FRAME_SECONDS
        clusters, shares = cluster(models.space, Voices(vectors, seconds), spans)
        return cls(table, ratios, voice, spans, seconds, vectors, clusters, shares)

    @property
    def bounds(self) -> Ints:
        return frame_spans(self.spans, len(self.table))

    @property
    def segments(self) -> Voices:
        return Voices(self.vectors, self.seconds)

    def cluster_means(self, values: Floats) -> Floats:
        """[clusters, columns]: the means of `values` [segments, columns] over each cluster's time."""
        weights = self.shares * (self.seconds[:, None] + 1e-3)
        sums = cluster_sums(np.column_stack([np.ones(len(values)), values]), self.clusters, weights)
        return np.asarray(sums[:, 1:] / sums[:, :1])

    def expected(self, values: Floats) -> Floats:
        """[segments, columns]: `values` [clusters, columns], averaged over a segment's likely clusters."""
        return np.asarray(np.einsum("sc,sck->sk", self.shares, values[self.clusters]))


@attrs.frozen(eq=False)
class Scores:
    """`paper` [segments, names] is the GMM/UBM score; the others are `terms` for segments and clusters."""

    paper: Floats
    segments: Floats
    clusters: Floats


def voices_of(voiceprints: Sequence[Voiceprint], dimensions: int) -> Voices:
    vectors = np.array([voice.vector for voice in voiceprints], np.float32).reshape(-1, dimensions)
    return Voices(vectors, np.array([voice.seconds for voice in voiceprints]))


def statistics_of(models: Models, voiceprints: Sequence[Voiceprint]) -> tuple[Floats, Floats]:
    """The two parts of voiceprints' statistics: the identifier's, and the gender models'."""
    shape = models.identifier.shape
    flat = np.array([voice.statistics for voice in voiceprints], np.float32, ndmin=2)
    size = shape[0] * shape[1]
    return flat[:, :size].reshape(len(voiceprints), *shape), flat[:, size:]


def score(models: Models, recording: Recording, cast: Sequence[Voiceprint]) -> Scores:
    space, identifier = models.space, models.identifier
    frame_scores = np.zeros((len(recording.spans), len(cast)))
    if frame_scores.size:
        enrolled, _ = statistics_of(models, cast)
        batches = identifier.statistics(recording.table, recording.voice, recording.bounds)
        frame_scores = np.vstack([identifier.scores(batch, enrolled) for batch in batches])
    voices = voices_of(cast, len(space.centre))

    def against_cast(test: Voices, scores: Floats) -> Floats:
        return terms(space.ratios(test, voices), scores, test.seconds, voices.seconds)

    clusters = cluster_voices(space, recording.segments, recording.clusters, recording.shares)
    by_segment = against_cast(recording.segments, frame_scores)
    return Scores(
        by_segment[..., 1], by_segment, against_cast(clusters, recording.cluster_means(frame_scores))
    )
