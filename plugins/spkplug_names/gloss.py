"""Read another language as English: cues become their English glosses, and all else but names a blank.

The networks thus learn from English and serve every language, and a new cue needs no training.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import attrs

from spkplug_names.language import Language, cue_key
from spkplug_names.lists import HONORIFICS, PARTICLES, name_lists
from spkplug_names.text import BLANK, MARKS, SENTENCE_ENDS, Turn, fold

_ELISION = re.compile(r"([a-z]{1,2}['’])([A-ZÀ-Ý].+)")
# After these glosses, a word that no list has may be a name.
_NAMING = {("name", "is"), ("call", "me")}
_GREETINGS = {"hello", "hi", "thanks", "welcome"}
_LEADS = _GREETINGS | {"im", "is", "was", "with", "have", "guest", "colleague", "you", "introduce"}
_BEFORE_CLAUSE = MARKS | _GREETINGS | {"and", "everyone", "morning", "afternoon", "evening", "yes"}
# What may follow the name in a self-introduction.
_AFTER_CLAIM = _BEFORE_CLAUSE | {"of", "from", "in", "with", "at", "for", "expert", "host", "im", "i", "your"}
_CLAIMS = (["I'm"], ["this", "is"])
# A capitalised word is a noun if a determiner precedes this share of its uses.
NOUN_SHARE = 0.3
MIN_CAPITAL_SHARE = 0.002


class _Gloss(NamedTuple):
    """English words, a word of a name or a blank, with the place of the token that they stand for."""

    words: list[str]
    place: int
    is_name: bool


def glossed(
    turns: Sequence[Turn], language: Language, expected: Sequence[str], is_expected: Callable[[str], bool]
) -> list[Turn]:
    """`expected` has the words of the user's names. `is_expected` says if a folded word sounds like one."""
    splitter = _splitter(language, expected)
    lines = [
        [(piece, at) for at, token in enumerate(turn.tokens) for piece in splitter(token)] for turn in turns
    ]
    reader = _Reader(
        language, [[piece for piece, _ in line] for line in lines], {*map(fold, expected)}, is_expected
    )
    results = []
    for turn, line in zip(turns, lines, strict=True):
        tokens = _without_idle_claims(list(reader.gloss([piece for piece, _ in line])))
        words = [word for each in tokens for word in each.words]
        origins = [line[each.place][1] for each in tokens for _ in each.words]
        results.append(attrs.evolve(turn, tokens=words, origins=origins))
    return results


def _without_idle_claims(glosses: list[_Gloss]) -> list[_Gloss]:
    """If the clause goes on after the name, nobody claims it: "Ich bin Petra Schulz sehr dankbar"."""
    if not any(each.words[-1] in SENTENCE_ENDS for each in glosses):
        return glosses
    for at, cue in enumerate(glosses):
        if cue.words in _CLAIMS:
            end = at + 1
            while end < len(glosses) and glosses[end].is_name:
                end += 1
            if at + 1 < end < len(glosses) and cue_key(glosses[end].words[0]) not in _AFTER_CLAIM:
                glosses[at] = cue._replace(words=[BLANK])
    return glosses


def _splitter(language: Language, expected: Sequence[str]) -> Callable[[str], Sequence[str]]:
    """Parts "d'Anne" into two, and cuts names and cues out of text that has no spaces."""
    if not language.unspaced:
        return lambda token: match.groups() if (match := _ELISION.match(token)) else (token,)
    cues = (word for phrases in language.glosses.values() for phrase, _ in phrases for word in phrase)
    words = sorted({*expected, *cues, *"，？！"}, key=lambda word: (-len(word), word))
    split = re.compile(f"({'|'.join(map(re.escape, words))})").split
    marks = str.maketrans("，？！", ",?!")
    return lambda token: [piece.translate(marks) for piece in split(token) if piece]


