"""`corrections.csv` in the voices folder: what the user said about a speaker, which every run obeys."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import attrs

from spkplug import Document, InputError, Result, name_key
from spkplug.files import atomic_write
from spkplug_align.audio_clock import on_audio_clock
from spkplug_align.speaker_times import clearest_times, parse_time, speakers_at
from spkplug_media.folders import as_file_name, folded
from spkplug_voices.fingerprints import content_of, keeps_wording, wording_of
from spkplug_voices.library import Library

FILE = "corrections.csv"
TIMES_KEPT = 5
QUOTE_LENGTH, SHORTEST_QUOTE = 80, 30  # Characters. A shorter line may be said in any recording.
SAME_TIME = 0.05  # Seconds.
_FORMULA_STARTS = ("=", "+", "-", "@", "'")


@attrs.frozen
class Correction:
    """One line. Only `recording`, `speaker` (an id or @TIME) and `name` are needed; no name means unnamed.

    `content` and `track` identify the recording wherever it moves, and `wording` does after it is edited.
    `times` and `quote` find the speaker, whose number may change. `clip` follows the person's folder.
    """

    recording: str = ""
    speaker: str = ""
    name: str = ""
    times: str = ""
    quote: str = ""
    content: str = ""
    clip: str = ""
    track: str = ""
    wording: str = ""
    line: int = attrs.field(default=0, eq=False)

    @classmethod
    def about(cls, result: Result, id: str, name: str, clip: str = "") -> "Correction":
        times = " ".join(f"{time}s" for time in clearest_times(on_audio_clock(result), {id}, TIMES_KEPT))
        longest = max((each.text for each in result.segments if each.speaker == id), key=len, default="")
        quote = longest[:QUOTE_LENGTH].strip() if len(longest) >= SHORTEST_QUOTE else ""
        wording = wording_of(result, id, quote) if quote else ""
        if not times and re.fullmatch(r"unnamed_\d+", id):  # The transcript has no such id, so count turns.
            id = f"#{[each.speaker for each in result.segments].index(id) + 1}"
        track = str(result.media.track) if result.media else ""
        return cls(result.recording, id, name, times, quote, content_of(result), clip, track, wording)

    @property
    def is_typed(self) -> bool:
        """Whether the user wrote it, and not `enroll`."""
        return not self.content

    def speaker_times(self) -> list[float]:
        given = self.times.split() or [self.speaker] * self.speaker.startswith("@")
        return [parse_time(each.strip("@s")) for each in given]

    def speaker_in(self, result: Result, content: str, default_track: int | None = None) -> str | None:
        """The id of the speaker meant, if this is the recording and the audio track meant.

        A line from `enroll` that has no track means `default_track`.
        """
        track = int(self.track) if self.track else None if self.is_typed else default_track
        if result.media and track not in (None, result.media.track):
            return None
        if self.track and not self.is_typed:  # Its times are the audio's, so they outlast a resync.
            result = on_audio_clock(result)
        same_stem = folded(self.recording) == folded(result.recording)
        if not (same_stem or self.content == content):
            return None
        sayers = {each.speaker for each in result.segments if self.quote and self.quote in each.text}
        sayer = sayers.pop() if len(sayers) == 1 else None
        if self.content == content and not result.media and sayer:
            return sayer  # The same words may have been timed or numbered anew.
        if self.content == content or self.is_typed:
            return self._by_time_or_id(result)
        return sayer if sayer and self._is_edited_copy(result, sayer) else None

    def _by_time_or_id(self, result: Result) -> str | None:
        times = self.speaker_times()
        votes = Counter(id for time in times for id in speakers_at(result, time))
        if not times:
            votes.update(each.id for each in result.speakers if name_key(each.id) == name_key(self.speaker))
        if not votes and (turn := re.fullmatch(r"#([1-9]\d*)", self.speaker)):
            return next((each.speaker for each in result.segments[int(turn[1]) - 1 :]), None)
        return max(votes, key=votes.__getitem__, default=None)

    def _is_edited_copy(self, result: Result, id: str) -> bool:
        """A quote alone may be a greeting that every call shares, so the rest must agree too."""
        if self.wording:
            return keeps_wording(result, self.wording)
        times, now = self.speaker_times(), clearest_times(result, {id}, 2 * TIMES_KEPT)
        kept = sum(any(abs(time - each) <= SAME_TIME for each in now) for time in times)
        return kept >= max(2, 0.6 * len(times))


COLUMNS = [field.name for field in attrs.fields(Correction) if field.name != "line"]


def load_corrections(library: Library, encoding: str | None = None) -> list[Correction]:
    """A correction that came with clips follows them: it is renamed, or forgotten, with their folder."""
    owners = {clip.path.name: name for clip in library.clips for name in clip.spans}
    current = []
    for each in filter(None, _Sheet.read(library.folder / FILE, encoding).corrections):
        clip = library.folder / as_file_name(each.clip)
        if not each.clip or (clip.parent.is_dir() and (clip.exists() or clip.name not in owners)):
            current.append(each)
        elif clip.name in owners:
            current.append(attrs.evolve(each, name=owners[clip.name]))
    return current


def add_correction(folder: Path, correction: Correction, encoding: str | None = None) -> None:
    """The lines already there stay as they are. The caller holds the library's lock."""
    sheet = _Sheet.read(folder / FILE, encoding)
    if correction not in list(filter(None, sheet.corrections))[-1:]:
        sheet.save([*sheet.rows, sheet.row_of(correction)])


