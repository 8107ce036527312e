"""From the JSON that a page posts to an edit record."""

import zlib
from typing import Any, TypeVar

import attrs

from spkplug import Result, Segment, UsageError
from spkplug_align.audio_clock import lag_of
from spkplug_edits.records import Edit, Line, Merge, Move, Name, Reword, Split, Voice

T = TypeVar("T", str, int)
LONGEST_NAME = 200  # Characters, also of an id and of a search.
LONGEST_TEXT = 20_000


def line_key(index: int, segment: Segment) -> str:
    """How a page names a line. The checksum tells if an earlier edit has changed or renumbered it."""
    return f"{index}-{zlib.crc32(ascii((segment.start, segment.end, segment.text)).encode()):x}"


@attrs.frozen
class EditRequest:
    """Every method raises `UsageError` for a request that the app's own pages would not send."""

    fields: dict[str, Any]

    @classmethod
    def of(cls, body: object) -> "EditRequest":
        if not isinstance(body, dict):
            raise UsageError("An edit is a JSON object.")
        return cls(body)

    @property
    def action(self) -> str:
        return self.text("action")

    def text(self, field: str, longest: int = LONGEST_NAME) -> str:
        if len(value := self._typed(field, str)) > longest:
            raise UsageError(f"The {field} is too long: it may have {longest:,} characters.")
        return value.encode(errors="replace").decode()  # JSON can hold half a character.

    def record(self, result: Result) -> Edit:
        match self.action:
            case "name" | "rename":
                return Name(self._voice(result, "speaker"), self.text("name"))
            case "merge":
                return Merge(self._voice(result, "speaker"), self._voice(result, "into"))
            case "move":
                to = self._voice(result, "speaker") if "speaker" in self.fields else self._person(result)
                return Move(Line.of(result, self._line(result)), to)
            case "confirm":
                return Move.confirming(result, self._line(result))
            case "split" if "ms" in self.fields:
                played, index = min(max(self._typed("ms", int), 0), 2**32) / 1000, self._line(result)
                return Split(Line.of(result, index), time=played - lag_of(result.segments[index]))
            case "split":
                return Split(Line.of(result, self._line(result)), self._typed("word", int))
            case "reword":
                return Reword(Line.of(result, self._line(result)), self.text("text", LONGEST_TEXT))
        raise UsageError("The action must be name, rename, merge, move, confirm, split, reword or undo.")

    def _typed(self, field: str, kind: type[T]) -> T:
        if type(value := self.fields.get(field)) is not kind:
            raise UsageError(f"The edit needs a `{field}` of type {kind.__name__}.")
        return value

    def _voice(self, result: Result, field: str) -> Voice:
        if (id := self._typed(field, str)) not in result.labels():
            raise UsageError("That speaker is no longer in this recording.")
        return Voice.of(result, id)

    def _person(self, result: Result) -> Voice | str:
        """What the user typed. The label of an unnamed voice means that voice, not a new name."""
        name = self.text("name")
        ids = [each.id for each in result.speakers if not each.name and name.strip() in (each.id, each.voice)]
        return Voice.of(result, ids[0]) if ids else name

    def _line(self, result: Result) -> int:
        key = self.text("line")
        number = key.partition("-")[0]
        index = int(number) if number.isdecimal() else len(result.segments)
        if index >= len(result.segments) or line_key(index, result.segments[index]) != key:
            raise UsageError("That line has just changed. Look at it again.")
        return index
