"""Decide each speaker's name from all the evidence: corrections, labels, voices and words."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import attrs

from spkplug import Candidate, Evidence, Speaker, Voiceprint, name_key
from spkplug_voices.name_forms import LIKELY, compatible, name_words

SURE = 0.9  # From here a name is settled, whatever threshold the user shows names at.
CERTAIN = 0.999  # No one recording counts for more, so that a conflict always shows.
ECHO = 0.5  # Each further recording counts this much of the last, since a show repeats its mistakes.
MAX_CANDIDATES, MAX_EVIDENCE = 5, 5


@attrs.frozen(eq=False)
class Person:
    """One speaker of one recording, and the evidence for their name in that recording alone.

    keeps_id  the id is a transcript's own
    id_names  that id is itself a name, which must not show once the speaker has lost it
    given     what a correction or the transcript calls them; with no name, they stay unnamed
    matched   voices that the user enrolled, likeliest first
    recalled  learned voices, no surer than the evidence that they were learned from
    said      names from the words. The resolver has weighed the voice in, so the two never multiply
    """

    id: str
    recording: str = ""
    content: str = ""
    keeps_id: bool = False
    id_names: bool = False
    voice: Voiceprint | None = None
    given: Speaker | None = None
    matched: tuple[Candidate, ...] = ()
    recalled: tuple[Candidate, ...] = ()
    said: tuple[Candidate, ...] = ()

    @property
    def enrolled_as(self) -> str | None:
        """The name of a confident match to the user's own clips, unless a correction says otherwise."""
        if not self.matched or self.matched[0].confidence < SURE:
            return None
        name = self.matched[0].name
        return None if self.corrected and name_key(self.settled_name or "") != name_key(name) else name

    @property
    def called(self) -> Candidate | None:
        """The likeliest name by the recording's own words or labels, unless they needed correcting."""
        return None if self.corrected else next(iter(_hints(self)), None)

    @property
    def corrected(self) -> bool:
        return self.given is not None and self.given.source == "correction"

    @property
    def settled_name(self) -> str | None:
        return self.given.name if self.given else self.enrolled_as


def pooled(people: Sequence[Person], weights: Sequence[float]) -> list[Candidate]:
    """The names that one voice is given across its recordings. Corrections silence all else."""
    if len(people) == 1 and not people[0].given:
        return list(people[0].said)
    any_corrected = any(person.corrected for person in people)
    hints: dict[str, dict[str, Candidate]] = defaultdict(dict)
    for person, weight in zip(people, weights, strict=True):
        for hint in _hints(person) if person.corrected or not any_corrected else ():
            hint = attrs.evolve(hint, confidence=min(hint.confidence * weight, CERTAIN))
            held = hints[name_key(hint.name)].setdefault(
                person.content, hint
            )  # A copy of a file adds nothing.
            if hint.confidence > held.confidence:
                hints[name_key(hint.name)][person.content] = hint
    ranked = [sorted(each.items(), key=lambda item: -item[1].confidence) for each in hints.values()]
    ranked = sorted(ranked, key=lambda each: -each[0][1].confidence)[: 4 * MAX_CANDIDATES]
    supports = [(*own[0], _support(own, ranked)) for own in ranked]
    candidates: list[Candidate] = []
    for content, best, support in supports:
        if _is_long(best) and any(_is_long(each) and compatible(each.name, best.name) for each in candidates):
            continue  # One voice keeps one spelling, the best attested.
        # Rivals within one recording are already in the resolver's confidence, and faint ones are noise.
        rivals = [
            _odds(s)
            for c, other, s in supports
            if c != content
            and other.confidence > min(LIKELY, best.confidence / 2)
            and not compatible(best.name, other.name)
        ]
        confidence = _odds(support) / (1 + _odds(support) + max(rivals, default=0))
        evidence = dict.fromkeys(each for hint in support for each in hint.evidence[:2])
        candidates.append(Candidate(best.name, confidence, tuple(evidence)[:MAX_EVIDENCE]))
    sure = [each.name for each in candidates if each.confidence >= SURE and _is_long(each)]
    return [c for c in candidates if _is_long(c) or not any(compatible(c.name, name) for name in sure)]


