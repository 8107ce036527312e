"""CSV and TSV, for spreadsheets and from them."""

import csv
import io
import re
from pathlib import Path

from spkplug import Document, Format, Result, Segment
from spkplug_formats.assembly import assemble
from spkplug_formats.values import label, on_line, one_line, probability, seconds, time_unit

_COLUMNS = {
    "start": "(?:start|begin|from|onset)(?:time)?|timestamp|time",
    "end": "(?:end|stop|to|offset)(?:time)?",
    "duration": "duration",
    "speaker": "speaker(?:name|label)?|character|who|name",
    "id": "speakerid",
    "text": "text|transcript(?:ion)?|utterance|dialogue|words|line|sentence|content",
    "confidence": "confidence",
    "recording": "recording",
}
_HEADINGS = {key: re.compile(f"(?:{pattern})(?:s|secs?|seconds|(ms))?") for key, pattern in _COLUMNS.items()}
# A spreadsheet runs a cell that starts so as a formula, unless an apostrophe comes first.
_FORMULA = re.compile("'*[-=+@＝＋－＠]")


class Csv(Format):
    """A table of turns, for spreadsheets."""

    name = "csv"
    suffixes = (".csv", ".tsv")

    def recognizes(self, document: Document) -> bool:
        return _header(document) is not None

    def read(self, document: Document) -> Result:
        if (header := _header(document)) is None:
            raise document.error("has no row of headings such as `start,end,speaker,text`.")
        skipped, delimiter, headings = header
        columns = _columns(headings)
        reader = csv.reader(
            io.StringIO(document.text.split("\n", skipped)[-1]), delimiter=delimiter, skipinitialspace=True
        )
        rows = []
        try:
            next(reader)
            for cells in reader:
                if any(cell.strip() for cell in cells[len(headings) :]):
                    cause = "has more cells than headings. Put quotation marks around text with commas."
                    raise document.error(cause, skipped + reader.line_num)
                row = {key: _unguarded(cells[at]) for key, at in columns.items() if at < len(cells)}
                if cells != headings and any(row.get(key) for key in ("speaker", "id", "text")):
                    rows.append((skipped + reader.line_num, row))
        except csv.Error as error:
            raise document.error(f"not valid CSV ({error}).", skipped + reader.line_num) from error
        if len(recordings := {row["recording"] for _, row in rows if row.get("recording")}) > 1:
            if document.recording not in recordings:
                raise document.error(
                    f"holds {len(recordings)} recordings, and none is {document.recording}. Split it."
                )
            rows = [(number, row) for number, row in rows if row.get("recording") == document.recording]
        milliseconds = "start" in columns and _key(headings[columns["start"]]).endswith("ms")
        unit = (
            0.001
            if milliseconds
            else time_unit((r.get("start"), r.get("end"), r.get("text")) for _, r in rows)
        )
        segments = []
        for number, row in rows:
            with on_line(document, number):
                start, end, length = (seconds(row.get(key), unit) for key in ("start", "end", "duration"))
            end = start + length if end is None and start is not None and length is not None else end
            confidence = probability(row.get("confidence", "").replace(",", "."))
            speaker = label(row.get("speaker") or row.get("id"))
            segments.append(Segment(start, end, speaker, row.get("text", ""), confidence))
        return assemble(document.recording, segments)

    def write(self, result: Result, destination: Path | None = None) -> str:
        labels = result.labels()
        # Without the byte order mark, Excel garbles every accent.
        out = io.StringIO()
        out.write("\ufeff")
        tabs = destination is not None and destination.suffix.lower() == ".tsv"
        writer = csv.writer(
            out, delimiter="\t" if tabs else ",", lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC
        )
        out.write(
            writer.dialect.delimiter.join(
                ["recording", "start", "end", "speaker", "speaker_id", "confidence", "text"]
            )
            + "\n"
        )
        for s in result.segments:
            start, end, sure = (
                "" if x is None else round(float(x), 3) for x in (s.start, s.end, s.confidence)
            )
            name, id, text = (_guarded(x) for x in (labels.get(s.speaker or ""), s.speaker, s.text))
            writer.writerow([_guarded(result.recording), start, end, name, id, sure, text])
        return out.getvalue()


def _guarded(value: str | None) -> str:
    text = one_line(value)
    return f"'{text}" if _FORMULA.match(text) else text


def _unguarded(cell: str) -> str:
    text = one_line(cell)
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _key(heading: str) -> str:
    return re.sub("[^a-z]", "", heading.lower())


def _columns(headings: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for key, pattern in _HEADINGS.items():
        if places := [at for at, heading in enumerate(headings) if pattern.fullmatch(_key(heading))]:
            columns[key] = min(places, key=lambda at: not _key(headings[at]).startswith(key))
    return columns


def _header(document: Document) -> tuple[int, str, list[str]] | None:
    """How many lines come before the headings, the delimiter, and the headings."""
    for number, line in enumerate(document.text[:20_000].split("\n")[:20]):
        for delimiter in ",\t;|":
            headings = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            found = _columns(headings).keys()
            who = bool(found & {"speaker", "id"})
            if ("text" in found and (who or "start" in found)) or (
                who and "start" in found and found & {"end", "duration"}
            ):
                return number, delimiter, headings
    return None
