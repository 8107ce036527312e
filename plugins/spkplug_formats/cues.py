"""From subtitle cues to segments. Each segment keeps its cue, so that a writer can give it back."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import attrs

from spkplug import Result, Seconds, Segment, Word, name_key
from spkplug_align.dialogue import is_speech
from spkplug_formats.assembly import assemble, shared_time
from spkplug_formats.languages import language_code
from spkplug_formats.markup import DIALECTS, parse
from spkplug_formats.overlap import overlaps
from spkplug_formats.prefixes import (
    Prefix,
    find_labels,
    has_dash,
    lead_end,
    line_starts,
    marks_every_change,
    prefix_at,
)
from spkplug_formats.speakers import are_bare_labels, shown_id
from spkplug_formats.values import label, one_line, printable, required_seconds

# Each speaker's segment keeps the whole cue, so a cue with more is not split.
MOST_SPEAKERS = 12


class TimedSpan(NamedTuple):
    """The characters from `at` to `until` of a cue's text, and when they are said."""

    at: int
    until: int
    start: Seconds
    end: Seconds


@attrs.frozen
class Cue:
    """`number` is its place in the file, or -1 if it is new.

    `fields` holds the rest of it, such as VTT settings or ASS columns.

    `labels` are the speaker labels in what shows: their start and end in that text, and their name.
    """

    start: Seconds
    end: Seconds
    markup: str
    dialect: str
    number: int = 0
    fields: Mapping[str, str] = attrs.field(factory=dict)
    labels: tuple[tuple[int, int, str], ...] = ()
    word_spans: tuple[TimedSpan, ...] = ()

    def as_extra(self) -> dict[str, Any]:
        kept = {"number": self.number, "dialect": self.dialect, "markup": self.markup}
        optional = {"fields": dict(self.fields), "labels": [list(item) for item in self.labels]}
        return {"cue": kept | {key: value for key, value in optional.items() if value}}

    @classmethod
    def of(cls, segment: Segment, start: Seconds, end: Seconds) -> Self | None:
        """The cue that a segment came from. One that someone has mangled in a result counts as none."""
        try:
            kept = segment.extra["cue"]
            fields = {key: printable(value) for key, value in kept.get("fields", {}).items()}
            labels = tuple(
                (int(a), int(b), str(name)) for a, b, name in kept.get("labels", ())[: 2 * MOST_SPEAKERS]
            )
            cue = cls(
                start, end, printable(kept["markup"]), kept["dialect"], int(kept["number"]), fields, labels
            )
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
            return None
        return cue if cue.dialect in DIALECTS else None


@attrs.frozen
class _Shown:
    """A cue's text as it shows, and the offsets in it at which a voice tag or a word's time stands."""

    text: str
    voices: dict[int, str | None]
    times: dict[int, Seconds]

    @classmethod
    def of(cls, cue: Cue) -> Self:
        texts, at, times = [], 0, {}
        voices = {0: label(cue.fields.get("name"))}
        for piece in parse(cue.markup, cue.dialect):
            if piece.text:
                texts.append(piece.text)
                at += len(piece.text)
            elif (voice := piece.voice) is not None:
                voices[at] = label(voice.removeprefix("//"))  # noScribe marks overlap so.
            elif cue.dialect == "vtt" and piece.source[1:2].isdigit() and piece.source[0] == "<":
                times[at] = min(max(required_seconds(piece.source[1:-1]), cue.start), cue.end)
        return cls("".join(texts), voices if any(voices.values()) else {}, times)


def result_of(recording: str, cues: Sequence[Cue], extra: Mapping[str, Any] | None = None) -> Result:
    cues = sorted(cues, key=lambda cue: cue.start)
    shown = [_Shown.of(cue) for cue in cues]
    texts = [cue.text for cue in shown]
    if not any(cue.voices for cue in shown) and are_bare_labels(texts):  # Who speaks when, without words.
        return assemble(
            recording, [Segment(cue.start, cue.end, text) for cue, text in zip(cues, texts, strict=True)]
        )
    # Under a voice tag, a word and a colon are only text.
    labels = find_labels(["" if cue.voices else cue.text for cue in shown])
    tagged = any(cue.voices for cue in shown)
    carry = _tags_only_changes(cues, shown) if tagged else marks_every_change(texts, labels)
    segments: list[Segment] = []
    speaker = None
    for cue, visible, prefixes in zip(cues, shown, labels, strict=True):
        prefixes = _echoes(visible) if visible.voices else prefixes
        prefixes = sorted({prefix.line: prefix for prefix in (*prefixes, *overlaps(visible.text))}.values())
        for part in _parts(
            attrs.evolve(cue, labels=tuple(prefix[1:] for prefix in prefixes)), visible, prefixes
        ):
            if part.speaker is not None or has_dash(part.text):
                speaker = part.speaker
            elif carry and speaker is not None and is_speech(part.text):
                part = attrs.evolve(part, speaker=speaker)
            segments.append(part)
    header = "".join(text for key, text in (extra or {}).items() if key.endswith("_header"))
    stated = re.search(r"^Language: *(.*)", header, re.MULTILINE)
    return attrs.evolve(
        assemble(recording, segments, extra=extra), language=stated and language_code(stated[1])
    )


