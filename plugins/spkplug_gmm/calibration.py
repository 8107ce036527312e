"""Score calibration, fitted on held-out speakers and mostly under a simulated domain mismatch."""

import attrs
import numpy as np

from spkplug import Floats
from spkplug.arrays import softmax

# The share of speech expected from people who are not enrolled.
STRANGER_PRIOR = 0.3


@attrs.frozen(eq=False)
class Isotonic:
    """A rising map through the knots `scores` and `probabilities`."""

    scores: Floats
    probabilities: Floats

    def __call__(self, scores: Floats) -> Floats:
        return np.asarray(np.interp(scores, self.scores, self.probabilities))


@attrs.frozen(eq=False)
class Calibration:
    """`speech` and `speaker` are the paper's maps, the second at even odds.

    The rest are weights of logistic regressions on `terms`.
    """

    speech: Isotonic
    speaker: Isotonic
    segment: Floats
    cluster: Floats
    together: Floats
    comparison: Floats
    gender: Floats


def log_odds(probabilities: Floats) -> Floats:
    return np.asarray(np.log(probabilities) - np.log1p(-probabilities))


def reliability(seconds: Floats) -> Floats:
    """From 0 to 1: how far a mean score per frame can be trusted after that much speech."""
    return np.asarray(np.sqrt(seconds / (seconds + 4)))


def terms(ratios: Floats, frame_scores: Floats, first: Floats, second: Floats) -> Floats:
    """[first, second, 4]: what a calibrated log-likelihood ratio is a weighted sum of.

    `ratios` are the voice space's, `frame_scores` the mixtures', and the others are seconds of speech.
    """
    trust = reliability(first)[:, None] * reliability(second)
    return np.stack([ratios, frame_scores * trust, trust, np.ones_like(trust)], axis=2)


def name_prior(cast_size: int) -> float:
    """The log odds of one given name against a stranger."""
    return float(np.log((1 - STRANGER_PRIOR) / STRANGER_PRIOR / max(cast_size, 1)))


def who_probabilities(ratios: Floats, cast_size: int) -> Floats:
    """[segments, names + 1]: each name and then a stranger, from log-likelihood ratios [segments, names]."""
    return softmax(np.column_stack([ratios + name_prior(cast_size), np.zeros(len(ratios))]))


def with_non_speech(who: Floats, speech: Floats) -> Floats:
    """[segments, candidates], from `who` is speaking and the probability [segments] that anyone is."""
    return np.column_stack([who * speech[:, None], 1 - speech])
