"""How alike two names sound, judged from their spelling in any of the languages that have cues."""

import re
from functools import lru_cache

from rapidfuzz.distance import Indel

from spkplug_names.lists import name_lists

# In order. X stands for the sounds of "sh" and "ch".
_RESPELLINGS = [
    (re.compile(letters), sound)
    for letters, sound in (
        ("ch(?=[rl])|ck|qu?", "k"),
        ("t?sch|t?ch|s[hj]|(?<=[aeiou])h(?=[aeiou])", "X"),
        ("ph", "f"),
        ("^g(?=e[no])", "j"),
        ("(?:ey|eigh)$", "i"),
        ("c(?=[eiy])|z", "s"),
        ("c", "k"),
        ("x", "ks"),
        ("(?<=[aeiou])gh|(?<=.)h|(?<=[aeiouy][^aeiouy])e$", ""),
        ("(?<=[aeo])w|oo", "u"),
        ("w", "v"),
        ("y|ee|ie$|(?<=[aeiou])j(?![aeiou])", "i"),
        (r"(.)\1+", r"\1"),
    )
]
_CLASSES = str.maketrans("eioudbgvXjm", "aaaatpkfssn", "h")


@lru_cache(1 << 16)
def phonetic_keys(word: str) -> tuple[str, str]:
    """A folded word's sounds, and their broad classes, in which all vowels are one and voicing is lost."""
    for letters, sound in _RESPELLINGS:
        word = letters.sub(sound, word)
    return word, re.sub(r"(.)\1+", r"\1", word.translate(_CLASSES))


@lru_cache(1 << 17)
def sound_similarity(first: str, second: str) -> float:
    """From 0 to 1, for folded words."""
    keys = zip(phonetic_keys(first), phonetic_keys(second), strict=True)
    return sum(Indel.normalized_similarity(one, other) for one, other in keys) / 2


@lru_cache(1 << 17)
def similarity(first: str, second: str) -> float:
    """The same, but 0 for two listed names that a listener tells apart: Dan and Don, or Maria and Mario."""
    if (score := sound_similarity(first, second)) == 1:
        return score
    genders = {name_lists().is_female(first), name_lists().is_female(second)}
    distinct = min(len(first), len(second)) < 4 or phonetic_keys(first)[1] != phonetic_keys(second)[1]
    return 0.0 if genders == {True, False} or (distinct and is_listed(first) and is_listed(second)) else score


def begin_alike(first: str, second: str) -> bool:
    """A recogniser seldom mishears a word's first sound, so Anura is not Mara."""
    return phonetic_keys(first)[1][:1] == phonetic_keys(second)[1][:1]


def is_listed(word: str) -> bool:
    return word in name_lists().given or word in name_lists().family


def is_pet_form(word: str, name: str) -> bool:
    """Bill for William, Rach for Rachel, or Wolfi for Wolfgang."""
    if (len(word) > 2 and name.startswith(word)) or word in name_lists().nicknames.get(name, ()):
        return True
    stem = re.sub("(?:ie|i|y)$", "", word)
    return len(stem) > 3 and name.startswith(stem) and len(name) > len(word) + 1
