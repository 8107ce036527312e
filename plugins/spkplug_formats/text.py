"""Plain text: `Name: words`, with or without times, and Otter's export."""

import re
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import attrs

from spkplug import Document, Format, Result, Seconds, Segment, option
from spkplug_align.dialogue import is_speech
from spkplug_formats.assembly import SENTENCE_ENDS, assemble
from spkplug_formats.nist import Rttm
from spkplug_formats.prefixes import find_labels, prefix_at
from spkplug_formats.subrip import has_cues, read_cues
from spkplug_formats.values import CLOCK, clock, on_line, one_line, printable, seconds

NOBODY = "?"
_SPAN = rf"(?P<start>{CLOCK}|\d+\.\d+s?(?= ?[-–]))(?: ?(?:--?>|[-–]) ?(?P<end>{CLOCK}|\d+\.\d+s?))?"
_NAME = r"(?P<name>[^:\[\]]{0,60}[^:\[\]\s])"
# `[00:01:02] Ada: ...`, `00:01:02 Ada: ...` and Whisper's `[00:01.000 --> 00:03.000] ...`
_TIME_FIRST = re.compile(rf"(?P<open>[\[(])?{_SPAN}(?(open)[\])]:?\s*|(?:\s+(?:[-–] )?|$))")
# Otter's `Ada  1:02`, Zoom's `[Ada] 10:01:02`, and Rev's `Ada (01:02):`, which words may follow
_NAME_FIRST = (
    re.compile(rf"{_NAME}(?:\s\s+|\t){_SPAN}$"),
    re.compile(rf"\[{_NAME}\] {_SPAN}$"),
    re.compile(rf"{_NAME}(?::? ?[\[(]){_SPAN}[\])](?::\s*|$)"),
    re.compile(rf"{_NAME}: ?[\[(]{_SPAN}[\])]\s*"),
)
# Editors that squeeze spaces leave one, and then only the file's other lines tell it from `See you at 1:02`.
_SQUEEZED = re.compile(rf"{_NAME} {_SPAN}$")
_FOOTER = re.compile(r"Transcribed by https://otter\.ai")


class _Line(NamedTuple):
    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    name: str | None = None


@attrs.frozen(kw_only=True, slots=False)
class Text(Format):
    """Plain text: `Name: words`, and the exports of Otter, Rev and Zoom."""

    name = "txt"
    suffixes = (".txt",)

    times: bool = option(False, "start each turn with its times")

    def recognizes(self, document: Document) -> bool:
        return bool(document.text.strip())

    def read(self, document: Document) -> Result:
        # Notepad and mail programs add `.txt` to any name.
        if has_cues(document.text) and not re.match(rf"\s*{CLOCK} --> {CLOCK} +\S+ ", document.text):
            return read_cues(document, "srt")
        if re.match(r"\s*(?:SPEAKER|SPKR-INFO)\s[^\n]*<NA>", document.text):
            return Rttm().read(document)
        return assemble(document.recording, _turns(_labelled(_lines(document))))

    def write(self, result: Result, destination: Path | None = None) -> str:
        labels = {id: one_line(text) for id, text in result.labels().items()}
        wordless = not any(segment.text for segment in result.segments)
        segments = [segment for segment in result.segments if segment.text or wordless]
        if wordless or not labels:
            turns = [[segment] for segment in segments]
        else:
            turns = [list(turn) for _, turn in groupby(segments, lambda segment: segment.speaker)]
        lines = []
        for turn in turns:
            start, end, text = turn[0].start, turn[-1].end, one_line(" ".join(s.text for s in turn))
            name = labels.get(turn[0].speaker or "", NOBODY if labels and is_speech(text) else "")
            timed = (self.times or wordless) and start is not None and end is not None
            times = f"[{clock(start or 0)} --> {clock(end or 0)}] " if timed else ""
            lines.append((f"{times}{name}: {text}" if name else times + text).rstrip() + "\n")
        return ("\n" if labels and not wordless else "").join(lines)


