"""Cut one line in two, or give it other words, and keep its words' times."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from spkplug import Seconds, Segment, Word
from spkplug_edits.history import added, changed


def can_cut(segment: Segment) -> bool:
    """Whether a time tells where to cut it: it has no words, or they have times."""
    return not segment.text or any(word.start is not None for word in segment.words)


def cut_at_time(segment: Segment, time: Seconds) -> tuple[Segment, Segment] | None:
    """At the nearest gap between words. None if that is an end of the line, or if it cannot be known."""
    if segment.start is None or segment.end is None or not segment.start < time < segment.end:
        return None
    if not segment.text and not segment.words:
        return changed(segment, end=round(time, 3)), added(segment, start=round(time, 3))
    for word, offset in zip(segment.words, _offsets(segment), strict=True):
        if word.start is not None and (word.start + (word.end or word.start)) / 2 >= time:
            return _cut(segment, offset)
    return None


def cut_at_word(segment: Segment, word: int) -> tuple[Segment, Segment] | None:
    starts = [found.start() for found in re.finditer(r"\S+", segment.text)]
    return _cut(segment, starts[word]) if 0 < word < len(starts) else None


def reworded(segment: Segment, text: str) -> Segment:
    """Words that stay keep their times, and new ones share the time of those that they replace."""
    old, new = segment.words, text.split()
    words: list[Word] = []
    matcher = SequenceMatcher(None, [word.text for word in old], new, autojunk=False)
    for tag, first, last, new_first, new_last in matcher.get_opcodes() if old else ():
        if tag == "equal":
            words += old[first:last]
            continue
        if last > first:
            start, end = old[first].start, old[last - 1].end
        else:
            start = old[first - 1].end if first else segment.start
            end = old[first].start if first < len(old) else segment.end
        words += _spread(new[new_first:new_last], start, end, segment.speaker)
    return changed(segment, text=" ".join(new), words=tuple(words))


def _spread(texts: Sequence[str], start: Seconds | None, end: Seconds | None, id: str | None) -> list[Word]:
    if start is None or end is None:
        return [Word(text, speaker=id) for text in texts]
    edges = np.linspace(start, max(start, end), len(texts) + 1).round(3).tolist()
    return [Word(text, edges[at], edges[at + 1], id) for at, text in enumerate(texts)]


def _offsets(segment: Segment) -> list[int]:
    """Where each word starts in the text, with any quote before it. One spelt otherwise takes no room."""
    offsets, at = [], 0
    for word in segment.words:
        found = segment.text.find(word.text, at, at + len(word.text) + 40)
        offsets.append(at if found < 0 else max(segment.text.rfind(" ", at, found) + 1, at))
        at = at if found < 0 else found + len(word.text)
    return offsets


def _cut(segment: Segment, offset: int) -> tuple[Segment, Segment] | None:
    head, tail = segment.text[:offset].strip(), segment.text[offset:].strip()
    if not head or not tail:
        return None
    count = sum(each < offset for each in _offsets(segment))
    first, second = segment.words[:count], segment.words[count:]
    end = start = None
    if segment.start is not None and segment.end is not None:
        by_length = round(segment.start + (segment.end - segment.start) * offset / len(segment.text), 3)
        start = second[0].start if second and second[0].start is not None else by_length
        start = min(max(start, segment.start), segment.end)
        end = min(max(first[-1].end, segment.start), start) if first and first[-1].end is not None else start
    return changed(segment, end=end, text=head, words=first), added(
        segment, start=start, text=tail, words=second
    )
