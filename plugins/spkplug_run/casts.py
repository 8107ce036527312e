"""Read the names that a user lists, with --cast or in `<stem>.cast.txt`."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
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
_COMMENT = re.compile(r"(?:^|\s)#.*")
_ROLE_MARK = re.compile(r":\s+|\s+[-–—]\s+")
_ROLE = re.compile(
    r"(?i)(?:special |co-?)?"
    r"(?:host|guest|presenter|moderator|interviewe[er]|producer|narrator|speaker)s? ?\d*"
)
_BRACKETED = re.compile(r"\s+\((?!\d+\))[^()]*\)$")  # But "Ada Lovelace (2)" is a second person of that name.


def given_name(text: str, library: Mapping[str, str]) -> str:
    """A --cast name, spelt as the library spells it. `library` has its names by `name_key`."""
    try:
        return _one_name(as_text(text), library)
    except ValueError as error:
        raise UsageError(
            f'--cast "{text[:80]}": {error}. Give one name each time: --cast Ada --cast Ben.'
        ) from None


def read_cast(path: Path, library: Mapping[str, str], encoding: str | None) -> list[str]:
    """One name a line. Blank lines, # comments, headings, list marks and roles are left out."""
    document, names = Document.open(path, encoding=encoding, name_list=True), []
    for number, line in enumerate(document.text.split("\n"), 1):
        line = line.strip(" \t,;")
        try:
            if text := line if name_key(line) in library else _without_role(line[: 2 * MAX_LENGTH], library):
                names.append(_one_name(text, library))
        except ValueError as error:
            raise document.error(f"{error}. Give one name a line.", number) from None
        if len(names) > MAX_NAMES:
            raise document.error(f"lists more than {MAX_NAMES:,} names, which is the limit.")
    return names


def near_misses(names: Iterable[str], library: Mapping[str, str], cutoff: float = 0.6) -> dict[str, str]:
    """For each name that the library lacks, a question about the closest that it has, or ""."""
    close = {
        name: get_close_matches(name_key(name), library, 1, cutoff)
        for name in names
        if name_key(name) not in library
    }
    return {name: "".join(f" Did you mean {library[key]}?" for key in keys) for name, keys in close.items()}


def _without_role(line: str, library: Mapping[str, str]) -> str:
    """The name in "- Ada (host)", "Host: Ada" or "Ada - guest". A heading or a comment has none."""
    line = _BRACKETED.sub("", _LIST_MARK.sub("", _COMMENT.sub("", line))).strip()
    if line.endswith(":"):
        return ""
    parts = _ROLE_MARK.split(line[1:-1] if re.fullmatch('"[^"]*"', line) else line)
    if len(parts) > 1:
        known = [each for each in parts if name_key(each) in library]
        parts = known or [each for each in parts if not (_ROLE.fullmatch(each) or each.islower())] or parts
    if len(parts) > 1:
        raise ValueError(f'it is not clear whether "{parts[0]}" or "{parts[1]}" is the name')
    return parts[0]


def _one_name(text: str, library: Mapping[str, str]) -> str:
    if known := library.get(name_key(text)):
        return known
    if not 0 < len(text.strip()) <= MAX_LENGTH:
        raise ValueError(f"a name has 1 to {MAX_LENGTH} characters")
    if len(parts := [*filter(None, _SEPARATOR.split(_NAME_SUFFIX.sub("", text.strip())))]) > 1:
        raise ValueError(f'this reads as several names, "{parts[0]}" and "{parts[1]}"')
    return " ".join(text.strip(" ,;").split())
