"""A transcript for people to read, in Word or Markdown: who took part, then a paragraph to a turn."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from spkplug import Result, Seconds, Segment
from spkplug_align.dialogue import is_speech
from spkplug_align.speaker_times import timed_talk
from spkplug_formats.assembly import SENTENCE_ENDS, assemble
from spkplug_formats.speakers import NOBODY
from spkplug_formats.values import CLOCK, clock, one_line, seconds

SPEAKERS_HEADING = "Speakers"
TURNS_HEADING = "Transcript"
TIMES: str = rf"{CLOCK}(?:–{CLOCK})?"
# A long turn gets a new paragraph, and so a new time to search by, after so many characters or such a pause.
FULL_PARAGRAPH = 600
LONG_PAUSE: Seconds = 10


class Paragraph(NamedTuple):
    """Each part is as it shows, and may be empty."""

    name: str
    time: str
    text: str


def length_line(result: Result) -> str:
    return f"Length: {_short(result.duration)}" if result.duration else ""


def speaker_lines(result: Result) -> list[tuple[str, str]]:
    """Each speaker's label and talk time, from whoever talks most. Untimed text has no talk times."""
    talk = timed_talk(result)
    total = sum(talk.values())
    return [
        (
            one_line(each.label),
            f"{_short(round(talk[each.id]))} ({talk[each.id] / total:.0%})" if total else "",
        )
        for each in sorted(result.speakers, key=lambda each: -talk.get(each.id, 0))
    ]


def paragraphs(result: Result) -> Iterator[Paragraph]:
    labels = {id: one_line(text) for id, text in result.labels().items()}
    if not any(segment.text for segment in result.segments):
        # Without words, the times are all that there is, so they are given in full.
        for start, end, id in result.turns():
            yield Paragraph(labels[id], f"{_short(start, 2)}–{_short(end, 2)}", "")
        return
    for id, turn in groupby((s for s in result.segments if s.text), lambda segment: segment.speaker):
        for part in _parts(turn):
            text = one_line(" ".join(segment.text for segment in part))
            name = labels.get(id or "", NOBODY if labels and is_speech(text) else "")
            yield Paragraph(name, "" if part[0].start is None else _short(part[0].start), text)


def result_from(recording: str, found: Iterable[Paragraph]) -> Result:
    """A paragraph with neither a name nor a time goes on with the turn above, as when someone splits it."""
    segments: list[Segment] = []
    for name, time, text in found:
        start, _, end = time.partition("–")
        goes_on = segments and not name and not time and is_speech(text)
        speaker = segments[-1].speaker if goes_on else one_line(name) or None
        if goes_on and not segments[-1].text:
            above = segments.pop()
            segments.append(Segment(above.start, above.end, speaker, one_line(text)))
        elif speaker or one_line(text):
            segments.append(Segment(seconds(start), seconds(end), speaker, one_line(text)))
    return assemble(recording, segments)


def _parts(turn: Iterable[Segment]) -> list[list[Segment]]:
    parts: list[list[Segment]] = []
    length = 0
    for segment in turn:
        before = parts[-1][-1] if parts else segment
        paused = (
            segment.start is not None and before.end is not None and segment.start - before.end > LONG_PAUSE
        )
        full = length > FULL_PARAGRAPH * (1 if before.text.endswith(SENTENCE_ENDS) else 2)
        if not parts or paused or full:
            parts.append([])
            length = 0
        parts[-1].append(segment)
        length += len(segment.text)
    return parts


def _short(time: Seconds, digits: int = 0) -> str:
    """`0:07`, `12:07` or `1:02:07`. It is rounded down, so that playing from it misses no word."""
    text = clock(time if digits else int(time), ".", digits, 1)
    return text[2:].removeprefix("0") if text.startswith("0:") else text
