"""Whole-recording templates that name nobody: easy segments enrol a speaker for the hard ones."""

import numpy as np

from spkplug import Floats, HistoryTemplate, Ints, Labeling, Observations, unit
from spkplug_templates.nearby import by_role

# A longer segment says no more about the voice, and may hide a second one.
LONGEST_SECONDS = 3.0
# This much labelled speech counts as half knowing a voice.
HALF_KNOWN_SECONDS = 3.0


def vote_weights(observations: Observations, history: Labeling) -> Floats:
    """[segments]: seconds, scaled by confidence; zero for the undecided."""
    return np.asarray(history.confidences**2 * np.minimum(observations.durations, LONGEST_SECONDS))


class VoiceSimilarity(HistoryTemplate):
    """How much a segment sounds like those that already have the label, weighted by their confidence."""

    name = "voice-similarity"

    def features(self, observations: Observations, history: Labeling, positions: Ints) -> Floats:
        cosines, known = self.similarities(observations, history, positions)
        length = np.sqrt(np.minimum(observations.durations[positions], 2.0))[:, None]
        weighted = cosines * known
        # Against the voices heard so far: what all of them share is the room, not the person.
        rival = _best_of_the_others(weighted[:, : observations.non_speech])
        lead = np.pad(weighted[:, : observations.non_speech] - rival, [(0, 0), (0, 1)]) * known
        kinds = [weighted, known, weighted * length, known * length, np.maximum(lead, 0), lead * length]
        return by_role(np.stack(kinds, axis=-1, dtype=np.float32))

    def similarities(
        self, observations: Observations, history: Labeling, positions: Ints
    ) -> tuple[Floats, Floats]:
        """The cosine to each candidate's mean voice, and how well that is known, from 0 to 1.

        Both are [positions, candidates]. "Someone else" is many people, so it takes the closest.
        """
        candidates, other = observations.candidates, observations.other
        weights = vote_weights(observations, history)
        decided = np.flatnonzero(weights)
        voices = np.where(history.labels == other, candidates + observations.groups, history.labels)[decided]
        present, columns = np.unique(np.r_[np.arange(candidates), voices], return_inverse=True)
        votes = np.zeros((len(present), len(decided)), np.float32)
        votes[columns[candidates:], np.arange(len(decided))] = weights[decided]
        seconds = votes.sum(axis=1)
        cosines = observations.vectors[positions] @ unit(votes @ observations.vectors[decided]).T
        known = np.tile(seconds / (seconds + HALF_KNOWN_SECONDS), (len(positions), 1))
        if len(present) > candidates:
            closest = candidates + (cosines * np.sqrt(known))[:, candidates:].argmax(axis=1)
            rows = np.arange(len(positions))
            cosines[:, other], known[:, other] = cosines[rows, closest], known[rows, closest]
        return cosines[:, :candidates], known[:, :candidates]


def _best_of_the_others(scores: Floats) -> Floats:
    """[rows, columns]: the highest score of a row outside each column, and at least zero."""
    second, best = np.sort(np.pad(scores, [(0, 0), (1, 0)]), axis=1)[:, -2:].T
    return np.where(scores == best[:, None], second[:, None], best[:, None])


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
