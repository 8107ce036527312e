"""Whether two spellings, or two written names, are the same."""

import re
from collections.abc import Iterable
from functools import lru_cache

from spkplug_names.lists import SUFFIXES, TITLES, name_lists
from spkplug_names.text import fold

_SPELLINGS = {"ph": "f", "ck": "k", "ch": "k", "c": "k", "q": "k", "x": "ks", "z": "s", "v": "f", "y": "i"}
_SPELLING = re.compile("|".join(_SPELLINGS))


@lru_cache(1 << 16)
def sound(word: str) -> str:
    """Equal for spellings that are said alike, such as Marc and Mark, or Sara and Sarah."""
    word = _SPELLING.sub(lambda match: _SPELLINGS[match[0]], word)
    return re.sub(r"(.)\1+", r"\1", word[:1] + word[1:].replace("h", "").replace("ie", "i"))


@lru_cache(1 << 16)
def consonants(word: str) -> str:
    """Looser than `sound`: equal for what a recogniser confuses, such as Jerod and Jared."""
    word = sound(word.replace("ce", "se").replace("ci", "si"))
    return word[:1] + re.sub("[aeiou]", "", word[1:])


def same_first_name(first: str, second: str) -> bool:
    """Whether two folded words can be forms of one first name."""
    short, long = sorted((first, second), key=len)
    return (
        (len(short) > 2 and long.startswith(short))
        or second in name_lists().nicknames.get(first, ())
        or same_word(first, second)
    )


def same_word(first: str, second: str) -> bool:
    """Whether two folded words are spellings of one name. Dan and Don are both names, so they differ."""
    if first == second or sound(first) == sound(second):
        return True
    if consonants(first) != consonants(second) or len(consonants(first)) < 3:
        return False
    lists = name_lists()
    return not all(word in lists.given or word in lists.family for word in (first, second))


@lru_cache(1 << 14)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a written name, without titles, initials, suffixes or a note in brackets."""
    words = [word.strip(',"“”') for word in re.sub(r"\(.*?\)", "", name).replace("_", " ").split()]
    words = [word for word in words if len(fold(word)) > 1 and fold(word) not in SUFFIXES]
    while len(words) > 1 and fold(words[0]) in TITLES:
        words.pop(0)
    return tuple(words)


@lru_cache(1 << 14)
def name_parts(name: str) -> tuple[str, ...]:
    """Those words, folded."""
    return tuple(map(fold, name_words(name)))


def same_person(first: str, second: str) -> bool:
    """Whether two written names agree: in first name and surname, or in the one word that one of them has."""
    return parts_agree(name_parts(first), name_parts(second))


def agreeing(parts: tuple[str, ...], names: Iterable[str]) -> list[str]:
    """The written names that `parts` may stand for. A nickname counts only where nothing fits better."""
    written = {name: name_parts(name) for name in names}
    found = [name for name, other in written.items() if other == parts]
    found = found or [name for name, other in written.items() if parts_agree(parts, other)]
    if found or len(parts) > 1:
        return found
    return [name for name, other in written.items() if other and same_first_name(parts[0], other[0])]


def parts_agree(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    short, long = sorted((first, second), key=len)
    if len(short) < 2:
        return bool(short) and (same_word(short[0], long[0]) or same_word(short[0], long[-1]))
    return same_word(short[-1], long[-1]) and any(same_first_name(short[0], word) for word in long[:-1])
