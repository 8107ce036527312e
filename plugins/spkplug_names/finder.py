"""Find the spans that may be people's names. It errs towards finding: the resolver weighs each one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import attrs

from spkplug_names.lists import FEMALE_TITLES, MALE_TITLES
from spkplug_names.spans import ALWAYS_CAPITAL, CasedReader, CaselessReader, SpanReader
from spkplug_names.text import SENTENCE_ENDS, Turn
from spkplug_names.vocabulary import Use, Word

# Cased English has a capital inside a sentence every 10 to 30 words.
MIN_CAPITAL_SHARE = 0.002


@attrs.frozen
class Mention:
    """A name said in tokens `start` to `end` of a turn. `parts` are its folded words, without initials.

    Where it matches a name that the user wrote, `parts` and `spelling` follow that name, `heard` has the
    transcript's spelling, and `member` is the person in the cast, if it is a cast's name.
    """

    turn: int
    start: int
    end: int
    parts: tuple[str, ...]
    spelling: str
    title: str | None
    cased: bool
    heard: str | None = None
    member: str | None = None

    @property
    def female_title(self) -> bool | None:
        return True if self.title in FEMALE_TITLES else False if self.title in MALE_TITLES else None


def find_mentions(
    turns: Sequence[Turn], words: Sequence[Sequence[Word]], expected: Iterable[str] = ()
) -> list[Mention]:
    """In order of speech. `expected` has folded words that are known to be names, such as a cast's."""
    trusted, cased = set(expected), _has_capitals(words)
    readers = [
        (CasedReader if turn.origins is not None or (cased and not _is_caseless(turn)) else CaselessReader)(
            turn.tokens, line, trusted
        )
        for turn, line in zip(turns, words, strict=True)
    ]
    found = [_mentions(number, reader) for number, reader in enumerate(readers)]
    # "Bush" alone is a name only once "Kate Bush" has been said, so turns with such a word are read again.
    learned = set()
    for mention in (mention for line in found for mention in line if len(mention.parts) > 1):
        first, last = words[mention.turn][mention.start], words[mention.turn][mention.end - 1]
        if first.given or first.use is Use.UNSEEN:
            learned |= {word.key for word in (first, last) if Use.COMMON < word.use < Use.UNSEEN}
    trusted |= learned
    for number, reader in enumerate(readers):
        if not learned.isdisjoint([word.key for word in reader.words]):
            found[number] = _mentions(number, reader)
    counts = Counter(part for line in found for mention in line for part in mention.parts)
    found = [_outside_works(turn, line, own) for turn, line, own in zip(turns, words, found, strict=True)]
    return [
        mention
        for reader, line in zip(readers, found, strict=True)
        for mention in line
        if mention.end > mention.start + 1
        or counts[mention.parts[0]] > 1
        or not reader.is_stray(mention.start)
    ]


def _mentions(turn: int, reader: SpanReader) -> list[Mention]:
    return [
        Mention(
            turn,
            start,
            end,
            tuple(word.key for word in reader.words[start:end] if len(word.key) > 1),
            reader.spelling(start, end),
            reader.words[start - 1].key if reader.words[start - 1].title else None,
            isinstance(reader, CasedReader),
        )
        for start, end in reader.spans()
    ]


def _outside_works(turn: Turn, words: Sequence[Word], mentions: list[Mention]) -> list[Mention]:
    """In a title every word has a capital, so only a listed first name and surname count there."""
    works = turn.works if mentions and not turn.is_one_case else ()
    return [
        each
        for each in mentions
        if each.start not in works
        or (len(each.parts) == 2 and words[each.start].given and words[each.end - 1].family)
    ]


def _has_capitals(words: Sequence[Sequence[Word]]) -> bool:
    """Whether any are inside sentences: some recognisers capitalise only a sentence's first word."""
    inside = sum(
        before.key not in SENTENCE_ENDS and word.key not in ALWAYS_CAPITAL
        for line in words
        for before, word in pairwise(line)
        if word.capital
    )
    return inside > MIN_CAPITAL_SHARE * sum(map(len, words))


def _is_caseless(turn: Turn) -> bool:
    return len(turn.tokens) > 3 and turn.is_one_case
