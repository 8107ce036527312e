"""Read the names that a user lists, with --cast or in `<stem>.cast.txt`."""

import re
from collections.abc import Mapping
from pathlib import Path

from spkplug import Document, UsageError, name_key
from spkplug_media.folders import as_text

MAX_NAMES, MAX_LENGTH = 10_000, 200
_NAME_SUFFIX = re.compile(
    r",\s*(?:(?i:jr|sr|jun|sen|esq|ph\.?\s?d|m\.?d|inc|ltd)\b\.?|[IVX]+\b|(?:[A-Z]\.){2,}|[OMC]BE|[KQ]C|MP|RN|CPA)"
    r"(?=\s*(?:,|$))"
)
_SEPARATOR = re.compile(r"\s*[,;，、；\t\n]\s*|\s+(?:&|and|/|\+|\|)\s+")
_LIST_MARK = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_ROLE = re.compile(r"\s+\((?!\d+\))[^()]*\)$")  # But "Ada Lovelace (2)" is a second person of that name.


def given_name(text: str, library: Mapping[str, str]) -> str:
    """A --cast name, spelt as the library spells it. `library` has its names by `name_key`."""
    try:
        return _one_name(as_text(text), library)
    except ValueError as error:
        raise UsageError(
            f'--cast "{text[:80]}": {error}. Give one name each time: --cast Ada --cast Ben.'
        ) from None


def read_cast(path: Path, library: Mapping[str, str], encoding: str | None) -> list[str]:
    """One name a line. Blank lines, # comments, headings, list marks and roles in brackets are left out."""
    document, names = Document.open(path, encoding=encoding, name_list=True), []
    for number, line in enumerate(document.text.split("\n"), 1):
        line = line.strip(" \t,;")
        if name_key(line) not in library:
            line = _ROLE.sub("", _LIST_MARK.sub("", line[: 2 * MAX_LENGTH]))
            line = line[1:-1] if re.fullmatch('"[^"]*"', line) else line
        if line.strip() and not line.startswith("#") and not line.endswith(":"):
            try:
                names.append(_one_name(line, library))
            except ValueError as error:
                raise document.error(f"{error}. Give one name a line.", number) from None
        if len(names) > MAX_NAMES:
            raise document.error(f"lists more than {MAX_NAMES:,} names, which is the limit.")
    return names


def _one_name(text: str, library: Mapping[str, str]) -> str:
    if known := library.get(name_key(text)):
        return known
    if not 0 < len(text.strip()) <= MAX_LENGTH:
        raise ValueError(f"a name has 1 to {MAX_LENGTH} characters")
    if len(parts := [*filter(None, _SEPARATOR.split(_NAME_SUFFIX.sub("", text.strip())))]) > 1:
        raise ValueError(f'this reads as several names, "{parts[0]}" and "{parts[1]}"')
    return " ".join(text.strip(" ,;").split())
