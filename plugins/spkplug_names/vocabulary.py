"""The words of a language, learned from transcripts: what is not a name, and what only may be."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

from spkplug import NamedConversation
from spkplug_names.lists import TITLES, name_lists
from spkplug_names.matching import name_parts
from spkplug_names.text import BLANK, MARKS, SENTENCE_ENDS, Turn, fold, turns_of

MIN_RECORDINGS = 3
# A capitalised word that this many genres share is a place or a thing, not one show's regular.
MIN_GENRES = 3
COMMON_WORDS = 300
# With an English vocabulary, this ratio is above 10 for English and below 1 for other languages.
MIN_COMMON_TO_UNSEEN = 1.5
MAX_REMEMBERED_WORDS = 200_000


class Use(IntEnum):
    """How a word is written in the middle of a sentence."""

    COMMON = 0
    LOWER = 1
    EITHER = 2
    PROPER = 3
    UNSEEN = 4


class Word(NamedTuple):
    """A token. `key` is folded, without any 's. `symbol` stands for it in patterns, and is never a name."""

    key: str
    symbol: str
    use: Use
    capital: bool
    given: bool
    family: bool
    title: bool
    possessive: bool
    mark: bool


class Vocabulary(dict[str, Word]):
    """Looks up any token, and remembers the answer. One that `glosses` serves other languages too."""

    def __init__(self, words: Mapping[str, Sequence[str]], glosses: bool = False) -> None:
        self.glosses = glosses
        self._uses: dict[str, Use] = {}
        for use, listed in words.items():
            self._uses.update(dict.fromkeys(listed, Use[use]))

    def __missing__(self, token: str) -> Word:
        if len(self) > MAX_REMEMBERED_WORDS:
            self.clear()
        self[token] = word = self._described(token)
        return word

    def _described(self, token: str) -> Word:
        if token in MARKS or token.isdigit():
            symbol = "[number]" if token.isdigit() else {"…": "...", "—": "-", "–": "-", "--": "-"}.get(token)
            return Word(token, symbol or token, Use.COMMON, False, False, False, False, False, True)
        if token == BLANK:
            return Word(token, "[word]", Use.COMMON, False, False, False, False, False, False)
        stem = stem_of(token)
        possessive = without_possessive(token) != token
        key, lists = fold(stem), name_lists()
        forms = {key, fold(stem.partition("-")[0])}
        use = self._uses.get(key, Use.UNSEEN)
        if use is Use.UNSEEN and "-" in stem:
            use = max(self._uses.get(fold(part), Use.UNSEEN) for part in stem.split("-"))
        symbol = key if use <= Use.EITHER else "[proper]" if use is Use.PROPER else "[rare]"
        return Word(
            key,
            symbol + "s" * possessive,
            use,
            token[0].isupper() or ("-" in token and token[:2] in ("al", "el") and not token.islower()),
            not lists.given.isdisjoint(forms),
            not lists.family.isdisjoint(forms),
            key in TITLES,
            possessive,
            False,
        )


def stem_of(token: str) -> str:
    """Without any 's, or a stammer such as that in "Ad-Ada"."""
    stem = without_possessive(token)
    if "-" not in stem:
        return stem
    *false_starts, last = stem.split("-")
    return last if all(last.lower().startswith(start.lower()) for start in false_starts) else stem


def without_possessive(token: str) -> str:
    return token[:-2] if token.endswith(("'s", "’s", "'S", "’S")) else token


def is_known_language(turns: Sequence[Turn], words: Sequence[Sequence[Word]]) -> bool:
    """Whether the training language's commonest words outnumber the unseen words that are not names."""
    common = unseen = 0
    for turn, line in zip(turns, words, strict=True):
        common += sum(word.use is Use.COMMON and not word.mark for word in line)
        cased = not turn.is_one_case
        unseen += sum(
            not (word.capital if cased else word.given or word.family or (at and line[at - 1].given))
            for at, word in enumerate(line)
            if word.use is Use.UNSEEN
        )
    return common >= MIN_COMMON_TO_UNSEEN * unseen


def _genre_of(example: NamedConversation) -> str:
    """The folder that a recording came from."""
    return example.conversation.recording.rpartition("/")[0]


def learn_words(examples: Sequence[NamedConversation]) -> dict[str, Any]:
    """The words that several recordings share, by `Use`. People's names are left out."""
    lower: Counter[str] = Counter()
    capital: Counter[str] = Counter()
    recordings: Counter[str] = Counter()
    genres: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        keys = _count_cases(turns_of(example.conversation.segments), lower, capital)
        recordings.update(keys)
        genres[_genre_of(example)] |= keys
    spread = Counter(key for keys in genres.values() for key in keys)
    people = {part for example in examples for name in example.names.values() for part in name_parts(name)}
    common = {key for key, _ in lower.most_common(COMMON_WORDS)}
    words: dict[str, list[str]] = {use.name: [] for use in Use if use is not Use.UNSEEN}
    for key in sorted(
        key for key, count in recordings.items() if count >= min(MIN_RECORDINGS, len(examples))
    ):
        is_name = key in people or key in name_lists().given
        inner = lower[key] + capital[key]
        share = lower[key] / inner if inner else float(not is_name)
        if share >= 0.85:
            if not is_name or capital[key] or lower[key] > len(examples) // 100:
                words[(Use.COMMON if key in common else Use.LOWER).name].append(key)
        elif share >= 0.15 or key in TITLES:
            words[Use.EITHER.name].append(key)
        elif not is_name and spread[key] >= min(MIN_GENRES, len(genres)):
            words[Use.PROPER.name].append(key)
    return words


def _count_cases(turns: Sequence[Turn], lower: Counter[str], capital: Counter[str]) -> set[str]:
    """Adds how each word is written inside sentences, and gives all the words."""
    tokens = {token for turn in turns for token in turn.tokens if token not in MARKS and not token.isdigit()}
    keys = {fold(without_possessive(token)) for token in tokens}
    inside = Counter(
        token for turn in turns for before, token in pairwise(turn.tokens) if before not in SENTENCE_ENDS
    )
    for token, count in inside.items():
        if token in tokens:
            key = fold(without_possessive(token))
            is_capital = token[0].isupper() and token.partition("'")[0].partition("’")[0] != "I"
            if not token.isupper() or len(token) == 1:
                (capital if is_capital else lower)[key] += count
            # "that's" is a word in its own right where a recogniser writes "thats".
            if token[0].islower() and (whole := fold(token)) != key:
                lower[whole] += count
                keys.add(whole)
    return keys
