"""Make a sound `Result` from whatever segments a file holds."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

from spkplug import OutputError, Result, Seconds, Segment, Word, name_key
from spkplug_formats.languages import language_code
from spkplug_formats.speakers import speaker_for

# Gives a length to words that have only a start.
WORDS_PER_SECOND = 2.5
# Where a file has only words, a segment ends at a sentence's end, at such a pause, or at so many words.
PAUSE: Seconds = 1.5
MOST_WORDS = 60
_UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_NEEDLESS_SPACE = f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])"  # Slow to compile, and seldom needed.
SENTENCE_ENDS = tuple(".?!…。？！")


def assemble(
    recording: str,
    segments: Iterable[Segment],
    duration: Seconds | None = None,
    extra: Mapping[str, Any] | None = None,
) -> Result:
    """Segments in order of time, all timed unless none is, and a speaker for each label."""
    ordered = _timed(_one_spelling([_from_its_words(segment) for segment in segments]))
    ordered.sort(key=lambda segment: segment.start or 0)
    speakers = tuple(speaker_for(id) for id in ids_in(ordered))
    return Result(recording, tuple(ordered), speakers, duration, extra=extra or {})


def recognised(result: Result, language: Any = None) -> Result:
    """Marks the words as a speech recogniser's, which spells names by ear."""
    return attrs.evolve(result, language=language_code(language), pipeline={"words": "recognised"})


def talk_times(result: Result) -> dict[str, Seconds]:
    """How long each speaker talks, by id. Overlap with oneself counts once. Empty for untimed text."""
    totals: dict[str, Seconds] = {}
    reached: dict[str, Seconds] = {}
    for start, end, id in sorted(result.turns()):
        since = max(start, reached.get(id, start))
        reached[id] = max(since, end)
        totals[id] = totals.get(id, 0.0) + reached[id] - since
    return {speaker.id: totals.get(speaker.id, 0.0) for speaker in result.speakers if totals}


def ids_in(segments: Iterable[Segment]) -> list[str]:
    """The speakers of segments and of their words, in order of appearance."""
    ids = (id for segment in segments for id in (segment.speaker, *(word.speaker for word in segment.words)))
    return [id for id in dict.fromkeys(ids) if id is not None]


def spoken(words: Iterable[Word]) -> str:
    text = " ".join(word.text for word in words)
    return text if text.isascii() else re.sub(_NEEDLESS_SPACE, "", text)


def segments_of(words: Iterable[Word]) -> list[Segment]:
    """One speaker's sentence at a time."""
    runs: list[list[Word]] = []
    for word in words:
        if not runs or len(runs[-1]) >= MOST_WORDS or _parted(runs[-1][-1], word):
            runs.append([])
        runs[-1].append(word)
    return [Segment(None, None, words=tuple(run)) for run in runs]


def spans(result: Result, format: str) -> list[tuple[Seconds, Seconds, Segment]]:
    """Each segment with its start and end, in order, for a format that cannot do without them."""
    segments = _timed(result.segments)
    found = [(s.start, s.end, s) for s in segments if s.start is not None and s.end is not None]
    if segments and not found:
        raise OutputError(
            f"{result.recording}: the transcript has no times, which {format} needs. Write json, txt or csv."
        )
    return sorted(found, key=lambda span: span[0])


def _parted(before: Word, word: Word) -> bool:
    pause = word.start is not None and before.end is not None and word.start - before.end > PAUSE
    title = before.text.lower() in ("mr.", "mrs.", "ms.", "dr.", "prof.", "st.")
    initial = len(before.text) == 2 and before.text[0].isupper()
    ended = before.text.endswith(SENTENCE_ENDS) and not title and not initial
    return pause or ended or word.speaker != before.speaker


def _from_its_words(segment: Segment) -> Segment:
    if not segment.words:
        return segment
    times = [time for word in segment.words for time in (word.start, word.end) if time is not None]
    speakers = Counter(word.speaker for word in segment.words if word.speaker is not None)
    return attrs.evolve(
        segment,
        start=min(times, default=None) if segment.start is None else segment.start,
        end=max(times, default=None) if segment.end is None else segment.end,
        speaker=segment.speaker or max(speakers, key=speakers.__getitem__, default=None),
        text=segment.text or spoken(segment.words),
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
