"""Make a sound `Result` from whatever segments a file holds."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, Protocol, TypeVar

import attrs

from spkplug import OutputError, Result, Seconds, Segment, Word, name_key
from spkplug_align.dialogue import UNSPACED
from spkplug_align.unspoken import is_unspoken
from spkplug_formats.languages import language_code
from spkplug_formats.speakers import is_nobody, speaker_for

# Gives a length to words that have only a start.
WORDS_PER_SECOND = 2.5
# Where a file has only words, a segment ends at a sentence's end, at such a pause, or at so many words.
PAUSE: Seconds = 1.5
MOST_WORDS = 60
# A recogniser's times slip by less than its window. A time that is further off was meant.
_LONGEST_SLIP: Seconds = 30
SENTENCE_ENDS = tuple(".?!…。？！")


class _Timed(attrs.AttrsInstance, Protocol):
    @property
    def start(self) -> Seconds | None: ...
    @property
    def end(self) -> Seconds | None: ...


T = TypeVar("T", bound=_Timed)


def assemble(
    recording: str,
    segments: Iterable[Segment],
    duration: Seconds | None = None,
    extra: Mapping[str, Any] | None = None,
) -> Result:
    """Segments in order of time, all timed unless none is, and a speaker for each label."""
    ordered = _timed(_one_spelling(in_file_order([_from_its_words(s) for s in segments])))
    ordered.sort(key=lambda segment: segment.start or 0)
    if nobodies := set(filter(is_nobody, ids_in(ordered))):
        ordered = [_disowned(segment, nobodies) for segment in ordered]
    speakers = tuple(speaker_for(id) for id in ids_in(ordered))
    return Result(recording, tuple(ordered), speakers, duration, extra=extra or {})


def in_file_order(items: Sequence[T]) -> list[T]:
    """An item that does not end after its start has doubtful times, so sorting must not move it."""
    mended = list(items)
    sound = [
        (at, item.start) for at, item in enumerate(items) if item.start is not None and not _is_doubtful(item)
    ]
    for (before, earliest), (after, latest) in pairwise([(-1, 0.0), *sound, (len(items), math.inf)]):
        for at in range(before + 1, after) if earliest <= latest and sound else ():
            if (start := items[at].start) is not None:
                earliest = min(max(start, earliest), latest)
                if abs(earliest - start) < _LONGEST_SLIP:
                    mended[at] = attrs.evolve(items[at], start=earliest, end=earliest)  # type: ignore[misc]
    return mended


def recognised(result: Result, language: Any = None) -> Result:
    """Marks the words as a speech recogniser's, which spells names by ear."""
    return attrs.evolve(result, language=language_code(language), pipeline={"words": "recognised"})


def ids_in(segments: Iterable[Segment]) -> list[str]:
    """The speakers of segments and of their words, in order of appearance."""
    ids = (id for segment in segments for id in (segment.speaker, *(word.speaker for word in segment.words)))
    return [id for id in dict.fromkeys(ids) if id is not None]


def segments_of(words: Iterable[Word]) -> list[Segment]:
    """One speaker's sentence at a time."""
    runs: list[list[Word]] = []
    for word in words:
        if not runs or len(runs[-1]) >= MOST_WORDS or _parted(runs[-1][-1], word):
            runs.append([])
        runs[-1].append(word)
    return [Segment(None, None, words=tuple(run)) for run in runs]


def with_words(segments: list[Segment], words: Sequence[Word]) -> list[Segment]:
    """Gives each segment its words, where a file lists the two apart. Both are in order of time."""
    if not words or any(segment.words for segment in segments):
        return segments
    filled, at = [], 0
    for segment in segments:
        begin, end = at, math.inf if segment is segments[-1] else segment.end or 0
        while at < len(words) and ((words[at].start or 0) + (words[at].end or 0)) / 2 <= end:
            at += 1
        filled.append(attrs.evolve(segment, words=tuple(words[begin:at])))
    return filled


def shared_time(start: Seconds, end: Seconds, texts: Sequence[str]) -> list[tuple[Seconds, Seconds]]:
    """A span for each of the texts that are said in turn, by their lengths."""
    *lengths, total = accumulate(len(text) + 1 for text in texts)
    return list(pairwise([start, *(round(start + (end - start) * n / total, 3) for n in lengths), end]))


