"""`corrections.csv` in the voices folder: what the user said about a speaker, which every run obeys."""

import csv
import hashlib
import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import attrs

from spkplug import Document, InputError, Result, name_key
from spkplug.files import atomic_write
from spkplug_align.speaker_times import clearest_times, parse_time, speakers_at
from spkplug_media.folders import as_file_name, folded
from spkplug_voices.library import Library

FILE = "corrections.csv"
MOMENTS = 5
QUOTE_LENGTH, TELLING_QUOTE = 80, 30  # Characters. A shorter line may be said in any recording.
_FORMULA_STARTS = ("=", "+", "-", "@", "'")


@attrs.frozen
class Correction:
    """One line. Only `recording`, `speaker` (an id or @TIME) and `name` are needed; no name means unnamed.

    `content` identifies the recording wherever it moves, and `quote` does after it is edited.
    `times` finds the speaker, whose number may change. `clip` follows the person's folder.
    """

    recording: str = ""
    speaker: str = ""
    name: str = ""
    times: str = ""
    quote: str = ""
    content: str = ""
    clip: str = ""

    @classmethod
    def about(cls, result: Result, id: str, name: str, clip: str = "") -> "Correction":
        times = " ".join(f"{time}s" for time in clearest_times(result, {id}, MOMENTS))
        longest = max((each.text for each in result.segments if each.speaker == id), key=len, default="")
        quote = longest[:QUOTE_LENGTH].strip() if len(longest) >= TELLING_QUOTE else ""
        if not times and re.fullmatch(r"unnamed_\d+", id):  # The transcript has no such id, so count turns.
            id = f"#{[each.speaker for each in result.segments].index(id) + 1}"
        return cls(result.recording, id, name, times, quote, content_of(result), clip)

    def moments(self) -> list[float]:
        given = self.times.split() or [self.speaker] * self.speaker.startswith("@")
        return [parse_time(each.strip("@s")) for each in given]

    def speaker_in(self, result: Result, content: str) -> str | None:
        """The id of the speaker meant, if this is the recording meant."""
        same_name = folded(self.recording) == folded(result.recording)
        if self.content == content or (same_name and not self.content):
            votes = Counter(id for time in self.moments() for id in speakers_at(result, time))
            if not self.moments():
                votes.update(
                    each.id for each in result.speakers if name_key(each.id) == name_key(self.speaker)
                )
            if not votes and (turn := re.fullmatch(r"#([1-9]\d*)", self.speaker)):
                return next((each.speaker for each in result.segments[int(turn[1]) - 1 :]), None)
            return max(votes, key=votes.__getitem__, default=None)
        if same_name and self.quote:
            return next((each.speaker for each in result.segments if self.quote in each.text), None)
        return None


COLUMNS = [field.name for field in attrs.fields(Correction)]


def content_of(result: Result) -> str:
    """From the media's hash, or else from the words. The prefix keeps a spreadsheet from seeing a number."""
    if result.media:
        return f"media:{result.media.hash[:16]}"
    words = " ".join(word for segment in result.segments for word in segment.text.split())
    return f"text:{hashlib.sha256(words.encode(errors='replace')).hexdigest()[:16]}"


def corrected(result: Result, corrections: Sequence[Correction]) -> dict[str, str]:
    """The corrected name of each speaker id that has one. A later line overrules an earlier one."""
    content = content_of(result) if corrections else ""
    return {id: each.name for each in corrections if (id := each.speaker_in(result, content))}


def load_corrections(library: Library) -> list[Correction]:
    """A correction that came with clips follows them: it is renamed, or forgotten, with their folder."""
    owners = {clip.path.name: name for clip in library.clips for name in clip.spans}
    current = []
    for each in _read(library.folder / FILE)[2]:
        clip = library.folder / as_file_name(each.clip)
        if not each.clip or (clip.parent.is_dir() and (clip.exists() or clip.name not in owners)):
            current.append(each)
        elif clip.name in owners:
            current.append(attrs.evolve(each, name=owners[clip.name]))
    return current


def add_correction(folder: Path, correction: Correction) -> None:
    """The lines already there stay as they are. The caller holds the library's lock."""
    text, delimiter, _ = _read(folder / FILE)
    rows = list(csv.reader(io.StringIO(text), delimiter=delimiter)) or [[]]
    present = [cell.strip().lower() for cell in rows[0]]
    missing = [column for column in COLUMNS if column not in present]
    cells = {
        key: "'" * cell.startswith(_FORMULA_STARTS) + cell for key, cell in attrs.asdict(correction).items()
    }
    added = [cells.get(column, "") for column in present + missing]
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([rows[0] + missing, *rows[1:], added])
    with atomic_write(folder / FILE) as file:
        # Excel needs the byte order mark for anything beyond ASCII.
        file.write(out.getvalue().encode("ascii" if out.getvalue().isascii() else "utf-8-sig", "replace"))


def _read(path: Path) -> tuple[str, str, list[Correction]]:
    """The text, its delimiter, and its lines."""
    text = Document.open(path).text.lstrip("\n") if path.exists() else ""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    corrections = []
    try:
        columns = [cell.strip().lower() for cell in next(reader, COLUMNS)]
        if not set(COLUMNS[:3]) <= set(columns):
            raise InputError(f"{path}: its first line must name the columns {', '.join(COLUMNS[:3])}.")
        for row in (row for row in reader if "".join(row).strip()):
            if any(row[len(columns) :]):
                raise ValueError("more cells than columns; put a name with a comma in quotes")
            cells = {key: _plain(cell) for key, cell in zip(columns, row, strict=False) if key in COLUMNS}
            corrections.append(Correction(**cells))
            if not corrections[-1].moments() and re.fullmatch(r"unknown_\d+", corrections[-1].speaker):
                raise ValueError("that number can change between runs; give the speaker as @TIME")
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {reader.line_num}: cannot be read ({error}).") from error
    return text, delimiter, corrections


def _plain(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
