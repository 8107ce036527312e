"""Where names begin and end in one turn: by capitals, or by vocabulary where letter case says nothing."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from spkplug_names.lists import HONORIFICS, PARTICLES, SUFFIXES, THINGS, words_of
from spkplug_names.text import SENTENCE_ENDS
from spkplug_names.vocabulary import Use, Word, stem_of

MAX_WORDS = 4
# Capitalised wherever they stand.
ALWAYS_CAPITAL = words_of("i im ive id ill ok okay")
_INTERJECTIONS = words_of("hey hi hello mm hm hmm mmm mmhmm mhm uh um uhhuh")
_NEVER_NAMES = ALWAYS_CAPITAL | SUFFIXES | THINGS | _INTERJECTIONS
_NAMING = {("name", "is"), ("my", "name"), ("my", "names"), ("call", "me")}
_LEADS = HONORIFICS | {last for _, last in _NAMING}
_GREETINGS = words_of("im hi hey thanks you welcome")
_EDGE = Word("", "", Use.COMMON, False, False, False, False, False, mark=True)


class SpanReader(ABC):
    """`trusted` has folded words that are known to be names in this recording."""

    def __init__(self, tokens: Sequence[str], words: Sequence[Word], trusted: set[str]) -> None:
        # The padding also serves as the word before the first.
        self.tokens, self.words, self.trusted = [*tokens, "", "", "."], [*words, _EDGE, _EDGE, _EDGE], trusted

    def spans(self) -> Iterator[tuple[int, int]]:
        end = 0
        for start in self._candidates():
            word = self.words[start]
            if start >= end and word.key not in _NEVER_NAMES and not word.title and self._opens(start):
                end = self._end(start)
                if self._is_name(start, end):
                    yield start, end

    @abstractmethod
    def spelling(self, start: int, end: int) -> str:
        """The name as it is to be written."""

    def is_stray(self, at: int) -> bool:
        """Whether a lone rare word has nothing to say that it is a name."""
        word = self.words[at]
        return not (
            word.given or word.key in self.trusted or self.words[at - 1].title or self._is_announced(at)
        )

    @abstractmethod
    def _candidates(self) -> list[int]:
        """A quick first sieve of the places where a name may begin."""

    @abstractmethod
    def _opens(self, at: int) -> bool:
        """Whether a name begins here."""

    @abstractmethod
    def _looks_like_name(self, at: int) -> bool:
        """Whether this could be a later word of a name."""

    @abstractmethod
    def _fits(self, start: int, at: int, count: int) -> bool:
        """Whether such a word belongs to the name begun, which has `count` words."""

    def _is_initial(self, at: int) -> bool:
        return False

    def _is_particle(self, at: int) -> bool:
        return self.words[at].key in PARTICLES

    def _continues(self, at: int) -> bool:
        word = self.words[at]
        barred = word.mark or word.key in _NEVER_NAMES or (word.title and not word.family)
        return not (barred or self.words[at - 1].possessive) and self._looks_like_name(at)

    def _is_announced(self, at: int) -> bool:
        before = self.words[at - 1].key
        return before in HONORIFICS or (self.words[at - 2].key, before) in _NAMING

    def _follows_title(self, at: int) -> bool:
        return self.words[at - 1].title and self.words[at].use >= Use.EITHER and self.words[at].family

    def _end(self, start: int) -> int:
        end, count = start + 1, int(not self._is_initial(start))
        while count < MAX_WORDS and not self.words[end - 1].possessive:
            at = end
            if self._is_particle(end):
                beyond = end + 1 + (self.words[end + 1].key in PARTICLES)
                at = beyond if self._continues(beyond) else end
            repeated = self.words[at].key == self.words[at - 1].key
            if repeated or not (self._continues(at) and self._fits(start, at, count)):
                break
            end, count = at + 1, count + (not self._is_initial(at))
        while end > start + 1 and self._is_initial(end - 1):
            end -= 1
        return end

    def _is_name(self, start: int, end: int) -> bool:
        """Not an initial alone, nor a thing such as "Hubble Telescope"."""
        first, last = self.words[start], self.words[end - 1]
        if end == start + 1:
            if self.words[end].key in THINGS and self.words[end].capital and not first.possessive:
                return False
            return len(first.key) > 1 and not self._is_initial(start)
        vouched = first.given or last.family or self.words[start - 1].title or self._is_announced(start)
        return any(len(word.key) > 1 for word in self.words[start:end]) and (vouched or last.use > Use.LOWER)


class CasedReader(SpanReader):
    """For text that gives names their capitals."""

    def spelling(self, start: int, end: int) -> str:
        return " ".join(map(stem_of, self.tokens[start:end]))

    def is_stray(self, at: int) -> bool:
        return super().is_stray(at) and self._begins_sentence(at) and not self.words[at + 1].mark

    def _candidates(self) -> list[int]:
        return [at for at, word in enumerate(self.words) if word.capital]

    def _opens(self, at: int) -> bool:
        word = self.words[at]
        if self._is_initial(at):
            return self._continues(at + 1) and (
                self.words[at + 1].use >= Use.PROPER or self._is_initial(at + 1)
            )
        if self._is_acronym(at):
            return word.key in self.trusted and word.use is Use.UNSEEN
        if word.use is Use.UNSEEN or self._is_announced(at) or self._follows_title(at):
            return True
        if word.given or word.key in self.trusted:
            return word.use >= Use.EITHER or self._opens_as_listed_word(at)
        return word.use is not Use.COMMON and self._opens_as_unlisted_word(at)

    def _opens_as_listed_word(self, at: int) -> bool:
        """Tells "Will Young" from "Will you", and "Thanks, Hope" from "Hope so"."""
        word, after, followed = self.words[at], self.words[at + 1], self._continues(at + 1)
        distinctly, uncommon = followed and after.use >= Use.PROPER, word.use is Use.LOWER
        if self._begins_sentence(at):
            called = uncommon and word.key in self.trusted and after.mark
            return called or (distinctly and (uncommon or not after.given))
        return uncommon or distinctly or (after.family if followed else word.key in self.trusted)

    def _opens_as_unlisted_word(self, at: int) -> bool:
        """A word or place that no list has as a name: "with Sunny Hostin", "Thanks, River"."""
        before, word, after = self.words[at - 1], self.words[at], self.words[at + 1]
        if word.possessive or (before.capital and not before.title):
            return False
        if after.mark:
            return before.key == "," or (word.use is Use.PROPER and self._begins_sentence(at))
        if word.use is Use.LOWER and self._begins_sentence(at):
            return False
        return (
            self._continues(at + 1)
            and after.use is Use.UNSEEN
            and not (after.given or self._continues(at + 2))
        )

    def _looks_like_name(self, at: int) -> bool:
        return self.words[at].capital and not self._is_acronym(at)

    def _fits(self, start: int, at: int, count: int) -> bool:
        word = self.words[at]
        if self._is_initial(at):
            return True
        if self._is_initial(at - 1):
            return word.use >= Use.EITHER or word.family
        if word.title and self.words[at + 1].capital and self.words[at + 1].given:
            return False
        surname = self.words[start].given and word.family and word.use is not Use.COMMON
        # Within a sentence, an ordinary word has a capital only as part of a name.
        ordinary = word.use is Use.LOWER and not (word.title or self.words[at + 1].capital)
        return count < 2 or word.use is Use.UNSEEN or surname or (ordinary and count == 2)

    def _is_name(self, start: int, end: int) -> bool:
        compound = not self.words[start].given and stem_of(self.tokens[start]).rpartition("-")[2].islower()
        return super()._is_name(start, end) and not (compound and end == start + 1)

    def _is_initial(self, at: int) -> bool:
        token = self.tokens[at]
        return len(token) <= 2 and token.isupper() and self.words[at].key not in ALWAYS_CAPITAL

    def _is_acronym(self, at: int) -> bool:
        return len(self.words[at].key) > 2 and stem_of(self.tokens[at]).isupper()

    def _begins_sentence(self, at: int) -> bool:
        return self.tokens[at - 1] in SENTENCE_ENDS


class CaselessReader(SpanReader):
    """For text all in lower case or all in capitals."""

    def spelling(self, start: int, end: int) -> str:
        tokens = [stem_of(token) for token in self.tokens[start:end]]
        return " ".join(
            token.lower() if 0 < at < len(tokens) - 1 and token.lower() in PARTICLES else _recased(token)
            for at, token in enumerate(tokens)
        )

    def is_stray(self, at: int) -> bool:
        return super().is_stray(at) and self.words[at - 1].key not in _GREETINGS

    def _candidates(self) -> list[int]:
        return [
            at
            for at, word in enumerate(self.words)
            if word.given
            or word.use > Use.LOWER
            or (word.use is Use.LOWER and (word.key in self.trusted or self.words[at - 1].key in _LEADS))
        ]

    def _opens(self, at: int) -> bool:
        word, after, followed = self.words[at], self.words[at + 1], self._continues(at + 1)
        if self._is_announced(at) and (word.use >= Use.EITHER or word.family or word.given):
            return word.use is not Use.COMMON or (followed and after.use >= Use.PROPER)
        if word.use is Use.UNSEEN:
            # "webpack jake sherman" starts at the listed first name.
            return word.given or not (followed and after.given and self._continues(at + 2))
        if self._follows_title(at):
            return True
        if not (word.given or word.key in self.trusted):
            return False
        if word.use >= Use.EITHER:
            return followed or word.key in self.trusted or word.use is Use.EITHER
        surname = after.use is Use.UNSEEN and not after.given
        return followed and surname and (after.family or word.use is Use.LOWER)

    def _looks_like_name(self, at: int) -> bool:
        word = self.words[at]
        vouched = word.key in self.trusted or (word.family and word.use >= Use.EITHER)
        return word.use is Use.UNSEEN or (vouched and word.use is not Use.COMMON)

    def _fits(self, start: int, at: int, count: int) -> bool:
        word = self.words[at]
        if count > 1:
            return count == 2 and self.words[at - 1].given and word.use is Use.UNSEEN and not word.given
        surname_alone = self.words[start - 1].title and not self.words[start].given
        return not (surname_alone and word.given)

    def _is_particle(self, at: int) -> bool:
        return super()._is_particle(at) and self.words[at].use >= Use.EITHER


def _recased(token: str) -> str:
    if not (token.islower() or token.isupper()):
        return token
    return "Mc" + token[2:].title() if token.lower().startswith("mc") else token.title()
