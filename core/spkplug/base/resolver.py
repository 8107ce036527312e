"""From words to names."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import attrs

from spkplug.base.component import Trainable
from spkplug.result import Candidate, Segment


@attrs.frozen(kw_only=True)
class Conversation:
    """What a resolver sees of one recording. Every mapping's keys are speaker ids.

    segments      in order of time, with their text and speaker ids
    cast          if not empty, the only names allowed, as they are to be spelt
    known         names that are already settled, by the transcript, a voice or a correction
    female        the probability that a voice is a woman's, where there is audio
    voice_scores  `Extractor.compare` against each known voice, by name, where there is audio
    """

    recording: str = ""
    segments: tuple[Segment, ...]
    cast: tuple[str, ...] = ()
    known: Mapping[str, str] = attrs.field(factory=dict)
    female: Mapping[str, float] = attrs.field(factory=dict)
    voice_scores: Mapping[str, Mapping[str, float]] = attrs.field(factory=dict)


@attrs.frozen
class NamedConversation:
    """A training transcript: `names` has the true name of each speaker id for which it is known."""

    conversation: Conversation
    names: Mapping[str, str]


@attrs.frozen(kw_only=True, slots=False)
class NameResolver(Trainable):
    """Override `resolve`, and `fit` if it learns."""

    kind = "resolver"

    @abstractmethod
    def resolve(self, conversation: Conversation) -> Mapping[str, Sequence[Candidate]]:
        """Candidates by speaker id, likeliest first. The core applies the threshold."""

    def fit(self, examples: Sequence[NamedConversation], seed: int = 0) -> Self:
        """A copy with learned `weights`."""
        return self

    def ablation(self) -> "Mapping[str, NameResolver]":
        """The untrained variants that `spkplug compare` shows for this resolver, by row name."""
        return {self.name: self}

    @classmethod
    def shipped_model(cls) -> Path | None:
        """The model file to use when the user gives none."""
        return None
