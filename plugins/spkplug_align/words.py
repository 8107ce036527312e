"""Give each timed word of a segment a speaker, and split the segment where the speaker changes."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from spkplug import Floats, Seconds, Segment, Word
from spkplug_align.dialogue import PAUSE, ends_sentence, is_speech
from spkplug_align.lags import traced_back
from spkplug_align.turns import NearbyTurns

# The seconds of speech that must favour a change of speaker between two words. Cheap changes split off
# a sentence's first or last word whenever its time is a little wrong; costly ones miss short replies.
CHANGE_IN_SENTENCE: Seconds = 0.45
CHANGE_AT_BREAK: Seconds = 0.08


def split_by_speaker(segment: Segment, near: NearbyTurns) -> list[Segment]:
    """A part for each run of words by one speaker. Empty without word times, or without speech nearby."""
    words = segment.words
    if not near.ids or not is_speech(segment.text) or all(word.start is None for word in words):
        return []
    spans = _word_spans(segment)
    seconds = near.seconds(spans)
    if not seconds.any():
        return []
    starts = _offsets(segment.text, words)
    path = _viterbi(seconds, _change_costs(words, spans, starts))
    parts: list[Segment] = []
    for speaker, run in groupby(range(len(words)), path.__getitem__):
        first, *_, last = [*run] * 2
        is_last = last == len(words) - 1
        start = float(spans[first, 0]) if first else segment.start
        end = segment.end if is_last else float(spans[last, 1])
        id, confidence = near.best(spans[first, 0], spans[last, 1], speaker)
        confidences = near.confidence(spans[first : last + 1], speaker).tolist()
        said = tuple(
            Word(word.text, word.start, word.end, id, {**word.extra, "confidence": value})
            for word, value in zip(words[first : last + 1], confidences, strict=True)
        )
        text = segment.text[starts[first] if first else 0 : None if is_last else starts[last + 1]].strip()
        parts.append(Segment(start, end, id, text, confidence, said, segment.extra))
    return parts


def _word_spans(segment: Segment) -> Floats:
    """In order and inside the segment. Words without times, such as numerals, share the gap they are in."""
    edges = [segment.start, *(time for word in segment.words for time in (word.start, word.end)), segment.end]
    times = np.array(edges, float)
    known = np.flatnonzero(~np.isnan(times))
    times = np.interp(np.arange(len(times)), known, times[known])
    return np.maximum.accumulate(times.clip(times[0], times[-1]))[1:-1].reshape(-1, 2)


def _offsets(text: str, words: Sequence[Word]) -> list[int | None]:
    """Where each word starts in the text, with any quote or dash before it; None if it is spelt otherwise."""
    offsets: list[int | None] = []
    at = 0
    for word in words:
        found = text.find(word.text, at, at + len(word.text) + 40) if word.text else -1
        space = text.find(" ", at, max(found, 0))
        opening = space >= 0 and not any(map(str.isalnum, text[space:found]))
        offsets.append(None if found < 0 else space if opening else found)
        at = at if found < 0 else found + len(word.text)
    return offsets


def _change_costs(words: Sequence[Word], spans: Floats, starts: Sequence[int | None]) -> Floats:
    ended = np.array([ends_sentence(word.text) for word in words[:-1]], bool)
    costs = np.where(ended | (spans[1:, 0] - spans[:-1, 1] > PAUSE), CHANGE_AT_BREAK, CHANGE_IN_SENTENCE)
    return np.where([start is None for start in starts[1:]], np.inf, costs)


def _viterbi(seconds: Floats, costs: Floats) -> list[int]:
    """The speaker for each word that explains most speech, less the cost of each change (Viterbi)."""
    speakers = np.arange(seconds.shape[1])
    if len(set(favourites := seconds.argmax(axis=1).tolist())) == 1:
        return list(favourites)
    totals, back = seconds[0], []
    for row, cost in zip(seconds[1:], costs, strict=True):
        changed = totals.max() - cost
        back.append(np.where(changed > totals, totals.argmax(), speakers))
        totals = np.maximum(totals, changed) + row
    return traced_back(totals, back)
