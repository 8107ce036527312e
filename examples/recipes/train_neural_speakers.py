"""Fit the `neural` scorers that tell speakers apart: merge, assign, confidence, match and cluster."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment

from analysed_episodes import Analysed
from spkplug import Array, Floats, Ints
from spkplug.arrays import totals, unit
from spkplug_neural import clustering, merging, scoring
from spkplug_neural.overlap import unmixed
from spkplug_neural.scorers import Scorers, stacked
from spkplug_neural.segments import Segments, segments_of
from train_neural_fitting import Rows, rows

EVEN_ODDS = 0.5
# Clusters less similar than this are never one speaker, and would teach nothing.
LEAST_SIMILARITY = 0.25


def owned_seconds(episode: Analysed, segments: Segments) -> Floats:
    """[segments, speakers]: a segment's seconds go to its main speaker. Under another, that is the second."""
    shares = episode.shares(segments.spans)
    under, over, covering = segments.overlaps()
    np.subtract.at(shares, (under, shares.argmax(axis=1)[over]), covering)
    main = np.eye(shares.shape[1])[shares.argmax(axis=1)]
    return main * (shares > 0.5) * segments.seconds[:, None]


def merge_rows(episode: Analysed, scorers: Scorers) -> Iterator[Rows]:
    """Each cluster against its nearest, at each step of a clustering that merges only what it should."""
    segments = segments_of(episode.analysis, scorers)
    owned, met = owned_seconds(episode, segments), {}

    def oracle(members: Ints, scores: Floats) -> Array:
        seconds = totals(owned[members >= 0], members[members >= 0])
        speakers, amounts = seconds.argmax(axis=1), seconds.sum(axis=1)
        features = stacked(list(merging.merge_features(segments, members, scores)))
        for one, other in enumerate((scores - 9 * np.eye(len(scores))).argmax(axis=1)):
            if one != other and scores[one, other] > LEAST_SIMILARITY:
                pair = frozenset([amounts[one], amounts[other]]), round(float(scores[one, other]), 3)
                weight = np.sqrt(min(amounts[one], amounts[other]))
                met[pair] = rows(features[one, other][None], speakers[one] == speakers[other], weight)
        return np.equal.outer(speakers, speakers) & (scores > LEAST_SIMILARITY)

    founders = clustering.founders_of(segments, scorers)
    merging.agglomerate(
        segments, merging.subclusters(segments, founders, clustering.SUBCLUSTER_SIMILARITY), oracle
    )
    return iter(met.values())


def assign_rows(episode: Analysed, scorers: Scorers) -> Rows:
    """With the true clusters at first, and with those that the clustering finds once it can."""
    segments = segments_of(episode.analysis, scorers)
    owned = owned_seconds(episode, segments)
    members, votes = merging.renumbered(owned.argmax(axis=1)), np.full(len(segments), 0.5)
    if "assign" in scorers.layers:
        segments = unmixed(segments, scorers, EVEN_ODDS)
        clusters, _ = clustering.cluster_embeddings(segments, scorers, EVEN_ODDS)
        members, votes = clusters.best, clusters.posteriors[:, 0]
    segments = clustering.by_speech(segments, scorers)
    _, seconds, fits = clustering.centroids(segments, members)
    features = stacked(list(clustering.assignment_features(segments, members, votes, seconds, fits)))
    right = np.equal.outer(owned.argmax(axis=1), totals(owned, members).argmax(axis=1))
    usable = right.any(axis=1) & owned.any(axis=1) & (segments.alone > 0.5)
    return features[usable], right[usable], np.diff(segments.spans)[usable, 0]


def cluster_levels(episode: Analysed, scorers: Scorers) -> tuple[Segments, Floats, list[clustering.Clusters]]:
    """The segments, their `owned_seconds`, and the clusters and subclusters."""
    segments = segments_of(episode.analysis, scorers)
    owned, segments = owned_seconds(episode, segments), unmixed(segments, scorers, EVEN_ODDS)
    clusters, fine = clustering.cluster_embeddings(segments, scorers, EVEN_ODDS)
    return segments, owned, [clusters, clustering.reassigned(segments, fine, scorers)]


def confidence_rows(episode: Analysed, scorers: Scorers) -> Rows:
    segments, owned, levels = cluster_levels(episode, scorers)
    together = totals(owned, best := levels[0].best)
    speaker_of, (clusters, speakers) = np.full(len(together), -1), linear_sum_assignment(-together)
    speaker_of[clusters] = speakers
    right, weights = (
        speaker_of[best] == owned.argmax(axis=1),
        np.diff(segments.spans)[:, 0] * owned.any(axis=1),
    )
    return rows(clustering.confidence_features(segments, *levels), right, weights)


def enrolled(episode: Analysed) -> tuple[scoring.Voices, Array]:
    """The cast, and [speakers, cast]: whether they are the same person."""
    voices = list(episode.voices.values())
    same = np.equal.outer(list(episode.reference.labels()), list(episode.voices))
    return scoring.Voices.of(voices, len(voices[0].vector)), same


def match_rows(episode: Analysed, scorers: Scorers) -> Iterator[Rows]:
    """Single segments and whole speakers, against each enrolled voice."""
    segments, (voices, same) = segments_of(episode.analysis, scorers), enrolled(episode)
    shares = episode.shares(segments.spans)
    pure = (shares.max(axis=1) > 0.8) & (shares.sum(axis=1) < 1.2 * shares.max(axis=1))
    if pure.any():
        owner = shares.argmax(axis=1)[pure]
        yield rows(stacked(list(scoring.match_features(segments, voices)))[pure], same[owner], 0.1)
        owners, labels = np.unique(owner, return_inverse=True)
        seconds, narrow = (totals((segments.seconds * each)[pure], labels) for each in (1, segments.narrow))
        speakers = scoring.Voices(unit(totals(segments.weighted[pure], labels)), seconds, narrow / seconds)
        yield rows(stacked(list(scoring.match_features(speakers, voices))), same[owners], 1.0)


def cluster_rows(episode: Analysed, scorers: Scorers) -> Iterator[Rows]:
    (_, owned, levels), (voices, same) = cluster_levels(episode, scorers), enrolled(episode)
    for clusters in levels:
        spoken = totals(owned, clusters.best)
        total = spoken.sum(axis=1, keepdims=True)
        features = scoring.cluster_features(clusters, voices)[np.unique(clusters.choices[:, 0])]
        yield rows(features, spoken @ same / total.clip(1e-6), np.sqrt(total))
