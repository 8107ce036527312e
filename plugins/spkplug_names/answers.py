"""From probabilities over the names that were said to the candidates that a user sees."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spkplug import Candidate
from spkplug_names.finder import Mention
from spkplug_names.matching import same_person, same_word
from spkplug_names.scene import Scene
from spkplug_names.text import Quoter, fold

MAX_CANDIDATES = 3
MIN_CONFIDENCE = 0.02
# Nothing was learned about odds beyond this.
MAX_CONFIDENCE = 0.9999
# A first name goes before the full name when only the first name is this sure, or when the
# full name has less than `FULL_NAME_SHARE` of its probability.
SURE = 0.9
FULL_NAME_SHARE = 0.75
# The last name of a cast goes to the last voice: as a candidate, or, with support, as a name that is
# still too unsure for `--learn`. A belief of `SUPPORT` counts as support.
BY_ELIMINATION, BY_SUPPORTED_ELIMINATION, SUPPORT = 0.6, 0.95, 0.05


class Belief(NamedTuple):
    """The probability that a speaker bears a name, and the mention that best shows it."""

    speaker: int
    name: int
    probability: float
    proof: Mention


class _Answer(NamedTuple):
    spelling: str
    probability: float
    beliefs: Sequence[Belief]


def candidates_of(scene: Scene, beliefs: Iterable[Belief]) -> dict[str, list[Candidate]]:
    """By speaker id, likeliest first. A speaker whose name is already known has none."""
    by_speaker: dict[int, dict[int, Belief]] = defaultdict(dict)
    for belief in beliefs:
        if belief.probability > MIN_CONFIDENCE / 20:
            by_speaker[belief.speaker][belief.name] = belief
    answer = _from_cast if scene.conversation.cast else _as_said
    answers = {
        speaker: answer(scene, own)
        for speaker, own in by_speaker.items()
        if scene.speakers[speaker] is not None and scene.speakers[speaker] not in scene.conversation.known
    }
    answers = _unshared(scene, answers)
    answers |= _by_elimination(scene, answers, by_speaker)
    quoter, candidates = Quoter(scene.conversation, scene.turns), {}
    for speaker, own in answers.items():
        if kept := [each for each in own[:MAX_CANDIDATES] if each.probability >= MIN_CONFIDENCE]:
            candidates[scene.speakers[speaker] or ""] = [_candidate(scene, each, quoter) for each in kept]
    return candidates


def _unshared(scene: Scene, answers: dict[int, list[_Answer]]) -> dict[int, list[_Answer]]:
    """Two who talk with each other are two people, so only the surer of them keeps a name that both claim.

    One change of speaker proves nothing in a longer recording: a diarizer may split a person in mid-turn.
    """
    known, least = scene.conversation.known, min(2, len(scene.turns) - 1)
    taken = {at: known[id] for at, id in enumerate(scene.speakers) if id and id in known}
    partners = defaultdict(list)
    for (speaker, other), exchanges in scene.exchanges.items():
        if exchanges >= least:
            partners[speaker].append(other)

    def is_free(speaker: int, answer: _Answer) -> bool:
        names = (taken[other] for other in partners[speaker] if other in taken)
        # Two people may have one first name, so "Chris" beside "Chris Park" stays where it is sure.
        same = same_person if answer.probability < SURE else lambda one, other: fold(one) == fold(other)
        return not any(same(answer.spelling, name) for name in names)

    claims = [(speaker, each) for speaker, own in answers.items() for each in own[:MAX_CANDIDATES]]
    for speaker, each in sorted(claims, key=lambda claim: -claim[1].probability):
        if speaker not in taken and is_free(speaker, each):
            taken[speaker] = each.spelling
    return {
        speaker: [
            each
            for each in own[:MAX_CANDIDATES]
            if each.spelling == taken.get(speaker) or is_free(speaker, each)
        ]
        for speaker, own in answers.items()
    }


def _by_elimination(
    scene: Scene, answers: dict[int, list[_Answer]], beliefs: dict[int, dict[int, Belief]]
) -> dict[int, list[_Answer]]:
    """Where the cast has a name for each voice and all voices but one are named, the last voice's answers."""
    conversation = scene.conversation
    voices = {at: id for at, id in enumerate(scene.speakers) if id is not None}
    named = {at: own[0] for at, own in answers.items() if own and own[0].probability >= SURE}
    named |= {
        at: _Answer(conversation.known[id], 1.0, ()) for at, id in voices.items() if id in conversation.known
    }
    left = [
        name
        for name in conversation.cast
        if not any(same_person(name, each.spelling) for each in named.values())
    ]
    if len(voices) != len(conversation.cast) or len(left) != 1 or len(named) != len(voices) - 1:
        return {}
    (speaker,) = voices.keys() - named.keys()
    own = next(
        (each for each in answers.get(speaker, ()) if each.spelling == left[0]), _Answer(left[0], 0.0, ())
    )
    unlisted = sum(each.probability for each in beliefs[speaker].values() if not scene.in_cast(each.name))
    supported = own.probability >= SUPPORT or conversation.speaker_count == len(conversation.cast)
    if supported and unlisted < 0.5:
        probability = min([BY_SUPPORTED_ELIMINATION, *(each.probability for each in named.values())])
    else:
        probability = BY_ELIMINATION * (1 - unlisted)
    rest = [each for each in answers.get(speaker, ()) if each is not own and each.probability < probability]
    return {speaker: [own._replace(probability=probability), *rest]} if probability > own.probability else {}


