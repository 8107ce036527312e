"""Ask an archive of results where a person speaks."""

import json
import logging
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import attrs

from spkplug import Document, InputError, Result, name_key
from spkplug.files import reading
from spkplug_formats import Json
from spkplug_media.folders import files_under

log = logging.getLogger("spkplug")

AnyPath = str | os.PathLike[str]
_IS_RESULT = re.compile(rb'"format"\s*:\s*"spkplug"')
_ROWS_START, _ROWS_END, _WORDS = b'\n "segments": [\n  {', b"}\n ]", b', "words": ['
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_WORD_START = r"(?<![^\W\u0e00-\u0eff\u2e80-\U0002ffff])"  # Thai, Chinese and Japanese have no spaces.


@attrs.frozen
class Found:
    """The result at `path` with only the matching segments. `lines` are their indices in the whole of it."""

    path: Path
    result: Result
    lines: tuple[int, ...]


def results_under(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """The files themselves, and spkplug's own JSON results anywhere in the folders, each once."""
    found: dict[Path, Path] = {}
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Give what `spkplug run -o` wrote.")
        for each in filter(is_result, files_under(path)) if path.is_dir() else [path]:
            found.setdefault(each.resolve(), each)
    return list(found.values())


def load(path: Path) -> Result:
    return _parsed(Document.open(path))


def speakers_in(path: Path) -> Result:
    """A result without its segments, which is much quicker to read."""
    return _Stored(path).head


def find(
    name: str,
    results: AnyPath | Iterable[AnyPath],
    text: str | None = None,
    *,
    words: bool = True,
    on_error: Callable[[InputError], object] = log.warning,
) -> list[Found]:
    """Where the speaker with this name or id talks, in results and folders of results. "" is anybody.

    With `text`, a line needs every word of it, in any case, with or without accents, and at a word's start.
    Without `words`, lines may lack their timed words, which is quicker. An unreadable result stops nothing.
    """
    found = []
    for path in results_under(results):
        try:
            if (each := _Stored(path).matching(name, text, words)).lines:
                found.append(each)
        except InputError as error:
            on_error(error)
    return found


def matching_lines(result: Result, name: str, text: str | None = None) -> list[int]:
    """The same search in one result that is already loaded."""
    ids, says = ids_called(result, name), _matcher(text)
    lines = enumerate(result.segments)
    return [index for index, line in lines if (not name or line.speaker in ids) and says(line.text)]


def ids_called(result: Result, name: str) -> set[str]:
    wanted = name_key(name)
    return {s.id for s in result.speakers if wanted in map(name_key, filter(None, (s.name, s.id, s.voice)))}


def _matcher(text: str | None) -> Callable[[str], bool]:
    wanted = re.findall(r"\w+", _plain(text or "")) or (text or "").split()
    patterns = [re.compile(_WORD_START + re.escape(word)) for word in wanted]

    def says(line: str) -> bool:
        plain = _plain(line) if wanted else ""
        return all(word in plain for word in wanted) and all(each.search(plain) for each in patterns)

    return says


def _plain(text: str) -> str:
    return (
        text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    )


def is_result(path: Path) -> bool:
    with suppress(OSError):
        if path.suffix.lower() == ".json" and path.is_file():
            with path.open("rb") as file:  # A tool that sorts keys puts `format` after `edits`.
                return bool(
                    _IS_RESULT.search(start := file.read(200)) or _IS_RESULT.search(start + file.read())
                )
    return False


def _parsed(document: Document) -> Result:
    if b"{" not in document.data[:20] or not Json().recognizes(document):
        raise document.error("not a result of spkplug. Give the JSON that `spkplug run -o` wrote.")
    try:
        return Json().read(document)
    except ValueError as error:
        raise document.error(f"cannot be read as a result: {error}") from error


class _Stored:
    """spkplug writes one segment a row, so only the rows that may match need parsing.

    A file that another program has laid out differently is read whole, and `_rows` is then None.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._rows = path, None
        with reading(path):
            data = path.read_bytes()
        start = data.find(_ROWS_START)
        if 0 < start < (end := data.find(_ROWS_END, start)) and data.startswith(
            b'"start"', start + len(_ROWS_START)
        ):
            self._top = data[:start] + b'\n "segments": ['
            self._rows = data[start + len(_ROWS_START) : end]
        self.head = load(path) if self._rows is None else self._with_rows([])

    def matching(self, name: str, text: str | None, words: bool) -> Found:
        if self._rows is not None:
            with suppress(ValueError, LookupError):
                rows = dict(self._candidates(self._rows, name, text, words))
                result = self._with_rows(rows.values()) if rows else self.head
                return Found(self.path, result, tuple(rows))
        whole = self.head if self._rows is None else load(self.path)
        lines = matching_lines(whole, name, text)
        return Found(
            self.path, attrs.evolve(whole, segments=tuple(whole.segments[n] for n in lines)), (*lines,)
        )

    def _candidates(
        self, rows: bytes, name: str, text: str | None, words: bool
    ) -> Iterator[tuple[int, bytes]]:
        ids, says = ids_called(self.head, name), _matcher(text)
        marks = [f'"speaker_id": {json.dumps(id, ensure_ascii=False)},'.encode() for id in ids]
        for index, row in enumerate(rows.split(b"},\n  {") if ids or not name else ()):
            brief = row.partition(_WORDS)[0]
            if name and not any(mark in brief for mark in marks):
                continue
            if not text or says(json.loads(b"{" + brief + b"}")["text"] or ""):
                yield index, b"{" + (row if words else brief) + b"}"

    def _with_rows(self, rows: Iterable[bytes]) -> Result:
        text = (self._top + b",".join(rows) + b"]}").decode(errors="replace")
        return _parsed(Document(self.path, text, self.path.stem))
