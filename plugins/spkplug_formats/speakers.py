"""Tell a person's name from an id, a role or a device."""

import re
import unicodedata
from functools import lru_cache

from spkplug import Speaker, name_key
from spkplug_formats.roles import DEVICES, PLACEHOLDERS, QUALIFIERS, ROLES

_ASIDE = re.compile(r"\(([^()]*)\)$")
_ASIDE_WORDS = ROLES | {"she", "he", "they", "her", "him", "his", "hers", "them", "external", "unverified"}
_CODE = re.compile(r"[A-Z]|(?:[A-Za-z]{1,2}[ _-]?)?\d+")
_GENERIC = PLACEHOLDERS | ROLES


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d]+|\d+", name_key(label))


@lru_cache(maxsize=4096)
def is_placeholder(label: str) -> bool:
    """Whether a program made the label up: `SPEAKER_00`, `Speaker A`, `unknown_1`, `S01`, `3`."""
    words = _words(label)
    numbering = (word.isdigit() or len(word) == 1 or word in PLACEHOLDERS for word in words[1:])
    return bool(_CODE.fullmatch(label) or (words and words[0] in PLACEHOLDERS and all(numbering)))


@lru_cache(maxsize=4096)
def is_role(label: str) -> bool:
    """Whether the label says what someone is, and not who: `HOST`, `Man on Video`, `Caller 2`."""
    words = [word for word in _words(label) if word not in QUALIFIERS and not word.isdigit()]
    return any(word in _GENERIC for word in words) and all(
        word in _GENERIC or (len(word) == 1 and word.isascii()) for word in words
    )


def name_in(label: str) -> str | None:
    """The person's name that a label gives, if it gives one."""
    name = " ".join(unicodedata.normalize("NFC", label).replace("_", " ").split())
    if (aside := _ASIDE.search(name)) and _ASIDE_WORDS.issuperset(_words(aside[1])):
        name = name[: aside.start()].strip()
    words = _words(name)
    if not words or is_placeholder(name) or is_role(name) or QUALIFIERS.issuperset(words):
        return None
    device = not DEVICES.isdisjoint(words) or name.lower().endswith(".ai")
    described = words[0] == "the" or re.search(r"['’]s\s|\d|@", name, re.IGNORECASE)
    initials = re.fullmatch(r"(?:[A-Z]\.?){1,2}|[a-z]", name)
    return None if device or described or initials else name


def speaker_for(label: str) -> Speaker:
    """A speaker whose id is a transcript's label, named if the label is a name."""
    name = name_in(label)
    return Speaker(label, name, 1.0, "transcript") if name else Speaker(label)
