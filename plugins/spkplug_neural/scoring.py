"""Calibrated scores. Each is a logistic regression on the features that a function here gives."""

import json
from functools import cache

import numpy as np

from spkplug import Floats, unit
from spkplug_neural.grouping import Groups
from spkplug_neural.networks import DATA
from spkplug_neural.segments import Segments, reliability

CALIBRATION = DATA / "calibration.json"


@cache
def coefficients() -> dict[str, Floats]:
    return {
        name: np.array(values, np.float32) for name, values in json.loads(CALIBRATION.read_bytes()).items()
    }


def log_odds(name: str, features: list[Floats]) -> Floats:
    """The last coefficient is the constant. Features only need to broadcast together."""
    *weights, constant = coefficients()[name]
    return np.asarray(
        constant + sum(weight * feature for weight, feature in zip(weights, features, strict=True))
    )


def logit(probabilities: Floats) -> Floats:
    return np.asarray(np.log((probabilities + 0.005) / (1.005 - probabilities)))


def match_features(cosines: Floats, seconds: Floats, other_seconds: Floats) -> list[Floats]:
    """For one person against two, in different recordings. `cosines` is [seconds, other_seconds]."""
    trust = np.outer(reliability(seconds), reliability(other_seconds)).astype(np.float32)
    return [cosines, cosines * trust, trust]


def speech_features(segments: Segments) -> list[Floats]:
    """For a segment being speech that no other segment already accounts for."""
    speech, overlap, channel, peak = segments.activity.T
    shared, length = 1 - segments.alone, np.log(np.diff(segments.spans)[:, 0].clip(0.05, 2.5))
    overall = [logit(speech), logit(peak), length, length * logit(speech)]
    return [*overall, shared, shared * logit(overlap), shared * logit(channel)]


def group_features(groups: Groups, voices: Floats, voice_seconds: Floats) -> list[Floats]:
    """[groups, voices] each: for a group being that enrolled voice, seen beside the recording's others."""
    centres = unit(groups.sums)
    cosines, alike = centres @ voices.T, centres @ centres.T
    basic = match_features(cosines, groups.seconds, voice_seconds)
    trust = reliability(groups.seconds)[:, None]
    # Another group that fits this voice better counts against it, unless the two are alike.
    favourite = (cosines * np.sqrt(trust)).argmax(axis=0)
    behind = np.maximum(cosines[favourite, np.arange(len(voices))] * trust - cosines, 0)
    # How this voice scores against the other people here is what the room and the microphone add.
    weights = trust**2 * (np.arange(len(centres))[:, None] != favourite)
    cohort = ((weights * cosines).sum(axis=0) + 0.1) / (weights.sum(axis=0) + 1)
    rivals = np.sort(np.pad(cosines, [(0, 0), (1, 0)]), axis=1)[:, -2:]
    rival = np.where(cosines == rivals[:, 1:], rivals[:, :1], rivals[:, 1:])
    crowd = np.full((1, 1), np.log(len(voices)), np.float32)
    return [
        *basic,
        behind,
        behind * alike[:, favourite],
        cohort * trust,
        rival,
        groups.between * trust,
        crowd,
    ]
