"""Find `Name: ` at the start of a line, and tell it from `Remember: ` by the habits of the whole file."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spkplug_align.dialogue import is_speech
from spkplug_formats.brackets import Bracket, bracketed_names
from spkplug_formats.sounds import is_sound
from spkplug_formats.speakers import is_discourse, is_name_cased, is_nobody, is_placeholder, is_role

# A dialogue dash, or the `>>` of broadcast captions.
_LEAD = re.compile(r"[^\S\n]*(?:(?:[‐–—-](?![\d-])|>{2,3})[^\S\n]*)?")
_LABEL = re.compile(
    r"(?:[\[【](?P<square>[^\[\]【】\n]{1,60})[\]】]:?|[(（](?P<round>[^()（）\n]{1,60})[)）]:?"
    r"|\*\*(?P<bold>[^*:\n]{1,60})(?::\*\*|\*\*:)|(?P<bare>(?!//)[^:：\n\[]{1,80}(?:\[[^\[\]:\n]{1,40}\])?):(?:(?=[A-Z][a-z])|(?!\S))"
    r"|(?P<wide>[^:：\n\[]{1,30})：)\s*"
)
# How a line is spoken, as in `Ross (to Rachel):` or `JOE (V.O.):`, is no part of who speaks it.
_ASIDE = re.compile(r" ?(?:\((?P<round>[^()/]*)\)|\[[^\[\]]*\])$")
_DIRECTION = re.compile(r"[a-z]|V\.?O\.?$|O\.?[SC]\.?$|(?i:cont['’]?d|(?:on|over|to|off|via|through)\b)")
# No name has these among its words, but the title of a book may.
_TITLE_WORD = re.compile(r" (?:you|your|me|my|our|we|it|is)\b|^(?:you|your|our) ", re.IGNORECASE)
_BEFORE_TITLE = re.compile(
    r"(?:\b(?:called|titled|entitled|book|film|movie|album|a|an|the|of|in|on|is),?|“)$"
)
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
    aside = found["bare"] and _ASIDE.search(found["bare"])
    if aside and aside.start() and _is_direction(aside["round"]):
        name = " ".join(found["bare"][: aside.start()].split())
        return Prefix(line, start, start + aside.start(), name) if name else None
    return Prefix(line, start, found.end(), name) if name else None


def find_labels(texts: Sequence[str]) -> list[list[Prefix]]:
    """The speaker labels of each cue or paragraph."""
    found = [_candidates(text) for text in texts]
    brackets = [[_bracket(text, p, first=not at) for p in found[at]] for at, text in enumerate(texts)]
    plain = [
        [p for p, bracket in zip(*both, strict=True) if not bracket]
        for both in zip(found, brackets, strict=True)
    ]
    names = _label_names(texts, plain)
    ends = [
        text[p.start : p.end].rstrip()[-1]
        for text, each in zip(texts, plain, strict=True)
        for p in each
        if p.name in names
    ]
    numbered = ends.count("]") + ends.count(")")
    bracketed = bracketed_names([b for each in brackets for b in each if b], numbered, len(ends) - numbered)

    def as_label(prefix: Prefix, bracket: Bracket | None) -> Prefix | None:
        if bracket is None or bracket[:2] in bracketed:
            return prefix if bracket or prefix.name in names else None
        # `[Ada, on the phone]` says who speaks and more, so it stays in the text.
        name = re.split(r",| (?=[a-z])", prefix.name)[0]
        told = (bracket.opening, name) in bracketed and not bracket.alone
        return prefix._replace(end=prefix.start, name=name) if told else None

    return [list(filter(None, map(as_label, *both))) for both in zip(found, brackets, strict=True)]


def _label_names(texts: Sequence[str], found: Sequence[Sequence[Prefix]]) -> set[str]:
    """Which of the words that stand before a colon are speakers."""
    everyone = [prefix for prefixes in found for prefix in prefixes]
    if not everyone:
        return set()
    counts = Counter(prefix.name for prefix in everyone)
    opening = [prefixes[0].name if prefixes and not prefixes[0].line else None for prefixes in found]
    opening = [name for name, text in zip(opening, texts, strict=True) if name or is_speech(text)]
    density = sum(name is not None for name in opening) / max(len(opening), 1)
    shouting = 2 * sum(text.isupper() for text in texts) > len(texts)

    wrapped = _only_in_mid_sentence(texts, found) if density < 0.9 else set()
    wrapped |= {name for name in counts if counts[name] == 1 and _TITLE_WORD.search(name)}
    # A year or a score is no speaker, but some tools number theirs.
    numbers = {name for name in counts if not any(map(str.isalpha, name)) and not is_nobody(name)}
    numbers -= {
        name for name in numbers if name.startswith("+") or (len(name) <= 2 and numbers == set(counts))
    }
    possible = {name for name in counts if not is_discourse(name)} - wrapped - numbers
    sure = {name for name in possible if _is_unmistakable(name, shouting)}
    likely = {name for name in possible if is_name_cased(name) or (is_role(name) and " " not in name)}
    uses = sum(counts[name] for name in sure | likely)
    recurs = any(counts[name] > 1 for name in likely)
    opens_file = any(name in likely for name in opening[:1])

    accepted = set(sure)
    if density >= 0.5 and (uses or max(counts.values()) > 1 or density == 1):
        every_line = density >= 0.9 and len(opening) >= 10
        accepted |= likely | {name for name in counts if counts[name] >= 3} - wrapped - numbers
        # Where people type their own labels, as in Zoom, anything goes but the start of a sentence.
        accepted |= {
            name
            for name in possible
            if not is_discourse(name.split()[0])
            and (
                counts[name] > 1 or (name[0].isalnum() and (every_line or (density == 1 and " " not in name)))
            )
        }
    elif opens_file and uses >= 2:
        accepted |= likely
    elif uses >= 3 and (sure or recurs):
        accepted |= {name for name in likely if name.lower() != name.upper()}
    return accepted


def _only_in_mid_sentence(texts: Sequence[str], found: Sequence[Sequence[Prefix]]) -> set[str]:
    """Words before a colon that only ever go on with the cue before, as the title of a book may."""
    fresh: Counter[str] = Counter()
    going_on: Counter[str] = Counter()
    for before, text, prefixes in zip(["", *texts], texts, found, strict=False):
        open_sentence = before.rstrip()[-1:].isalnum() or before.rstrip().endswith((",", "“"))
        for prefix in prefixes:
            # One word is more often someone who cuts in.
            titled = " " in prefix.name or _BEFORE_TITLE.search(before.rstrip()[-12:].lower())
            goes_on = open_sentence and titled and not prefix.line and not has_dash(text)
            sure = _is_unmistakable(prefix.name, shouting=False) or is_role(prefix.name)
            (going_on if goes_on and not sure else fresh)[prefix.name] += 1
    # In a file without punctuation, every label follows an open sentence.
    said = (
        text[prefixes[-1].end :] if prefixes else text for text, prefixes in zip(texts, found, strict=True)
    )
    punctuated = sum(bool(re.search(r"[.?!。？！]", text)) for text in said) >= 2 * going_on.total()
    return set(going_on) - set(fresh) if punctuated else set()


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
    bracketed = sum(
        in_brackets(text, p) for text, prefixes in zip(texts, labels, strict=True) for p in prefixes
    )
    if 2 * bracketed > len(names) and 2 * sum(has_dash(text) or not is_speech(text) for text in texts) > len(
        names
    ):
        return False  # Among sounds and dashes, a name in brackets marks only someone who is out of sight.
    # In a film, few of many people get a label now and then; in a podcast the same few keep returning.
    return (bool(first_is_labelled) and len(texts) <= 100 * len(names)) or len(names) >= 4 * len(set(names))


def in_brackets(text: str, prefix: Prefix) -> bool:
    """Whether only brackets set the label off, as they do a sound."""
    label = text[prefix.start : prefix.end].rstrip()
    numbered = is_placeholder(prefix.name) and len(prefix.name) > 4 and prefix.name[-1].isdigit()
    opened = label.startswith(("(", "（", "【")) or (label.startswith("[") and not label.endswith(":"))
    return opened and not numbered and not is_nobody(prefix.name)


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
        taken = found and line <= found[-1].end and not in_brackets(text, found[-1])
        if taken or (found and line < found[-1].end) or not (prefix := prefix_at(text, line)):
            continue
        # A wrapped sentence may put any word and its colon at the start of a line.
        fresh = not line or has_dash(text, line) or _SENTENCE_END.search(text, max(line - 4, 0), line)
        if fresh or _is_unmistakable(prefix.name, shouting=False):
            found.append(prefix)
    return found


def _bracket(text: str, prefix: Prefix, first: bool) -> Bracket | None:
    if not in_brackets(text, prefix):
        return None
    said = text[prefix.end : prefix.end + 200]
    said = "" if text[prefix.end - 1] == "\n" and has_dash(said) else said
    return Bracket(text[prefix.start], prefix.name, alone=not is_speech(said.strip("♪♫ ")), opens_file=first)


def _is_direction(aside: str | None) -> bool:
    return aside is None or bool(_DIRECTION.match(aside)) or is_sound(aside)


def _is_unmistakable(name: str, shouting: bool) -> bool:
    if is_nobody(name):
        return len(name) > 1
    if is_placeholder(name):
        return len(name) > 2 and name[0].isalpha() and not name.isalpha()
    return name.isupper() and len(name) > 1 and is_name_cased(name) and (not shouting or is_role(name))
