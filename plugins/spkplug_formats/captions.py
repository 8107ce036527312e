"""From segments to subtitle cues, with names on screen."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import attrs

from spkplug import Format, Result, Seconds, Segment, name_key, option
from spkplug_align.dialogue import is_speech
from spkplug_formats.assembly import SENTENCE_ENDS, spans
from spkplug_formats.cues import Cue
from spkplug_formats.editing import Edit, Part, edited, locate
from spkplug_formats.markup import Piece, escape, parse, plain, text_of, translate
from spkplug_formats.prefixes import has_dash, lead_end
from spkplug_formats.speakers import is_placeholder, name_in
from spkplug_formats.values import one_line

# A recogniser's segment of more characters than this is cut at its words' times, into cues of two lines.
LONGEST_CUE, TWO_LINES = 160, 84


class Caption(NamedTuple):
    """A cue to write. `cue` is what is known of its source; `voice` is its sole speaker's name or id."""

    cue: Cue
    markup: str
    voice: str | None


def _has_name(_: object, __: object, pattern: Any) -> None:
    if "{name}" not in pattern:
        raise ValueError("the pattern must hold {name}")


@attrs.frozen(kw_only=True, slots=False)
class Subtitles(Format):
    """What SRT, VTT and ASS share. `dialect` is the markup that `captions` gives."""

    pattern: str = option("{name}: ", "how a name shows; \\n is a line break", validator=_has_name)
    ids: bool = option(False, "show the id of a speaker who has no name")
    every_cue: bool = option(False, "show the name in every cue, not only when the speaker changes")

    def captions(self, result: Result, dialect: str) -> Iterator[Caption]:
        screen = _Screen(self, result, dialect)
        for cue, segments in _cues(result, self.name):
            if caption := screen.caption(cue, segments):
                yield caption


class _Screen:
    """Follows whose name the viewer saw last."""

    def __init__(self, options: Subtitles, result: Result, dialect: str) -> None:
        self.options, self.dialect = options, dialect
        self.labels = {id: one_line(text) for id, text in result.labels().items()}
        self.named = {speaker.id for speaker in result.speakers if speaker.name or options.ids}
        self.wordless = not any(segment.text for segment in result.segments)
        self.last: str | None = None
        self.name_stands = False

    def caption(self, cue: Cue, segments: Sequence[Segment]) -> Caption | None:
        voices = [self.labels.get(segment.speaker or "") for segment in segments]
        speaking = {name for name, s in zip(voices, segments, strict=True) if name or is_speech(s.text)}
        voice = speaking.pop() if len(speaking) == 1 else None
        if self.wordless:
            # With no names either, the ids are all that there is to show.
            if not voice or (self.named and segments[0].speaker not in self.named):
                return None
            return Caption(
                cue, _voice_tag(voice) * (self.dialect == "vtt") + escape(voice, self.dialect), voice
            )
        pieces = parse(cue.markup, cue.dialect)
        parts = locate(pieces, cue.labels, segments)
        if parts is None:  # The text is not, or is no longer, that of a cue.
            pieces = [plain("\n".join(one_line(segment.text) for segment in segments), cue.dialect)]
            parts = locate(pieces, (), segments) or []
        if cue.number < 0 and not any(segment.text for segment in segments):
            return None
        pieces = translate(pieces, cue.dialect, self.dialect)
        edits: list[Edit] = []
        if self.dialect == "vtt" and _needs_voice_tags(cue, pieces, parts, voices):
            pieces = [piece for piece in pieces if piece.voice is None]
            edits += _voice_edits(parts, voices)
        text = text_of(pieces)
        for number, part in enumerate(parts):
            if change := self._label(text, part):
                start, end, shown = change
                mid_line = number and shown and start == part.at and text[start - 1 : start] != "\n"
                edits.append(Edit(start, end, plain("\n" + shown if mid_line else shown, self.dialect)))
        return Caption(cue, edited(pieces, edits, self.dialect), voice)

    def _label(self, text: str, part: Part) -> tuple[int, int, str] | None:
        """The span of the text to replace, and with what, so that the part shows the right name or none."""
        id, speech = part.segment.speaker, is_speech(part.segment.text)
        name = self.labels[id] if id is not None and id in self.named else None
        after_dash = lead_end(text, part.at)
        start, end, old = part.label or (after_dash, after_dash, "")
        changed = speech and (name or id) != self.last
        # Unmarked, a nameless speaker's words would seem to come from the last person named.
        dash = "- " if changed and self.name_stands and not has_dash(text, part.at) else ""
        if changed:
            self.last, self.name_stands = name or id, False
        meant_to_show = bool(old) and not is_placeholder(old)
        if meant_to_show and (name is None or name_key(name) in _keys(old)):
            self.name_stands = False  # The file has its own habits, and is left to them.
            return None
        if name and (meant_to_show or (speech and (changed or self.options.every_cue))):
            self.name_stands = True
            if not old and _opens_with(text[start : start + len(name) + 40], name):
                return None
            return start, end, self.options.pattern.replace("\\n", "\n").replace("{name}", name)
        return (start, end, dash) if dash or old else None


