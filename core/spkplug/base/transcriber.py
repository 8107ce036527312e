"""From audio to timed words."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import attrs

from spkplug.arrays import Floats
from spkplug.base.component import Component
from spkplug.result import Word


@attrs.frozen
class Transcription:
    """Words in order of time, each with its start and end. `language` is an ISO 639-1 code, if known."""

    words: tuple[Word, ...]
    language: str | None = None
    notices: tuple[str, ...] = ()


@attrs.frozen(kw_only=True, slots=False)
class Transcriber(Component):
    """Override `transcribe`.

    `memory` is the bytes that one process needs, which bounds the default number of workers.
    """

    kind = "transcriber"
    memory: ClassVar[int] = 2 * 10**9

    @abstractmethod
    def transcribe(
        self,
        audio: Iterable[Floats],
        speech: Floats,
        language: str | None = None,
        names: Sequence[str] = (),
        threads: int = 1,
    ) -> Transcription:
        """Recognise the words in a stream of mono float32 chunks at `SAMPLE_RATE`.

        `speech` [spans, 2] has the diarizer's speaker turns, sorted by start; they may touch or overlap.
        `names` are spellings to favour. The outcome must not depend on `threads`.
        """

    def check_language(self, language: str) -> None:
        """Raise `UsageError`, with the next step, for an ISO 639-1 code that it cannot transcribe."""
        return
