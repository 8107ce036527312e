"""From observations to labels, with the help of the labels chosen so far."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

import attrs

from spkplug.arrays import Floats, Ints
from spkplug.base.component import Component, Trainable, state
from spkplug.observations import Example, Labeling, Observations


@attrs.frozen(kw_only=True, slots=False)
class HistoryTemplate(Component):
    """Features of the decisions made so far. Override `features`, and `reach` for a local template.

    With `per_label`, each candidate has its own weights, as in the SEARN paper, so the model serves
    one cast. Without it all candidates share them, and the number of features must not depend on the cast.
    """

    kind = "template"
    per_label: ClassVar[bool] = False

    @property
    def reach(self) -> int | None:
        """How many segments to each side a decision affects; None for the whole recording.

        Local templates are refreshed after each decision, the others in O(log n) rounds.
        """
        return None

    @abstractmethod
    def features(self, observations: Observations, history: Labeling, positions: Ints) -> Floats:
        """[positions, candidates, features], for segments that `history` leaves undecided.

        A `per_label` template may give [positions, 1, features], which serves every candidate.
        """


@attrs.frozen(kw_only=True, slots=False)
class Labeler(Trainable):
    """Override `label`, and `fit` if it learns.

    `default_templates` names the templates to use unless told otherwise; None means that it takes none.
    """

    kind = "labeler"
    default_templates: ClassVar[tuple[str, ...] | None] = None

    templates: tuple[HistoryTemplate, ...] = state(default=())

    @abstractmethod
    def label(self, observations: Observations) -> Labeling:
        """A candidate and a confidence for every segment."""

    def fit(self, examples: Sequence[Example], seed: int = 0) -> Self:
        """A copy with learned `weights`. Weights that it already has are a starting point."""
        return self

    def label_with_oracle(self, example: Example) -> Labeling | None:
        """For measurement: label with the true history. None if the labeler uses no history."""
        return None

    @classmethod
    def shipped_model(cls, extractor: str) -> Path | None:
        """The model file to use with the extractor of that name when the user gives none."""
        return None
