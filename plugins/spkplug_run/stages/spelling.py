"""Spell: a learned name is as the words had it, until a cast spells it. `load` finds `Context.respelt`."""

from collections.abc import Mapping, Sequence

import attrs

from spkplug import Candidate, name_key
from spkplug_run.records import SURE, Person, Recording, everyone_in, with_people
from spkplug_run.setup import Setup


def cast_spellings(recordings: Sequence[Recording]) -> dict[str, str]:
    """By learned name. Only the voice shows that a cast means that person, and no other who sounds so."""
    return {
        learned: spelt
        for person in everyone_in(recordings)
        for learned, spelt in person.context.respelt
        if any(each.name == spelt and each.confidence >= SURE for each in person.recalled)
    }


def spelt_alike(recordings: Sequence[Recording]) -> list[Recording]:
    """One cast's spelling holds for that voice in the recordings that have no cast."""
    spellings = cast_spellings(recordings)
    people = [each for each in everyone_in(recordings) if spellings and not each.context.cast]
    return with_people(recordings, {each: _respelt(each, spellings) for each in people})


def marked_by_ear(recordings: Sequence[Recording], setup: Setup) -> list[Recording]:
    """A name that was learned by ear is no better spelt for coming from a voice."""
    by_ear = setup.by_ear - cast_spellings(recordings).keys()
    marked = {
        each: attrs.evolve(each, speaker=attrs.evolve(each.speaker, spelt_by_ear=True))
        for each in everyone_in(recordings)
        if each.speaker.source == "learned" and each.speaker.name in by_ear and not each.context.cast
    }
    return with_people(recordings, marked)


def _respelt(person: Person, spellings: Mapping[str, str]) -> Person:
    own = {name_key(each.name): spellings[each.name] for each in person.recalled if each.name in spellings}

    def spelt(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
        return tuple(attrs.evolve(each, name=own.get(name_key(each.name), each.name)) for each in candidates)

    return attrs.evolve(
        person, recalled=spelt(person.recalled), said=spelt(person.said), by_ear=person.by_ear - own.keys()
    )
