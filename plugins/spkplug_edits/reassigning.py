"""Decide every unit's speaker again, easiest first, with the user's lines fixed as true history.

A unit's score for a speaker is its mean similarity to that speaker's other units. Unlike the cosine to a
centroid, that mean does not grow with a speaker's size, so one moved line can compete with a whole voice.
"""

import numpy as np

from spkplug import Array, Floats, Ints, Seconds
from spkplug.arrays import softmax, totals
from spkplug_edits.units import Units

HALF_RELIABLE_SECONDS: Seconds = 2.0  # An embedding of this much speech is half voice and half noise.
SHORTEST: Seconds = 0.5  # A shorter unit decides nothing, and goes with its nearest neighbour in the line.
SHARPNESS = 25.0  # Log odds for each unit of cosine.
# The log odds for a unit's present speaker: a constant, and a share of the line's own log odds.
STAY, STAY_BY_CONFIDENCE = 1.5, 0.5
NEW_SPEAKER_STAY = 0.5  # The same against a speaker whom the user has just made.
OWN_OVERLAP = 4.0  # The log odds against a speaker who has another line at that time.
# A speaker with little other speech is taken to be this similar to their own unit, with this weight.
LONE_SIMILARITY, LONE_WEIGHT = 0.5, 0.15
USUAL_SELF_SIMILARITY, USUAL_WEIGHT = 0.7, 0.3
# Units leave a speaker only if they are less similar than this to those that stay, relative to how similar
# each side is to itself. Otherwise a line that sounds just like its old speaker would take half of them.
ONE_VOICE = 0.7
# Nor does a large group leave only scraps behind: moving one line must never rename a whole voice.
LARGE_GROUP: Seconds = 10.0
LEAST_KEPT = 0.15
ROUNDS = 15


def reliability(seconds: Floats) -> Floats:
    """The cosine to expect between an embedding of that much speech and the voice itself."""
    return np.sqrt(seconds / (seconds + HALF_RELIABLE_SECONDS)).astype(np.float32)


def _similarities(units: Units, labels: Ints) -> Floats:
    """[units, speakers]: the mean cosine to each speaker's other units, as if those were long."""
    trust, own = reliability(units.seconds)[:, None], np.eye(len(units.ids), dtype=np.float32)[labels]
    sums = units.vectors @ totals(units.vectors * trust, labels, len(units.ids)).T - own * trust
    weights = (own * trust**2).sum(axis=0) - own * trust**2
    return np.asarray((sums + own * LONE_WEIGHT * LONE_SIMILARITY * trust) / (weights + LONE_WEIGHT))


def _log_priors(units: Units) -> Floats:
    """[units, speakers]"""
    present, sure = np.eye(len(units.ids))[units.labels], units.confidences.clip(0.1, 0.95)[:, None]
    stay = STAY + STAY_BY_CONFIDENCE * np.log(sure / (1 - sure))
    return np.asarray(present * stay - (1 - present) * OWN_OVERLAP * units.talking)


def _sharpness(units: Units) -> float:
    """Less where the embeddings hardly tell a speaker's own units from chance, as those of `gmm` do not."""
    own = _similarities(units, units.labels)[np.arange(len(units.labels)), units.labels]
    usual = own @ units.seconds / (reliability(units.seconds) @ units.seconds)
    return float(SHARPNESS * np.clip(usual / LONE_SIMILARITY, 0, 1))


def reassigned(units: Units, moved: Array, source: int | None) -> tuple[Ints, Floats]:
    """Each unit's speaker and its probability, after the units `moved` [units] were taken from `source`."""
    labels, rows = units.labels.copy(), np.arange(len(units.labels))
    weights, priors = _sharpness(units) * reliability(units.seconds)[:, None], _log_priors(units)
    long, least = units.seconds >= SHORTEST, np.full((len(rows), len(units.ids)), -1.0)
    if moved.any() and source is not None:
        # The clustering took these for the moved line's speaker, so that line alone may speak for them.
        trust, moved_to = reliability(units.seconds[moved]), labels[moved][0]
        exemplar = trust @ units.vectors[moved] / (trust @ trust + LONE_WEIGHT)
        least[labels == source, moved_to] = units.vectors[labels == source] @ exemplar
        if units.fixed[labels == moved_to].all():
            # The run never knew of this speaker, so its confidence says nothing against them.
            priors[labels == source, moved_to] += priors[labels == source, source] - NEW_SPEAKER_STAY
    for _ in range(ROUNDS):
        scores = weights * np.maximum(_similarities(units, labels), least) + priors
        gains = np.where(long & ~units.fixed, scores.max(axis=1) - scores[rows, labels], 0)
        if gains.max() <= 0:
            break
        easiest = gains > gains.max() / 2
        labels[easiest] = scores.argmax(axis=1)[easiest]
    for old, new in np.unique(np.column_stack([units.labels, labels])[labels != units.labels], axis=0):
        leaving = (units.labels == old) & (labels == new)
        group = long & (leaving | (moved & (labels == new) & (old == source)))
        staying = long & (labels == old)
        taken, kept = units.seconds[leaving].sum(), units.seconds[staying].sum()
        takes_all = taken > LARGE_GROUP and kept < LEAST_KEPT * (taken + kept)
        if takes_all or _are_one_voice(units, group, staying):
            labels[leaving] = old
    confidences = softmax(scores)[rows, labels]
    for short in np.flatnonzero(~long & np.isin(units.lines, units.lines[labels != units.labels])):
        others = np.flatnonzero(long & (units.lines == units.lines[short]))
        nearest = others[np.abs(units.spans[others].mean(axis=1) - units.spans[short].mean()).argmin()]
        labels[short], confidences[short] = labels[nearest], confidences[nearest]
    return labels, confidences


def _are_one_voice(units: Units, first: Array, second: Array) -> bool:
    if not second.any():
        return False
    trusts = [reliability(units.seconds[side]) for side in (first, second)]
    sums = [trust @ units.vectors[side] for trust, side in zip(trusts, (first, second), strict=True)]
    within = [
        (total @ total - trust @ trust + USUAL_WEIGHT * USUAL_SELF_SIMILARITY)
        / ((trust @ trust) ** 2 - (trust**4).sum() + USUAL_WEIGHT)
        for trust, total in zip(trusts, sums, strict=True)
    ]
    between = sums[0] @ sums[1] / (trusts[0] @ trusts[0]) / (trusts[1] @ trusts[1])
    return bool(between > ONE_VOICE * np.sqrt(max(within[0] * within[1], 1e-3)))
