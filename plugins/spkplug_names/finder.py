"""Find the spans that may be people's names. It errs towards finding: the resolver weighs each one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import attrs

from spkplug_names.lists import FEMALE_TITLES, HONORIFICS, MALE_TITLES, PARTICLES, SUFFIXES, words_of
from spkplug_names.text import SENTENCE_ENDS, Turn
from spkplug_names.vocabulary import Use, Word, stem_of

MAX_WORDS = 4
# Cased English has a capital inside a sentence every 10 to 30 words.
MIN_CAPITAL_SHARE = 0.002
_PRONOUNS = words_of("i im ive id ill ok okay")
_NAMING = {("name", "is"), ("my", "name"), ("my", "names"), ("call", "me")}


@attrs.frozen
class Mention:
    """A name said in tokens `start` to `end` of a turn. `parts` are its folded words, without initials."""

    turn: int
    start: int
    end: int
    parts: tuple[str, ...]
    spelling: str
    title: str | None
    cased: bool

    @property
    def female_title(self) -> bool | None:
        return True if self.title in FEMALE_TITLES else False if self.title in MALE_TITLES else None


def find_mentions(
    turns: Sequence[Turn], words: Sequence[Sequence[Word]], expected: Iterable[str] = ()
) -> list[Mention]:
    """In order of speech. `expected` has folded words that are known to be names, such as a cast's."""
    inside = sum(
        word.capital and not before.mark and word.key not in _PRONOUNS
        for line in words
        for before, word in zip(line, line[1:], strict=False)
    )
    cased = inside > MIN_CAPITAL_SHARE * sum(map(len, words))
    trusted = set(expected)
    readers = [
        _Reader(number, turn.tokens, line, cased, trusted)
        for number, (turn, line) in enumerate(zip(turns, words, strict=True))
    ]
    # "Bush" alone is a name only once "Kate Bush" has been said, so turns with such a word are read again.
    found = [list(reader.mentions()) for reader in readers]
    doubtful = set()
    for mention in (mention for line in found for mention in line if len(mention.parts) > 1):
        first, last = words[mention.turn][mention.start], words[mention.turn][mention.end - 1]
        if first.given or first.use is Use.UNSEEN:
            doubtful |= {word.key for word in (first, last) if Use.COMMON < word.use < Use.UNSEEN}
    trusted |= doubtful
    for number, reader in enumerate(readers):
        if any(word.key in doubtful for word in reader.words):
            found[number] = list(reader.mentions())
    mentions = [mention for line in found for mention in line]
    counts = Counter(part for mention in mentions for part in mention.parts)
    return [
        mention
        for mention in mentions
        if counts[mention.parts[0]] > 1 or not readers[mention.turn].is_stray(mention)
    ]


