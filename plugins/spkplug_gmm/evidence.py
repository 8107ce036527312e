"""What a labeler sees: the paper's probabilities, and further scores for each candidate."""

import numpy as np

from spkplug import Cast, Floats, Ints, Observations
from spkplug.arrays import sigmoid, unit
from spkplug_gmm.calibration import log_odds, name_prior, reliability, who_probabilities, with_non_speech
from spkplug_gmm.clustering import cluster_similarity, cluster_voices, people
from spkplug_gmm.detection import RATIO_STEP, span_means, steady_pitch
from spkplug_gmm.features import ENERGY, PITCH, STEPS
from spkplug_gmm.models import Models
from spkplug_gmm.scoring import Recording, score, voices_of
from spkplug_gmm.vectors import Voices, VoiceSpace

# Of a larger cast, only those who fit the recording best stay candidates.
MOST_NAMES = 24
FLOOR = 1e-3
LARGEST_RATIO = 12.0
# A similar cluster's match to a name raises the odds by at most this factor: both could be one stranger.
MOST_SUPPORT = 3.0
# The mean of a few voices is mostly those voices, so it is drawn to zero as if by this many more.
PRIOR_VOICES = 2.0
LINK_SHARE = 0.95

_POSTERIORS = ("ubm", "segment", "cluster", "assignment")
_RATIOS = ("segment", "cluster", "assignment", "jointly_centred", "separately_centred")
_CUES = ("detector", "level", "level_distance", "steady_pitch", "voiced", "pitch_glide", "energy_change")
_COMMON = ("bias", "log_duration", "cluster_posterior")
# The columns of `_features`, in order.
NAMES = (
    *(f"{source}_{form}" for source in _POSTERIORS for form in ("posterior", "log", "log_by_duration")),
    "assignment_by_cluster_posterior",
    *(f"name_{source}_{form}" for form in ("llr", "sigmoid") for source in _RATIOS),
    *(f"stranger_{each}" for each in (*_COMMON, "talk_time", "inverse_cast_size")),
    *(f"stranger_best_{source}_llr" for source in _RATIOS),
    *(f"non_speech_{each}" for each in _COMMON),
    *(f"non_speech_{scope}_{cue}" for scope in ("segment", "cluster") for cue in _CUES),
    *(f"non_speech_{source}_stranger" for source in _POSTERIORS[1:]),
)


def observe(models: Models, recording: Recording, cast: Cast) -> Observations:
    space, calibration = models.space, models.calibration
    clusters = cluster_voices(space, recording.segments, recording.clusters, recording.shares)
    names = _shortlist(models, clusters, cast)
    enrolled = [cast[name] for name in names]
    scores = score(models, recording, enrolled)
    speech = calibration.speech(speech_scores(recording))
    by_paper = who_probabilities(log_odds(calibration.speaker(scores.paper)), len(cast))
    by_segment = scores.segments @ calibration.segment
    by_cluster = scores.clusters @ calibration.cluster
    together = together_terms(models, clusters) @ calibration.together
    by_assignment = by_cluster + _assignment_offsets(by_cluster + name_prior(len(cast)), together)
    posteriors = [
        by_paper,
        who_probabilities(by_segment, len(cast)),
        recording.expected(who_probabilities(by_cluster, len(cast))),
        recording.expected(who_probabilities(by_assignment, len(cast))),
    ]
    relative = _centred_ratios(space, clusters, voices_of(enrolled, len(space.centre)))
    ratios = [by_segment, *map(recording.expected, [by_cluster, by_assignment, *relative])]
    person = people(space, clusters)
    talk = recording.expected(np.bincount(person, clusters.seconds).astype(float)[person, None])[:, 0]
    probabilities = with_non_speech(by_paper, speech)
    points = space.points(recording.vectors, recording.seconds)[0]
    groups = person[recording.clusters[:, 0]]
    return Observations(
        names=names,
        spans=recording.spans,
        probabilities=probabilities,
        decision=np.where(speech > 0.5, by_paper.argmax(axis=1), len(names) + 1),
        evidence=_features(recording, speech, posteriors, ratios, talk),
        vectors=_directions(points / np.sqrt(space.person + space.recording + space.noise)),
        groups=groups,
        group_confidences=(recording.shares * (person[recording.clusters] == groups[:, None]))
        .sum(axis=1)
        .clip(0, 1),
        notices=(),
        **_links(recording, groups),
    )


def speech_scores(recording: Recording) -> Floats:
    return span_means(recording.ratios, recording.bounds) * RATIO_STEP


def together_terms(models: Models, clusters: Voices) -> Floats:
    """[clusters, clusters, 2]: the terms of the log-likelihood ratio that two clusters are one person."""
    ratios = cluster_similarity(models.space, clusters, clusters)
    return np.stack([ratios, np.ones_like(ratios)], axis=2)


def _shortlist(models: Models, clusters: Voices, cast: Cast) -> tuple[str, ...]:
    if len(cast) <= MOST_NAMES:
        return tuple(cast)
    ratios = models.space.ratios(voices_of(list(cast.values()), len(models.space.centre)), clusters)
    kept = np.argsort(np.argsort(-ratios.max(axis=1, initial=-np.inf), kind="stable")) < MOST_NAMES
    if ratios.size:
        kept[ratios.argmax(axis=0)[ratios.max(axis=0) > np.log(len(cast))]] = True
    return tuple(name for name, keep in zip(cast, kept, strict=True) if keep)


