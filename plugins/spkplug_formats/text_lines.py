"""What each line of plain text holds: a time, a speaker's name, words, or several of them."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from spkplug import Document, Seconds
from spkplug_formats.assembly import SENTENCE_ENDS
from spkplug_formats.prefixes import Prefix, find_labels, prefix_at
from spkplug_formats.speakers import NOBODY, is_bare_name, is_placeholder
from spkplug_formats.teams import with_plain_heads
from spkplug_formats.values import CLOCK, on_line, one_line, printable, seconds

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
_TITLE = re.compile(
    r"\s*+(?:Transcription for .*|Audio file\s++.*\s++Transcript"
    r"|(?:.*\s++)?Transcribed with noScribe.*\s++Audio file: .*(?:\s++\(.*\|.*)?)\n"
)
LONGEST_PREAMBLE = 20


class Line(NamedTuple):
    text: str
    start: Seconds | None = None
    end: Seconds | None = None
    name: str | None = None


def lines_of(document: Document) -> list[Line]:
    return _labelled(_lines(document))


def _lines(document: Document) -> list[Line]:
    texts = with_plain_heads(
        [line.replace("\xa0", " ").strip() for line in printable(document.text).split("\n")]
    )
    if title := _TITLE.match(document.text[:1000]):
        texts[: title[0].count("\n")] = [""] * title[0].count("\n")
    heads = _heads(texts)
    # aTrain puts a dash after every time. After only some, it marks a change of speaker.
    dashed = all(head.string.startswith(("- ", "– "), head.end()) for head in heads if head)
    lines = []
    for number, (text, head) in enumerate(zip(texts, heads, strict=True), 1):
        if head is None:
            lines.append(Line("" if _FOOTER.fullmatch(text) else text))
            continue
        with on_line(document, number):
            times = seconds(head["start"]), seconds(head["end"])
        name, said = one_line(head.groupdict().get("name")), text[head.end() + 2 * dashed :]
        if name.startswith("//"):  # A whole turn that noScribe marks as overlap.
            name, said = name[2:], said.removesuffix("//")
        lines.append(Line(said, *times, name or None))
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


def _labelled(lines: list[Line]) -> list[Line]:
    """With `Name: ` taken off the lines that have it, unless the file names its speakers in heads."""
    if sum(line.name is not None for line in lines) > 1:
        return lines
    texts = [line.text for line in lines]
    rows = [at for at, (above, text) in enumerate(pairwise(["", *texts])) if text and not _wraps(above, text)]
    found = find_labels([" ".join(texts[at:end]).strip() for at, end in pairwise([*rows, len(texts)])])
    found = [
        [p for p in prefixes if p.end <= len(texts[at]) + 1] for at, prefixes in zip(rows, found, strict=True)
    ]
    found = _without_wrapped(texts, rows, found)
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


def _without_wrapped(texts: list[str], rows: list[int], found: list[list[Prefix]]) -> list[list[Prefix]]:
    """Where blank lines part the turns, a label that is used once, in mid-sentence, is a line that wraps."""
    heads = [(at, prefixes[0].name) for at, prefixes in zip(rows, found, strict=True) if prefixes]
    uses = Counter(name for _, name in heads)
    inside = {at for at, _ in heads if at and texts[at - 1]}
    wrapped = {at for at, name in heads if at in inside and uses[name] == 1 and texts[at - 1][-1].isalnum()}
    wrapped = wrapped if 2 * len(inside) < len(heads) and min(inside, default=0) > heads[0][0] else set()
    return [[] if at in wrapped else prefixes for at, prefixes in zip(rows, found, strict=True)]


def _names_above_words(lines: list[Line]) -> list[int]:
    """The lines that hold only a speaker's name, as aTrain and Word write them. Headings do not come back."""
    filled = [at for at, line in enumerate(lines) if line.text]
    shaped = {at for at in filled if is_bare_name(lines[at].text)}
    uses = Counter(lines[at].text for at in shaped)
    known = {at for at in shaped if uses[lines[at].text] > 1 or is_placeholder(lines[at].text)}
    # Under a name that is known, a short line is a short reply.
    shaped -= {after for at, after in pairwise(filled) if at in known and after not in known}
    below = {at: after for at, after in pairwise(filled) if at in shaped and after not in shaped}
    counts = Counter(lines[at].text for at in below)
    ids = {at for at in below if is_placeholder(lines[at].text)}
    # Either the name has the time and its words have none, or the reverse.
    since = {after: at + 1 for at, after in pairwise([-1, *filled])}
    has_time = {at: any(line.start is not None for line in lines[since[at] : at + 1]) for at in filled}
    timed = {at for at in below if has_time[at] != has_time[below[at]]}
    sentences = sum(lines[at].text.endswith(SENTENCE_ENDS) for at in filled)
    punctuated = 2 * sentences >= len(filled) - len(below)
    recurring = {at for at in below if punctuated and counts[lines[at].text] > 1 and not has_time[at]}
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
        or filled.index(first := min(sure)) > LONGEST_PREAMBLE
    ):
        return []
    return [at for at in below if at >= first] if ids or len(counts) > 1 or len(timed) > 1 else []


def _wraps(above: str, text: str) -> bool:
    """Whether a line only goes on with the one above, and so says nothing of how turns are labelled."""
    mid_sentence = bool(above) and (not above.endswith(SENTENCE_ENDS) or text[0].islower())
    return mid_sentence and prefix_at(text, 0) is None