class _Reader:
    """Decides which words may be names, from how the whole recording writes them."""

    def __init__(
        self,
        language: Language,
        lines: Sequence[Sequence[str]],
        expected: set[str],
        is_expected: Callable[[str], bool],
    ) -> None:
        self.language, self.expected, self.is_expected = language, expected, is_expected
        pairs = Counter(pair for line in lines for pair in pairwise([".", *line]))
        self.keys = {token: cue_key(token) for _, token in pairs}
        self.lower, self.capital, determined = Counter[str](), Counter[str](), Counter[str]()
        for (before, token), count in pairs.items():
            if token.islower():
                self.lower[self.keys[token]] += count
            elif before not in SENTENCE_ENDS and token[0].isupper() and not token.isupper():
                self.capital[self.keys[token]] += count
                determined[self.keys[token]] += count * (self.keys.get(before) in language.determiners)
        self.cased = self.capital.total() > MIN_CAPITAL_SHARE * pairs.total()
        endings = tuple(language.noun_endings)
        self.nouns = {
            key
            for key, count in self.capital.items()
            if determined[key] >= NOUN_SHARE * count
            or (key.endswith(endings) and fold(key) not in name_lists().family)
        }

    def gloss(self, tokens: Sequence[str]) -> Iterator[_Gloss]:
        keys, at = [self.keys[token] for token in tokens], 0
        said, in_name = [".", "."], False
        cased = self.cased and (
            len(tokens) < 4 or not ("".join(tokens).islower() or "".join(tokens).isupper())
        )
        while at < len(tokens):
            token, size = tokens[at], 1
            phrase, english = self._cue_at(keys, at, said[-1] in _BEFORE_CLAUSE)
            if token in MARKS or token.isdigit():
                english, in_name = [token], False
            elif in_name and self._is_particle(tokens, at):
                english = [token.lower()]
            elif (
                len(phrase) < 2
                and keys[at] in self.language.articles
                and self._begins_name(tokens, at + 1, said, cased)
            ):
                english, in_name = [], False
            elif phrase and not (len(phrase) == 1 and token.istitle() and fold(token) in self.expected):
                size, in_name = len(phrase), False
            elif (
                in_name := self._is_surname(token, said, cased)
                if in_name
                else self._begins_name(tokens, at, said, cased)
            ):
                english = [token if cased and token[0].isupper() else token.title()]
            else:
                english = [BLANK]
            if english:
                yield _Gloss(english, at, in_name)
            said += map(cue_key, english)
            at += size

    def _cue_at(self, keys: Sequence[str], at: int, opens: bool) -> tuple[tuple[str, ...], list[str]]:
        for phrase, english in self.language.glosses.get(keys[at], ()):
            if tuple(keys[at : at + len(phrase)]) == phrase and (
                opens or phrase not in self.language.openers
            ):
                return phrase, english
        return (), []

    def _is_particle(self, tokens: Sequence[str], at: int) -> bool:
        """Tells "João da Silva" from "Ana de Radio Nacional", and from "Ana y Luis"."""
        following = [token for token in tokens[at : at + 3] if token not in PARTICLES][:1]
        if tokens[at] not in PARTICLES or tokens[at] == "y" or not following or not following[0].istitle():
            return False
        surname = fold(following[0])
        return surname in self.expected or (
            surname in name_lists().family and not self._is_ordinary(following[0])
        )

    def _is_ordinary(self, token: str) -> bool:
        key = self.keys[token]
        usually_lower = self.cased and self.lower[key] > self.capital[key]
        return key in self.language.familiar or key in self.nouns or usually_lower

    def _is_surname(self, token: str, said: Sequence[str], cased: bool) -> bool:
        word, lists = fold(token), name_lists()
        if word in self.expected:
            return True
        if not cased:
            return not self._is_ordinary(token) and (word in lists.family or self.is_expected(word))
        if not self.language.determiners:
            return token[0].isupper()
        # A noun may follow a first name ("hat Andi Zeit"), but seldom where someone is introduced.
        introduced = said[-2] in _LEADS | HONORIFICS | SENTENCE_ENDS
        is_noun = self.keys[token] in self.nouns or self.keys[token] in self.language.common
        return (
            token[0].isupper()
            and not is_noun
            and (introduced or word in lists.family or word in lists.given or self.is_expected(word))
        )

    def _begins_name(self, tokens: Sequence[str], at: int, said: Sequence[str], cased: bool) -> bool:
        if at == len(tokens) or tokens[at] in MARKS:
            return False
        token, after = tokens[at], tokens[at + 1] if at + 1 < len(tokens) else "."
        capital, ordinary = token[0].isupper(), self._is_ordinary(token)
        if (cased and not capital and ordinary) or token.isdigit():
            return False
        word = fold(token)
        if word in self.expected and (not ordinary or (cased and said[-1] not in SENTENCE_ENDS)):
            return True
        if cased and not capital:
            return False
        if said[-1] in HONORIFICS or tuple(said[-2:]) in _NAMING:
            return cased or not ordinary
        if ordinary:
            return False
        if word in name_lists().given or self.is_expected(word):
            return True
        if not cased:
            return False
        surnamed = after[0].isupper() and not self._is_ordinary(after)
        if self.language.determiners:
            # Two capitalised words are usually two nouns, or a noun and a first name.
            led = said[-1] in _LEADS and fold(after) not in name_lists().given
            return (surnamed and led) or (said[-1] in _GREETINGS and after in MARKS)
        return said[-1] not in SENTENCE_ENDS or self.capital[self.keys[token]] > 0 or surnamed
