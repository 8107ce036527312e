"""Put corrected words into the cue that they came from, which keeps its styling, labels and line breaks."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from spkplug import Segment
from spkplug_formats.cues import Cue
from spkplug_formats.editing import Edit, Part, locate, spliced, unlabelled
from spkplug_formats.markup import Piece, parse, plain, text_of
from spkplug_formats.values import one_line


def with_words_of(cue: Cue, segments: Sequence[Segment]) -> tuple[list[Piece], list[Part]]:
    """The cue as it reads with its segments' present text, and where each of them lies in it."""
    pieces = parse(cue.markup, cue.dialect)
    if (parts := locate(pieces, cue.labels, segments)) is not None:
        return pieces, parts
    texts = [one_line(segment.text) for segment in segments]
    edits = list(_edits(text_of(pieces), cue, texts))
    labels = []
    for start, end, name in cue.labels:
        growth = sum(len(edit.new.text) - (edit.end - edit.start) for edit in edits if edit.end <= start)
        labels.append((start + growth, end + growth, name))
    pieces = spliced(pieces, edits, cue.dialect)
    if any(texts) and (parts := locate(pieces, labels, segments)) is not None:
        return pieces, parts
    pieces = [plain("\n".join(texts), cue.dialect)]  # One side has no words, so no styling has a place.
    return pieces, locate(pieces, (), segments) or []


def _edits(text: str, cue: Cue, texts: Sequence[str]) -> Iterator[Edit]:
    opens, reached = True, 0
    for words, new in _shares(text, cue, texts):
        for word, becomes in zip(words, _replacements([each[0] for each in words], new.split()), strict=True):
            start, end = word.span()
            opens = opens or not text[reached:start].isspace() or "\n" in text[reached:start]
            if not becomes:  # It takes one of its spaces along.
                start, end = (start, end + text.startswith(" ", end)) if opens else (reached, end)
            if becomes != word[0]:
                yield Edit(start, end, plain(becomes, cue.dialect))
            opens, reached = opens and not becomes, word.end()


def _shares(text: str, cue: Cue, texts: Sequence[str]) -> list[tuple[list[re.Match[str]], str]]:
    """The cue's words and their new text, for each segment if the labels or the lines tell them apart."""
    words = list(re.finditer(r"\S+", unlabelled(text, cue.labels)))
    for cuts in (sorted(label[0] for label in cue.labels), [each.end() for each in re.finditer("\n", text)]):
        shares = defaultdict(list)
        for word in words:
            shares[bisect_right(cuts, word.start())].append(word)
        if len(shares) == len(texts):
            return list(zip(shares.values(), texts, strict=True))
    return [(words, " ".join(texts))] if words else []


def _replacements(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """What each old word becomes. A new phrase is spread over the old one, so the lines stay even."""
    becomes: list[list[str]] = [[] for _ in old]
    for _, first, last, since, until in SequenceMatcher(None, old, new, False).get_opcodes():
        for step, word in enumerate(new[since:until]):
            place = first + step * (last - first) // (until - since) if last > first else max(first - 1, 0)
            becomes[place].append(word)
    return [" ".join(each) for each in becomes]
