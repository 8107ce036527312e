"""What a user can change in a result. A record points at times and words, which outlast ids and indices."""

from typing import Self

import attrs

from spkplug import InputError, Result, Seconds
from spkplug_align.speaker_times import solo_lines

QUOTES = 5  # This many of a voice's longest lines find it again, even if the text has changed a little.


@attrs.frozen
class Line:
    """A stretch of speech. Untimed text has only its words; `repeat` counts the identical lines before it."""

    start: Seconds | None
    end: Seconds | None
    text: str = ""
    repeat: int = 0

    @classmethod
    def of(cls, result: Result, index: int) -> Self:
        """The line `result.segments[index]`, so the first is 0."""
        if not -(count := len(result.segments)) <= index < count:
            raise InputError(
                f"{result.recording} has no line at index {index}. It has {count}, counted from 0."
            )
        own = result.segments[index]
        same = [(s.start, s.end, s.text) == (own.start, own.end, own.text) for s in result.segments[:index]]
        return cls(own.start, own.end, own.text, sum(same))


@attrs.frozen
class Voice:
    """A speaker, by the `spans` in which they talk alone or, in untimed text, by their longest `lines`.

    `id` and `name` are those that they had, and serve only where the times do not decide.
    """

    id: str
    name: str | None = None
    spans: tuple[tuple[Seconds, Seconds], ...] = ()
    lines: tuple[Line, ...] = ()

    @classmethod
    def of(cls, result: Result, id: str) -> Self:
        name = next((each.name for each in result.speakers if each.id == id), None)
        spans = solo_lines(result, {id}).round(3).tolist()
        own = [] if spans else [index for index, each in enumerate(result.segments) if each.speaker == id]
        longest = sorted(own, key=lambda index: -len(result.segments[index].text))[:QUOTES]
        return cls(id, name, tuple(map(tuple, spans)), tuple(Line.of(result, index) for index in longest))

    def brief(self) -> Self:
        """Enough to find the speaker, without saying where all their speech is."""
        return attrs.evolve(self, spans=tuple(sorted(self.spans, key=lambda s: s[0] - s[1])[: 2 * QUOTES]))


@attrs.frozen
class Name:
    """Name or rename a voice. An empty name unnames it, and another speaker's name merges the two."""

    voice: Voice
    name: str


@attrs.frozen
class Merge:
    """Give all of `voice`'s lines to `into`."""

    voice: Voice
    into: Voice


@attrs.frozen
class Followers:
    """Lines, or parts of lines, that went from one voice to another because of a `Move`."""

    source: Voice
    to: Voice
    lines: tuple[Line, ...]
    confidences: tuple[float, ...]


@attrs.frozen
class Move:
    """Give a line to a voice, or to a name. A new name makes a new speaker, and "" a new unnamed one.

    Teaching fills `followers`, so that applying the record again needs no audio.
    """

    line: Line
    to: Voice | str
    followers: tuple[Followers, ...] = ()

    @classmethod
    def confirming(cls, result: Result, index: int) -> Self:
        """The record that says a line has the right speaker."""
        line, id = Line.of(result, index), result.segments[index].speaker
        return cls(line, "" if id is None else Voice.of(result, id))


@attrs.frozen
class Split:
    """Start a new line at `line.text.split()[word]`. A line without words is split at `time` instead."""

    line: Line
    word: int = 0
    time: Seconds | None = None


@attrs.frozen
class Reword:
    """Correct the words of a line."""

    line: Line
    text: str


Edit = Name | Merge | Move | Split | Reword
