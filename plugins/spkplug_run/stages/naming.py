"""Name: decide which name wins. No other module does. In order of rank, a name comes from:

1. a correction;
2. a label in the transcript, or a microphone's file name;
3. a sure match to clips that the user enrolled;
4. the most confident of the words, a weaker match, and a match to a learned voice.

Two speakers who talk with each other never get one name from ranks 3 and 4.
"""

from collections.abc import Sequence
from typing import Any

import attrs

from spkplug import Candidate, Evidence, Speaker, name_key
from spkplug_run.records import SURE, Person, Recording, by_voice, everyone_in, with_people
from spkplug_run.stages.pooling import pooled
from spkplug_voices.name_forms import compatible, name_words

MAX_CANDIDATES = 5
MOST_CHANCES = 3  # With more, one plain self-introduction could no longer name a daily host.
Claim = tuple[Candidate, Any]  # A name, and its `Speaker.source`.


def name(recordings: Sequence[Recording]) -> list[Recording]:
    """Set everyone's `speaker`, with their best name however unsure."""
    claims: dict[Person, list[Claim]] = {}
    by_ear: dict[Person, set[str]] = {}
    for group in by_voice(everyone_in(recordings)):
        # Those whom the user enrolled need no help from each other.
        for members in [[each] for each in group] if isinstance(group[0].group, str) else [group]:
            claims.update(zip(members, _claims_of_one_voice(members), strict=True))
            by_ear.update(dict.fromkeys(members, _spelt_by_ear(members)))
    named = {}
    for recording in recordings:
        for person, speaker in _winners(recording.people, claims).items():
            if speaker.source == "text" and name_key(speaker.name or "") in by_ear[person]:
                speaker = attrs.evolve(speaker, spelt_by_ear=True)
            named[person] = attrs.evolve(person, speaker=speaker)
    return with_people(recordings, named)


def stated_name(person: Person) -> Speaker | None:
    """Ranks 1 and 2: their correction, or else their label, which may also be a microphone's name.

    A label that an earlier result only inferred yields to the cast and to enrolled voices.
    """
    if person.correction is not None:
        return Speaker(person.id, person.correction or None, float(bool(person.correction)), "correction")
    label = person.labelled
    if not label or label.source not in ("voice", "text", "learned"):
        return label
    if enrolled := enrolled_name(person):
        return label if name_key(enrolled) == name_key(label.label) else None
    return label if person.context.allows(label.label) else None


def enrolled_name(person: Person) -> str | None:
    """Rank 3, unless a correction says otherwise."""
    if not person.matched or person.matched[0].confidence < SURE:
        return None
    match = person.matched[0].name
    return match if person.correction is None or name_key(person.correction) == name_key(match) else None


def settled_name(person: Person) -> str | None:
    """A name from ranks 1 to 3, which the words cannot change."""
    return speaker.name if (speaker := stated_name(person)) else enrolled_name(person)


def own_best_name(person: Person) -> Candidate | None:
    """The likeliest name by the recording's own words or labels, unless they needed correcting."""
    return None if _is_corrected(person) else next(iter(_hints(person)), None)


def named_elsewhere(recording: Recording) -> dict[str, str]:
    """The sure names that came from other recordings, by id, if they may help to name the rest."""
    unsettled = [each for each in recording.people if not settled_name(each)]
    names = {
        each.id: name
        for each in unsettled
        if (name := each.speaker.name) and each.speaker.confidence >= SURE
        if not any(c.confidence >= SURE and compatible(c.name, name) for c in each.said)
    }
    return names if recording.has_words and len(names) < len(unsettled) else {}


def _claims_of_one_voice(members: Sequence[Person]) -> list[list[Claim]]:
    """Each member's claims. A correction of any of them silences the words of all."""
    corrected = [each for each in members if _is_corrected(each)]
    # Weights are relative to the member who fits best, or the one link of a pair would count twice.
    best_fit = max(each.fit for each in members)
    if len(members) == 1:
        shared = [] if stated_name(members[0]) else list(members[0].said)
    else:
        shared = pooled(
            (each.content, attrs.evolve(hint, confidence=hint.confidence * (each.fit / best_fit)))
            for each in corrected or members
            for hint in _hints(each)
        )
    source = "correction" if corrected else "text"
    chances = 1 if corrected else min(len(members) - 1, MOST_CHANCES)

    def allowed(person: Person) -> list[Candidate]:
        return [
            c if _is_own(c, person) else _discounted(c, chances)
            for c in shared
            if corrected or person.context.allows(c.name)
        ]

    return [_claims(each, allowed(each), source, each.fit / best_fit) for each in members]