def is_abbreviation(word: str) -> bool:
    """Whether the word is a title or an initial, whose full stop ends no sentence."""
    initial = len(word) == 2 and word[0].isupper() and word[1] == "."
    return initial or word.lower() in ("mr.", "mrs.", "ms.", "dr.", "prof.", "st.")


def is_unspaced(character: str) -> bool:
    """Whether the character is of a script that puts no spaces between words."""
    return not character.isascii() and bool(re.match(f"[{UNSPACED}]", character))


def spans(result: Result, format: str) -> list[tuple[Seconds, Seconds, Segment]]:
    """Each spoken segment with its start and end, in order, for a format that cannot do without them."""
    segments = _timed([each for each in result.segments if not is_unspoken(each)])
    found = [(s.start, s.end, s) for s in segments if s.start is not None and s.end is not None]
    if segments and not found:
        raise OutputError(
            f"{result.recording}: the transcript has no times, which {format} needs. Write json, txt or csv."
        )
    return sorted(found, key=lambda span: span[0])


def _is_doubtful(item: _Timed) -> bool:
    return item.start is not None and item.end is not None and item.end <= item.start


def _disowned(segment: Segment, ids: set[str]) -> Segment:
    words = tuple(attrs.evolve(word, speaker=None) if word.speaker in ids else word for word in segment.words)
    return attrs.evolve(segment, speaker=None if segment.speaker in ids else segment.speaker, words=words)


def _parted(before: Word, word: Word) -> bool:
    pause = word.start is not None and before.end is not None and word.start - before.end > PAUSE
    ended = before.text.endswith(SENTENCE_ENDS) and not is_abbreviation(before.text)
    return pause or ended or word.speaker != before.speaker


def _from_its_words(segment: Segment) -> Segment:
    if not segment.words:
        return segment
    from spkplug_align.transcribed import text_of  # That module is slow to import.

    times = [time for word in segment.words for time in (word.start, word.end) if time is not None]
    speakers = Counter(word.speaker for word in segment.words if word.speaker is not None)
    return attrs.evolve(
        segment,
        start=min(times, default=None) if segment.start is None else segment.start,
        end=max(times, default=None) if segment.end is None else segment.end,
        speaker=segment.speaker or max(speakers, key=speakers.__getitem__, default=None),
        text=segment.text or text_of(segment.words),
    )


def _one_spelling(segments: list[Segment]) -> list[Segment]:
    """`Ada`, `ADA` and `Ada.` are one speaker, spelt as is most usual. Ids such as `a` and `A` may be two."""
    counts = Counter(s.speaker for s in segments if s.speaker and len(s.speaker) > 2 and not s.words)
    by_key: dict[str, str] = {}
    usual = {
        label: by_key.setdefault(name_key(label).rstrip("."), label) for label, _ in counts.most_common()
    }
    if len(by_key) == len(usual):
        return segments
    return [attrs.evolve(s, speaker=usual.get(s.speaker or "", s.speaker)) for s in segments]


def _timed(segments: Sequence[Segment]) -> list[Segment]:
    """Missing times are filled in from the neighbours' and from how long the words would take."""
    if all(segment.start is None for segment in segments):
        return [attrs.evolve(s, end=None) if s.end is not None else s for s in segments]
    next_starts, following = [], math.inf
    for segment in reversed(segments):
        next_starts.append(following)
        following = following if segment.start is None else segment.start
    timed, now = [], 0.0
    for segment, following in zip(segments, reversed(next_starts), strict=True):
        start, end = segment.start, segment.end
        if start is None or end is None or end < start:
            start, end = _guessed_span(segment, now, following)
            segment = attrs.evolve(segment, start=start, end=end)
        timed.append(segment)
        now = end
    return timed


def _guessed_span(segment: Segment, after: Seconds, following: Seconds) -> tuple[Seconds, Seconds]:
    start, end = segment.start, segment.end
    length = max(len(segment.text.split()), len(segment.text) / 6, 1) / WORDS_PER_SECOND
    if end is not None:
        start = min(max(after, round(end - length, 3)), end) if start is None else start
        return start, max(start, end)
    if start is None:
        start = min(after, following)
        return start, min(round(start + length, 3), following)
    # A turn lasts until the next, unless its words would have run out long before.
    return start, following if 0 < following - start < 3 * length + 10 else round(start + length, 3)
