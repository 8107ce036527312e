"""Audacity's label tracks: a start, an end and a text on each line."""

import re
from pathlib import Path

from spkplug import Document, Format, Result
from spkplug_formats.assembly import assemble, spans
from spkplug_formats.tiers import segments_on_track
from spkplug_formats.values import on_line, one_line, required_seconds

_NUMBER = r'"?(-?\d+(?:[.,]\d*)?)"?'
_LABEL = re.compile(rf"\s*{_NUMBER}[ \t]+{_NUMBER}(?:[ \t](.*))?")
_HEADER = re.compile(r"start\w*\s+(?:end|stop)\w*\s+\w+", re.IGNORECASE)


class Audacity(Format):
    """Audacity labels, to see and mend the turns beside the waveform."""

    name = "audacity"
    suffixes = (".labels.txt", ".lab", ".txt")

    def recognizes(self, document: Document) -> bool:
        lines = [line for _, line in _lines(document.text[:3000])][:10]
        found = [
            line
            for line in lines
            if _LABEL.fullmatch(line) and ("\t" in line or re.search(r"\d[.,]\d", line))
        ]
        return 2 * len(found) > len(lines) or document.path.name.lower().endswith(self.suffixes[0])

    def read(self, document: Document) -> Result:
        intervals = []
        for number, line in _lines(document.text):
            with on_line(document, number):
                if not (found := _LABEL.fullmatch(line)):
                    raise ValueError("expected a start, an end and a label, parted by tabs.")
                text = one_line(found[3])
                if re.fullmatch(r'"(?:[^"]|"")*+"', text) and re.search('[,;]|""', text[1:-1]):
                    text = text[1:-1].replace('""', '"')  # As a spreadsheet saves it.
                intervals.append((required_seconds(found[1]), required_seconds(found[2]), text))
        return assemble(document.recording, segments_on_track(intervals))

    def write(self, result: Result, destination: Path | None = None) -> str:
        labels = result.labels()
        wordless = not any(segment.text for segment in result.segments)
        lines = []
        for start, end, segment in spans(result, self.name):
            name = labels.get(segment.speaker or "", "")
            text = name if wordless else f"{name and f'{name}: '}{segment.text}"
            lines.append(f"{start:.6f}\t{end:.6f}\t{one_line(text)}\n")
        return "".join(lines)


def _lines(text: str) -> list[tuple[int, str]]:
    """A line that starts with a backslash holds the frequencies of the label above."""
    lines = enumerate(text.split("\n"), 1)
    return [
        (n, line) for n, line in lines if line.strip() and line[0] not in "\\#" and not _HEADER.match(line)
    ]