def rewrite_rows(
    folder: Path, change: Callable[[Correction], Correction | None], encoding: str | None = None
) -> None:
    """Replace each line by what `change` makes of it, or drop it for None. The caller holds the lock."""
    sheet, rows = _Sheet.read(folder / FILE, encoding), []
    for row, old in zip(sheet.rows, sheet.corrections, strict=True):
        if old is None or (new := change(old)) == old:
            rows.append(row)
        elif new:
            rows.append(sheet.row_of(new, row))
    if rows != sheet.rows:
        sheet.save(rows)


@attrs.frozen
class _Sheet:
    """The file's cells, with the user's own columns. An empty row has None for its correction."""

    path: Path
    delimiter: str
    header: list[str]
    rows: list[list[str]]
    corrections: list[Correction | None]

    @classmethod
    def read(cls, path: Path, encoding: str | None = None) -> "_Sheet":
        text = Document.open(path, encoding=encoding, name_list=True).text if path.exists() else ""
        delimiter = max(",;\t", key=text.lstrip("\n").partition("\n")[0].count)
        reader = csv.reader(io.StringIO(text), delimiter=delimiter)
        rows, corrections = [], []
        try:
            header = next(filter(None, reader), COLUMNS)
            columns = [cell.strip().lower() for cell in header]
            if not set(COLUMNS[:3]) <= set(columns):
                raise InputError(f"{path}: its first line must name the columns {', '.join(COLUMNS[:3])}.")
            for row in reader:
                rows.append(row)
                corrections.append(_parsed(columns, row, reader.line_num) if "".join(row).strip() else None)
        except (ValueError, csv.Error) as error:
            raise InputError(f"{path}, line {reader.line_num}: cannot be read ({error}).") from error
        return cls(path, delimiter, header + [c for c in COLUMNS if c not in columns], rows, corrections)

    def row_of(self, correction: Correction, old: list[str] | None = None) -> list[str]:
        cells = {key: getattr(correction, key) for key in COLUMNS}
        cells = {key: "'" * cell.startswith(_FORMULA_STARTS) + cell for key, cell in cells.items()}
        kept = (old or []) + [""] * len(self.header)
        return [cells.get(name.strip().lower(), cell) for name, cell in zip(self.header, kept, strict=False)]

    def save(self, rows: list[list[str]]) -> None:
        out = io.StringIO()
        csv.writer(out, delimiter=self.delimiter).writerows([self.header, *rows])
        with atomic_write(self.path) as file:
            # Excel needs the byte order mark for anything beyond ASCII.
            file.write(out.getvalue().encode("ascii" if out.getvalue().isascii() else "utf-8-sig", "replace"))


def _parsed(columns: list[str], row: list[str], line: int) -> Correction:
    if any(row[len(columns) :]):
        raise ValueError("more cells than columns; put a name with a comma in quotes")
    cells = {key: _plain(cell) for key, cell in zip(columns, row, strict=False) if key in COLUMNS}
    correction = Correction(**cells, line=line)
    if not re.fullmatch(r"[0-9]{0,4}", correction.track):
        raise ValueError("`track` is the number of an audio track, from 0")
    has_times = bool(correction.speaker_times())
    if correction.is_typed and not has_times and re.fullmatch(r"unknown_\d+", correction.speaker):
        raise ValueError("that number can change between runs; give the speaker as @TIME")
    return correction


def _plain(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