def _is_own(candidate: Candidate, person: Person) -> bool:
    """Whether their own recording gives the name at least half of its pooled confidence."""
    hints = _hints(person)
    return any(
        2 * own.confidence > candidate.confidence and compatible(own.name, candidate.name) for own in hints
    )


def _discounted(candidate: Candidate, chances: int) -> Candidate:
    """A regular is misnamed somewhere sooner or later, so a name from other recordings must be surer."""
    sure = candidate.confidence
    return attrs.evolve(candidate, confidence=sure / (sure + max(chances, 1) * (1 - sure)))


def _claims(person: Person, shared: Sequence[Candidate], source: str, weight: float) -> list[Claim]:
    """One for each name, best first. `shared` is pooled over their voice; their own hints had `weight`."""
    said, text = {name_key(each.name): each.confidence for each in person.said}, []
    for each in shared:
        own = said.get(name_key(each.name), 0)
        # What was said of them here does not depend on the link.
        linked = max(each.confidence, min(own, each.confidence / weight))
        text.append(attrs.evolve(each, confidence=person.fit * linked + (1 - person.fit) * own))
    contrary = [each for each in text if each.confidence >= SURE]
    claims: list[Claim] = [(each, "voice") for each in person.matched]
    claims += [(each, source) for each in text if each.name]
    for each in person.recalled:
        doubt = max((c.confidence for c in contrary if not compatible(c.name, each.name)), default=0)
        claims.append((attrs.evolve(each, confidence=each.confidence * (1 - doubt)), "learned"))
    known = [c.name for c, source in claims if source in ("voice", "learned") and c.confidence >= SURE]
    best: dict[str, Claim] = {}
    for claim in sorted(claims, key=lambda claim: _strength(claim, known), reverse=True):
        best.setdefault(name_key(claim[0].name), claim)
    return list(best.values())


def _strength(claim: Claim, known: Sequence[str] = ()) -> tuple[int, float]:
    """A sure match to the user's clips outranks the words, and "Ada" gives way to a known Ada Lovelace."""
    candidate, source = claim
    if source == "voice" and candidate.confidence >= SURE:
        return 1, candidate.confidence
    words = name_words(candidate.name)
    shortened = any(compatible(candidate.name, name) and len(name_words(name)) > len(words) for name in known)
    return -shortened, candidate.confidence


def _winners(people: Sequence[Person], claims: dict[Person, list[Claim]]) -> dict[Person, Speaker]:
    """The strongest claims choose first, and nobody takes the name of someone they talk with."""
    speakers = {each: speaker for each in people if (speaker := stated_name(each))}
    taken = {each.id: name_key(speaker.name or "") for each, speaker in speakers.items()}
    claimants = [each for each in people if claims[each] and each not in speakers]
    for person in sorted(claimants, key=lambda each: _strength(claims[each][0]), reverse=True):
        partners_names = {taken.get(id) for id in person.talks_with}
        if free := [claim for claim in claims[person] if name_key(claim[0].name) not in partners_names]:
            winner, source = free[0]
            candidates = tuple(each for each, _ in free[:MAX_CANDIDATES])
            speakers[person] = Speaker(
                person.id, winner.name, winner.confidence, source, None, winner.evidence, candidates
            )
            taken[person.id] = name_key(winner.name)
    return {each: speakers.get(each) or Speaker(each.id) for each in people}


def _spelt_by_ear(members: Sequence[Person]) -> set[str]:
    """The `name_key`s that no recording of this voice has in writing."""
    if not (by_ear := {key for each in members for key in each.by_ear}):
        return by_ear
    return by_ear - {
        k for each in members for c in _hints(each) if (k := name_key(c.name)) not in each.by_ear
    }


def _is_corrected(person: Person) -> bool:
    """In `corrections.csv`, or in the earlier result that is this run's input."""
    return bool((speaker := stated_name(person)) and speaker.source == "correction")


def _hints(person: Person) -> Sequence[Candidate]:
    if not (speaker := stated_name(person)):
        return person.said
    corrected = speaker.source == "correction"
    why = f"{'Corrected to' if corrected else 'Labelled'} {speaker.name or 'no name'}."
    evidence = speaker.evidence or (Evidence(person.recording, text=why),)
    return [Candidate(speaker.name or "", 1.0 if corrected else speaker.confidence, evidence)]
