"""Annotators' tracks of intervals, whose text may be words, speakers' names, or only a mark of speech."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from spkplug import Seconds, Segment, Word, name_key
from spkplug_formats.assembly import segments_of, with_words
from spkplug_formats.prefixes import find_labels
from spkplug_formats.speakers import is_bare_name, is_placeholder, is_role

Interval = tuple[Seconds, Seconds, str]

# A tier's name may say what it holds, alone or beside a speaker's: `words`, `Ada - words`, `tx@Ada`.
_KINDS = {
    "words": "words?|mots?|ort-mau",
    "speakers": "speakers?|spk|diari[sz]ation|turns?|locuteurs?|sprecher",
    "ignored": "phones?|phonemes?|syllables?|mau|kan-mau|tones?|pos|gloss(?:es)?|translations?|comments?"
    "|notes?|gestures?|gaze|silences|ref",
    "text": "text|tx|transcript(?:ion)?|sentences?|utterances?|ortho(?:graphy|graphic)?|phrases?"
    "|subtitles?|lyrics",
    "unspecified": r"segments?|speech|default|labels?|tier ?\d*",
}
_KIND = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items())
_TIER_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (rf"(?:(?P<who>.{{1,100}}?)(?: - |[-_]))?(?:{_KIND})", rf"(?:{_KIND})(?:@| - )(?P<who>.+)")
]
_SILENCE = {"sil", "sp", "<sil>", "<eps>", "<p:>", "silence", "silent", "#", "_"}
_MARKS = {"x", "1", "speech", "sounding", "speaking", "talk", "s"}


class Tier(NamedTuple):
    """`participant` is whose tier it is, where a file says so apart from the tier's name."""

    name: str
    intervals: list[Interval]
    participant: str | None = None


def segments_in(tiers: Sequence[Tier]) -> list[Segment]:
    """A tier is one speaker's, unless its name says that it holds everyone's words or labels."""
    turns: list[Segment] = []
    said: list[Segment] = []
    words: dict[str | None, list[Word]] = {}
    for tier in tiers:
        found = next(filter(None, (pattern.fullmatch(tier.name) for pattern in _TIER_NAMES)), None)
        kind = next((kind for kind in _KINDS if found and found[kind]), "unspecified")
        who = tier.participant or (found["who"] if found else tier.name) or None
        intervals = sorted(item for item in tier.intervals if item[2] and item[2].lower() not in _SILENCE)
        if kind == "words":
            words.setdefault(who, []).extend(Word(text, start, end, who) for start, end, text in intervals)
        elif kind == "speakers" and not (who and not are_labels([text for *_, text in intervals])):
            turns += [Segment(start, end, text) for start, end, text in intervals]
        elif kind != "ignored" and who is not None:
            marks = _MARKS | {name_key(who)}
            wordless = all(name_key(text) in marks for *_, text in intervals)
            said += [Segment(start, end, who, "" if wordless else text) for start, end, text in intervals]
        elif kind != "ignored":
            only_ids = all(is_placeholder(text) for *_, text in intervals)
            mixed = segments_on_track(intervals, may_be_labels=kind != "text" or only_ids)
            (said if any(segment.text for segment in mixed) else turns).extend(mixed)
    transcribed: dict[str | None, list[int]] = {}
    for at, segment in enumerate(said):
        if segment.text:
            transcribed.setdefault(segment.speaker, []).append(at)
    for who, theirs in words.items():
        if who not in transcribed and not (who is None and transcribed):
            theirs = [
                attrs.evolve(w, speaker=who or by)
                for w, by in zip(theirs, _during(theirs, turns), strict=True)
            ]
            said += segments_of(theirs)
        elif _same_words(theirs, own := [said[at] for at in transcribed.get(who, ())]):
            for at, segment in zip(transcribed.get(who, ()), with_words(own, theirs), strict=True):
                said[at] = segment
    if not said:
        return turns
    return [
        attrs.evolve(s, speaker=s.speaker or by) for s, by in zip(said, _during(said, turns), strict=True)
    ]


def segments_on_track(intervals: Sequence[Interval], may_be_labels: bool = True) -> list[Segment]:
    """One track for everyone: each text is a speaker's label, or `Name: words`, or words."""
    texts = [text for *_, text in intervals]
    if may_be_labels and are_labels(texts):
        return [Segment(start, end, text or None) for start, end, text in intervals]
    return [
        Segment(start, end, found[0].name, text[found[0].end :].strip())
        if found
        else Segment(start, end, None, text)
        for (start, end, text), found in zip(intervals, find_labels(texts), strict=True)
    ]


def are_labels(texts: Sequence[str]) -> bool:
    """Labels are short, are no sentences, and either keep coming back or look like names."""
    distinct = set(texts) - {""}
    sentence = re.compile(r"[?!:：。…]|,$|\w{3}\.$")
    if any(len(text.split()) > 5 or sentence.search(text) for text in distinct):
        return False
    named = (is_placeholder(text) or is_role(text) or is_bare_name(text) for text in distinct)
    return len(distinct) <= min(0.6 * len(texts), 50) or all(named)


def _same_words(words: Sequence[Word], segments: Sequence[Segment]) -> bool:
    return len(words) == sum(len(segment.text.split()) for segment in segments)


def _during(items: Sequence[Segment | Word], turns: Sequence[Segment]) -> list[str | None]:
    """The speaker of the turn that holds each item's middle."""
    turns = sorted(turns, key=lambda turn: turn.start or 0)
    starts = [turn.start or 0 for turn in turns]
    middles = (((item.start or 0) + (item.end or 0)) / 2 for item in items)
    return [
        turns[at].speaker
        if (at := bisect_right(starts, middle) - 1) >= 0 and middle <= (turns[at].end or 0)
        else None
        for middle in middles
    ]
