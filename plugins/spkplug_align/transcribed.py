"""Make a transcript from recognised words and a diarization: a segment for each sentence of one speaker."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise

import attrs
import numpy as np

from spkplug import Result, Seconds, Segment, Word
from spkplug.spans import covered
from spkplug_align.dialogue import UNSPACED, ends_sentence
from spkplug_align.turns import Turns
from spkplug_align.words import split_by_speaker

# Where the punctuation is missing, a sentence ends at such a pause, or before it grows this long.
LONG_PAUSE: Seconds = 2.0
LONGEST_SENTENCE: Seconds = 30.0
# A shorter turn without words is more likely a slip of the diarizer than a reply.
SHORTEST_REPLY: Seconds = 0.2
_ABBREVIATION = re.compile(r"(?:[A-HJ-Z]|(?:\w\.)+\w|Mrs?|Ms|Dra?|Prof|St|Sra?|Mme|Gen|Sen|Rep|Gov|Lt|vs)\.")


def sentences(words: Sequence[Word], diarization: Result) -> Result:
    """`diarization` with the timed `words`, which are in order, in place of its turns.

    A turn that gets no word, such as a short reply under another voice, stays as a segment without text.
    """
    turns = Turns(diarization)
    segments: list[Segment] = []
    for sentence in _sentences([word for word in words if word.start is not None and word.end is not None]):
        start, end = _span(sentence)
        whole = Segment(start, end, None, text_of(sentence), words=tuple(sentence))
        parts = split_by_speaker(whole, turns.around(start, end).favouring_short())
        segments += parts or [_given_to(turns.nearest_speaker(start), whole)]
    segments += _wordless_turns(diarization, segments)
    return attrs.evolve(diarization, segments=tuple(sorted(segments, key=lambda each: each.start or 0)))


def text_of(words: Iterable[Word]) -> str:
    """The words with spaces between them, except in scripts that are written without."""
    text = " ".join(word.text for word in words)
    return text if text.isascii() else re.sub(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])", "", text)


def _span(words: Sequence[Word]) -> tuple[Seconds, Seconds]:
    return words[0].start or 0.0, max(word.end or 0.0 for word in words)


def _sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    pauses = [(after.start or 0) - (before.end or 0) for before, after in pairwise(words)]
    for at, (before, after) in enumerate(pairwise(words), 1):
        ended = ends_sentence(before.text) and not _ABBREVIATION.fullmatch(before.text)
        if (ended and not after.text[:1].islower()) or pauses[at - 1] >= LONG_PAUSE:
            cut = at
        elif (after.end or 0) - (words[first].start or 0) > LONGEST_SENTENCE:
            cut = 1 + max(range((first + at) // 2, at), key=pauses.__getitem__)
        else:
            continue
        yield words[first:cut]
        first = cut
    if words:
        yield words[first:]


def _given_to(speaker: str | None, segment: Segment) -> Segment:
    words = tuple(attrs.evolve(word, speaker=speaker) for word in segment.words)
    return attrs.evolve(segment, speaker=speaker, confidence=0.0, words=words)


def _wordless_turns(diarization: Result, said: Sequence[Segment]) -> Iterator[Segment]:
    theirs, turns = defaultdict(list), defaultdict(list)
    for segment in said:
        theirs[segment.speaker].append((segment.start, segment.end))
    for turn in diarization.segments:
        if turn.start is not None and turn.end is not None and turn.end - turn.start >= SHORTEST_REPLY:
            turns[turn.speaker].append(turn)
    for speaker, own in turns.items():
        spans = np.array([(turn.start, turn.end) for turn in own])
        yield from compress(own, covered(spans, np.array(theirs[speaker])) == 0)