class _Reader:
    """Reads one turn. Where letter case says nothing, the vocabulary stands in for it."""

    def __init__(
        self, turn: int, tokens: list[str], words: Sequence[Word], cased: bool, trusted: set[str]
    ) -> None:
        self.turn, self.tokens, self.words, self.trusted = turn, tokens, words, trusted
        text = "".join(tokens)
        self.cased = cased and not (len(tokens) > 3 and (text.isupper() or text.islower()))

    def mentions(self) -> Iterator[Mention]:
        if self.cased:
            starts = [at for at, word in enumerate(self.words) if word.capital]
        else:
            starts = [at for at, word in enumerate(self.words) if word.use is not Use.COMMON or word.given]
        end = 0
        for start in starts:
            if start >= end and self._opens(start):
                end = self._end(start)
                if mention := self._mention(start, end):
                    yield mention

    def is_stray(self, mention: Mention) -> bool:
        """A lone rare word, with nothing to say that it is a name."""
        at = mention.start
        if mention.end > at + 1 or mention.title or self.words[at].given or self._is_announced(at):
            return False
        if mention.parts[0] in self.trusted:
            return False
        if not self.cased:
            return at == 0 or self.words[at - 1].key not in ("im", "hi", "hey", "thanks", "you", "welcome")
        return self._begins_sentence(at) and (after := self._word(at + 1)) is not None and not after.mark

    def _word(self, at: int) -> Word | None:
        return self.words[at] if 0 <= at < len(self.words) else None

    def _begins_sentence(self, at: int) -> bool:
        return at == 0 or self.tokens[at - 1] in SENTENCE_ENDS

    def _is_announced(self, at: int) -> bool:
        before = tuple(word.key for word in self.words[max(0, at - 2) : at])
        return before in _NAMING or (at > 0 and before[-1] in HONORIFICS)

    def _is_initial(self, at: int) -> bool:
        token = self.tokens[at]
        return self.cased and len(token) <= 2 and token.isupper() and self.words[at].key not in _PRONOUNS

    def _opens(self, at: int) -> bool:
        word, after = self.words[at], self._word(at + 1)
        if word.key in _PRONOUNS or word.key in SUFFIXES or word.key in HONORIFICS:
            return False
        followed = after is not None and not word.possessive and self._continues(at + 1)
        distinctly = followed and after is not None and after.use >= Use.PROPER
        if self._is_initial(at):
            return followed and (distinctly or self._is_initial(at + 1))
        if self.cased and len(word.key) > 2 and stem_of(self.tokens[at]).isupper():
            return word.key in self.trusted and word.use is Use.UNSEEN
        if word.title:
            return False
        if self._is_announced(at) and (self.cased or word.use >= Use.EITHER or word.family or word.given):
            return self.cased or word.use is not Use.COMMON or distinctly
        if word.use is Use.UNSEEN:
            # In "Politico Jake Sherman", the name starts at the word that is listed as a first name.
            more = followed and self._word(at + 2) is not None and self._continues(at + 2)
            return word.given or not (more and after is not None and after.given)
        before = self._word(at - 1)
        if before is not None and before.title and word.use >= Use.EITHER and word.family:
            return True
        if not (word.given or word.key in self.trusted):
            return self.cased and self._is_word_used_as_name(at)
        if word.use >= Use.EITHER:
            return self.cased or followed or word.key in self.trusted or word.use is Use.EITHER
        if not self.cased:
            listed = after is not None and (after.family or word.use is Use.LOWER)
            return distinctly and listed and after is not None and after.use is Use.UNSEEN and not after.given
        if self._begins_sentence(at):
            addressed = (
                word.use is Use.LOWER and word.key in self.trusted and after is not None and after.mark
            )
            return addressed or (
                distinctly and after is not None and (word.use is Use.LOWER or not after.given)
            )
        return word.use is Use.LOWER or distinctly or (word.key in self.trusted and not followed)

    def _is_word_used_as_name(self, at: int) -> bool:
        """An unlisted name that is also a word or a place: "with Sunny Hostin", "Thanks, River."."""
        word, before, after = self.words[at], self._word(at - 1), self._word(at + 1)
        if word.use is Use.COMMON or word.possessive or (before and before.capital and not before.title):
            return False
        if after is None or after.mark:
            greeted = before is not None and before.key == ","
            return greeted or (word.use is Use.PROPER and self._begins_sentence(at))
        if word.use is Use.LOWER and self._begins_sentence(at):
            return False
        third = self._word(at + 2) is not None and self._continues(at + 2)
        return self._continues(at + 1) and after.use is Use.UNSEEN and not (after.given or third)

    def _continues(self, at: int) -> bool:
        word = self.words[at]
        if word.mark or word.key in _PRONOUNS or word.key in SUFFIXES or (word.title and not word.family):
            return False
        if self.cased:
            shouted = len(word.key) > 2 and stem_of(self.tokens[at]).isupper()
            return word.capital and not shouted
        return word.use is Use.UNSEEN or (
            word.use is not Use.COMMON
            and (word.key in self.trusted or (word.family and word.use >= Use.EITHER))
        )

    def _end(self, start: int) -> int:
        end, count = start + 1, int(not self._is_initial(start))
        while end < len(self.words) and count < MAX_WORDS and not self.words[end - 1].possessive:
            at = end
            while at < min(end + 2, len(self.words) - 1) and self.words[at].key in PARTICLES:
                at += 1
            if at > end and not (self._continues(at) and (self.cased or self.words[end].use >= Use.EITHER)):
                at = end
            if not (self._continues(at) and self._fits(start, at, count)):
                break
            end, count = at + 1, count + (not self._is_initial(at))
        while end > start + 1 and self._is_initial(end - 1):
            end -= 1
        return end

    def _fits(self, start: int, at: int, count: int) -> bool:
        """Whether a word that could be in a name belongs to the one begun, which has `count` words."""
        first, before, word = self.words[start], self.words[at - 1], self.words[at]
        if word.key == before.key:
            return False
        if self.cased:
            plausible = word.use is Use.UNSEEN or (first.given and word.family and word.use is not Use.COMMON)
            return count < 2 or plausible or self._is_initial(at) or self._is_initial(at - 1)
        if count > 1:
            return count == 2 and before.given and word.use is Use.UNSEEN and not word.given
        surname_alone = start > 0 and self.words[start - 1].title and not first.given
        return not (surname_alone and word.given)

    def _mention(self, start: int, end: int) -> Mention | None:
        first, last = self.words[start], self.words[end - 1]
        parts = tuple(word.key for word in self.words[start:end] if len(word.key) > 1)
        title = self.words[start - 1].key if start and self.words[start - 1].title else None
        a_thing = last.use <= Use.LOWER and not (first.given or last.family or title)
        if not parts or (end - start == 1 and self._is_initial(start)):
            return None
        if end - start > 1 and a_thing and not self._is_announced(start):
            return None
        tokens = [stem_of(token) for token in self.tokens[start:end]]
        spelling = " ".join(tokens) if self.cased else _recased(tokens)
        return Mention(self.turn, start, end, parts, spelling, title, self.cased)


def _recased(tokens: Sequence[str]) -> str:
    def recased(place: int, token: str) -> str:
        if not (token.islower() or token.isupper()):
            return token
        if 0 < place < len(tokens) - 1 and token.lower() in PARTICLES:
            return token.lower()
        return "Mc" + token[2:].title() if token.lower().startswith("mc") else token.title()

    return " ".join(recased(place, token) for place, token in enumerate(tokens))
