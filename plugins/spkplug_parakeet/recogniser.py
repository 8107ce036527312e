"""From chunks of speech to their words: encode on every core, decode in batches, retry what was skipped."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import attrs
import numpy as np

from spkplug import SAMPLE_RATE, Floats, Seconds, Word
from spkplug_align.chunks import recognise_speech
from spkplug_media.workers import in_order
from spkplug_parakeet.decoding import decode
from spkplug_parakeet.model import Model
from spkplug_parakeet.vocabulary import Vocabulary, words_of

LONGEST_CHUNK: Seconds = 30.0
BATCH = 8
# The model sometimes skips a sentence or more, which it then recognises by itself. So speech without
# a word for this long is tried again, in shorter chunks.
SKIPPED: Seconds = 1.5
LONGEST_RETRY: Seconds = 15.0
# The mean probability of a passage's words is over 0.9 in a language that the model knows, even from a
# distant microphone, and under 0.65 in another language, or for a jingle.
UNDERSTOOD = 0.75


def is_understood(words: Sequence[Word]) -> bool:
    return sum(word.extra["probability"] for word in words) >= UNDERSTOOD * len(words)


@attrs.frozen
class Recogniser:
    """Each chunk is encoded by one thread, and batches are fixed, so the words do not depend on `threads`."""

    model: Model
    vocabulary: Vocabulary
    threads: int = 1

    def __call__(self, chunks: Iterator[Floats]) -> Iterator[list[Word]]:
        for samples, words in self._first_pass(chunks):
            yield sorted([*words, *self._skipped(samples, words)], key=lambda word: word.start or 0)

    def _first_pass(self, chunks: Iterator[Floats]) -> Iterator[tuple[Floats, list[Word]]]:
        encoded = self._encoded(chunks)
        while batch := list(islice(encoded, BATCH)):
            tokens = decode(self.model, self.vocabulary, [frames for _, frames in batch])
            yield from ((samples, words_of(own)) for (samples, _), own in zip(batch, tokens, strict=True))

    def _encoded(self, chunks: Iterator[Floats]) -> Iterator[tuple[Floats, Floats]]:
        with ThreadPoolExecutor(self.threads) as pool:
            yield from in_order(
                pool, lambda each: (each, self.model.encode(each)), chunks, 2 * self.threads - 1
            )

    def _skipped(self, samples: Floats, words: Sequence[Word]) -> Iterator[Word]:
        length = len(samples) / SAMPLE_RATE
        if not is_understood(words) or (not words and length <= LONGEST_RETRY):
            return
        edges = [0, *(time for word in words for time in (word.start, word.end)), length]
        for start, end in np.reshape(np.array(edges, float), (-1, 2)).tolist():
            if end - start >= SKIPPED:
                gap = samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]
                found = recognise_speech([gap], np.array([[0, end - start]]), self._once, LONGEST_RETRY)
                if is_understood(found):
                    yield from (
                        attrs.evolve(w, start=start + (w.start or 0), end=start + (w.end or 0)) for w in found
                    )

    def _once(self, chunks: Iterator[Floats]) -> Iterator[list[Word]]:
        return (words for _, words in self._first_pass(chunks))
