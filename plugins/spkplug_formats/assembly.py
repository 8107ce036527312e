"""Make a sound `Result` from whatever segments a file holds."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

from spkplug import OutputError, Result, Seconds, Segment, Word
from spkplug_formats.speakers import speaker_for

# Gives a length to words that have only a start.
WORDS_PER_SECOND = 2.5
# Where a file has only words, a segment ends at a sentence's end, at such a pause, or at so many words.
PAUSE: Seconds = 1.5
MOST_WORDS = 60
_UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_NEEDLESS_SPACE = re.compile(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")
SENTENCE_ENDS = tuple(".?!…。？！")


def assemble(
    recording: str,
    segments: Iterable[Segment],
    duration: Seconds | None = None,
    extra: Mapping[str, Any] | None = None,
) -> Result:
    """Segments in order of time, all timed unless none is, and a speaker for each label."""
    spellings: dict[str, str] = {}
    ordered = _timed([_one_spelling(_from_its_words(segment), spellings) for segment in segments])
    ordered.sort(key=lambda segment: segment.start or 0)
    ids = dict.fromkeys(part.speaker for segment in ordered for part in (segment, *segment.words))
    speakers = tuple(speaker_for(label) for label in ids if label is not None)
    return Result(recording, tuple(ordered), speakers, duration, extra=extra or {})


def spoken(words: Iterable[Word]) -> str:
    return _NEEDLESS_SPACE.sub("", " ".join(word.text for word in words))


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


def _one_spelling(segment: Segment, spellings: dict[str, str]) -> Segment:
    """A label typed with composed and with decomposed accents is one speaker."""
    if segment.speaker is None or segment.speaker.isascii():
        return segment
    usual = spellings.setdefault(unicodedata.normalize("NFC", segment.speaker), segment.speaker)
    return attrs.evolve(segment, speaker=usual)


def _timed(segments: Sequence[Segment]) -> list[Segment]:
    """A missing start is the end before it. A missing end is the next start, if the words could last."""
    if all(segment.start is None for segment in segments):
        return [attrs.evolve(s, end=None) if s.end is not None else s for s in segments]
    next_starts: list[Seconds] = [float("inf")]
    for segment in reversed(segments[1:]):
        next_starts.append(next_starts[-1] if segment.start is None else segment.start)
    timed, now = [], 0.0
    for segment, following in zip(segments, [*next_starts[:0:-1], float("inf")], strict=True):
        start, end = now if segment.start is None else segment.start, segment.end
        if end is None:
            length = max(len(segment.text.split()), len(segment.text) / 6, 1) / WORDS_PER_SECOND
            ends_turn = segment.start is not None and 0 < following - start < 3 * length + 10
            end = following if ends_turn else round(start + length, 3)
            end = min(end, following) if following > start or segment.start is None else end
        now = max(start, end)
        same = start == segment.start and now == segment.end
        timed.append(segment if same else attrs.evolve(segment, start=start, end=now))
    return timed
