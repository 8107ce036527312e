"""Match the names that were heard with those that the user has written: a cast, show notes or a library."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs
from rapidfuzz import process
from rapidfuzz.distance import Indel

from spkplug_names.finder import Mention
from spkplug_names.lists import name_lists
from spkplug_names.matching import name_parts, name_words
from spkplug_names.sounds import (
    begin_alike,
    is_listed,
    is_pet_form,
    phonetic_keys,
    similarity,
    sound_similarity,
)
from spkplug_names.text import fold
from spkplug_names.vocabulary import Use, Word

# The least similarity of a word to the user's word. A full name has two words to vouch for each other.
ALONE, IN_FULL_NAME, MEAN_OF_FULL_NAME = 0.74, 0.66, 0.78
# For a name that the recogniser split or joined, an ordinary word, and a lone word against a whole library.
CLOSE = 0.86
PET_FORM = 0.85
# For each half of a full name that is cut again, since some cut fits by chance.
RECUT = 0.76
SHORTLIST = 20
_CALLS = {"hi", "hey", "hello", "thanks", "welcome", "morning", "im", "am"}

Parts = tuple[str, ...]


class Match(NamedTuple):
    """`words` are those heard, in the user's spelling. A pet form stays as it was said."""

    name: str
    score: float
    parts: Parts
    words: tuple[str, ...]


class Roster:
    """Written names, looked up by sound."""

    def __init__(self, names: Iterable[str]) -> None:
        self.words: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys(names):
            for part in dict.fromkeys(name_parts(name)):
                self.words[part].append(name)
        self._folded = list(self.words)
        self._by_opening: dict[str, list[str]] = {}
        for word in self._folded:
            self._by_opening.setdefault(word[:3], []).append(word)
        self._classes = [phonetic_keys(word)[1] for word in self._folded]

    def has_like(self, word: str, least: float = ALONE) -> bool:
        return any(similarity(word, own) >= least for own in self._shortlist(word))

    def match(self, words: Sequence[str], least: float = ALONE) -> Match | None:
        """The one name that the heard words fit best, if any. `least` is for a word that stands alone."""
        parts = tuple(map(fold, words))
        near = (own for word in {*parts, "".join(parts)} for own in self._shortlist(word))
        names = sorted({name for own in near for name in self.words[own]})
        found = (_match(words, parts, name, least) for name in names)
        matches = [match for match in found if match]
        top = max((match.score for match in matches), default=0)
        best = [match for match in matches if match.score == top]
        if len(best) > 1 and len({match.words for match in best}) == 1:
            # Several names share the words, which then give a spelling but stand for nobody.
            return best[0]._replace(name="", parts=tuple(map(fold, best[0].words)))
        return best[0] if len(best) == 1 else None

    def _shortlist(self, word: str) -> list[str]:
        """The words that may be this one misheard, or its pet form."""
        classes, scorer = phonetic_keys(word)[1], Indel.normalized_similarity
        nearest = process.extract(
            classes, self._classes, scorer=scorer, limit=SHORTLIST, score_cutoff=IN_FULL_NAME
        )
        forms = (word, *name_lists().nicknames.get(word, ()), *self._by_opening.get(word[:3], ())[:SHORTLIST])
        return [self._folded[at] for *_, at in nearest] + [form for form in forms if form in self.words]


def _match(words: Sequence[str], heard: Parts, name: str, least: float) -> Match | None:
    own, written = name_parts(name), name_words(name)

    def best_of(word: str, places: Iterable[int]) -> tuple[float, int]:
        return max(
            ((similarity(word, own[at]) + (word == own[at]) / 100, at) for at in places),
            key=lambda each: each[0],
        )

    pet = least <= ALONE and (
        is_pet_form(heard[0], own[0]) or (heard[0] in name_lists().given and is_pet_form(own[0], heard[0]))
    )
    if len(heard) == 1:
        score, at = best_of(heard[0], range(len(own)))
        if pet and score < 1:
            return Match(name, PET_FORM, own[:1], tuple(words))
        if score >= least and (score >= CLOSE or begin_alike(heard[0], own[at])):
            return Match(name, score, (own[at],), (written[at],))
    elif len(own) > 1:
        first = similarity(heard[0], own[0])
        # Of two surnames, either the speaker or the list may give only the first.
        last, at = best_of(heard[-1], range(1, len(own)))
        end = len(heard) - 1
        if len(heard) > 2 and (inner := similarity(heard[1], own[-1])) > last:
            last, at, end = inner, len(own) - 1, 1
        # In a short list, the first name makes even another listed surname a mishearing: "Ailsa Chan".
        if least <= ALONE and first >= MEAN_OF_FULL_NAME and not last:
            last = loose if (loose := sound_similarity(heard[-1], own[-1])) >= MEAN_OF_FULL_NAME else 0
            at = len(own) - 1
        first, spelt = (PET_FORM, words[0]) if pet and first < 1 else (first, written[0])
        if min(first, last) >= IN_FULL_NAME and (first + last) / 2 >= MEAN_OF_FULL_NAME:
            return Match(
                name, (first + last) / 2, own, (spelt, *words[1:end], written[at], *words[end + 1 :])
            )
    # A recogniser that does not know a name may split it or join it: "Lou Chiano".
    for size in {1, len(own)} - {len(heard)}:
        score = similarity("".join(heard), "".join(own[:size]))
        if score >= max(CLOSE, least) and not (len(heard) > 1 and similarity(heard[0], own[0]) == 1):
            return Match(name, min(score, CLOSE), own[:size], written[:size])
    if least <= ALONE and min(len(heard), len(own)) > 1 and (score := _recut_similarity(heard, own)):
        return Match(name, min(score, CLOSE), own, written)
    return None


