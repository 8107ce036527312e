"""What the labeler sees: each segment against each candidate."""

import numpy as np

from spkplug import Cast, Floats, Observations
from spkplug.arrays import sigmoid, softmax, unit
from spkplug_neural.clustering import Clusters, cluster_embeddings
from spkplug_neural.networks import DIMENSIONS
from spkplug_neural.overlap import unmixed
from spkplug_neural.scoring import SMALL_CAST, belonging, log_odds, match_features, speech_features
from spkplug_neural.segments import Segments, reliability

# From a large cast, only those who resemble some voice in the recording stay candidates.
RESEMBLING_LOG_ODDS = -4.0
# The share of the speech that is taken to be strangers' before anything is heard.
STRANGERS_SHARE = 0.4
# A second, stricter clustering keeps apart the similar voices that the first may join.
STRICTNESS = 0.13
FEATURES = 39


def observations_of(segments: Segments, cast: Cast) -> Observations:
    names = tuple(cast)
    if not len(segments):
        return _no_observations(names)
    segments = unmixed(segments)
    groupings = groups, _ = cluster_embeddings(segments), cluster_embeddings(segments, STRICTNESS)
    voices = np.array([voice.vector for voice in cast.values()], np.float32).reshape(-1, DIMENSIONS)
    enrolled = np.array([voice.seconds for voice in cast.values()])
    belongs = [belonging(each, voices, enrolled) for each in groupings]
    kept = (np.vstack(belongs).max(axis=0) > RESEMBLING_LOG_ODDS) | (len(names) <= SMALL_CAST)
    voices, enrolled, belongs = voices[kept], enrolled[kept], [each[:, kept] for each in belongs]

    cosines = segments.vectors @ voices.T
    prior = np.log((1 - STRANGERS_SHARE) / STRANGERS_SHARE / max(len(names), 1))
    alone = log_odds("match", match_features(cosines, segments.seconds, enrolled)) + prior
    signs = speech_features(segments)
    speech = log_odds("speech", signs)
    probabilities = np.column_stack([_or_stranger(alone) * sigmoid(speech)[:, None], sigmoid(-speech)])

    speakers = [np.log(_or_stranger(alone) + 1e-3)]
    named = _name_features(segments, voices, cosines)
    for each, odds in zip(groupings, belongs, strict=True):
        together = np.log(each.averaged(_or_stranger(odds)) + 1e-3)
        speakers += [together, together * each.shares[:, :1], together * segments.alone[:, None]]
        named += [each.averaged(unit(each.sums) @ voices.T), each.averaged(np.tanh(odds / 4))]
    named.append(np.tanh(np.vstack(belongs).max(axis=0, keepdims=True) / 4))
    # Which speaker it is must not bear on whether it is speech, so the likeliest scores zero.
    speakers = [each - each.max(axis=1, keepdims=True) for each in speakers]
    evidence = np.zeros((len(segments), len(voices) + 2, FEATURES), np.float32)
    columns = iter(range(FEATURES))
    blocks: list[tuple[slice | int, list[Floats]]] = [
        (slice(0, -1), speakers),
        (slice(0, -2), named),
        (-2, _stranger_features(segments, groups, len(names))),
        (-1, _silence_features(segments, groups, signs, speech, alone)),
    ]
    for candidates, features in blocks:
        for feature in features:
            evidence[:, candidates, next(columns)] = feature
    return Observations(
        names=tuple(name for name, keep in zip(names, kept, strict=True) if keep),
        spans=segments.spans,
        probabilities=probabilities,
        decision=probabilities.argmax(axis=1),
        evidence=evidence,
        vectors=segments.vectors,
        groups=groups.best,
        group_confidences=groups.shares[:, 0],
        same=segments.same,
        different=segments.different,
    )


def _or_stranger(odds: Floats) -> Floats:
    """Probabilities of the names and of someone else, from each name's log-odds against someone else."""
    return softmax(np.pad(odds, [(0, 0), (0, 1)]))


def _name_features(segments: Segments, voices: Floats, cosines: Floats) -> list[Floats]:
    linked = segments.weighted
    here, there = np.vstack([segments.same, segments.same[:, ::-1]]).T
    np.add.at(linked, here, 0.5 * segments.weighted[there])
    trust, shared = reliability(segments.seconds)[:, None], 1 - segments.alone[:, None]
    return [cosines, cosines * trust, cosines * shared, unit(linked) @ voices.T]


def _stranger_features(segments: Segments, groups: Clusters, cast_size: int) -> list[Floats]:
    trust, ones = reliability(segments.seconds), np.ones(len(segments))
    known = groups.averaged(reliability(groups.seconds))
    return [ones, trust, known, groups.fits[:, 0], 1 - segments.alone, (not cast_size) * ones]


def _silence_features(
    segments: Segments, groups: Clusters, signs: Floats, speech: Floats, names: Floats
) -> list[Floats]:
    """Laughter and music resemble no voice that speaks for long, and they resemble each other."""
    doubt = np.bincount(groups.choices[:, 0], segments.seconds * sigmoid(-speech), len(groups.sums))
    return [
        np.ones(len(segments)),
        *signs.T,
        np.tanh(speech / 3),
        groups.fits[:, 0],
        groups.averaged(reliability(groups.seconds)),
        groups.averaged(doubt / (groups.seconds + 0.1)),
        groups.averaged(np.tanh(log_odds("voiced", unit(groups.sums)) / 4)),
        np.tanh(names.max(axis=1, initial=-20) / 4),
    ]


def _no_observations(names: tuple[str, ...]) -> Observations:
    candidates, no_labels = len(names) + 2, np.zeros(0, int)
    return Observations(
        names=names,
        spans=np.zeros((0, 2)),
        probabilities=np.zeros((0, candidates)),
        decision=no_labels,
        evidence=np.zeros((0, candidates, FEATURES), np.float32),
        vectors=np.zeros((0, DIMENSIONS), np.float32),
        groups=no_labels,
    )
