"""Local templates that name nobody: is this candidate the label of a segment nearby?"""

from abc import abstractmethod
from functools import cache
from weakref import WeakKeyDictionary

import attrs
import numpy as np

from spkplug import Floats, HistoryTemplate, Ints, Labeling, Observations, option

# A pause longer than this may be a change of scene, so the neighbour beyond it says less.
PAUSE_SECONDS = 2.0
TOUCHING_SECONDS = 0.06

_tables: "WeakKeyDictionary[Observations, dict[int, tuple[object, Ints, Floats]]]" = WeakKeyDictionary()


@cache
def _roles(candidates: int) -> Floats:
    roles = np.zeros((candidates, 3, 1), np.float32)
    roles[:-2, 0] = roles[-2, 1] = roles[-1, 2] = 1
    return roles


def by_role(features: Floats) -> Floats:
    """Three times the features, so that names, "someone else" and "not speech" have their own weights."""
    positions, candidates, width = features.shape
    return (features[:, :, None] * _roles(candidates)).reshape(positions, candidates, 3 * width)


@attrs.frozen(kw_only=True, slots=False)
class NearbyTemplate(HistoryTemplate):
    """Each decided neighbour votes for its label, by its confidence. Override `relations`."""

    k: int = option(4, "How many segments to each side count.", validator=attrs.validators.ge(1))

    @property
    def reach(self) -> int:
        return self.k

    @abstractmethod
    def relations(self, observations: Observations, neighbours: Ints) -> Floats:
        """[segments, 2k, relations]: how each segment stands to each of its `neighbours` [segments, 2k]."""

    def features(self, observations: Observations, history: Labeling, positions: Ints) -> Floats:
        neighbours, relations = self._table(observations)
        nearby = neighbours[positions][:, None]
        is_label = history.labels[nearby] == np.arange(observations.candidates)[:, None]
        return by_role((is_label * history.confidences[nearby].astype(np.float32)) @ relations[positions])

    def _table(self, observations: Observations) -> tuple[Ints, Floats]:
        """Relations do not depend on the history, so they last as long as the observations."""
        tables = _tables.setdefault(observations, {})
        if id(self) not in tables:
            own = np.arange(len(observations))[:, None]
            wanted = own + np.r_[-self.k : 0, 1 : self.k + 1]
            neighbours = np.where((wanted >= 0) & (wanted < len(observations)), wanted, own)
            relations = self.relations(observations, neighbours) * (wanted == neighbours)[:, :, None]
            tables[id(self)] = self, neighbours, relations.astype(np.float32)  # Holding self keeps its id.
        return tables[id(self)][1:]


def pauses(observations: Observations, neighbours: Ints) -> Floats:
    """[segments, neighbours]: the seconds between the two; negative where they overlap."""
    starts, ends = observations.spans.T
    return np.asarray(
        np.maximum(starts[neighbours], starts[:, None]) - np.minimum(ends[neighbours], ends[:, None])
    )


class TurnTaking(NearbyTemplate):
    """Who spoke just before, just after, or at the same time."""

    name = "turn-taking"

    def relations(self, observations: Observations, neighbours: Ints) -> Floats:
        steps = np.abs(neighbours - np.arange(len(observations))[:, None])
        pause = pauses(observations, neighbours)
        close = np.exp(-np.maximum(pause, 0) / PAUSE_SECONDS)
        overlap = np.maximum(-pause, 0) / np.maximum(observations.durations[:, None], 0.01)
        return np.stack(
            [close * (steps == 1), close * (steps == 2), np.ones(steps.shape) / self.k, overlap], -1
        )


class VoiceLinks(NearbyTemplate):
    """Neighbours that the extractor takes for the same voice or another, and how alike they sound."""

    name = "voice-links"

    def relations(self, observations: Observations, neighbours: Ints) -> Floats:
        count, vectors = len(observations), observations.vectors
        codes = np.arange(count)[:, None] * count + neighbours

        def linked(links: Ints) -> Floats:
            return np.isin(codes, np.r_[links @ [count, 1], links @ [1, count]]).astype(float)

        def shared(votes: Floats) -> Floats:
            """Several links from one segmenter are not independent."""
            return np.asarray(votes / np.sqrt(np.maximum(votes.sum(axis=1, keepdims=True), 1)))

        same, different = linked(observations.same), linked(observations.different)
        touching = same * (np.abs(pauses(observations, neighbours)) < TOUCHING_SECONDS)
        alike = np.stack([np.einsum("sd,sd->s", vectors, vectors[column]) for column in neighbours.T], axis=1)
        kinds = [touching, shared(same), shared(different), shared(same) * alike, np.maximum(alike, 0) ** 2]
        return np.stack(kinds, axis=-1)
