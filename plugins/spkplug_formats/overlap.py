"""noScribe puts what someone says during another's turn between slashes: `//S00: Yes. //`."""

import re

from spkplug_formats.prefixes import Prefix
from spkplug_formats.speakers import is_bare_name

_MARK = re.compile(r"(?<!\S)//(?P<name>[^:/\n]{1,60}):\s+|(?<!:)//(?!\S)\s*")


def overlaps(text: str) -> list[Prefix]:
    """Each mark that opens an overlap, with its speaker, and each that closes one, with an empty name."""
    marks: list[Prefix] = []
    for found in _MARK.finditer(text) if "//" in text else ():
        name = (found["name"] or "").strip()
        if is_bare_name(name) if name else marks and marks[-1].name:
            marks.append(Prefix(found.start(), found.start(), found.end(), name))
    return marks
