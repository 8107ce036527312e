"""Calibrated scores. Each comes from a small learned model, on the features that a function here gives."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from spkplug import Floats
from spkplug.arrays import best_of_the_others, sigmoid, unit
from spkplug_neural.clustering import Clusters
from spkplug_neural.networks import DATA
from spkplug_neural.segments import Segments, reliability

SCORERS = DATA / "scorers"
SMALL_CAST = 24


@cache
def layers(name: str) -> list[Floats]:
    """Each is [inputs + 1, outputs], with the biases in the last row. One layer is a logistic regression."""
    with np.load(SCORERS / f"{name}.npz") as stored:
        return list(stored.values())


def stacked(features: Sequence[Floats]) -> Floats:
    return np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)


def log_odds(name: str, features: Floats) -> Floats:
    """[...], from `features` [..., inputs]."""
    for number, layer in enumerate(layers(name)):
        features = (np.maximum(features, 0) if number else features) @ layer[:-1] + layer[-1]
    return features[..., 0]


def logit(probabilities: Floats) -> Floats:
    return np.asarray(np.log((probabilities + 0.005) / (1.005 - probabilities)))


def clarity(vectors: Floats) -> Floats:
    """Near 1 for the embedding of a voice, and near 0 for one that is more like noise."""
    return sigmoid(2 * log_odds("voiced", vectors) + 2)


def match_features(cosines: Floats, seconds: Floats, other_seconds: Floats) -> Floats:
    """For one person against two, in different recordings. `cosines` is [seconds, other_seconds]."""
    trust = np.outer(reliability(seconds), reliability(other_seconds)).astype(np.float32)
    return stacked([cosines, cosines * trust, trust, np.maximum(cosines - 0.5, 0) * trust])


def speech_features(segments: Segments) -> Floats:
    """For a segment being speech that no other segment already accounts for."""
    speech, overlap, channel, peak = segments.activity.T
    shared, length = 1 - segments.alone, np.log(np.diff(segments.spans)[:, 0].clip(0.05, 2.5))
    voiced = np.tanh(log_odds("voiced", segments.vectors) / 4)
    overall = [logit(speech), logit(peak), length, length * logit(speech), voiced, np.minimum(voiced, 0)]
    return stacked([*overall, shared, shared * logit(overlap), shared * logit(channel), shared * voiced])


def group_features(groups: Clusters, voices: Floats, voice_seconds: Floats) -> Floats:
    """[groups, voices, features]: for a group being that voice, seen beside the recording's others."""
    centres = unit(groups.sums)
    cosines, alike = centres @ voices.T, centres @ centres.T
    trust, voice_trust = reliability(groups.seconds)[:, None], reliability(voice_seconds)
    # Another group that fits this voice better counts against it, unless the two are alike.
    favourite = (cosines * np.sqrt(trust)).argmax(axis=0)
    behind = np.maximum(cosines[favourite, np.arange(len(voices))] * trust - cosines, 0)
    # How this voice scores against the other people here is what the room and the microphone add.
    weights = trust**2 * (alike[:, favourite] < 0.6)
    cohort = ((weights * cosines).sum(axis=0) + 0.1) / (weights.sum(axis=0) + 1)
    rival = best_of_the_others(cosines)
    # Past the casts seen in training, `belonging` lowers the odds by the cast's size instead.
    crowd = np.full((1, 1), np.log(min(len(voices), SMALL_CAST)) / 10)
    similarity = [
        cosines,
        cosines / np.maximum(trust * voice_trust, 0.4),
        behind,
        behind * alike[:, favourite],
    ]
    return 4 * stacked([*similarity, cohort, rival, trust - 0.7, voice_trust - 0.8, crowd])


def belonging(groups: Clusters, voices: Floats, voice_seconds: Floats) -> Floats:
    """[groups, voices]: the log-odds that a group is that voice."""
    if not len(voices):
        return np.zeros((len(groups.sums), 0), np.float32)
    odds = log_odds("group", group_features(groups, voices, voice_seconds))
    return np.asarray(odds - np.float32(np.log(max(len(voices) / SMALL_CAST, 1))))
