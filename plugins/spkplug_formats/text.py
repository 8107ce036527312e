"""Plain text: `Name: words`, with or without times, and the exports of transcription programs."""

import re
from itertools import groupby
from pathlib import Path

import attrs

from spkplug import Document, Format, Result, Segment, option
from spkplug_align.dialogue import is_speech
from spkplug_formats.assembly import SENTENCE_ENDS, assemble, shared_time
from spkplug_formats.nist import Rttm
from spkplug_formats.overlap import overlaps
from spkplug_formats.pieces import are_pieces, whole_words
from spkplug_formats.speakers import NOBODY
from spkplug_formats.subrip import has_cues, read_cues
from spkplug_formats.text_lines import LONGEST_PREAMBLE, Line, lines_of
from spkplug_formats.values import CLOCK, clock, one_line, seconds

_CONSOLE = re.compile(rf"\[({CLOCK}) --> ({CLOCK})\] {{0,2}}(.*)")
_INNER_TIME = re.compile(r" \[(\d{1,3}:\d\d:\d\d)\](?: -)?(?= )")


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
            colon = "" if re.match(r"[(\[][^()\[\]:]+[)\]]: ", text) else ":"  # As in `Ada (ON PHONE): Hi`.
            lines.append((f"{times}{name}{colon} {text}" if name else times + text).rstrip() + "\n")
        return ("\n" if labels and not wordless else "").join(lines)


def read_plain(document: Document) -> Result:
    # Notepad and mail programs add `.txt` to any name.
    if has_cues(document.text) and not re.match(rf"\s*{CLOCK} --> {CLOCK} +\S+ ", document.text):
        return read_cues(document, "srt")
    if re.match(r"\s*(?:SPEAKER|SPKR-INFO)\s[^\n]*<NA>", document.text):
        return Rttm().read(document)
    printed = [_CONSOLE.fullmatch(line) for line in document.text.split("\n") if line.strip()]
    if all(printed) and are_pieces(texts := [line[3] for line in printed if line]):
        pieces = [Segment(seconds(p[1]), seconds(p[2]), text=one_line(p[3])) for p in printed if p]
        return assemble(document.recording, [word for word in whole_words(pieces, texts) if word.text])
    turns = _without_preamble(_turns(lines_of(document)))
    timed = assemble(document.recording, [part for turn in turns for part in _at_inner_times(turn)])
    if "//" not in document.text:
        return timed
    return assemble(document.recording, [part for turn in timed.segments for part in _at_overlaps(turn)])


def _turns(lines: list[Line]) -> list[Segment]:
    """A label holds until the next. Where names come with times, as in Otter, a bare time is nobody's."""
    with_times = sum(line.name is not None and line.start is not None and not line.text for line in lines)
    anyone = any(line.name for line in lines)
    turns: list[tuple[Line, list[str]]] = []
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
    if not 0 < first <= LONGEST_PREAMBLE or any(turn.speaker in speakers for turn in preamble):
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
