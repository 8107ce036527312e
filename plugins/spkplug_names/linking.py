"""Gather mentions into names, and link "Ada" and "Ms. Lovelace" to "Ada Lovelace"."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import attrs

from spkplug_names.finder import Mention
from spkplug_names.lists import name_lists
from spkplug_names.matching import consonants, parts_agree, same_word
from spkplug_names.sounds import (
    begin_alike,
    is_listed,
    is_pet_form,
    phonetic_keys,
    similarity,
    sound_similarity,
)

# Bounds the work for each name, however many Johns a long recording has.
MAX_LINKS = 4
MAX_COMPARISONS = 12
# A word that no list has is taken for a commoner name misheard, from this similarity.
MISHEARD = 0.82
# Two listed names are likelier two people.
MISHEARD_LISTED = 0.9
# Two people with one first name seldom have surnames this similar, but a recogniser's spellings often do.
MISHEARD_SURNAME = 0.65

Parts = tuple[str, ...]


@attrs.frozen
class Name:
    """One candidate name. A word said alone is a name of its own, since it may belong to no full name.

    mentions   indexes of the mentions that say it
    longer     indexes of the names that this one may be short for, the most mentioned first
    """

    parts: Parts
    spelling: str
    mentions: tuple[int, ...]
    longer: tuple[int, ...]

    @property
    def is_full(self) -> bool:
        return len(self.parts) > 1


def link_names(mentions: Sequence[Mention], recognised: bool = False) -> list[Name]:
    """Each mention is in exactly one name. Spellings of one name are merged into the commonest.

    `recognised` says that the words are surely a recogniser's.
    """
    said: dict[Parts, list[int]] = defaultdict(list)
    words = {phonetic_keys(each.parts[0])[1]: each.parts for each in mentions if len(each.parts) == 1}
    for number, mention in enumerate(mentions):
        joined = "".join(mention.parts)  # "Fei Fey" beside "Feifei".
        word = words.get(phonetic_keys(joined)[1]) if len(mention.parts) > 1 else None
        said[word if word and _is_misheard((joined,), word, recognised) else mention.parts].append(number)

    def may_be_one(*forms: Parts) -> bool:
        """Two people in the cast are two, however alike their names sound."""
        return len({mentions[said[form][0]].member for form in forms} - {None}) < 2

    firsts = Counter(mention.parts[0] for mention in mentions)
    merged: dict[Parts, list[int]] = {}
    alike: dict[tuple[bool, str], list[Parts]] = defaultdict(list)
    by_opening: dict[tuple[bool, str], list[Parts]] = defaultdict(list)
    for parts in sorted(said, key=lambda parts: (-len(said[parts]), len(parts))):
        others = alike[len(parts) > 1, consonants(parts[-1])]
        namesakes = by_opening[len(parts) > 1, phonetic_keys(parts[0])[1][:3]]
        agreeing = (other for other in others[:MAX_COMPARISONS] if parts_agree(parts, other))
        misheard = (other for other in namesakes[:MAX_COMPARISONS] if _is_misheard(parts, other, recognised))
        same = next((other for other in chain(agreeing, misheard) if may_be_one(parts, other)), None)
        if same is None:
            others.append(parts)
            namesakes.append(parts)
        merged.setdefault(same or parts, []).extend(said[parts])
    for parts in [parts for parts in merged if len(parts) > 2]:
        # "Mary Jo" is what her friends call Mary Jo Park.
        if parts[1] in name_lists().given and min(merged.get(parts[:2], [-1])) > min(merged[parts]):
            merged[parts] += merged.pop(parts[:2])
    index = _Index(list(merged))
    names = []
    for parts, numbers in merged.items():
        spellings = Counter(mentions[number].spelling for number in said[parts])
        longer = index.longer(parts[0], firsts) if len(parts) == 1 else ()
        longer = tuple(other for other in longer if may_be_one(parts, index.names[other]))
        names.append(Name(parts, spellings.most_common(1)[0][0], tuple(sorted(numbers)), longer))
    return names


class _Index:
    def __init__(self, names: Sequence[Parts]) -> None:
        self.names = names
        self.by_sound: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self.by_first: dict[str, list[int]] = defaultdict(list)
        self.by_classes: dict[str, list[int]] = defaultdict(list)
        self.by_opening: dict[str, list[int]] = defaultdict(list)
        for number, parts in enumerate(names):
            self.by_first[parts[0]].append(number)
            self.by_classes[phonetic_keys(parts[0])[1][:3]].append(number)
            for opening in {consonants(parts[0])[:2], parts[0][:2]}:
                self.by_opening[opening].append(number)
            for part in {parts[0], parts[-1]} if len(parts) > 1 else ():
                self.by_sound[consonants(part)].append((number, part))

    def longer(self, word: str, firsts: Counter[str]) -> tuple[int, ...]:
        sounding = self.by_sound[consonants(word)][:MAX_COMPARISONS]
        found = [number for number, part in sounding if same_word(word, part)]
        nicknames = sorted(name_lists().nicknames.get(word, ()))
        forms = [number for form in nicknames for number in self.by_first.get(form, ())]
        near = self.by_opening[word if len(word) == 2 else consonants(word)[:2]][:MAX_COMPARISONS]
        near += self.by_classes[phonetic_keys(word)[1][:3]][:MAX_COMPARISONS]
        forms += [number for number in near if _is_variant(word, self.names[number][0])]

        def fits(parts: Parts) -> bool:
            if found:  # "Joe" may be Joseph Park, though Joe Biden is discussed too.
                return len(parts) > 1 and len(parts[0]) > len(word) + 1
            # Between two lone words, the rarer is taken for the pet form, so that links have no cycles.
            commoner = (firsts[parts[0]], len(parts[0])) > (firsts[word], len(word))
            return len(parts) > 1 or commoner or (parts[0].startswith(word) and parts[0] != word)

        fitting = [number for number in forms if fits(self.names[number])]
        return tuple(dict.fromkeys([*sorted(found), *sorted(fitting)]))[:MAX_LINKS]


def _is_misheard(parts: Parts, other: Parts, recognised: bool) -> bool:
    """Whether two names are one, heard in two ways: Jennifer Ludden and Jennifer Lutton.

    In text that a person may have written, two listed surnames such as Kerry and Kelly stay two people.
    """
    first, second = parts[-1], other[-1]
    if len(parts) == 1:
        least = MISHEARD_LISTED if is_listed(first) and is_listed(second) else MISHEARD
        return min(len(first), len(second)) > 3 and similarity(first, second) >= least
    return (
        similarity(parts[0], other[0]) >= MISHEARD
        and begin_alike(first, second)
        and (sound_similarity if recognised else similarity)(first, second) >= MISHEARD_SURNAME
    )


def _is_variant(word: str, name: str) -> bool:
    """Rach for Rachel, Debs for Debbie, or Shors for Sjors."""
    if name.startswith(word):
        return len(name) > len(word) + (len(word) == 2)
    if is_pet_form(word, name) or (
        len(word) > 3 and not is_listed(word) and similarity(word, name) >= MISHEARD
    ):
        return True
    unlisted = word not in name_lists().given and name in name_lists().given
    return unlisted and word.endswith("s") and consonants(word[:-1]) == consonants(name) and word[:-1] != name
