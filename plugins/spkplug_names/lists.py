"""What is known of names before any training: lists from mimesis and nicknames, titles, and sounds."""

import csv
import json
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import attrs

from spkplug import UnavailableError
from spkplug_names.text import fold


def words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


FEMALE_TITLES = words_of("mrs ms miss madam madame dame lady aunt sister chairwoman congresswoman senora")
MALE_TITLES = words_of("mr mister sir lord uncle father brother congressman senor monsieur herr")
# After one of these, any capitalised word is a name.
HONORIFICS = words_of("mr mister mrs ms mx miss dr doctor prof professor")
TITLES = (FEMALE_TITLES | MALE_TITLES | HONORIFICS) | words_of(
    """admiral adviser advisor agent ambassador analyst anchor attorney author bishop capt captain ceo
    chair chairman chancellor chief coach col colonel columnist commander commentator commissioner
    contributor correspondent councillor councilman councilwoman democrat deputy detective director
    economist editor gen general gov governor honorable honourable host imam inspector judge justice
    leader lieutenant lt manager mayor member minister nurse officer pastor premier president producer
    rabbi rep reporter representative republican rev reverend secretary sen senator sergeant sgt
    sheikh sheriff speaker spokesman spokeswoman strategist superintendent treasurer writer"""
)
PARTICLES = words_of(
    "abu al bin bint da das de del della der den di do dos du el ibn la le st ten ter van von y"
)
SUFFIXES = words_of("jr sr ii iii iv phd md")

_SPELLINGS = {"ph": "f", "ck": "k", "ch": "k", "c": "k", "q": "k", "x": "ks", "z": "s", "v": "f", "y": "i"}
_SPELLING = re.compile("|".join(_SPELLINGS))


@attrs.frozen
class NameLists:
    """Lower-case names. `nicknames` holds each pair both ways round."""

    female: frozenset[str]
    male: frozenset[str]
    family: frozenset[str]
    nicknames: dict[str, set[str]]
    english_female: frozenset[str]
    english_male: frozenset[str]

    def is_given(self, word: str) -> bool:
        return word in self.female or word in self.male or word in self.nicknames

    def is_female(self, word: str) -> bool | None:
        """None for a first name that is unlisted, or borne by both. Elsewhere, use outvotes English."""
        for female, male in ((self.female, self.male), (self.english_female, self.english_male)):
            if (word in female) != (word in male):
                return word in female
        return None


@cache
def name_lists() -> NameLists:
    locales = {
        path.parent.name: json.loads(path.read_bytes())
        for path in _folder("mimesis").glob("datasets/*/person.json")
    }

    def collected(*lists: list[str] | dict[str, list[str]]) -> frozenset[str]:
        parts = (part for each in lists for part in (each.values() if isinstance(each, dict) else [each]))
        return frozenset("\n".join(map("\n".join, parts)).lower().split("\n"))

    nicknames: dict[str, set[str]] = {}
    with (_folder("nicknames") / "names.csv").open(encoding="utf-8") as table:
        next(table)
        for name, _, nickname in csv.reader(table):
            nicknames.setdefault(name, set()).add(nickname)
            nicknames.setdefault(nickname, set()).add(name)
    given = [locale["names"] for locale in locales.values() if "names" in locale]
    return NameLists(
        collected(*(names["female"] for names in given)),
        collected(*(names["male"] for names in given)),
        collected(*(locale.get("surnames", []) for locale in locales.values())),
        nicknames,
        collected(locales["en"]["names"]["female"]),
        collected(locales["en"]["names"]["male"]),
    )


def _folder(package: str) -> Path:
    """Importing mimesis would take longer than naming an hour's speakers, so only its data is read."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise UnavailableError(f"Naming needs the name lists in {package}: pip install {package}")
    return Path(spec.origin).parent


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
    return not all(lists.is_given(word) or word in lists.family for word in (first, second))


@lru_cache(1 << 12)
def name_parts(name: str) -> tuple[str, ...]:
    """The folded words of a written name, without titles, initials, suffixes or a note in brackets."""
    words = [fold(word.strip(',"“”')) for word in re.sub(r"\(.*?\)", "", name).replace("_", " ").split()]
    words = [word for word in words if len(word) > 1 and word not in SUFFIXES]
    while len(words) > 1 and words[0] in TITLES:
        words.pop(0)
    return tuple(words)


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
