"""NIST's RTTM and STM: one turn a line, and any number of recordings a file."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

from spkplug import Document, Format, Result, Segment, name_key
from spkplug_formats.assembly import assemble, spans
from spkplug_formats.roles import PLACEHOLDERS
from spkplug_formats.values import label, on_line, one_line, probability, required_seconds

_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_OTHER_RECORDS = re.compile(
    "SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|CB|A/P|SU|TYPE"
)
_ABSENT = ("<NA>", "NA", "<na>")


class _Records(Format):
    def recognizes(self, document: Document) -> bool:
        return True

    @abstractmethod
    def record(self, fields: list[str]) -> tuple[str, Segment] | None:
        """The recording and the segment on one line, or None for a line that holds no turn."""

    def read_all(self, document: Document) -> list[Result]:
        recordings: dict[str, list[Segment]] = {}
        for number, line in enumerate(document.text.split("\n"), 1):
            fields = line.split()
            if fields and not fields[0].startswith((";", "#")):
                with on_line(document, number):
                    if found := self.record(fields):
                        recordings.setdefault(one_line(found[0]), []).append(found[1])
        return [assemble(*item) for item in (recordings or {document.recording: []}).items()]

    def read(self, document: Document) -> Result:
        results = self.read_all(document)
        wanted = name_key(document.recording)
        matches = (
            [result for result in results if len(results) == 1 or result.recording == document.recording]
            or [result for result in results if name_key(result.recording) == wanted]
            or [result for result in results if name_key(Path(result.recording).stem) == wanted]
        )
        if len(matches) != 1:
            names = ", ".join(result.recording for result in results[:5]) + ", ..." * (len(results) > 5)
            raise document.error(
                f"holds {len(results)} recordings ({names}), and none is called {document.recording}. "
                "Give it with media named after one of them, or split it."
            )
        return Result(document.recording, matches[0].segments, matches[0].speakers)


class Rttm(_Records):
    """NIST RTTM: who speaks when, without words."""

    name = "rttm"
    suffixes = (".rttm",)
    labels_only = True

    def record(self, fields: list[str]) -> tuple[str, Segment] | None:
        if fields[0].upper() != "SPEAKER":
            if _OTHER_RECORDS.fullmatch(fields[0].upper()):
                return None
            raise ValueError("an RTTM line starts with its type, such as SPEAKER.")
        # People leave spaces in the names of recordings and speakers, so the times are found by
        # the first empty field, which follows them.
        after = next((at for at in range(5, len(fields)) if fields[at] in _ABSENT), 5)
        if not all(_NUMBER.fullmatch(field) for field in fields[after - 2 : after]):
            after = 5
        who = fields[after + 2 :]
        if not who:
            raise ValueError("expected `SPEAKER recording 1 start duration <NA> <NA> name`.")
        start, length = (required_seconds(field) for field in fields[after - 2 : after])
        if fields[after - 1].startswith("-") and float(fields[after - 1].replace(",", ".")):
            raise ValueError(f"the duration {fields[after - 1]} is negative.")
        confidence = None
        for _ in ("lookahead", "confidence"):
            # A whole number may belong to the name, as in `Speaker 1`.
            in_place = (
                len(fields) == after + 5 and who[-1] in ("0", "1") and who[0].lower() not in PLACEHOLDERS
            )
            number = _NUMBER.fullmatch(who[-1]) and (in_place or not who[-1].isdigit())
            if len(who) > 1 and (who[-1] in _ABSENT or number):
                confidence = probability(who.pop())
        speaker = None if who[0] == "<NA>" else label(" ".join(who))
        end = required_seconds(round(start + length, 6))
        return " ".join(fields[1 : after - 3]), Segment(start, end, speaker, confidence=confidence)

    def write(self, result: Result, destination: Path | None = None) -> str:
        labels = {id: _field(name) for id, name in result.labels().items()}
        recording = _field(result.recording)
        return "".join(
            f"SPEAKER {recording} 1 {start:.3f} {length:.3f} <NA> <NA> {labels[segment.speaker]} <NA> <NA>\n"
            for start, end, segment in spans(result, self.name)
            if segment.speaker is not None and (length := round(end, 3) - round(start, 3)) > 0
        )

    def write_all(self, results: Sequence[Result], destination: Path | None = None) -> str:
        return "".join(map(self.write, results))


class Stm(_Records):
    """NIST STM: timed turns with their words."""

    name = "stm"
    suffixes = (".stm",)

    def record(self, fields: list[str]) -> tuple[str, Segment] | None:
        numbers = [bool(_NUMBER.fullmatch(field)) for field in fields[:12]]
        at = next((at for at in range(3, len(numbers) - 1) if numbers[at] and numbers[at + 1]), None)
        if at is None:
            raise ValueError("expected `recording channel speaker start end words`.")
        if fields[at].isdigit() and numbers[at + 2 : at + 3] == [True] and not fields[at + 1].isdigit():
            at += fields[at - 1].isalpha() and "." in fields[at + 2]  # As in `Speaker 1 0.5 2.0`.
        speaker, words = " ".join(fields[2:at]), fields[at + 2 :]
        if words and re.fullmatch(r"<(?:[^<>,]*,[^<>]*|[oO]|NA|)>", words[0]):
            words = words[1:]
        text = one_line(" ".join(words))
        if text.lower() == "ignore_time_segment_in_scoring" or speaker == "inter_segment_gap":
            return None
        start, end = (required_seconds(field) for field in fields[at : at + 2])
        return fields[0], Segment(start, end, label(speaker), text)


def _field(text: str) -> str:
    return one_line(text).replace(" ", "_") or "<NA>"