def _centred_ratios(space: VoiceSpace, clusters: Voices, cast: Voices) -> list[Floats]:
    """Twice [clusters, names]: PLDA scores less the mean of all voices, and less each side's own mean.

    The first is for clips and a recording from one unusual source, the second for two different sources.
    """
    sides = clusters, cast
    weights = [reliability(side.seconds) ** 2 for side in sides]
    sums = [weight @ side.vectors for weight, side in zip(weights, sides, strict=True)]
    joint = np.sum(sums, axis=0) / (np.concatenate(weights).sum() + PRIOR_VOICES)
    own = [total / (weight.sum() + PRIOR_VOICES) for total, weight in zip(sums, weights, strict=True)]
    return [
        space.ratios(
            Voices(clusters.vectors - test, clusters.seconds), Voices(cast.vectors - enrolled, cast.seconds)
        )
        / 4
        for test, enrolled in ((joint, joint), own)
    ]


def _assignment_offsets(log_odds: Floats, together: Floats) -> Floats:
    """[clusters, names]: what the other clusters' matches to a name add to this one's log-odds.

    A name belongs to one person, so one cluster's match counts against another unless they sound alike.
    This is belief propagation on the matching of clusters to names.
    """
    odds = np.exp(log_odds.clip(-30, 30))
    alike = np.exp(together.clip(-30, np.log(MOST_SUPPORT)))
    rivals = 1 - np.eye(len(odds))
    factors = np.ones_like(odds)
    for _ in range(10):
        weighed = odds * factors
        claims = odds / (1 + np.maximum(weighed.sum(axis=1, keepdims=True) - weighed, 0))
        factors = np.sqrt(factors * (1 + (alike * rivals) @ claims) / (1 + rivals @ claims))
    return np.asarray(np.log(factors))


def _features(
    recording: Recording, speech: Floats, posteriors: list[Floats], ratios: list[Floats], talk: Floats
) -> Floats:
    """[segments, candidates, features]. Those of a name, a stranger or non-speech are zero for the rest."""
    count, names = ratios[0].shape
    length = np.log((np.diff(recording.spans)[:, 0] + 0.1).clip(0.1, 8))
    certainty = recording.shares[:, 0]
    shared = []
    for posterior in posteriors:
        probabilities = with_non_speech(posterior, speech)
        logs = np.log(probabilities + FLOOR) / 4
        shared += [probabilities, logs, logs * length[:, None]]
    shared.append(with_non_speech(posteriors[-1], speech) * certainty[:, None])
    of_names = [each.clip(-LARGEST_RATIO, LARGEST_RATIO) / 4 for each in ratios]
    of_names += [sigmoid(each) for each in ratios]
    ones = np.ones(count)
    of_stranger = [ones, length, certainty, np.log1p(talk) / 4, ones / (1 + names)]
    of_stranger += [each.max(axis=1, initial=-LARGEST_RATIO).clip(max=LARGEST_RATIO) / 4 for each in ratios]
    of_non_speech = [
        ones,
        length,
        certainty,
        *_speech_cues(recording, speech),
        *(posterior[:, -1] for posterior in posteriors[1:]),
    ]
    parts = [
        (slice(None), shared),
        (slice(names), of_names),
        (names, of_stranger),
        (names + 1, of_non_speech),
    ]
    columns = [(candidates, values) for candidates, part in parts for values in part]
    features = np.zeros((count, names + 2, len(columns)), np.float32)
    for column, (candidates, values) in enumerate(columns):
        features[:, candidates, column] = values
    return features


def _speech_cues(recording: Recording, speech: Floats) -> list[Floats]:
    """How much each segment, and its cluster, sounds like the speech of this recording."""
    table, bounds = recording.table, recording.bounds
    level = span_means(table[:, ENERGY], bounds) * STEPS[ENERGY]
    weights = speech * recording.seconds + 1e-6
    level = (level - level @ weights / max(weights.sum(), 1e-6)).clip(-8, 4) / 2
    steady = steady_pitch(table)

    def movement(column: int) -> Floats:
        return np.asarray(np.abs(np.diff(table[:, column] * STEPS[column], prepend=0)))

    vowels = span_means(steady, bounds)
    # Speech glides where music holds its notes, and rises and falls where a crowd does not.
    glide = (span_means(movement(PITCH) * steady, bounds) + 1e-4) / (vowels + 1e-2)
    pulse = span_means(movement(ENERGY), bounds) + 0.05
    own = np.column_stack(
        [
            speech_scores(recording).clip(-3, 3),
            level,
            np.abs(level),
            np.sqrt(vowels),
            span_means(recording.voice, bounds),
            np.log(glide * 50).clip(max=0.3),
            np.log(pulse * 2).clip(max=0.5),
        ]
    )
    return [*own.T, *recording.expected(recording.cluster_means(own)).T]


def _directions(points: Floats) -> Floats:
    """Unit vectors, less half of what the whole recording shares, which is mostly its channel."""
    centred = points - 0.5 * points.sum(axis=0) / (len(points) + 10)
    centred[~centred.any(axis=1), 0] = 1
    return np.asarray(unit(centred), np.float32)


def _links(recording: Recording, groups: Ints) -> dict[str, Ints]:
    """Neighbours that surely fall in their clusters: one voice if that is one cluster, two if two people."""
    pairs = np.arange(len(groups) - 1)[:, None] + np.arange(2)
    pairs = pairs[(recording.shares[pairs, 0] > LINK_SHARE).all(axis=1)]
    first, second = pairs.T
    return {
        "same": pairs[recording.clusters[first, 0] == recording.clusters[second, 0]],
        "different": pairs[groups[first] != groups[second]],
    }