def _lines(document: Document) -> list[_Line]:
    texts = [line.strip() for line in printable(document.text).split("\n")]
    lines = []
    for number, (text, head) in enumerate(zip(texts, _heads(texts), strict=True), 1):
        if head is None:
            lines.append(_Line("" if _FOOTER.fullmatch(text) else text))
            continue
        with on_line(document, number):
            times = seconds(head["start"]), seconds(head["end"])
        lines.append(_Line(text[head.end() :], *times, one_line(head.groupdict().get("name")) or None))
    return lines


def _heads(texts: list[str]) -> list[re.Match[str] | None]:
    """The time, and perhaps the name, that opens each line. `10:30 suits me` counts only among many."""
    heads: list[re.Match[str] | None] = []
    for text in texts:
        above = heads[-1] if heads else None
        # The line under a name is words, however it ends.
        under_name = above and above.re is not _TIME_FIRST and above.end() == len(above.string)
        patterns = (_TIME_FIRST, *_NAME_FIRST, *[_SQUEEZED] * (not under_name))
        timed = re.search(r"\d[:.]\d", text[:100])
        heads.append(timed and next(filter(None, (pattern.match(text) for pattern in patterns)), None))
    paragraphs = sum(bool(text) and not before for before, text in pairwise(["", *texts]))
    many = max(2, paragraphs / 5, sum(map(bool, texts)) / 50)
    uses = Counter(head.re for head in heads if head)
    opening = next((head for head, text in zip(heads, texts, strict=True) if text), None)

    def is_sure(head: re.Match[str]) -> bool:
        if head.re is _TIME_FIRST:
            return bool(head["open"]) or head.end() == len(head.string)
        return opening is not None and head.re is opening.re and head.re is not _SQUEEZED

    return [head if head and (uses[head.re] >= many or is_sure(head)) else None for head in heads]


def _labelled(lines: list[_Line]) -> list[_Line]:
    """With `Name: ` taken off the lines that have it, unless the file names its speakers in heads."""
    if sum(line.name is not None for line in lines) > 1:
        return lines
    texts = [line.text for line in lines]
    rows = [at for at, (above, text) in enumerate(pairwise(["", *texts])) if text and not _wraps(above, text)]
    labelled = list(lines)
    for at, prefixes in zip(rows, find_labels([texts[at] for at in rows]), strict=True):
        if texts[at].startswith(f"{NOBODY}:"):
            labelled[at] = lines[at]._replace(text=texts[at][2:], name=NOBODY)
        elif prefixes:
            labelled[at] = lines[at]._replace(text=texts[at][prefixes[0].end :], name=prefixes[0].name)
    return labelled


def _wraps(above: str, text: str) -> bool:
    """Whether a line only goes on with the one above, and so says nothing of how turns are labelled."""
    mid_sentence = bool(above) and (not above.endswith(SENTENCE_ENDS) or text[0].islower())
    return mid_sentence and prefix_at(text, 0) is None


def _turns(lines: list[_Line]) -> list[Segment]:
    """A label holds until the next. Where names come with times, as in Otter, a bare time is nobody's."""
    with_times = sum(line.name is not None and line.start is not None and not line.text for line in lines)
    anyone = any(line.name for line in lines)
    turns: list[tuple[_Line, list[str]]] = []
    speaker, is_open, has_own_name = None, False, False
    for line in lines:
        if line.name is not None or (with_times and line.start is not None and not line.text):
            speaker = None if line.name == NOBODY else line.name
        waiting = turns[-1][0] if turns and not turns[-1][1] else None
        if waiting and line.name and line.start is None and not has_own_name:  # A time above its turn.
            turns[-1] = waiting._replace(name=speaker), turns[-1][1]
        elif waiting and line.name is None and line.start is not None and waiting.start is None:
            turns[-1] = line._replace(name=waiting.name), turns[-1][1]
        elif line.name or line.start is not None:
            turns.append((line._replace(name=speaker), []))
        elif line.text and not waiting and not (is_open and anyone and is_speech(line.text)):
            turns.append((line._replace(name=speaker if is_speech(line.text) else None), []))
        if line.text:
            turns[-1][1].append(line.text)
        has_own_name = bool(line.name) if line.name or line.start is not None else has_own_name
        is_open = bool(line.text) and is_speech(line.text)
    segments: list[Segment] = []
    for head, said in turns:
        text = one_line(" ".join(said))
        segments += [Segment(head.start, head.end, head.name, text)] * bool(text or head.name)
    return segments
