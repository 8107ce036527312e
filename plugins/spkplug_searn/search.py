"""Greedy search over one recording: the inner loop of Algorithm 1, in either order."""

import attrs
import numpy as np

from spkplug import UNDECIDED, Array, Floats, HistoryTemplate, Ints, Labeling, Observations, PluginError
from spkplug_searn.policy import EVIDENCE, Policy, block_of, history_features

# This bounds the memory that the features of a long recording take.
POSITIONS_AT_ONCE = 4000


@attrs.frozen(eq=False)
class Oracle:
    """Where `takes_over` [steps] is true, `truth` [segments] enters the history, not the policy's label.

    With `order`, a permutation of the segments, it also picks the position: its first open one.
    """

    truth: Ints
    takes_over: Array
    order: Ints | None = None


def refresh_steps(count: int) -> set[int]:
    """The O(log n) steps before which whole-recording templates are computed again.

    They crowd at the start, where the history is new, and at the end, where the decisions are hard.
    """
    early = {2**power for power in range(count.bit_length()) if 2**power <= count // 2}
    return {0, *early, *(count - step for step in early if step >= 8)}


class Search:
    """Afterwards `scores` [segments, candidates] holds what each decision was made on.

    With `collect`, so does `features`, by block.
    """

    def __init__(self, policy: Policy, observations: Observations, collect: bool = False) -> None:
        count = len(observations)
        self.policy, self.observations, self.collect = policy, observations, collect
        self.history = Labeling(np.full(count, UNDECIDED), np.zeros(count))
        self.features = {EVIDENCE: observations.evidence}
        self.scores = np.zeros((count, observations.candidates))
        self._local = [template for template in policy.templates if template.reach is not None]
        self._global = [template for template in policy.templates if template.reach is None]
        self._reach = max((template.reach or 0 for template in self._local), default=0)
        self._evidence = self.scores + policy.score(EVIDENCE, observations.evidence)
        self._settled = self._evidence.copy()  # With the whole-recording templates added.
        self._odds_against = np.zeros(count)

    def run(self, easy_first: bool, oracle: Oracle | None = None) -> "Search":
        labels, confidences = self.history.labels, self.history.confidences
        refreshes = refresh_steps(len(labels))
        random_order = iter(()) if oracle is None or oracle.order is None else iter(oracle.order.tolist())
        for step in range(len(labels)):
            if step in refreshes:
                self._refresh(np.flatnonzero(labels == UNDECIDED), rescore=easy_first)
            guided = oracle is not None and oracle.takes_over[step]
            if not easy_first:
                position = step
                self._rescore(np.array([position]))
            elif guided and oracle and oracle.order is not None:
                position = next(each for each in random_order if labels[each] == UNDECIDED)
            else:
                position = int(self._odds_against.argmin())
            if guided and oracle:
                labels[position], confidences[position] = oracle.truth[position], 1
            else:
                labels[position] = self.scores[position].argmax()
                confidences[position] = 1 / (1 + self._odds_against[position])
            self._odds_against[position] = np.inf
            if easy_first and self._reach:
                first = max(position - self._reach, 0)
                nearby = (labels[first : position + self._reach + 1] == UNDECIDED).nonzero()[0]
                if len(nearby):
                    self._rescore(nearby + first)
        return self

    def _refresh(self, positions: Ints, rescore: bool) -> None:
        for part in np.array_split(positions, len(positions) // POSITIONS_AT_ONCE + 1):
            self._settled[part] = self._with(self._global, self._evidence[part], part)
            if rescore:
                self._rescore(part)

    def _rescore(self, positions: Ints) -> None:
        """Equation 4 compares positions, so each one's scores are normalised: the best label's odds."""
        self.scores[positions] = scores = self._with(self._local, self._settled[positions], positions)
        self._odds_against[positions] = np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1) - 1

    def _with(self, templates: list[HistoryTemplate], scores: Floats, positions: Ints) -> Floats:
        for template in templates:
            block = block_of(template)
            features = history_features(template, self.observations, self.history, positions)
            if not np.isfinite(features.sum()):
                raise PluginError(f"The template {template.name} returned a feature that is not finite.")
            scores += self.policy.score(block, features)
            if self.collect:
                if block not in self.features:
                    self.features[block] = np.zeros((len(self.scores), *features.shape[1:]), np.float32)
                self.features[block][positions] = features
        return scores