def _as_said(scene: Scene, beliefs: dict[int, Belief]) -> list[_Answer]:
    """Whoever is "Ada Lovelace" or "Ada Byron" is "Ada", so a lone word may be surer than any full name."""
    names = scene.names
    ranked = sorted(beliefs.values(), key=lambda belief: -belief.probability)
    best = ranked[0]
    lead, shown = _Answer(names[best.name].spelling, best.probability, [best]), best.name
    for short in dict.fromkeys(
        each for belief in ranked for each in (belief.name, *scene.shorter[belief.name])
    ):
        word = names[short].parts[0]
        holders = [
            name for name in names[short].longer if any(same_word(word, part) for part in names[name].parts)
        ]
        support = [belief for belief in ranked if belief.name == short or belief.name in holders]
        total = sum(belief.probability for belief in support)
        worth_it = total >= SURE > lead.probability or lead.probability < FULL_NAME_SHARE * total
        if total > lead.probability and (worth_it or not names[shown].is_full):
            lead, shown = _Answer(names[short].spelling, total, support), short
    rest = (belief for belief in ranked if belief.name != shown and belief.name not in scene.shorter[shown])
    return [lead, *(_Answer(names[belief.name].spelling, belief.probability, [belief]) for belief in rest)]


def _from_cast(scene: Scene, beliefs: dict[int, Belief]) -> list[_Answer]:
    """A name that fits no one in the cast, or several, supports no one."""
    support = defaultdict(list)
    for belief in sorted(beliefs.values(), key=lambda belief: -belief.probability):
        members = scene.in_cast(belief.name)
        if len(members) == 1:
            support[members[0]].append(belief)
    answers = (_Answer(name, sum(each.probability for each in own), own) for name, own in support.items())
    return sorted(answers, key=lambda answer: -answer.probability)


def _candidate(scene: Scene, answer: _Answer, quoter: Quoter) -> Candidate:
    if not answer.beliefs:
        return Candidate(answer.spelling, answer.probability)
    belief = answer.beliefs[0]
    proofs = [belief.proof]
    if len(belief.proof.parts) == 1 and scene.names[belief.name].is_full:
        proofs.append(scene.mentions[scene.names[belief.name].mentions[0]])
    evidence = dict.fromkeys(quoter.evidence(each.turn, each.start, each.end) for each in proofs)
    return Candidate(answer.spelling, min(answer.probability, MAX_CONFIDENCE), tuple(evidence))
