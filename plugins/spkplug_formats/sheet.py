"""CSV and TSV, for spreadsheets and from them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final, NamedTuple

from spkplug import Document, Format, Result, Segment, name_key
from spkplug_formats.assembly import assemble, recognised
from spkplug_formats.pieces import whole_words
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
_HEADINGS = {key: re.compile(f"(?:{pattern})(?:s|secs?|seconds|ms)?") for key, pattern in _COLUMNS.items()}
# A spreadsheet runs a cell that starts so as a formula, unless an apostrophe comes first.
_FORMULA = re.compile("'*[-=+@＝＋－＠]")
_WRITTEN = ("recording", "start", "end", "speaker", "speaker_id", "confidence", "text")
_TIMES = ("start", "end", "duration")
_DECIMALS = re.compile(r"([.,])(?:\d\d?|\d{4,})$")  # Three digits could be either.
_Row = tuple[int, dict[str, str]]


class _Header(NamedTuple):
    """`line` counts those above it, such as a title. `columns` is the place of each of `_COLUMNS` found."""

    line: int
    delimiter: str
    headings: list[str]
    columns: dict[str, int]

    @property
    def is_whispers(self) -> bool:
        return self.delimiter == "\t" and self.headings in (
            ["start", "end", "text"],
            ["start", "end", "speaker", "text"],
        )


class Csv(Format):
    """A table of turns, for spreadsheets."""

    name = "csv"
    suffixes = (".csv", ".tsv")

    def recognizes(self, document: Document) -> bool:
        return _header(document) is not None

    def read(self, document: Document) -> Result:
        header, rows = _table(document)
        if len(recordings := _by_recording(rows)) > 1:
            if document.recording not in recordings:
                raise document.error(
                    f"holds {len(recordings)} recordings, and none is {document.recording}. Split it."
                )
            rows = recordings[document.recording]
        return self._result(document, document.recording, header, rows)

    def read_all(self, document: Document) -> list[Result]:
        header, rows = _table(document)
        if len(recordings := _by_recording(rows)) <= 1:
            recordings = {document.recording: rows}
        return [self._result(document, name, header, own) for name, own in recordings.items()]

    def _result(self, document: Document, recording: str, header: _Header, rows: list[_Row]) -> Result:
        _ungroup_whole_numbers(rows, header.is_whispers)
        if "start" in header.columns and _key(header.headings[header.columns["start"]]).endswith("ms"):
            unit = 0.001
        else:
            unit = time_unit((row.get("start"), row.get("end"), row.get("text")) for _, row in rows)
        segments = []
        for number, row in rows:
            with on_line(document, number):
                start, end, length = (seconds(row.get(key), unit) for key in _TIMES)
            end = start + length if end is None and start is not None and length is not None else end
            confidence = probability(row.get("confidence", "").replace(",", "."))
            speaker = label(row.get("speaker") or row.get("id"))
            segments.append(Segment(start, end, speaker, row.get("text", ""), confidence))
        result = assemble(recording, whole_words(segments, [row.get("raw", "") for _, row in rows]))
        return recognised(result) if header.is_whispers else result

    def write(self, result: Result, destination: Path | None = None) -> str:
        return self.write_all([result], destination)

    def write_all(self, results: Sequence[Result], destination: Path | None = None) -> str:
        delimiter = "\t" if destination is not None and destination.suffix.lower() == ".tsv" else ","
        out = io.StringIO()
        # Without the byte order mark, Excel garbles every accent.
        out.write("\ufeff" + delimiter.join(_WRITTEN) + "\n")
        # All text is quoted, or a spreadsheet that parts cells at semicolons could find a formula inside it.
        writer = csv.writer(out, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        for result in results:
            labels = result.labels()
            for s in result.segments:
                start, end, confidence = (_number(value) for value in (s.start, s.end, s.confidence))
                name, id, text = map(_guarded, (labels.get(s.speaker or ""), s.speaker, s.text))
                writer.writerow([_guarded(result.recording), start, end, name, id, confidence, text])
        return out.getvalue()


def _table(document: Document) -> tuple[_Header, list[_Row]]:
    if (header := _header(document)) is None:
        raise document.error("has no row of headings such as `start,end,speaker,text`.")
    return header, list(_rows(document, header))


def _quotes_cells(text: str, header: _Header) -> bool:
    """Whisper and most scripts join cells with tabs and quote none, so a quotation mark there is text."""
    if header.delimiter != "\t" or text.startswith('"'):
        return True
    try:
        rows = list(csv.reader(io.StringIO(text), delimiter="\t", strict=True))
    except csv.Error:
        return False
    if any(_holds_a_row(cell, header) for row in rows for cell in row):
        return False
    # A spreadsheet that saves Whisper's file again quotes the cells that hold a comma or a quotation mark.
    bare = [cell for cell in re.split(r"[\t\n]", text) if not cell.startswith('"')]
    resaved = '""' in text or ("," in text and not any("," in cell or '"' in cell for cell in bare))
    return resaved or not header.is_whispers


def _holds_a_row(cell: str, header: _Header) -> bool:
    """Whether a cell ran on into the next row, because its quotation mark was not closed in time."""
    for line in cell.split("\n")[1:]:
        cells = line.split(header.delimiter)
        if len(cells) >= len(header.headings):
            start = cells[header.columns["start"]] if "start" in header.columns else None
            if header.delimiter == "\t" or (start is not None and re.fullmatch(r"[\d:., ]+", start)):
                return True
    return False


def _rows(document: Document, header: _Header) -> Iterator[_Row]:
    text = document.text.split("\n", header.line)[-1]
    quoting: Final = csv.QUOTE_MINIMAL if _quotes_cells(text, header) else csv.QUOTE_NONE
    reader = csv.reader(io.StringIO(text), delimiter=header.delimiter, skipinitialspace=True, quoting=quoting)
    try:
        for cells in reader:
            if any("\n" in cell and _holds_a_row(cell, header) for cell in cells):
                raise csv.Error("a cell runs on into the next row")
            if any(cell.strip() for cell in cells[len(header.headings) :]):
                cause = "has more cells than headings. Put quotation marks around text with commas."
                raise document.error(cause, header.line + reader.line_num)
            row = {key: _unguarded(cells[at]) for key, at in header.columns.items() if at < len(cells)}
            row["raw"] = cells[header.columns["text"]] if "text" in row else ""
            if cells != header.headings and any(row.get(key) for key in ("speaker", "id", "text")):
                yield header.line + reader.line_num, row
    except csv.Error as error:
        cause = f"not valid CSV ({error}). Look for a quotation mark that is never closed."
        raise document.error(cause, header.line + reader.line_num) from error


def _ungroup_whole_numbers(rows: list[_Row], in_milliseconds: bool) -> None:
    """`1,267` is 1267 in a file whose other times show that its decimal mark is a point, and the reverse."""
    times = [(row, key) for _, row in rows for key in _TIMES if key in row]
    marks = {found[1] for row, key in times if (found := _DECIMALS.search(row[key]))}
    # Beside `9000`, and with no decimals anywhere, `3,000` and `3.000` are whole numbers too.
    only_whole = not marks and any(re.fullmatch(r"\d{4,}", row[key]) for row, key in times)
    if len(marks) == 1 or (only_whole and in_milliseconds):
        grouped = re.compile(r"[1-9]\d{0,2}(?:[" + "".join(sorted({".", ","} - marks)) + r" '’]\d{3})+")
        for row, key in times:
            if grouped.fullmatch(row[key]):
                row[key] = re.sub(r"\D", "", row[key])


def _by_recording(rows: list[_Row]) -> dict[str, list[_Row]]:
    """Names that differ only as someone may type them are one recording, spelt as it first is."""
    spellings: dict[str, str] = {}
    recordings: dict[str, list[_Row]] = {}
    for row in rows:
        if name := row[1].get("recording"):
            recordings.setdefault(spellings.setdefault(name_key(name).rstrip("."), name), []).append(row)
    return recordings


def _number(value: float | None) -> float | str:
    return "" if value is None else round(float(value), 3)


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


def _header(document: Document) -> _Header | None:
    for number, line in enumerate(document.text[:20_000].split("\n")[:20]):
        for delimiter in ",\t;|":
            headings = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = _columns(headings)
            who, timed = "speaker" in columns or "id" in columns, "start" in columns
            spans = timed and ("end" in columns or "duration" in columns)
            if ("text" in columns and (who or timed)) or (who and spans):
                return _Header(number, delimiter, headings, columns)
    return None
