"""From segments to subtitle cues, with names on screen."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import attrs

from spkplug import Format, Result, Seconds, Segment, name_key, option
from spkplug_align.dialogue import is_speech
from spkplug_formats.assembly import spans
from spkplug_formats.cues import Cue
from spkplug_formats.editing import Edit, Part, edited
from spkplug_formats.layout import SHORTEST_CUE, excerpts, wrapped
from spkplug_formats.markup import Piece, escape, plain, text_of, translate
from spkplug_formats.prefixes import has_dash, lead_end
from spkplug_formats.rewording import with_words_of
from spkplug_formats.speakers import is_made_up, is_nobody, is_placeholder, name_in, shown_id
from spkplug_formats.values import one_line

_PATTERN = "{name}: "
# Each of the many cues of a long segment asks about its whole text.
_is_speech = lru_cache(maxsize=16)(is_speech)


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

    pattern: str = option(_PATTERN, "how a name shows; \\n is a line break", validator=_has_name)
    ids: bool = option(False, "also show ids such as unknown_1, which no transcript gave")
    every_cue: bool = option(False, "show the name in every cue, not only when the speaker changes")

    def captions(self, result: Result, dialect: str) -> Iterator[Caption]:
        screen = _Screen(self, result, dialect)
        for cue, segments in _cues(result, screen):
            if caption := screen.caption(cue, segments):
                yield caption


class _Screen:
    """Follows whose name the viewer saw last."""

    def __init__(self, options: Subtitles, result: Result, dialect: str) -> None:
        self.options, self.dialect = options, dialect
        self.labels = {id: one_line(text) for id, text in result.labels().items()}
        self.names = {s.id: self.labels[s.id] for s in result.speakers if s.name or options.ids}
        # A speaker who had a label and got no name keeps the label.
        self.kept = {
            id: shown_id(text)
            for id, text in self.labels.items()
            if id not in self.names and not is_made_up(id)
        }
        self.wordless = not any(segment.text for segment in result.segments)
        self.last: str | None = None
        self.name_stands = False

    def widest_label(self, id: str | None) -> str:
        """What may stand before the words of this speaker in a new cue."""
        name = self.names.get(id or "") or self.kept.get(id or "")
        return self._styled(name) if name else "- " * bool(self.names or self.kept)

    def caption(self, cue: Cue, segments: Sequence[Segment]) -> Caption | None:
        voices = [self.labels.get(segment.speaker or "") for segment in segments]
        speaking = {name for name, s in zip(voices, segments, strict=True) if name or _is_speech(s.text)}
        voice = speaking.pop() if len(speaking) == 1 else None
        if self.wordless or cue.number < 0:
            shown = (
                self._only_name(segments[0].speaker) if self.wordless else self._new_text(cue, segments[0])
            )
            tag = _voice_tag(voice) if voice and self.dialect == "vtt" else ""
            return Caption(cue, tag + escape(shown, self.dialect), voice) if shown else None
        pieces, parts = with_words_of(cue, segments)
        pieces = translate(pieces, cue.dialect, self.dialect)
        edits: list[Edit] = []
        if self.dialect == "vtt" and _needs_voice_tags(cue, pieces, parts, voices):
            pieces = [piece for piece in pieces if piece.voice is None]
            edits += _voice_edits(parts, voices)
        text = text_of(pieces)
        # A voice tag, or the Name field of ASS, already says who speaks.
        tagged = self.dialect == "vtt" or (self.dialect == "ass" and voice is not None)
        for number, part in enumerate(parts):
            if change := self._label(text, part, tagged):
                start, end, shown = change
                mid_line = number and shown and start == part.at and text[start - 1 : start] != "\n"
                edits.append(Edit(start, end, plain("\n" + shown if mid_line else shown, self.dialect)))
        return Caption(cue, edited(pieces, edits, self.dialect), voice)

    def _only_name(self, id: str | None) -> str | None:
        # With no names either, the ids are all that there is to show.
        shown = not self.names or id in self.names or id in self.kept
        return self.labels.get(id or "") if shown else None

    def _new_text(self, cue: Cue, segment: Segment) -> str:
        text = cue.markup
        start, end, shown = self._label(text, Part(segment, 0, None), tagged=False) or (0, 0, "")
        return wrapped(text[:start] + shown, text[end:]) if text else ""

    def _label(self, text: str, part: Part, tagged: bool) -> tuple[int, int, str] | None:
        """The span of the text to replace, and with what, so that the part shows who speaks."""
        id, speech = part.segment.speaker, _is_speech(part.segment.text)
        name = self.names.get(id or "")
        after_dash = lead_end(text, part.at)
        start, end, old = part.label or (after_dash, after_dash, "")
        changed = speech and (name or id) != self.last
        # Unmarked, a nameless speaker's words would seem to come from the last person named.
        dash = "- " if changed and self.name_stands and not has_dash(text, part.at) else ""
        if changed:
            self.last, self.name_stands = name or id, False
        if part.label and (name is None or not old or name_key(name) in _keys(old)):
            self.name_stands = False  # The file has its own habits, and is left to them.
            return None
        if name and old and (at := self._name_in_label(text, start, end, old)) is not None:
            return at, at + len(old), name
        name = name or (None if tagged else self.kept.get(id or ""))
        # An id on every cue gives way to a name at each change, unless other ids stay on every cue.
        replaces = old and (self.kept or not is_placeholder(old))
        if name and (replaces or (speech and (changed or self.options.every_cue))):
            self.name_stands = True
            if not old and _opens_with(text[start : start + len(name) + 40], name):
                return None
            return start, end, self._styled(name)
        return (start, end, dash) if dash or old else None

    def _name_in_label(self, text: str, start: int, end: int, old: str) -> int | None:
        """Where the name is in a label whose form must stay: `HOST (ON PHONE):`, `//S00:` or `[HOST]`."""
        label = text[start:end].rstrip()
        own_style = (
            label.endswith(("]", ")")) and not is_placeholder(old) and self.options.pattern == _PATTERN
        )
        stays = label == old or label.startswith("//") or own_style
        return start + label.index(old) if stays and old in label else None

    def _styled(self, name: str) -> str:
        return self.options.pattern.replace("\\n", "\n").replace("{name}", name)


def _needs_voice_tags(cue: Cue, pieces: list[Piece], parts: list[Part], voices: list[str | None]) -> bool:
    if tagged := [one_line(piece.voice) for piece in pieces if piece.voice]:
        return [None if is_nobody(voice) else voice for voice in tagged] != voices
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


def _cues(result: Result, screen: _Screen) -> list[tuple[Cue, list[Segment]]]:
    """Cues from a subtitle file as they were, and new ones, whose `markup` is plain text, for the rest."""
    timed = _joined_lines(spans(result, screen.dialect))
    starts = [start for start, *_ in timed]
    reached = [0.0, *accumulate((end for _, end, _ in timed), max)]
    groups: dict[object, tuple[Cue, list[Segment]]] = {}
    last_speaker: object = object()
    for at, (start, end, segment) in enumerate(timed):
        if cue := Cue.of(segment, start, end):
            first, segments = groups.get((cue.number, cue.markup), (cue, []))
            segments.append(segment)
            groups[cue.number, cue.markup] = attrs.evolve(first, end=max(end, first.end)), segments
            last_speaker = object()
            continue
        label = screen.widest_label(segment.speaker)
        # Where two talk at once, their cues alternate, and any of them may need the name.
        always = screen.options.every_cue or reached[at] > start or bisect_left(starts, end) > at + 1
        first_label = label if always or segment.speaker != last_speaker else ""
        for since, until, text in excerpts(start, end, segment, first_label, label if always else ""):
            groups[object()] = Cue(since, until, text, "srt", -1), [segment]
        if is_speech(segment.text):
            last_speaker = object() if always else segment.speaker
    cues = sorted(groups.values(), key=lambda group: group[0].start)
    shown = [at for at, (cue, _) in enumerate(cues) if cue.markup]
    for at, following in zip(
        shown, [*(cues[at][0].start for at in shown[1:]), result.duration or math.inf], strict=False
    ):
        cue, segments = cues[at]
        if (
            cue.number < 0
            and segments[0].words
            and cue.end < (end := min(cue.start + SHORTEST_CUE, following))
        ):
            cues[at] = attrs.evolve(cue, end=end), segments
    return cues


def _joined_lines(timed: list[tuple[Seconds, Seconds, Segment]]) -> list[tuple[Seconds, Seconds, Segment]]:
    """Podcast hosts give each line of one cue as a segment of its own."""
    joined = []
    for _, same in groupby(
        timed, lambda span: (*span[:2], span[2].speaker, "cue" in span[2].extra and object())
    ):
        (start, end, segment), *others = same
        if others:
            text = " ".join([segment.text, *(other.text for *_, other in others)])
            segment = Segment(start, end, segment.speaker, text.strip())
        joined.append((start, end, segment))
    return joined
