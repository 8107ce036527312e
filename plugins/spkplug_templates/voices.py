"""Whole-recording templates that name nobody: easy segments enrol a speaker for the hard ones."""

from weakref import WeakKeyDictionary

import numpy as np

from spkplug import Floats, HistoryTemplate, Ints, Labeling, Observations
from spkplug.arrays import best_of_the_others, totals, unit
from spkplug_templates.nearby import by_role

# A longer segment says no more about the voice, and may hide a second one.
LONGEST_SECONDS = 3.0
# This much labelled speech counts as half knowing a voice.
HALF_KNOWN_SECONDS = 3.0
# Means of many segments that are less alike than this may be two people.
ONE_VOICE = 0.85

_centres: "WeakKeyDictionary[Observations, Floats]" = WeakKeyDictionary()


def vote_weights(observations: Observations, history: Labeling) -> Floats:
    """[segments]: seconds, scaled by confidence; zero for the undecided."""
    return np.asarray(history.confidences**2 * np.minimum(observations.durations, LONGEST_SECONDS))


class VoiceSimilarity(HistoryTemplate):
    """How much a segment sounds like those that already have the label, weighted by their confidence."""

    name = "voice-similarity"

    def features(self, observations: Observations, history: Labeling, positions: Ints) -> Floats:
        cosines, known, usual, of_group = self.similarities(observations, history, positions)
        length = np.sqrt(np.minimum(observations.durations[positions], 2.0) / 2)[:, None]
        weighted = cosines * known
        # Against the voices heard so far: what all of them share is the room, not the person.
        rival = best_of_the_others(weighted[:, : observations.non_speech])
        lead = np.pad(weighted[:, : observations.non_speech] - rival, [(0, 0), (0, 1)]) * known
        # Closest is not close enough: a lookalike falls short of the voice's own segments.
        shortfall = np.minimum(cosines - usual * length, 0) * known
        kinds = [weighted, known, weighted * length, known * length, np.maximum(lead, 0), shortfall]
        kinds += [of_group * known, np.minimum(of_group - ONE_VOICE, 0) * known]
        return by_role(np.stack(kinds, axis=-1, dtype=np.float32))

    def similarities(self, observations: Observations, history: Labeling, positions: Ints) -> Floats:
        """[4, positions, candidates], about each candidate's mean voice so far.

        They are the segment's cosine to it; how well it is known, from 0 to 1; its own segments' mean
        cosine to it; and the cosine of the segment's whole group. "Someone else" is many people, so
        it stands for the closest of them.
        """
        candidates, other, groups = observations.candidates, observations.other, observations.groups
        weights = vote_weights(observations, history)
        decided = np.flatnonzero(weights)
        # A row for each candidate, one for nobody yet, and one for each group that has a stranger.
        voices = np.where(history.labels == other, candidates + 1 + groups, history.labels)[decided]
        present, rows = np.unique(np.r_[: candidates + 1, voices], return_inverse=True)
        rows = rows[candidates + 1 :]
        sums = totals(
            observations.vectors[decided] * weights[decided, None].astype(np.float32), rows, len(present)
        )
        seconds = np.bincount(rows, weights[decided], len(present))
        centres, known = unit(sums), seconds / (seconds + HALF_KNOWN_SECONDS)
        cosines = observations.vectors[positions] @ centres.T
        columns = np.tile(np.arange(candidates), (len(positions), 1))
        if len(present) > candidates + 1:
            columns[:, other] = candidates + (
                cosines[:, candidates:] * np.sqrt(known[candidates:], dtype=np.float32)
            ).argmax(axis=1)
        usual = np.linalg.norm(sums, axis=1) / (seconds + HALF_KNOWN_SECONDS)
        of_group = (_group_centres(observations) @ centres.T)[groups[positions, None], columns]
        return np.array([np.take_along_axis(cosines, columns, 1), known[columns], usual[columns], of_group])


def _group_centres(observations: Observations) -> Floats:
    if observations not in _centres:
        weighted = observations.vectors * observations.durations[:, None].astype(np.float32)
        _centres[observations] = unit(totals(weighted, observations.groups))
    return _centres[observations]


class GroupVotes(HistoryTemplate):
    """The label's share of the segment's voice group so far, and of the whole recording."""

    name = "group-votes"

    def features(self, observations: Observations, history: Labeling, positions: Ints) -> Floats:
        votes = np.zeros((observations.groups.max(initial=0) + 1, observations.candidates))
        np.add.at(votes, (observations.groups, history.labels), vote_weights(observations, history))
        totals = votes.sum(axis=0)
        share = votes / (votes.sum(axis=1, keepdims=True) + HALF_KNOWN_SECONDS)
        # A name that another group already holds is less likely to be this group's too.
        elsewhere = (totals - votes) / (totals + HALF_KNOWN_SECONDS)
        talk = np.broadcast_to(np.sqrt(totals / (totals.sum() + HALF_KNOWN_SECONDS)), votes.shape)
        kinds = np.stack([share, elsewhere, talk], axis=-1, dtype=np.float32)
        return by_role(kinds[observations.groups[positions]])
