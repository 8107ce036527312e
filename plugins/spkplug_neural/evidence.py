"""What the labeler sees: each segment against each candidate."""

from collections.abc import Iterator

import numpy as np

from spkplug import Cast, Floats, Observations
from spkplug.arrays import sigmoid, softmax, unit
from spkplug_neural.clustering import Clusters, cluster_embeddings, confidence_features, reassigned
from spkplug_neural.overlap import unmixed
from spkplug_neural.scorers import Scorers
from spkplug_neural.scoring import SMALL_CAST, Voices, cluster_odds, match_features
from spkplug_neural.segments import Segments, reliability

# From a large cast, only those who resemble some cluster stay candidates.
RESEMBLING_LOG_ODDS = -4.0
# The prior share of the speech that is strangers'.
STRANGERS_SHARE = 0.4
# A match with a narrow-band side needs this many times the margin: a line takes away what tells voices apart.
NARROW_BAND_MARGINS = 4.0

# A column is zero but for the candidates that its prefix names. A speaker is a name or a stranger.
EVIDENCE_NAMES = (
    "speaker.segment",
    *("speaker.cluster", "speaker.cluster*posterior", "speaker.cluster*alone"),
    *("speaker.subcluster", "speaker.subcluster*posterior", "speaker.subcluster*alone"),
    *("name.cosine", "name.cosine*reliability", "name.cosine*overlapped", "name.linked-cosine"),
    *("name.cluster-cosine", "name.cluster-odds", "name.subcluster-cosine", "name.subcluster-odds"),
    "name.present",
    *("stranger.bias", "stranger.reliability", "stranger.cluster-reliability", "stranger.cluster-fit"),
    *("stranger.overlapped", "stranger.no-cast"),
    *("silence.bias", "silence.posterior", "silence.peak", "silence.length", "silence.posterior*length"),
    *("silence.voiced", "silence.unvoiced", "silence.overlapped", "silence.overlap*overlapped"),
    *("silence.channel*overlapped", "silence.voiced*overlapped", "silence.speech-odds"),
    *("silence.cluster-fit", "silence.cluster-reliability", "silence.cluster-silence"),
    *("silence.cluster-voiced", "silence.best-name"),
)
CANDIDATES: dict[str, slice | int] = {
    "speaker": slice(0, -1),
    "name": slice(0, -2),
    "stranger": -2,
    "silence": -1,
}
Columns = Iterator[tuple[str, Floats]]


def observations_of(
    segments: Segments, cast: Cast, scorers: Scorers, threshold: float, margin: float
) -> Observations:
    """`threshold` is that of the clustering. Every cluster's log-odds of a name fall by `margin`."""
    if not len(segments):
        return _no_observations(tuple(cast), segments.vectors)
    segments = unmixed(segments, scorers, threshold)
    clusters, members = cluster_embeddings(segments, scorers, threshold)
    # Subclusters keep apart the similar speakers that a cluster may join.
    levels = {"cluster": clusters, "subcluster": reassigned(segments, members, scorers)}
    voices = Voices.of(list(cast.values()), segments.vectors.shape[1])
    odds = {level: cluster_odds(each, voices, scorers) for level, each in levels.items()}
    kept = (np.vstack(list(odds.values())).max(axis=0) > RESEMBLING_LOG_ODDS) | (len(cast) <= SMALL_CAST)
    voices = Voices(voices.vectors[kept], voices.seconds[kept], voices.narrow[kept])
    for level, each in levels.items():
        narrow = np.maximum.outer(each.narrow, voices.narrow).astype(np.float32)
        odds[level] = odds[level][:, kept] - margin * (1 + (NARROW_BAND_MARGINS - 1) * narrow)

    prior = np.float32(np.log((1 - STRANGERS_SHARE) / STRANGERS_SHARE / max(len(cast), 1)))
    matches, speech = (
        scorers.linear("match", match_features(segments, voices)) + prior,
        segments.speech(scorers),
    )
    probabilities = np.column_stack([_or_stranger(matches) * speech[:, None], 1 - speech])
    evidence = np.zeros((*probabilities.shape, len(EVIDENCE_NAMES)), np.float32)
    for kind, columns in {
        "speaker": _speaker_columns(segments, matches, levels, odds),
        "name": _name_columns(segments, voices.vectors, levels, odds),
        "stranger": _stranger_columns(segments, clusters, len(cast)),
        "silence": _silence_columns(segments, clusters, matches, scorers),
    }.items():
        for name, column in columns:
            evidence[:, CANDIDATES[kind], EVIDENCE_NAMES.index(f"{kind}.{name}")] = column
    sure = scorers.log_odds("confidence", confidence_features(segments, clusters, levels["subcluster"]))
    return Observations(
        names=tuple(name for name, keep in zip(cast, kept, strict=True) if keep),
        spans=segments.spans,
        probabilities=probabilities,
        decision=probabilities.argmax(axis=1),
        evidence=evidence,
        vectors=segments.vectors,
        groups=clusters.best,
        group_confidences=sigmoid(sure),
        same=segments.same,
        different=segments.different,
    )