def verdict(
    person: Person, shared: Sequence[Candidate], fit: float, weight: float, by_correction: bool
) -> Speaker:
    """The best name, however unsure.

    `shared` is `pooled` for their voice, which is theirs with `fit`. Their own hints had `weight` in it.
    """
    if person.given:
        return person.given
    said, text = {name_key(each.name): each.confidence for each in person.said}, []
    for each in shared:
        own = said.get(name_key(each.name), 0)
        # What was said of them here does not depend on the link.
        linked = max(each.confidence, min(own, each.confidence / weight))
        text.append(attrs.evolve(each, confidence=fit * linked + (1 - fit) * own))
    contrary = [each for each in text if each.confidence >= SURE]
    claims: list[tuple[Candidate, Any]] = [(each, "voice") for each in person.matched]
    claims += [(each, "correction" if by_correction else "text") for each in text if each.name]
    for each in person.recalled:
        doubt = max((c.confidence for c in contrary if not compatible(c.name, each.name)), default=0)
        claims.append((attrs.evolve(each, confidence=each.confidence * (1 - doubt)), "learned"))
    known = [c.name for c, source in claims if source in ("voice", "learned") and c.confidence >= SURE]
    best: dict[str, tuple[Candidate, Any]] = {}
    for claim in sorted(
        claims, key=lambda claim: (_precedence(claim[0], claim[1], known), claim[0].confidence), reverse=True
    ):
        best.setdefault(name_key(claim[0].name), claim)
    if not best:
        return Speaker(person.id)
    winner, source = next(iter(best.values()))
    candidates = tuple(each for each, _ in best.values())[:MAX_CANDIDATES]
    return Speaker(person.id, winner.name, winner.confidence, source, None, winner.evidence, candidates)


def _precedence(candidate: Candidate, source: str, known: Sequence[str]) -> int:
    """A sure match to the user's clips outranks the words, and "Ada" gives way to a known Ada Lovelace."""
    if source == "voice" and candidate.confidence >= SURE:
        return 1
    words = name_words(candidate.name)
    return -any(compatible(candidate.name, name) and len(name_words(name)) > len(words) for name in known)


def _is_long(candidate: Candidate) -> bool:
    return len(name_words(candidate.name)) > 1


def _hints(person: Person) -> Sequence[Candidate]:
    if not person.given:
        return person.said
    name = person.given.name or ""
    why = f"{'Corrected to' if person.corrected else 'Labelled'} {name or 'no name'}."
    confidence = 1.0 if person.corrected else person.given.confidence
    return [Candidate(name, confidence, person.given.evidence or (Evidence(person.recording, text=why),))]


def _support(own: list[tuple[str, Candidate]], ranked: list[list[tuple[str, Candidate]]]) -> list[Candidate]:
    """A name's best hint in each recording, strongest first. "Ada" and "Ada Lovelace" agree."""
    best, support = own[0][1], dict(own)
    for hints in ranked:
        for content, hint in hints if hints is not own and compatible(best.name, hints[0][1].name) else ():
            # A sure "Ada" says nothing of the surname.
            limit = best.confidence if len(name_words(hint.name)) < len(name_words(best.name)) else 1.0
            support.setdefault(content, attrs.evolve(hint, confidence=min(hint.confidence, limit)))
    first, *others = sorted(support.values(), key=lambda hint: -hint.confidence)
    return [first, *(hint for hint in others if hint.confidence > LIKELY)]


def _odds(support: Sequence[Candidate]) -> float:
    return math.expm1(sum(ECHO**rank * -math.log1p(-hint.confidence) for rank, hint in enumerate(support)))