def _tags_only_changes(cues: Sequence[Cue], shown: Sequence[_Shown]) -> bool:
    """Whether a voice holds until the next, as in Podcasting 2.0. Other tools tag each cue they can."""
    if any(cue.dialect == "ass" for cue in cues) or any(None in list(s.voices.values())[1:] for s in shown):
        return False
    voices = [voice for cue in shown for voice in cue.voices.values() if voice]
    repeats = sum(before == voice for before, voice in pairwise(voices))
    speech = [cue for cue in shown if is_speech(cue.text)]
    untagged = sum(not cue.voices for cue in speech)
    opens_tagged = bool(speech and speech[0].voices)
    return repeats <= untagged and (opens_tagged or len(voices) > len(set(voices)))


def _echoes(shown: _Shown) -> list[Prefix]:
    """Labels on screen that repeat a voice tag."""
    found: list[Prefix] = []
    for (at, voice), (end, _) in pairwise([*shown.voices.items(), (len(shown.text), None)]):
        said = shown.text[at:end]
        if voice is None or not said:
            continue
        lead = lead_end(shown.text, end - len(said.lstrip()))
        if shown.text.startswith(echo := f"{shown_id(voice)}: ", lead, end):
            found.append(Prefix(at, lead, lead + len(echo), voice))
        elif said == voice:
            found.append(Prefix(at, at, end, voice))
        elif (prefix := prefix_at(shown.text, at)) and prefix.end <= end:
            found += [prefix] * (name_key(prefix.name) == name_key(voice))
    return found


def _parts(cue: Cue, shown: _Shown, prefixes: Sequence[Prefix]) -> list[Segment]:
    """A segment for each speaker that the cue marks, sharing its time by the length of their text."""
    text = shown.text
    marks = [prefix for prefix in prefixes if text.startswith("//", prefix.start)]
    named = {prefix.line: prefix.name for prefix in prefixes if prefix not in marks[: 2 * MOST_SPEAKERS]}
    speakers = {0: None} | (shown.voices or named)
    if named and not shown.voices:
        speakers = {at: None for at in line_starts(text) if has_dash(text, at)} | speakers
    speakers = {mark.line: mark.name or speakers[0] for mark in marks} | speakers
    if len(speakers) > 2 * MOST_SPEAKERS:  # A voice tag makes two marks.
        return [
            Segment(cue.start, cue.end, text=one_line(text), extra=attrs.evolve(cue, labels=()).as_extra())
        ]
    labelled = {prefix.line: prefix for prefix in prefixes}
    parts: list[tuple[int, int, str | None, str]] = []
    for begin, end in pairwise([*sorted(speakers), len(text)]):
        prefix = labelled.get(begin)
        said = one_line(
            f"{text[begin : prefix.start]} {text[prefix.end : end]}" if prefix else text[begin:end]
        )
        if said or (prefix and prefix.name):
            parts.append((begin, end, speakers[begin], said))
    if len(parts) <= 1:
        speaker, said = parts[0][2:] if parts else (next(filter(None, speakers.values()), None), "")
        words = _words(cue, shown, prefixes[0].end if prefixes else 0)
        return [Segment(cue.start, cue.end, speaker, said, None, words, cue.as_extra())]
    spans, extra = shared_time(cue.start, cue.end, [said for *_, said in parts]), cue.as_extra()
    return [
        Segment(*span, speaker, said, extra=extra)
        for span, (*_, speaker, said) in zip(spans, parts, strict=True)
    ]


def _words(cue: Cue, shown: _Shown, begin: int) -> tuple[Word, ...]:
    if cue.word_spans:
        return _highlighted_words(cue.word_spans, shown.text, begin)
    marks = [(begin, cue.start), *(mark for mark in shown.times.items() if mark[0] >= begin)]
    if len(marks) == 1:
        return ()
    return tuple(
        Word(text, start, max(start, end))
        for (at, start), (until, end) in pairwise([*marks, (len(shown.text), cue.end)])
        if (text := one_line(shown.text[at:until]))
    )


def _highlighted_words(spans: Sequence[TimedSpan], text: str, begin: int) -> tuple[Word, ...]:
    """What is never highlighted, as a numeral may not be, has no times."""
    words = []
    for at, until, start, end in spans:
        words += [Word(untimed) for untimed in text[begin:at].split()]
        if said := one_line(text[max(at, begin) : until]):
            words.append(Word(said, start, end))
        begin = max(begin, until)
    return (*words, *map(Word, text[begin:].split()))