def _or_stranger(odds: Floats) -> Floats:
    """Probabilities of the names and of someone else, from each name's log-odds against someone else."""
    return softmax(np.pad(odds, [(0, 0), (0, 1)]))


def _against_the_best(probabilities: Floats) -> Floats:
    """Which speaker it is must not bear on whether it is speech, so the likeliest scores zero."""
    scores = np.log(probabilities + 1e-3)
    return np.asarray(scores - scores.max(axis=1, keepdims=True))


def _speaker_columns(
    segments: Segments, matches: Floats, levels: dict[str, Clusters], odds: dict[str, Floats]
) -> Columns:
    yield "segment", _against_the_best(_or_stranger(matches))
    for level, clusters in levels.items():
        yield level, (scores := _against_the_best(clusters.averaged(_or_stranger(odds[level]))))
        yield f"{level}*posterior", scores * clusters.posteriors[:, :1]
        yield f"{level}*alone", scores * segments.alone[:, None]


def _name_columns(
    segments: Segments, voices: Floats, levels: dict[str, Clusters], odds: dict[str, Floats]
) -> Columns:
    yield "cosine", (cosines := segments.vectors @ voices.T)
    yield "cosine*reliability", cosines * reliability(segments.seconds)[:, None]
    yield "cosine*overlapped", cosines * (1 - segments.alone[:, None])
    linked = segments.weighted
    here, there = np.vstack([segments.same, segments.same[:, ::-1]]).T
    np.add.at(linked, here, 0.5 * linked[there])
    yield "linked-cosine", unit(linked) @ voices.T
    for level, clusters in levels.items():
        yield f"{level}-cosine", clusters.averaged(unit(clusters.sums) @ voices.T)
        yield f"{level}-odds", clusters.averaged(np.tanh(odds[level] / 4))
    yield "present", np.tanh(np.vstack(list(odds.values())).max(axis=0, keepdims=True) / 4)


def _stranger_columns(segments: Segments, clusters: Clusters, cast_size: int) -> Columns:
    yield "bias", np.ones(1)
    yield "reliability", reliability(segments.seconds)
    yield "cluster-reliability", clusters.averaged(reliability(clusters.seconds))
    yield "cluster-fit", clusters.fits[:, 0]
    yield "overlapped", 1 - segments.alone
    yield "no-cast", np.full(1, float(not cast_size))


def _silence_columns(segments: Segments, clusters: Clusters, matches: Floats, scorers: Scorers) -> Columns:
    """Laughter and music resemble no voice that speaks for long."""
    speech, own, count = (
        segments.speech(scorers).clip(1e-6, 1 - 1e-6),
        clusters.choices[:, 0],
        len(clusters.sums),
    )
    silent, whole = (np.bincount(own, segments.seconds * each, count) for each in (1 - speech, 1))
    yield "bias", np.ones(1)
    yield from segments.speech_features().items()
    yield "speech-odds", np.tanh(np.log(speech / (1 - speech)) / 3)
    yield "cluster-fit", clusters.fits[:, 0]
    yield "cluster-reliability", clusters.averaged(reliability(clusters.seconds))
    yield "cluster-silence", clusters.averaged(silent / (whole + 0.1))
    yield "cluster-voiced", clusters.averaged(np.tanh(scorers.voiced(unit(clusters.sums)) / 4))
    yield "best-name", np.tanh(matches.max(axis=1, initial=-20) / 4)


def _no_observations(names: tuple[str, ...], vectors: Floats) -> Observations:
    candidates, no_labels = len(names) + 2, np.zeros(0, int)
    return Observations(
        names=names,
        spans=np.zeros((0, 2)),
        probabilities=np.zeros((0, candidates)),
        decision=no_labels,
        evidence=np.zeros((0, candidates, len(EVIDENCE_NAMES)), np.float32),
        vectors=vectors,
        groups=no_labels,
    )
