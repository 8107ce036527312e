"""Tell a person's name from an id, a role or a device."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from spkplug import Speaker, name_key
from spkplug_formats.roles import DEVICES, NOT_SPEAKERS, PARTICLES, PLACEHOLDERS, QUALIFIERS, ROLES

NOBODY = "?"
_ASIDE = re.compile(r"\(([^()]*)\)$")
_ASIDE_WORDS = ROLES | {"she", "he", "they", "her", "him", "his", "hers", "them", "external", "unverified"}
_CODE = re.compile(r"[A-Z]|(?:[A-Za-z]{1,2}[ _-]?)?\d+")
# How whisper.cpp and aTrain label a line whose speaker they cannot tell.
_NOBODY = re.compile(r"(?:speaker[ _]?)?\?|speaker undefined", re.IGNORECASE)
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


def is_nobody(label: str) -> bool:
    return bool(_NOBODY.fullmatch(label))


def is_made_up(id: str) -> bool:
    """Whether spkplug made the id up, as opposed to finding it in a transcript."""
    return bool(re.fullmatch(r"(?:unknown|unnamed)_\d+", id))


def shown_id(id: str) -> str:
    """A bare number would not read as a label on screen."""
    return f"Speaker {id}" if id.isdigit() else id


def is_discourse(label: str) -> bool:
    """Whether the words open a sentence or a heading: `Remember`, `Chapter 2`."""
    words = [word for word in _words(label) if not word.isdigit()]
    if len(words) == 1 and len(words[0]) == 1 and label != "I":
        return False
    return bool(words) and all(word in NOT_SPEAKERS or word in QUALIFIERS for word in words)


def is_name_cased(label: str) -> bool:
    words = label.split()
    if len(words) > 5 or not label[:1].isalpha() or re.search(r'[!?;"“”♪。，！？]|\w{5}\. |,.*,', label):
        return False
    if "," in label and is_discourse(words[0]):  # `Well, Ada:` is not `Lovelace, Ada:`.
        return False
    return not words[-1].islower() and all(word in PARTICLES or not word.islower() for word in words)


def is_bare_name(text: str) -> bool:
    """Whether a text could be a speaker's label, with no colon to say that it is one."""
    if not 0 < len(text) <= 60:
        return False
    if is_nobody(text) or (is_placeholder(text) and text[0].isalpha() and text[-1].isalnum()):
        return len(text) > 1
    words = text.split()
    # Capitals, and scripts without them, make any phrase look like a name, so only short ones count.
    long = len(words) > 2 if text.isupper() else text.upper() == text.lower() and len(max(words, key=len)) > 7
    sentence = re.search(r"[:：…,-]$|: |[:：]\S|[^\W\d]{3}\.$|^\S*\.$", text) or is_discourse(text)
    return is_name_cased(text) and not long and not sentence


def are_bare_labels(cues: Sequence[str]) -> bool:
    """Whether each cue holds a speaker's name or id and no words, as in spkplug's audio-only results."""
    distinct = set(cues)
    recurring = 1 < len(distinct) <= 0.6 * len(cues)
    typed = {text for text in distinct if recurring and text.isidentifier() and not is_discourse(text)}
    if not cues or not all(text in typed or ("\n" not in text and is_bare_name(text)) for text in distinct):
        return False
    cased = all(text.lower() != text != text.upper() for text in distinct)
    full_names = cased and (len(distinct) < len(cues) or any(" " in text for text in distinct))
    return recurring or full_names or all(map(is_placeholder, distinct))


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
