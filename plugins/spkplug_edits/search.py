"""Ask an archive of results where a person speaks."""

import json
import logging
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

import attrs

from spkplug import InputError, Result, name_key
from spkplug_edits.stored import brief, is_result, rows_of, speakers_in, with_rows
from spkplug_media.folders import files_under

log = logging.getLogger("spkplug")

AnyPath = str | os.PathLike[str]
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
            if (each := _search(path, name, text, words)).lines:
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


def _search(path: Path, name: str, text: str | None, words: bool) -> Found:
    """Only the rows that may match are parsed."""
    head = speakers_in(path)
    if name and not (ids := ids_called(head, name)):
        return Found(path, head, ())
    rows = dict(enumerate(rows_of(path)))
    if name:
        marks = tuple(f'"speaker_id": {json.dumps(id, ensure_ascii=False)}'.encode() for id in ids)
        rows = {n: row for n, row in rows.items() if row.startswith(marks, row.find(b'"speaker_id": '))}
    for word in (word.encode() for word in _wanted(text) if word.isalnum()):
        rows = {n: row for n, row in rows.items() if not (own := brief(row)).isascii() or word in own.lower()}
    result = with_rows(path, (row if words else brief(row) for row in rows.values())) if rows else head
    kept, indices = matching_lines(result, name, text), list(rows)
    segments = tuple(result.segments[each] for each in kept)
    return Found(path, attrs.evolve(result, segments=segments), tuple(indices[each] for each in kept))


def _wanted(text: str | None) -> list[str]:
    return re.findall(r"\w+", _plain(text or "")) or (text or "").split()


def _matcher(text: str | None) -> Callable[[str], bool]:
    wanted = _wanted(text)
    patterns = [re.compile(_WORD_START + re.escape(word)) for word in wanted]

    def says(line: str) -> bool:
        plain = _plain(line) if wanted else ""
        return all(word in plain for word in wanted) and all(each.search(plain) for each in patterns)

    return says


def _plain(text: str) -> str:
    return (
        text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    )
