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
    language      an ISO 639-1 code, if the user, the file or a transcriber gave one
    spellings     names that the user has spelt, such as the voice library's; they limit nothing
    notes         show notes, as plain text: a source of spellings, which limits nothing either
    speaker_count the exact number of speakers, if the user gave one
    """

    recording: str = ""
    segments: tuple[Segment, ...]
    cast: tuple[str, ...] = ()
    known: Mapping[str, str] = attrs.field(factory=dict)
    female: Mapping[str, float] = attrs.field(factory=dict)
    voice_scores: Mapping[str, Mapping[str, float]] = attrs.field(factory=dict)
    language: str | None = None
    spellings: tuple[str, ...] = ()
    notes: str = ""
    speaker_count: int | None = None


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

    def respellings(self, conversation: Conversation) -> Mapping[str, str]:
        """The user's spelling of each misheard name, by the words as the recogniser wrote them."""
        return {}

    def notice(self, conversation: Conversation) -> str | None:
        """Why it can name nobody here, if there is a reason such as the language."""
        return None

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
