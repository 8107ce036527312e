"""Praat's TextGrid, in its long and short text forms."""

import re
from collections.abc import Iterator
from pathlib import Path

from spkplug import Document, Format, Result
from spkplug_formats.assembly import assemble, spans
from spkplug_formats.tiers import Interval, Tier, segments_in
from spkplug_formats.values import one_line, required_seconds

# To Praat, a file is its quoted strings and free-standing numbers; all else is comment.
_TOKEN = re.compile(r'"((?:[^"]|"")*+)"|(?<![^\s=])(-?[\d.,]++(?:[eE][-+]?\d+)?)(?!\S)|![^\n]*')
_SHORTEST = 0.001


class TextGrid(Format):
    """Praat TextGrid, with a tier for each speaker."""

    name = "textgrid"
    suffixes = (".textgrid",)

    def recognizes(self, document: Document) -> bool:
        return True

    def read(self, document: Document) -> Result:
        tokens = _Tokens(document)
        if '"ooTextFile' not in document.text[:200]:
            raise document.error("not a TextGrid in text form. In Praat, use `Save as text file`.")
        _, _, _, duration = tokens.text(), tokens.text(), tokens.number(), tokens.number()
        tiers = []
        for _ in range(0 if "<absent>" in document.text[:300] else tokens.count()):
            kind, name, _, _ = tokens.text(), tokens.text(), tokens.number(), tokens.number()
            intervals = []
            for _ in range(tokens.count()):
                start = required_seconds(tokens.number())
                end = required_seconds(tokens.number()) if kind == "IntervalTier" else start
                intervals.append((start, end, tokens.text()))
            if kind == "IntervalTier":
                tiers.append(Tier(name, intervals))
        tokens.finish()
        return assemble(document.recording, segments_in(tiers), required_seconds(duration))

    def write(self, result: Result, destination: Path | None = None) -> str:
        labels = result.labels()
        wordless = not any(segment.text for segment in result.segments)
        tiers: dict[str, list[Interval]] = {}
        for start, end, segment in spans(result, self.name):
            name = one_line(labels.get(segment.speaker or "", "transcript"))
            if text := name if wordless and segment.speaker else one_line(segment.text):
                _add(tiers.setdefault(name, []), (round(start, 3), round(end, 3), text), wordless)
        length = max([round(result.duration or 0, 3), _SHORTEST, *(tier[-1][1] for tier in tiers.values())])
        tiers = tiers or {"transcript": []}  # Praat refuses a grid with no tier.
        lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {length}"]
        lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
        for number, (name, intervals) in enumerate(tiers.items(), 1):
            filled = list(_without_gaps(intervals, length))
            head = ['class = "IntervalTier"', f"name = {_quoted(name)}", "xmin = 0", f"xmax = {length}"]
            lines += [f"    item [{number}]:", *(f"        {line}" for line in head)]
            lines.append(f"        intervals: size = {len(filled)}")
            for place, (start, end, text) in enumerate(filled, 1):
                body = (f"xmin = {start}", f"xmax = {end}", f"text = {_quoted(text)}")
                lines += [f"        intervals [{place}]:", *(f"            {line}" for line in body)]
        return "\n".join(lines) + "\n"


class _Tokens:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.tokens = (found for found in _TOKEN.finditer(document.text) if found.lastindex)

    def text(self) -> str:
        return one_line(self._next(1, "quoted text").replace('""', '"'))

    def number(self) -> str:
        return self._next(2, "a number")

    def count(self) -> int:
        if not (count := self.number()).isdigit() or len(count) > 9:
            raise self.document.error(f"{count[:20]} is not a count. Save the TextGrid again from Praat.")
        return int(count)

    def finish(self) -> None:
        if next(self.tokens, None):
            raise self.document.error("holds more than its `size` lines say. Save it again from Praat.")

    def _next(self, group: int, expected: str) -> str:
        if (found := next(self.tokens, None)) is None:
            raise self.document.error("the TextGrid ends too early. Save it again from Praat.")
        if found.lastindex != group:
            line = self.document.text.count("\n", 0, found.start()) + 1
            raise self.document.error(f"expected {expected}. A quotation mark in text must be doubled.", line)
        return found[group]


def _add(tier: list[Interval], interval: Interval, wordless: bool) -> None:
    """A tier's intervals may neither overlap nor be empty, and no word may be lost to that."""
    start, end, text = interval
    if tier and start < tier[-1][1]:
        if wordless:
            tier[-1] = tier[-1][0], max(end, tier[-1][1]), text
            return
        since, until, before = tier[-1]
        start = max(start, round((since + until) / 2, 3), round(since + _SHORTEST, 3))
        tier[-1], end = (since, start, before), max(end, until)
    tier.append((start, max(end, round(start + _SHORTEST, 3)), text))


def _without_gaps(intervals: list[Interval], length: float) -> Iterator[Interval]:
    now = 0.0
    for start, end, text in [*intervals, (length, length, "")]:
        if start > now:
            yield now, start, ""
        if end > start:
            yield start, end, text
        now = end


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
