"""Plain text: `Name: words`, with or without times, and the exports of transcription programs."""

import re
from collections import Counter
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import attrs

from spkplug import Document, Format, Result, Seconds, Segment, option
from spkplug_align.dialogue import is_speech
from spkplug_formats.assembly import SENTENCE_ENDS, assemble, shared_time
from spkplug_formats.nist import Rttm
from spkplug_formats.overlap import overlaps
from spkplug_formats.prefixes import find_labels, prefix_at
from spkplug_formats.speakers import NOBODY, is_bare_name, is_placeholder
from spkplug_formats.subrip import has_cues, read_cues
from spkplug_formats.teams import with_plain_heads
from spkplug_formats.values import CLOCK, clock, on_line, one_line, printable, seconds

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
_FOOTER = re.compile(r"Transcribed by https://otter\.ai|[^.?!]{1,80} (?:started|stopped) transcription")
_INNER_TIME = re.compile(r" \[(\d{1,3}:\d\d:\d\d)\](?: -)?(?= )")
_LONGEST_PREAMBLE = 20


class _Line(NamedTuple):
    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    name: str | None = None


@attrs.frozen(kw_only=True, slots=False)
class Text(Format):
    """Plain text: `Name: words`, and the exports of Otter, Rev, Zoom, Teams, aTrain and noScribe."""

    name = "txt"
    suffixes = (".txt",)

    times: bool = option(False, "start each turn with its times")

    def recognizes(self, document: Document) -> bool:
        return bool(document.text.strip())

    def read(self, document: Document) -> Result:
        return read_plain(document)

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


def read_plain(document: Document) -> Result:
    # Notepad and mail programs add `.txt` to any name.
    if has_cues(document.text) and not re.match(rf"\s*{CLOCK} --> {CLOCK} +\S+ ", document.text):
        return read_cues(document, "srt")
    if re.match(r"\s*(?:SPEAKER|SPKR-INFO)\s[^\n]*<NA>", document.text):
        return Rttm().read(document)
    turns = _without_preamble(_turns(_labelled(_lines(document))))
    timed = assemble(document.recording, [part for turn in turns for part in _at_inner_times(turn)])
    if "//" not in document.text:
        return timed
    return assemble(document.recording, [part for turn in timed.segments for part in _at_overlaps(turn)])


def _lines(document: Document) -> list[_Line]:
    texts = with_plain_heads([line.strip() for line in printable(document.text).split("\n")])
    heads = _heads(texts)
    # aTrain puts a dash after every time. After only some, it marks a change of speaker.
    dashed = all(head.string.startswith("- ", head.end()) for head in heads if head)
    lines = []
    for number, (text, head) in enumerate(zip(texts, heads, strict=True), 1):
        if head is None:
            lines.append(_Line("" if _FOOTER.fullmatch(text) else text))
            continue
        with on_line(document, number):
            times = seconds(head["start"]), seconds(head["end"])
        name, said = one_line(head.groupdict().get("name")), text[head.end() + 2 * dashed :]
        if name.startswith("//"):  # A whole turn that noScribe marks as overlap.
            name, said = name[2:], said.removesuffix("//")
        lines.append(_Line(said, *times, name or None))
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
        if head.re is _NAME_FIRST[0] and uses[head.re] > 1:
            return True
        return opening is not None and head.re is opening.re and head.re is not _SQUEEZED

    return [head if head and (uses[head.re] >= many or is_sure(head)) else None for head in heads]


def _labelled(lines: list[_Line]) -> list[_Line]:
    """With `Name: ` taken off the lines that have it, unless the file names its speakers in heads."""
    if sum(line.name is not None for line in lines) > 1:
        return lines
    texts = [line.text for line in lines]
    rows = [at for at, (above, text) in enumerate(pairwise(["", *texts])) if text and not _wraps(above, text)]
    found = find_labels([" ".join(texts[at:end]).strip() for at, end in pairwise([*rows, len(texts)])])
    found = [
        [p for p in prefixes if p.end <= len(texts[at]) + 1] for at, prefixes in zip(rows, found, strict=True)
    ]
    labelled = list(lines)
    if len(above_words := _names_above_words(lines)) > sum(map(bool, found)):
        for at in above_words:
            labelled[at] = lines[at]._replace(text="", name=texts[at])
        return labelled
    for at, prefixes in zip(rows, found, strict=True):
        if texts[at].startswith(f"{NOBODY}:"):
            labelled[at] = lines[at]._replace(text=texts[at][2:], name=NOBODY)
        elif prefixes:
            labelled[at] = lines[at]._replace(text=texts[at][prefixes[0].end :], name=prefixes[0].name)
    return labelled


