"""Whisper's tokens are pieces of words. One that begins a word has a space before it."""

from collections.abc import Sequence
from typing import TypeVar

import attrs

from spkplug import Segment
from spkplug_formats.assembly import SENTENCE_ENDS, is_unspaced

T = TypeVar("T")


def keeps_spaces(texts: Sequence[str]) -> bool:
    """Whether a list marks the start of each word with a space. Many tools strip them all."""
    return sum(text.startswith(" ") and not text.isspace() for text in texts[1:]) >= max(len(texts) / 5, 1)


def piece_runs(items: Sequence[T], texts: Sequence[str]) -> list[list[T]]:
    """The items, whose texts keep their spaces, grouped so that no word is cut."""
    runs: list[list[T]] = []
    before = ""
    for item, text in zip(items, texts, strict=True):
        if not before or (text and _parted(before, text)):
            runs.append([])
        runs[-1].append(item)
        before = text or before
    return runs


def are_pieces(texts: Sequence[str]) -> bool:
    """Whether each text is one token, as whisper.cpp's `--max-len 1` writes them."""
    return keeps_spaces(texts) and all(len(text.split()) <= 1 for text in texts)


def whole_words(segments: list[Segment], texts: Sequence[str]) -> list[Segment]:
    """The segments with their pieces of words joined. `texts` are theirs, with the spaces that they had."""
    if not are_pieces(texts):
        return segments
    return [
        attrs.evolve(run[0], end=run[-1].end, text="".join(segment.text for segment in run))
        for run in piece_runs(segments, texts)
    ]


def _parted(before: str, text: str) -> bool:
    # Whisper may leave out the space before a sentence, and Chinese and Japanese have none at all.
    new_sentence = before.endswith(SENTENCE_ENDS) and len(text) > 1 and text[0].isupper()
    unspaced = text[0].isalnum() and is_unspaced(text[0]) and is_unspaced(before[-1])
    return before[-1] == " " or text[0] == " " or new_sentence or unspaced
