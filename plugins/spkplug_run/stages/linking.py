"""Link: find the same voice in different recordings, and share its matches to the library among them."""

from collections.abc import Sequence
from typing import Any

import attrs

from spkplug import Extractor
from spkplug_run.records import SURE, Person, Recording, by_voice, everyone_in, with_people
from spkplug_run.stages.naming import enrolled_name, own_best_name
from spkplug_voices import linking


def link(recordings: Sequence[Recording], extractor: Extractor | None) -> list[Recording]:
    """Set everyone's `group`: an enrolled name, the number of a linked voice, or a number of their own."""
    everyone = everyone_in(recordings)
    linked = {each: attrs.evolve(each, group=enrolled_name(each) or -n) for n, each in enumerate(everyone, 1)}
    if extractor and len(recordings) > 1:
        # Those whom the user enrolled need no links, but a correction should reach all of its voice.
        voices = {
            each: each.voice
            for each in everyone
            if each.voice and (each.correction is not None or not enrolled_name(each))
        }
        numbers = {person: number for number, each in enumerate(recordings) for person in each.people}
        owners, names = [numbers[each] for each in voices], [own_best_name(each) for each in voices]
        links = linking.link(list(voices.values()), owners, extractor, names)
        for each, group, fit in zip(voices, links.groups.tolist(), links.fits.tolist(), strict=True):
            linked[each] = attrs.evolve(each, group=group, fit=fit)
        shared: dict[Person, Person] = {}
        for members in by_voice(linked[each] for each in voices):
            shared.update(zip(members, _with_shared_matches(members), strict=True))
        linked = {old: shared.get(new, new) for old, new in linked.items()}
    return with_people(recordings, linked)


def _with_shared_matches(members: list[Person]) -> list[Person]:
    """A sure match to the library in one recording holds for the same voice where the labeler missed it."""
    for kind in ("matched", "recalled"):
        sure = [
            (match.confidence * each.fit, match)
            for each in members
            for match in getattr(each, kind)
            if match.confidence >= SURE and (enrolled_name(each) or kind == "recalled")
        ]
        if len({match.name for _, match in sure}) == 1:
            confidence, match = max(sure, key=lambda pair: pair[0])
            for at, each in enumerate(members := list(members)):
                if each.context.allows(match.name):
                    own = [*getattr(each, kind), attrs.evolve(match, confidence=confidence * each.fit)]
                    best: Any = {kind: tuple(sorted(own, key=lambda candidate: -candidate.confidence))}
                    members[at] = attrs.evolve(each, **best)
    return members
