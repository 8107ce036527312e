"""Diarization: variational Bayes clustering of the segments' embeddings, with no regard to the cast.

The model is that of VBx (Landini et al., 2022), over segments instead of windows.
"""

import numpy as np

from spkplug import Floats, Ints
from spkplug.arrays import softmax, unit
from spkplug_gmm.features import blocks
from spkplug_gmm.vectors import Voices, VoiceSpace, effective_seconds

# Clustering this many segments at a time keeps the work linear.
STRETCH_SEGMENTS = 1000
SECONDS_A_SEED, MOST_SEEDS = 4.0, 48
ROUNDS = 30
# VBx's Fa and Fb: how far a segment's evidence is trusted, and how much a further voice must explain.
EVIDENCE_WEIGHT, VOICE_COST = 0.7, 1.5
# The frames of one segment are strongly correlated, so its effective duration levels off at this.
SEGMENT_SECONDS = 6.0
# How likely the voice is to go on across a cut, and the pause in seconds after which that has faded.
STAY, STAY_SECONDS = 0.75, 1.0
# Those who speak within this many segments are the likeliest to speak again.
SCENE_SEGMENTS, SCENE_SHARE = 12, 0.5
# Clustering pushes clusters apart, the more so the longer they are. This offsets that bias, for each second.
ALLOWANCE = 3.0
CHOICES = 3


def cluster(space: VoiceSpace, segments: Voices, spans: Floats) -> tuple[Ints, Floats]:
    """Each segment's likeliest clusters [segments, CHOICES], best first, and its shares in them."""
    count = len(spans)
    clusters, shares = np.zeros((count, CHOICES), np.int32), np.zeros((count, CHOICES), np.float32)
    used = 0
    for start, stop in blocks(count, count // (count // STRETCH_SEGMENTS + 1) + 1):
        part = Voices(segments.vectors[start:stop], segments.seconds[start:stop])
        memberships = _memberships(space, part, spans[start:stop])
        memberships = memberships[:, np.unique(memberships.argmax(axis=1))]
        best = np.argsort(-memberships, axis=1, kind="stable")[:, :CHOICES]
        chosen = np.take_along_axis(memberships, best, axis=1)
        clusters[start:stop, : best.shape[1]] = used + best
        shares[start:stop, : best.shape[1]] = chosen / chosen.sum(axis=1, keepdims=True)
        used += memberships.shape[1]
    return clusters, shares


def _memberships(space: VoiceSpace, segments: Voices, spans: Floats) -> Floats:
    points = space.points(segments.vectors, segments.seconds)[0] / np.sqrt(space.noise)
    prior = (space.person + space.recording) / space.noise
    weights = EVIDENCE_WEIGHT / (1 / (segments.seconds[:, None] + 0.01) + 1 / SEGMENT_SECONDS)
    stay = STAY * np.exp(-np.maximum(spans[1:, :1] - spans[:-1, 1:], 0) / STAY_SECONDS)
    shares = _seeded(points, segments.seconds)
    forward, backward = np.ones((2, *shares.shape))
    for _ in range(ROUNDS):
        counted = shares * weights / VOICE_COST
        doubt = 1 / (1 / prior + counted.sum(axis=0)[:, None])
        means = doubt * (counted.T @ points)
        fit = softmax(weights * (points @ means.T - (means**2 + doubt).sum(axis=1) / 2))
        expected = _scene_prior(shares)
        # One step of the forward-backward recursions a round, for all segments at once.
        forward[1:] = 1 - stay + stay * _normalised(fit * expected * forward)[:-1] / expected[:-1]
        backward[:-1] = 1 - stay + stay * _normalised(fit * expected * backward)[1:] / expected[1:]
        shares = _normalised(fit * expected * forward * backward)
    return shares


def _seeded(points: Floats, seconds: Floats) -> Floats:
    """Too many clusters, grown from segments evenly spread through the speech. The spare ones die out."""
    count = int(np.clip(seconds.sum() / SECONDS_A_SEED, 6, MOST_SEEDS))
    seeds = np.searchsorted(np.cumsum(seconds), (np.arange(count) + 0.5) / count * seconds.sum())
    directions = unit(points - 0.5 * points.mean(axis=0))
    return softmax(20 * directions @ directions[np.unique(seeds.clip(max=len(points) - 1))].T)


def _scene_prior(shares: Floats) -> Floats:
    totals = np.cumsum(np.pad(shares, ((SCENE_SEGMENTS + 1, SCENE_SEGMENTS), (0, 0))), axis=0)
    nearby = totals[2 * SCENE_SEGMENTS + 1 :] - totals[: len(shares)] - shares
    return np.asarray(SCENE_SHARE * _normalised(nearby + 1e-6) + (1 - SCENE_SHARE) * shares.mean(axis=0))


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def cluster_sums(values: Floats, clusters: Ints, weights: Floats) -> Floats:
    """[clusters, columns]: the sums of `values` [segments, columns] under `weights` [segments, CHOICES]."""
    sums = np.zeros((clusters.max(initial=-1) + 1, values.shape[1]))
    for choice in range(CHOICES):
        np.add.at(sums, clusters[:, choice], values * weights[:, choice, None])
    return sums


def cluster_voices(space: VoiceSpace, segments: Voices, clusters: Ints, shares: Floats) -> Voices:
    points = space.points(segments.vectors, segments.seconds)[0]
    ones = np.ones((len(points), 1))
    sums = cluster_sums(np.hstack([ones, points]), clusters, shares * segments.seconds[:, None])
    return Voices(unit(sums[:, 1:]), sums[:, 0])


def cluster_similarity(space: VoiceSpace, first: Voices, second: Voices) -> Floats:
    """[first, second]: positive where two clusters of one recording are likelier one person than two."""
    evidence = 1 / (1 / effective_seconds(first.seconds)[:, None] + 1 / effective_seconds(second.seconds))
    return np.asarray(space.ratios(first, second, same_recording=True) + ALLOWANCE * evidence)


def people(space: VoiceSpace, clusters: Voices) -> Ints:
    """A person, 0, 1, ..., for each cluster. The longest come first, and the others join them or not."""
    count = len(clusters.seconds)
    sums, seconds = np.zeros_like(clusters.vectors), np.zeros(count)
    person, found = np.zeros(count, int), 0
    for each in np.argsort(-clusters.seconds, kind="stable"):
        one = Voices(clusters.vectors[each, None], clusters.seconds[each, None])
        ratios = cluster_similarity(space, Voices(unit(sums[:found]), seconds[:found]), one)
        person[each] = np.argmax([*ratios[:, 0], 0])
        found = max(found, person[each] + 1)
        sums[person[each]] += one.vectors[0] * one.seconds[0]
        seconds[person[each]] += one.seconds[0]
    return person