def _names_above_words(lines: list[_Line]) -> list[int]:
    """The lines that hold only a speaker's name, as aTrain and Word write them. Headings do not come back."""
    filled = [at for at, line in enumerate(lines) if line.text]
    shaped = {at for at in filled if is_bare_name(lines[at].text)}
    below = {at: lines[after] for at, after in pairwise(filled) if at in shaped and after not in shaped}
    counts = Counter(lines[at].text for at in below)
    ids = {at for at in below if is_placeholder(lines[at].text)}
    # Either the name has the time and its words have none, or the reverse.
    timed = {at for at in below if (lines[at].start is None) != (below[at].start is None)}
    sentences = sum(lines[at].text.endswith(SENTENCE_ENDS) for at in filled)
    punctuated = 2 * sentences >= len(filled) - len(below)
    recurring = {at for at in below if punctuated and counts[lines[at].text] > 1 and lines[at].start is None}
    sure = ids | timed | recurring
    # Among those, so is a name that is used once, if it heads a paragraph of sentences.
    sure |= {
        at
        for at in below
        if sure and lines[at + 1].text.endswith(SENTENCE_ENDS) and (at < 1 or not lines[at - 1].text)
    }
    if (
        2 * len(ids | timed | recurring) < len(below)
        or not sure
        or filled.index(first := min(sure)) > _LONGEST_PREAMBLE
    ):
        return []
    return [at for at in below if at >= first] if ids or len(counts) > 1 or len(timed) > 1 else []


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


def _without_preamble(turns: list[Segment]) -> list[Segment]:
    """A title, a date and the like above a timed transcript are not said by anyone."""
    first = next((at for at, turn in enumerate(turns) if turn.start is not None), 0)
    preamble, rest = turns[:first], turns[first:]
    speakers = {turn.speaker for turn in rest} - {None}
    if not 0 < first <= _LONGEST_PREAMBLE or any(turn.speaker in speakers for turn in preamble):
        return turns
    sentences = any(turn.text.endswith(SENTENCE_ENDS) for turn in preamble)
    too_long = sum(len(turn.text.split()) for turn in preamble) > 5 * (rest[0].start or 0)
    mostly_timed = 5 * sum(turn.start is not None for turn in rest) > len(rest) + first / 2
    brief = all(len(turn.text.split()) <= 30 for turn in preamble)
    return rest if mostly_timed and brief and (too_long or not sentences) else turns


def _at_inner_times(turn: Segment) -> list[Segment]:
    """noScribe and aTrain also put times inside a turn."""
    first, *rest = _INNER_TIME.split(turn.text)
    if not rest or turn.start is None or turn.end is not None:
        return [turn]
    parts = zip([turn.start, *map(seconds, rest[::2])], [first, *rest[1::2]], strict=True)
    return [Segment(start, None, turn.speaker, text.strip()) for start, text in parts if text.strip()]


def _at_overlaps(turn: Segment) -> list[Segment]:
    if not (marks := overlaps(turn.text)):
        return [turn]
    starts, ends = [0, *(mark.end for mark in marks)], [*(mark.start for mark in marks), len(turn.text)]
    speakers = [turn.speaker, *(mark.name or turn.speaker for mark in marks)]
    parts = [
        Segment(None, None, speaker, text)
        for start, end, speaker in zip(starts, ends, speakers, strict=True)
        if (text := turn.text[start:end].strip())
    ]
    if turn.start is None or turn.end is None or not parts:
        return parts
    spans = shared_time(turn.start, turn.end, [part.text for part in parts])
    return [attrs.evolve(part, start=start, end=end) for part, (start, end) in zip(parts, spans, strict=True)]
