"""From segments to subtitle cues, with names on screen."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import attrs

from spkplug import Format, Result, Seconds, Segment, is_speech, name_key, option
from spkplug_formats.assembly import SENTENCE_ENDS, spans
from spkplug_formats.cues import Cue
from spkplug_formats.markup import Piece, escape, parse, plain, translate
from spkplug_formats.prefixes import LEAD, has_dash
from spkplug_formats.speakers import is_placeholder, name_in
from spkplug_formats.values import one_line

# A recogniser's segment of more characters than this is cut at its words' times, into cues of two lines.
LONGEST_CUE, TWO_LINES = 160, 84


class Caption(NamedTuple):
    """A cue to write. `cue` is what is known of its source; `voice` is its sole speaker's name or id."""

    cue: Cue
    markup: str
    voice: str | None


class _Part(NamedTuple):
    """One speaker's share of a cue: where it starts in what shows, and the label that it has there."""

    segment: Segment
    at: int
    label: tuple[int, int, str] | None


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
            shows = voice and (segments[0].speaker in self.named or not self.named)
            tag = _voice_tag(voice) if voice and self.dialect == "vtt" else ""
            return Caption(cue, tag + escape(voice or "", self.dialect), voice) if shows else None
        pieces = parse(cue.markup, cue.dialect)
        parts = _located("".join(piece.text for piece in pieces), cue.labels, segments)
        if parts is None:  # The text is not, or is no longer, that of a cue.
            lines = [one_line(segment.text) for segment in segments]
            if not any(lines) and not cue.fields:
                return None
            pieces = [plain("\n".join(lines), cue.dialect)]
            parts = _located(pieces[0].text, (), segments) or []
        if self.dialect == "vtt":
            pieces = self._without_stale_voices(pieces, voices)
        pieces = translate(pieces, cue.dialect, self.dialect)
        text = "".join(piece.text for piece in pieces)
        # Zoom's cues name their speaker on screen, and need no tag as well.
        on_screen = cue.dialect == "vtt" and all(p.label and not is_placeholder(p.label[2]) for p in parts)
        tagged = self.dialect != "vtt" or on_screen or any(piece.voice for piece in pieces)
        edits: list[tuple[int, int, Piece]] = []
        for number, (part, name) in enumerate(zip(parts, voices, strict=False)):
            before = voices[number - 1] if number else None
            if not tagged and name != before:
                tags = "</v>" * bool(before) + (_voice_tag(name) if name else "")
                edits.append((part.at, part.at, Piece("", tags)))
            if edit := self._label(text, part):
                start, end, shown = edit
                fresh_line = number and start == part.at and text[start - 1 : start] != "\n" and shown
                edits.append((start, end, plain("\n" + shown if fresh_line else shown, self.dialect)))
        return Caption(cue, _edited(pieces, edits, self.dialect), voice)

    def _without_stale_voices(self, pieces: list[Piece], voices: list[str | None]) -> list[Piece]:
        written = [one_line(piece.voice) for piece in pieces if piece.voice]
        return pieces if written == voices else [piece for piece in pieces if piece.voice is None]

    def _label(self, text: str, part: _Part) -> tuple[int, int, str] | None:
        """The span of the text to replace, and with what, so that the part shows the right name or none."""
        segment, id = part.segment, part.segment.speaker
        name = self.labels[id] if id is not None and id in self.named else None
        lead = LEAD.match(text, part.at)
        start, end, old = part.label or (*[lead.end() if lead else part.at] * 2, None)
        speech = is_speech(segment.text)
        changed = speech and (name or id) != self.last
        stands, dashed = self.name_stands, has_dash(text, part.at)
        if speech:
            self.last = name or id
            self.name_stands = stands and not changed
        if old is not None and not is_placeholder(old) and not (name and name_key(name) not in _keys(old)):
            self.name_stands = False  # The file has its own habits, so it is left to them.
            return None
        if name and speech and (changed or self.options.every_cue or (old and not is_placeholder(old))):
            self.name_stands = True
            if old is None and _opens_with(text[start : start + len(name) + 40], name):
                return None
            return start, end, self.options.pattern.replace("\\n", "\n").replace("{name}", name)
        # Unmarked, these words would seem to come from the last person named.
        dash = "- " if changed and stands and not dashed else ""
        return (start, end, dash) if dash or old is not None else None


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


def _located(
    text: str, labels: Sequence[tuple[int, int, str]], segments: Sequence[Segment]
) -> list[_Part] | None:
    """Where each segment lies in a cue's text, or None if they do not add up to it."""
    labels = sorted(label for label in labels if 0 <= label[0] <= label[1] <= len(text))
    kept, at = [], 0
    for start, end, _ in labels:
        kept += [text[at:start], " " * (end - max(start, at))]
        at = max(at, end)
    bare = "".join([*kept, text[at:]])
    letters = ["".join(one_line(segment.text).split()) for segment in segments]
    if "".join(bare.split()) != "".join(letters):
        return None
    offsets = [found.start() for found in re.finditer(r"\S", bare)] if len(segments) > 1 else []
    parts, count, waiting = [], 0, labels[::-1]
    for segment, said in zip(segments, letters, strict=True):
        begin = (
            offsets[count]
            if count < len(offsets)
            else len(bare) - len(bare.lstrip())
            if not parts
            else len(bare)
        )
        count += len(said)
        end = offsets[count - 1] if said and count < len(offsets) else len(text)
        label = waiting.pop() if waiting and waiting[-1][0] <= end else None
        parts.append(_Part(segment, min(begin, label[0]) if label else begin, label))
    return parts


def _edited(pieces: list[Piece], edits: list[tuple[int, int, Piece]], dialect: str) -> str:
    """Markup in which spans of the text are replaced. Tags inside a span stay."""
    written: list[Piece] = []
    waiting, at, skip = edits[::-1], 0, 0
    for piece in pieces:
        end = at + len(piece.text)
        if not piece.text or (skip <= at and not (waiting and waiting[-1][0] < end)):
            written.append(piece)
        else:
            done = max(at, skip)
            while waiting and waiting[-1][0] < end:
                start, stop, new = waiting.pop()
                held = []
                if start > done:
                    written.append(plain(piece.text[done - at : start - at], dialect))
                while start == stop and written and written[-1].opens_emphasis:  # A name is not in italics.
                    held.append(written.pop())
                written += [new, *reversed(held)]
                done = skip = max(done, stop)
            written += [plain(piece.text[done - at :], dialect)] * (done < end)
        at = end
    markup = "".join(piece.source for piece in written)
    if dialect == "ass":
        return markup.replace("\n", "\\N")
    # A blank line would end the cue, and an arrow would start one.
    lines = (line.rstrip() for line in markup.replace("-->", escape("-->", dialect)).splitlines())
    return "\n".join(line for line in lines if line)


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
    runs = [
        (since, [text for _, text in run])
        for since, run in groupby(zip(cue_starts, texts, strict=True), lambda item: item[0])
    ]
    for (since, said), until in zip(runs, [*(run[0] for run in runs[1:]), end], strict=True):
        yield since, until, Segment(since, until, segment.speaker, " ".join(said))