def _recut_similarity(heard: Parts, own: Parts) -> float:
    """A recogniser may also part a full name in the wrong place: "Samuel Gowley" is Sam Elgawly."""
    letters = "".join(heard)
    cuts = [at for at in range(2, len(letters) - 1) if len(heard) > 2 or at != len(heard[0])]
    halves = [
        (sound_similarity(letters[:at], own[0]), sound_similarity(letters[at:], own[-1])) for at in cuts
    ]
    first, last = max(halves, key=sum, default=(0, 0))
    return (first + last) / 2 * (min(first, last) >= RECUT)


def called_words(lines: Sequence[Sequence[Word]], roster: Roster) -> set[str]:
    """Ordinary words that a recogniser wrote for a name: they are greeted or claimed, as in "Hey Shorts"."""
    called = {
        word.key
        for line in lines
        for at, word in enumerate(line)
        if word.capital and Use.COMMON < word.use < Use.UNSEEN and _is_called(line, at)
    }
    return {word for word in called if roster.has_like(word, CLOSE)}


def _is_called(line: Sequence[Word], at: int) -> bool:
    before = [word.key for word in line[max(0, at - 3) : at] if word.key != ","]
    return bool(before) and (
        before[-1] in _CALLS or before[-2:] in (["name", "is"], ["thank", "you"], ["joined", "by"])
    )


def respelt(
    mentions: Sequence[Mention],
    lines: Sequence[Sequence[Word]],
    roster: Roster,
    is_cast: bool,
    least: float = ALONE,
) -> list[Mention]:
    """The mentions, with each that sounds like someone on the roster spelt as there."""
    groups: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        if not mention.heard:
            groups[mention.spelling].append(mention)
    said = {each.parts for each in mentions}
    matches: dict[str, Match] = {}
    # What the full names show of each of their words: whose it is, or that it is an outsider's.
    owners: dict[str, set[str | None]] = defaultdict(set)
    for spelling, group in sorted(groups.items(), key=lambda item: -len(item[1][0].parts)):
        parts = group[0].parts
        words = [word for word in spelling.split() if len(fold(word)) > 1]
        match = roster.match(words, ALONE if owners[parts[0]] - {None} else least)
        if (
            match
            and least > ALONE
            and len(parts) == 1
            and is_listed(parts[0])
            and match.name not in owners[parts[0]]
        ):
            match = None  # Some Sara in a large library is no reason to respell a Sarah.
        if match and not _is_plausible(match, group, lines, said, owners[parts[0]]):
            match = None
        if match:
            matches[spelling] = match
        for part in parts if len(parts) > 1 else ():
            owners[part].add(match and match.name)
    return [
        _as_matched(each, matches[each.spelling], is_cast)
        if not each.heard and each.spelling in matches
        else each
        for each in mentions
    ]


def _is_plausible(
    match: Match,
    group: Sequence[Mention],
    lines: Sequence[Sequence[Word]],
    said: set[Parts],
    owners: set[str | None],
) -> bool:
    """Whether the words are that name misheard, and not another person's name or an ordinary word."""
    heard = group[0].parts
    changed = [part for part in heard if part not in match.parts]
    if not changed:
        return len(heard) > 1 or None not in owners or match.name in owners
    # A recogniser that writes the user's spelling elsewhere has heard a second name here.
    rival = match.score < 1 and match.parts in said and all(map(is_listed, changed))
    if len(heard) > 1:
        return not rival or match.words == tuple(group[0].spelling.split())
    if None in owners:
        return False
    word = lines[group[0].turn][group[0].start]
    called = any(_is_called(lines[each.turn], each.start) for each in group)
    if word.use < Use.UNSEEN and not word.given:
        return called and match.score >= CLOSE
    if match.score >= 1 or match.name in owners or match.words == (group[0].spelling,):
        return True
    apart = any(_stands_apart(lines[each.turn], each) for each in group)
    return not rival and (called or apart or (match.score >= CLOSE and not is_listed(heard[0])))


def _stands_apart(line: Sequence[Word], mention: Mention) -> bool:
    """As a call does: "What do you think, Elsa?"."""
    return all(
        word.mark
        for word in (*line[max(0, mention.start - 1) : mention.start], *line[mention.end : mention.end + 1])
    )


def _as_matched(mention: Mention, match: Match, is_cast: bool) -> Mention:
    same = tuple(map(fold, match.words)) == mention.parts and len(mention.spelling.split()) > len(match.words)
    spelling = mention.spelling if same else " ".join(match.words)
    parts = match.parts if is_cast else name_parts(spelling) or mention.parts
    member = match.name if is_cast and match.name else None
    return attrs.evolve(mention, parts=parts, spelling=spelling, heard=mention.spelling, member=member)
