"""Find `Name: ` at the start of a line, and tell it from `Remember: ` by the habits of the whole file."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spkplug import name_key
from spkplug_align.dialogue import is_speech
from spkplug_formats.roles import NOT_SPEAKERS, PARTICLES, QUALIFIERS
from spkplug_formats.speakers import is_placeholder, is_role

# A dialogue dash, or the `>>` of broadcast captions.
_LEAD = re.compile(r"[^\S\n]*(?:(?:[‐–—-](?![\d-])|>{2,3})[^\S\n]*)?")
_LABEL = re.compile(
    r"(?:\[(?P<square>[^\[\]\n]{1,60})\](?P<colon>:)?|\((?P<round>[^()\n]{1,20})\)(?!:)"
    r"|\*\*(?P<bold>[^*:\n]{1,60})(?::\*\*|\*\*:)|(?P<bare>[^:：\n\[]{1,80}):(?:(?=[A-Z][a-z])|(?!\S))"
    r"|(?P<wide>[^:：\n\[]{1,30})：)\s*"
)
# How a line is spoken, as in `Ross (to Rachel):` or `JOE (V.O.):`, is no part of who speaks it.
_DIRECTION = re.compile(r" ?\((?:[a-z][^()/]*|V\.?O\.?|O\.?[SC]\.?|CONT['’]?D\.?|O(?:N|VER) [A-Z ]+)\)$")
_SENTENCE_END = re.compile(r"[.?!…。？！\])♪\"”-]\s*$")


class Prefix(NamedTuple):
    """The label `name` takes up `start` to `end` of a text, in a part that begins at `line`."""

    line: int
    start: int
    end: int
    name: str


def prefix_at(text: str, line: int) -> Prefix | None:
    """What has the shape of a label at this offset, be it one or not."""
    start = lead_end(text, line)
    if not (found := _LABEL.match(text, start)):
        return None
    name = " ".join(
        (found["square"] or found["round"] or found["bold"] or found["bare"] or found["wide"]).split()
    )
    bracketed = found["round"] or (found["square"] and not found["colon"])
    if not name or (bracketed and not (is_placeholder(name) and len(name) > 4 and name[-1].isdigit())):
        return None
    if found["bare"] and (direction := _DIRECTION.search(found["bare"])) and direction.start():
        name = " ".join(found["bare"][: direction.start()].split())
        return Prefix(line, start, start + direction.start(), name) if name else None
    return Prefix(line, start, found.end(), name)


def find_labels(texts: Sequence[str]) -> list[list[Prefix]]:
    """The speaker labels of each cue or paragraph."""
    found = [_candidates(text) for text in texts]
    everyone = [prefix for prefixes in found for prefix in prefixes]
    if not everyone:
        return found
    counts = Counter(prefix.name for prefix in everyone)
    opening = [prefixes[0].name if prefixes and not prefixes[0].line else None for prefixes in found]
    opening = [name for name, text in zip(opening, texts, strict=True) if name or is_speech(text)]
    density = sum(name is not None for name in opening) / max(len(opening), 1)
    shouting = 2 * sum(text.isupper() for text in texts) > len(texts)

    possible = {name for name in counts if not _is_discourse(name)}
    sure = {name for name in possible if _is_unmistakable(name, shouting)}
    likely = {name for name in possible if _is_name_cased(name) or (is_role(name) and " " not in name)}
    uses = sum(counts[name] for name in sure | likely)
    recurs = any(counts[name] > 1 for name in likely)
    opens_file = any(name in likely for name in opening[:1])

    accepted = set(sure)
    if density >= 0.5 and (uses or max(counts.values()) > 1 or density == 1):
        every_line = density >= 0.9 and len(opening) >= 10
        accepted |= likely | {name for name in counts if counts[name] >= 3}
        # Where people type their own labels, as in Zoom, anything goes but the start of a sentence.
        accepted |= {
            name
            for name in possible
            if not _is_discourse(name.split()[0])
            and (
                counts[name] > 1 or (name[0].isalnum() and (every_line or (density == 1 and " " not in name)))
            )
        }
    elif opens_file and uses >= 2:
        accepted |= likely
    elif uses >= 3 and (sure or recurs):
        accepted |= {name for name in likely if name.lower() != name.upper()}
    return [[prefix for prefix in prefixes if prefix.name in accepted] for prefixes in found]


def marks_every_change(texts: Sequence[str], labels: Sequence[Sequence[Prefix]]) -> bool:
    """Whether a label holds until the next, as in podcasts, and not for one cue, as in SDH subtitles."""
    names, repeats, last = [], 0, None
    first_is_labelled = None
    for text, prefixes in zip(texts, labels, strict=True):
        if not prefixes and has_dash(text):
            last = None
        if first_is_labelled is None and (prefixes or is_speech(text)):
            first_is_labelled = bool(prefixes)
        for prefix in prefixes:
            repeats += prefix.name == last
            names.append(last := prefix.name)
    capitals = sum(name.isupper() and not is_placeholder(name) for name in names)
    if not names or repeats > len(names) / 10 or 2 * capitals > len(names):
        return False
    # In a film, few of many people get a label now and then; in a podcast the same few keep returning.
    return (bool(first_is_labelled) and len(texts) <= 100 * len(names)) or len(names) >= 4 * len(set(names))


def lead_end(text: str, at: int) -> int:
    """The offset after any spaces and dialogue dash at `at`."""
    lead = _LEAD.match(text, at)
    return lead.end() if lead else at


def has_dash(text: str, at: int = 0) -> bool:
    return bool(text[at : lead_end(text, at)].strip())


def line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", text))]


def _candidates(text: str) -> list[Prefix]:
    found: list[Prefix] = []
    for line in line_starts(text):
        if (found and line <= found[-1].end) or not (prefix := prefix_at(text, line)):
            continue
        # A wrapped sentence may put any word and its colon at the start of a line.
        fresh = not line or has_dash(text, line) or _SENTENCE_END.search(text, max(line - 4, 0), line)
        if fresh or _is_unmistakable(prefix.name, shouting=False):
            found.append(prefix)
    return found


def _is_discourse(name: str) -> bool:
    words = re.findall(r"[^\W\d]+", name_key(name))
    if len(words) == 1 and len(words[0]) == 1 and name != "I":
        return False
    return bool(words) and all(word in NOT_SPEAKERS or word in QUALIFIERS for word in words)


def _is_unmistakable(name: str, shouting: bool) -> bool:
    if is_placeholder(name):
        return len(name) > 2 and name[0].isalpha() and not name.isalpha()
    return name.isupper() and len(name) > 1 and _is_name_cased(name) and (not shouting or is_role(name))


def _is_name_cased(name: str) -> bool:
    words = name.split()
    if len(words) > 5 or not name[0].isalpha() or re.search(r'[!?;"“”♪。，！？]|\w{5}\. |,.*,', name):
        return False
    if "," in name and _is_discourse(words[0]):  # `Well, Ada:` is not `Lovelace, Ada:`.
        return False
    return not words[-1].islower() and all(word in PARTICLES or not word.islower() for word in words)
