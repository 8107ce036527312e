"""Read a JSON result whole, or only the part that is needed: spkplug writes one segment a row."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import attrs

from spkplug import Document, InputError, Result
from spkplug.files import reading
from spkplug_formats import Json

_IS_RESULT = re.compile(rb'"format"\s*:\s*"spkplug"')
_SEGMENTS, _ROW, _WORDS = b' "segments": [\n', b'  {"start"', b', "words": ['
_BUFFER = 1 << 16

_last: list[tuple[Path | None, bytes, Result | None]] = [(None, b"", None)]


def is_result(path: Path) -> bool:
    with suppress(OSError):
        if path.suffix.lower() == ".json" and path.is_file():
            with path.open("rb") as file:  # A tool that sorts the keys puts `format` further down.
                return bool(_IS_RESULT.search(top := file.read(200)) or _IS_RESULT.search(top + file.read()))
    return False


def load(path: Path) -> Result:
    """The file is always read, so no writer is missed, but the same bytes are not parsed twice running."""
    document = Document.open(path)
    known_path, data, result = _last[0]
    if result is None or known_path != path.resolve() or data != document.data:
        _last[0] = path.resolve(), document.data, (result := _parsed(document))
    return result


def remember(path: Path, result: Result) -> None:
    """Tell `load` what was just written. The caller holds the lock."""
    with reading(path):
        _last[0] = path.resolve(), path.read_bytes(), result


def as_stored(result: Result) -> Result:
    """With its numbers rounded as the file has them."""
    return _parsed(Document(Path("result.json"), Json().write(result), result.recording))


def speakers_in(path: Path) -> Result:
    """A result without its segments."""
    return with_rows(path, ())


def rows_of(path: Path) -> list[bytes]:
    """Each segment's JSON, as spkplug writes it."""
    rows = []
    # Reading by lines is some times quicker than searching the whole for a separator.
    with reading(path), path.open("rb", _BUFFER) as file:
        for line in file if _SEGMENTS in file else ():
            if line.startswith(_ROW):
                rows.append(line.strip(b" ,\n"))
            elif line.startswith(b" ]"):
                return rows
            else:
                break
    segments = json.loads(Json().write(load(path)))["segments"]
    return [json.dumps(each, ensure_ascii=False).encode(errors="replace") for each in segments]


def brief(row: bytes) -> bytes:
    """Without its timed words, which are most of it. A quote inside a string has a backslash before it."""
    return row if (at := row.find(_WORDS)) < 0 else row[:at] + b"}"


def with_rows(path: Path, rows: Iterable[bytes]) -> Result:
    """The result with these segments alone."""
    segments = b",".join(rows)
    with suppress(InputError):  # Reading it whole gives the cause, with the right line number.
        if top := _top(path):
            return _parsed(Document(path, (top + segments + b"]}").decode(errors="replace"), path.stem))
    whole = load(path)
    text = (b'{"format": "spkplug", "version": 1, "segments": [' + segments + b"]}").decode(errors="replace")
    return attrs.evolve(whole, segments=_parsed(Document(path, text, path.stem)).segments)


def _top(path: Path) -> bytes | None:
    """All that comes before the first segment. None if another program has laid the file out differently."""
    lines = []
    with reading(path), path.open("rb") as file:
        for line in file:
            lines.append(line)
            if line == _SEGMENTS:
                return b"".join(lines) + b"  " if file.read(len(_ROW)) == _ROW else None
    return None


def _parsed(document: Document) -> Result:
    if b"{" not in document.data[:20] or not Json().recognizes(document):
        raise document.error("not a result of spkplug. Give the JSON that `spkplug run -o` wrote.")
    try:
        return Json().read(document)
    except ValueError as error:
        raise document.error(f"cannot be read as a result: {error}") from error
