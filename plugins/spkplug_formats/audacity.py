"""Audacity's label tracks: a start, an end and a text on each line."""

import re
from itertools import takewhile
from pathlib import Path

from spkplug import Document, Format, Result
from spkplug_formats.assembly import assemble, spans
from spkplug_formats.tiers import segments_on_track
from spkplug_formats.values import GROUPED, on_line, one_line, required_seconds

# Spreadsheets save the file with other delimiters, decimal commas, quotes, exponents and thousands.
_TIME = rf'{GROUPED}(?=["\t;]|$)|' + r"-?\d{1,20}(?:[.,]\d{1,20})?(?:[eE][-+]?\d{1,3})?"
_LABEL = re.compile(
    rf"""\s*(?P<quote>"?)(?P<start>{_TIME})"?(?P<gap>[\t; ]|,(?!\d+[\t;]))[ \t]*"?(?P<end>{_TIME})"?"""
    r"(?:(?:[ \t]|(?P=gap))(?P<text>.*))?"
)
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


class Audacity(Format):
    """Audacity labels, to see and mend the turns beside the waveform."""

    name = "audacity"
    suffixes = (".labels.txt", ".lab", ".txt")

    def recognizes(self, document: Document) -> bool:
        lines = [line for _, line in _lines(document.text[:3000])][:10]
        timed = sum(bool(_LABEL.fullmatch(line) and re.search(r"\t|\d[.,]\d", line[:30])) for line in lines)
        return 2 * timed > len(lines) or document.path.name.lower().endswith(self.suffixes[0])

    def read(self, document: Document) -> Result:
        intervals = []
        for number, line in _lines(document.text):
            with on_line(document, number):
                if not (found := _LABEL.fullmatch(line)):
                    raise ValueError("expected a start, an end and a label, parted by tabs.")
                text = (found["text"] or "").strip().rstrip(";" if found["gap"] == ";" else "")
                quoted = _QUOTED.fullmatch(text)
                if quoted and (found["quote"] or found["gap"] in ",;" or re.search('[,;:\t"]', quoted[1])):
                    text = quoted[1].replace('""', '"')
                start, end = required_seconds(found["start"]), required_seconds(found["end"])
                intervals.append((start, end, one_line(text)))
        return assemble(document.recording, segments_on_track(intervals))

    def write(self, result: Result, destination: Path | None = None) -> str:
        labels = result.labels()
        wordless = not any(segment.text for segment in result.segments)
        lines = []
        for start, end, segment in spans(result, self.name):
            name = labels.get(segment.speaker or "", "")
            text = name if wordless else f"{name}: {segment.text}" if name else segment.text
            lines.append(f"{start:.6f}\t{end:.6f}\t{one_line(text)}\n")
        return "".join(lines)


def _lines(text: str) -> list[tuple[int, str]]:
    """Without a title or headings, and without the frequencies, which follow a backslash."""
    lines = enumerate(text.split("\n"), 1)
    kept = [
        (n, line) for n, line in lines if line.strip(" \t;,`") and not line.startswith(("\\", "# ", "```"))
    ]
    titles = list(takewhile(lambda item: not re.search(r"\d[.,]\d|\d\t", item[1]), kept[:2]))
    return kept[len(titles) :]
