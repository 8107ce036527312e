"""For transcribers: cut a recording's speech into chunks, and put their words back on its clock."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats, Seconds, Word
from spkplug.spans import merge_spans

# Audio kept on each side of speech, since voice activity detection clips soft edges.
MARGIN: Seconds = 0.25
# A recogniser needs context, so a cut leaves at least this much for the last chunk.
SHORTEST: Seconds = 5.0
# Cuts are placed on a grid of this many samples, by the level over `QUIET_STEPS` of it.
STEP, QUIET_STEPS = SAMPLE_RATE // 50, 11
# A cut with more than this share of the median power may be inside a word. Both chunks then
# reach `OVERLAP` beyond it.
SILENT = 0.005
OVERLAP: Seconds = 1.5
# Two chunks agree on a word if their times for it are this close.
SAME_TIME: Seconds = 0.3

Recogniser = Callable[[Iterator[Floats]], Iterable[Sequence[Word]]]


def recognise_speech(
    audio: Iterable[Floats], speech: Floats, recognise: Recogniser, longest: Seconds
) -> tuple[Word, ...]:
    """The words in the spans `speech` of a stream of audio, in order. Memory holds one chunk of it.

    `recognise` takes chunks of at most `longest` seconds, from which long pauses were removed, and
    gives the words of each, timed from the chunk's start.
    """
    timeline = _Timeline(speech)
    spans: list[tuple[Seconds, Seconds]] = []

    def chunks() -> Iterator[Floats]:
        for start, samples in _chunks(timeline.kept(audio), timeline, round(longest * SAMPLE_RATE)):
            spans.append((start / SAMPLE_RATE, (start + len(samples)) / SAMPLE_RATE))
            yield samples

    words: list[_Timed] = []
    for number, found in enumerate(recognise(chunks())):
        start, end = spans[number]
        timed = [
            _Timed(min(start + word.start, end), min(start + word.end, end), word)
            for word in found
            if word.start is not None and word.end is not None
        ]
        _splice(words, timed, start, spans[number - 1][1] if number else start)
    return timeline.restored(words)


@attrs.frozen
class _Timed:
    """A word on the clock of the kept audio."""

    start: Seconds
    end: Seconds
    word: Word

    def agrees_with(self, other: "_Timed") -> bool:
        ours, theirs = ("".join(filter(str.isalnum, each.word.text.casefold())) for each in (self, other))
        return ours == theirs and abs(self.start - other.start) <= SAME_TIME


class _Timeline:
    """The speech with its margins, end to end. `spans` and `offsets` count samples."""

    def __init__(self, speech: Floats) -> None:
        speech = merge_spans(speech)
        self.spans = (
            (merge_spans(np.add(speech, [-MARGIN, MARGIN])).clip(0) * SAMPLE_RATE).round().astype(int)
        )
        self.offsets = np.append(0, np.cumsum(self.spans[:, 1] - self.spans[:, 0]))
        self.pause_lengths = speech[1:, 0] - speech[:-1, 1]
        middles = (speech[1:, 0] + speech[:-1, 1]) / 2 * SAMPLE_RATE
        edges = np.repeat(self.offsets, 2)[1:-1]
        self.pauses = np.interp(middles, self.spans.ravel(), edges).astype(int) if len(middles) else middles

    def kept(self, audio: Iterable[Floats]) -> Iterator[Floats]:
        at = 0
        for samples in audio:
            first, last = self.spans[:, 1].searchsorted(at), self.spans[:, 0].searchsorted(at + len(samples))
            for start, end in self.spans[first:last] - at:
                yield samples[max(start, 0) : end]
            at += len(samples)

    def restored(self, words: Sequence[_Timed]) -> tuple[Word, ...]:
        """No word reaches across audio that was left out, or into the next word."""
        if not words:
            return ()
        times = np.array([(word.start, word.end) for word in words]) * SAMPLE_RATE
        homes = self.offsets[1:-1].searchsorted(times.mean(axis=1))
        spans = self.spans[homes]
        times = (times + (spans[:, 0] - self.offsets[homes])[:, None]).clip(spans[:, :1], spans[:, 1:])
        starts = np.maximum.accumulate(times[:, 0])
        ends = times[:, 1].clip(starts, np.append(starts[1:], np.inf))
        seconds = (np.stack([starts, ends], axis=1) / SAMPLE_RATE).round(3).tolist()
        return tuple(
            attrs.evolve(each.word, start=a, end=b) for each, (a, b) in zip(words, seconds, strict=True)
        )


def _chunks(kept: Iterable[Floats], timeline: _Timeline, longest: int) -> Iterator[tuple[int, Floats]]:
    """The first sample of each chunk in the kept audio, and its samples."""
    start, waiting = 0, np.zeros(0, np.float32)
    shortest = round(SHORTEST * SAMPLE_RATE)
    for samples in chain(kept, [None]):
        if samples is not None:
            waiting = np.concatenate([waiting, samples])
        while len(waiting) > longest + (0 if samples is None else shortest):
            end, resume = _cut(waiting[: min(longest, len(waiting) - shortest)], start, timeline)
            yield start, waiting[:end].copy()
            start, waiting = start + resume, waiting[resume:]
    if len(waiting) >= QUIET_STEPS * STEP:
        yield start, waiting


def _cut(samples: Floats, start: int, timeline: _Timeline) -> tuple[int, int]:
    """This chunk's end and the next one's start, at the second half's longest pause or quietest moment."""
    half, overlap = len(samples) // 2, round(OVERLAP * SAMPLE_RATE)
    first, last = timeline.pauses.searchsorted([start + half, start + len(samples)])
    if first < last and timeline.pause_lengths[first:last].max() >= MARGIN:
        at = int(timeline.pauses[first + timeline.pause_lengths[first:last].argmax()]) - start
        return at, at
    power = np.square(samples[half:][: (half - overlap) // STEP * STEP]).reshape(-1, STEP).mean(axis=1)
    level = np.convolve(power, np.ones(QUIET_STEPS) / QUIET_STEPS, "valid")
    at = half + int((level.argmin() + QUIET_STEPS / 2) * STEP)
    return (at, at) if level.min() <= SILENT * np.median(level) else (at + overlap, at - overlap)


def _splice(words: list[_Timed], following: list[_Timed], start: Seconds, end: Seconds) -> None:
    """Append a chunk's words. Both chunks have those from `start` to `end`, best near the middle."""
    middle = (start + end) / 2
    ours = range(bisect_left(words, start, key=lambda word: word.start), len(words))
    theirs = range(bisect_left(following, end, key=lambda word: word.start))
    agreed = [(a, b) for a in ours for b in theirs if words[a].agrees_with(following[b])]
    if agreed:
        keep, skip = min(agreed, key=lambda pair: abs(words[pair[0]].start - middle))
    elif end > start:
        keep, skip = (bisect_left(each, middle, key=lambda word: word.start) for each in (words, following))
    else:
        keep, skip = len(words), 0
    words[keep:] = following[skip:]
