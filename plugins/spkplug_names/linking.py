"""Gather mentions into names, and link "Ada" and "Ms. Lovelace" to "Ada Lovelace"."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import attrs

from spkplug_names.finder import Mention
from spkplug_names.lists import name_lists
from spkplug_names.matching import consonants, parts_agree, same_word

# Bounds the work for each name, however many Johns a long recording has.
MAX_LINKS = 4
MAX_COMPARISONS = 12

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


def link_names(mentions: Sequence[Mention]) -> list[Name]:
    """Each mention is in exactly one name. Spellings of one name are merged into the commonest."""
    said: dict[Parts, list[int]] = defaultdict(list)
    for number, mention in enumerate(mentions):
        said[mention.parts].append(number)
    firsts = Counter(mention.parts[0] for mention in mentions)
    merged: dict[Parts, list[int]] = {}
    alike: dict[tuple[bool, str], list[Parts]] = defaultdict(list)
    for parts in sorted(said, key=lambda parts: (-len(said[parts]), len(parts))):
        others = alike[len(parts) > 1, consonants(parts[-1])]
        same = next((other for other in others[:MAX_COMPARISONS] if parts_agree(parts, other)), None)
        if same is None:
            others.append(parts)
        merged.setdefault(same or parts, []).extend(said[parts])
    index = _Index(list(merged))
    names = []
    for parts, numbers in merged.items():
        spellings = Counter(mentions[number].spelling for number in said[parts])
        longer = index.longer(parts[0], firsts) if len(parts) == 1 else ()
        names.append(Name(parts, spellings.most_common(1)[0][0], tuple(sorted(numbers)), longer))
    return names


class _Index:
    def __init__(self, names: Sequence[Parts]) -> None:
        self.names = names
        self.by_sound: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self.by_first: dict[str, list[int]] = defaultdict(list)
        self.by_opening: dict[str, list[int]] = defaultdict(list)
        for number, parts in enumerate(names):
            self.by_first[parts[0]].append(number)
            self.by_opening[consonants(parts[0])[:2]].append(number)
            for part in {parts[0], parts[-1]} if len(parts) > 1 else ():
                self.by_sound[consonants(part)].append((number, part))

    def longer(self, word: str, firsts: Counter[str]) -> tuple[int, ...]:
        sounding = self.by_sound[consonants(word)][:MAX_COMPARISONS]
        found = [number for number, part in sounding if same_word(word, part)]
        if not found:
            nicknames = sorted(name_lists().nicknames.get(word, ()))
            forms = [number for form in nicknames for number in self.by_first.get(form, ())]
            forms += [
                number
                for number in self.by_opening[consonants(word)[:2]][:MAX_COMPARISONS]
                if _is_pet_form(word, self.names[number][0])
            ]
            # Between two lone words, the rarer is taken for the pet form, so that links have no cycles.
            found = [
                number
                for number in forms
                if len(parts := self.names[number]) > 1
                or (firsts[parts[0]], len(parts[0])) > (firsts[word], len(word))
                or (parts[0].startswith(word) and parts[0] != word)
            ]
        return tuple(sorted(set(found))[:MAX_LINKS])


def _is_pet_form(word: str, name: str) -> bool:
    """Rach for Rachel, or Debs for Debbie."""
    if len(word) > 2 and name.startswith(word):
        return word != name
    unlisted = word not in name_lists().given and name in name_lists().given
    return unlisted and word.endswith("s") and consonants(word[:-1]) == consonants(name) and word[:-1] != name