def _needs_voice_tags(cue: Cue, pieces: list[Piece], parts: list[Part], voices: list[str | None]) -> bool:
    if tagged := [one_line(piece.voice) for piece in pieces if piece.voice]:
        return tagged != voices
    # Zoom's cues name their speaker on screen, and need no tag as well.
    return not (cue.dialect == "vtt" and all(p.label and not is_placeholder(p.label[2]) for p in parts))


def _voice_edits(parts: list[Part], voices: list[str | None]) -> Iterator[Edit]:
    for part, before, voice in zip(parts, [None, *voices], voices, strict=False):
        if voice != before:
            tags = "</v>" * bool(before) + (_voice_tag(voice) if voice else "")
            yield Edit(part.at, part.at, Piece("", tags))


def _keys(label: str) -> set[str]:
    return {name_key(label), name_key(name_in(label) or label)}


def _opens_with(text: str, name: str) -> bool:
    """Whether the text has this name as a label already, in a style that reading leaves alone."""
    key, first = re.escape(name_key(name)), re.escape(name_key(name).split(" ")[0])
    return bool(
        re.match(rf"[\[(【](?:{key}|{first})[\])】,]|(?:{key}|{first}) ?(?:\(.*\))?:", name_key(text))
    )


def _voice_tag(name: str) -> str:
    return f"<v {escape(name, 'vtt')}>"


def _cues(result: Result, format: str) -> list[tuple[Cue, list[Segment]]]:
    groups: dict[object, tuple[Cue, list[Segment]]] = {}
    for start, end, whole in spans(result, format):
        if cue := Cue.of(whole, start, end):
            first, segments = groups.get((cue.number, cue.markup), (cue, []))
            segments.append(whole)
            groups[cue.number, cue.markup] = attrs.evolve(first, end=max(end, first.end)), segments
            continue
        for since, until, segment in _cut(start, end, whole):
            # Podcast hosts give each line of one cue as a segment of its own.
            key = (since, until, segment.speaker) if segment.text else object()
            groups.setdefault(key, (Cue(since, until, "", "srt", -1), []))[1].append(segment)
    return sorted(groups.values(), key=lambda group: group[0].start)


def _cut(start: Seconds, end: Seconds, segment: Segment) -> Iterator[tuple[Seconds, Seconds, Segment]]:
    texts = segment.text.split() if len(segment.text) > LONGEST_CUE else []
    if not texts or len(texts) != len(segment.words):
        yield start, end, segment
        return
    cue_starts, length, now = [start], len(texts[0]), start
    for before, text, word in zip(texts, texts[1:], segment.words[1:], strict=False):
        full = length + len(text) >= TWO_LINES or (length > TWO_LINES / 2 and before.endswith(SENTENCE_ENDS))
        if full and word.start is not None and now < word.start < end:
            now, length = word.start, -1
        length += len(text) + 1
        cue_starts.append(now)
    cues: dict[Seconds, list[str]] = {}
    for since, text in zip(cue_starts, texts, strict=True):
        cues.setdefault(since, []).append(text)
    for since, until in pairwise([*cues, end]):
        yield since, until, Segment(since, until, segment.speaker, " ".join(cues[since]))
