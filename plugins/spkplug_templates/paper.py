"""The SEARN paper's templates (its section 3.3). They name characters, so a model serves one cast."""

from abc import abstractmethod
from functools import cache

import attrs
import numpy as np

from spkplug import UNDECIDED, Floats, HistoryTemplate, Ints, Labeling, Observations, option

# Columns for one conjunction. The paper's 7 labels make 343 triplets; beyond this, some share a column.
MAX_COLUMNS = 509


def labels_at(history: Labeling, positions: Ints, offsets: Ints) -> Ints:
    """[positions, *offsets.shape]: the labels that far away; `UNDECIDED` beyond the recording's ends."""
    index = np.add.outer(positions, offsets)
    labels: Ints = history.labels.take(index, mode="clip")
    labels[(index < 0) | (index >= len(history.labels))] = UNDECIDED
    return labels


@attrs.frozen(kw_only=True, slots=False)
class PaperTemplate(HistoryTemplate):
    """Looks at a context of `k` decisions."""

    per_label = True

    k: int = option(4, "How many decisions the context holds.", validator=attrs.validators.ge(1))

    @property
    def reach(self) -> int:
        return self.k


@attrs.frozen(kw_only=True, slots=False)
class ConjunctionTemplate(PaperTemplate):
    """Binary features that ask for given labels at given offsets. Override `offsets`."""

    @abstractmethod
    def offsets(self) -> Ints:
        """[conjunctions, labels in each]: where they lie, relative to the segment."""

    def features(self, observations: Observations, history: Labeling, positions: Ints) -> Floats:
        offsets, candidates = self.offsets(), observations.candidates
        conjunctions, order = offsets.shape
        columns = min(candidates**order, MAX_COLUMNS)
        labels = labels_at(history, positions, offsets)
        row, conjunction = np.nonzero((labels != UNDECIDED).all(axis=2))
        codes = labels[row, conjunction] @ candidates ** np.arange(order)
        features = np.zeros((len(positions), 1, conjunctions * columns), np.float32)
        features[row, 0, conjunction * columns + codes % columns] = 1
        return features


@cache
def _runs_before(k: int, length: int) -> Ints:
    """[runs, length]: the offsets of each run of consecutive segments among the last `k`."""
    return -np.add.outer(np.arange(1, k - length + 2), np.arange(length))


class LastLabels(ConjunctionTemplate):
    """The paper's: each of the last K labels."""

    name = "last-labels"

    def offsets(self) -> Ints:
        return _runs_before(self.k, 1)


class LabelPairs(ConjunctionTemplate):
    """The paper's: consecutive pairs among the last K labels."""

    name = "label-pairs"

    def offsets(self) -> Ints:
        return _runs_before(self.k, 2)


class LabelTriplets(ConjunctionTemplate):
    """The paper's: consecutive triplets among the last K labels."""

    name = "label-triplets"

    def offsets(self) -> Ints:
        return _runs_before(self.k, 3)


class LabelCounts(PaperTemplate):
    """The paper's: each label's share of the last K labels."""

    name = "label-counts"

    def features(self, observations: Observations, history: Labeling, positions: Ints) -> Floats:
        labels = labels_at(history, positions, _runs_before(self.k, 1))
        counts = (labels == np.arange(observations.candidates)).sum(axis=1, keepdims=True, dtype=np.float32)
        shares: Floats = counts / self.k
        return shares


class Neighbourhood(ConjunctionTemplate):
    """The paper's, for easy-first: the labels within K/2 segments to each side."""

    name = "neighbourhood"

    @property
    def reach(self) -> int:
        return (self.k + 1) // 2

    def offsets(self) -> Ints:
        return np.array([[offset] for offset in range(-self.reach, self.k // 2 + 1) if offset])


PAPER_TEMPLATES = (LastLabels, LabelPairs, LabelTriplets, LabelCounts, Neighbourhood)
