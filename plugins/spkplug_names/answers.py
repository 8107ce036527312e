"""From probabilities over the names that were said to the candidates that a user sees."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spkplug import Candidate
from spkplug_names.finder import Mention
from spkplug_names.matching import same_word
from spkplug_names.scene import Scene
from spkplug_names.text import Quoter

MAX_CANDIDATES = 3
MIN_CONFIDENCE = 0.02
# Nothing was learned about odds beyond this.
MAX_CONFIDENCE = 0.9999
# A first name goes before the full name when only the first name is this sure, or when the
# full name has less than `FULL_NAME_SHARE` of its probability.
SURE = 0.9
FULL_NAME_SHARE = 0.75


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
    quoter, candidates = Quoter(scene.conversation, scene.turns), {}
    for number, own in by_speaker.items():
        speaker = scene.speakers[number]
        if speaker is not None and speaker not in scene.conversation.known:
            answers = _from_cast(scene, own) if scene.conversation.cast else _as_said(scene, own)
            kept = [answer for answer in answers[:MAX_CANDIDATES] if answer.probability >= MIN_CONFIDENCE]
            if kept:
                candidates[speaker] = [_candidate(scene, answer, quoter) for answer in kept]
    return candidates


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
    belief = answer.beliefs[0]
    proofs = [belief.proof]
    if len(belief.proof.parts) == 1 and scene.names[belief.name].is_full:
        proofs.append(scene.mentions[scene.names[belief.name].mentions[0]])
    evidence = dict.fromkeys(quoter.evidence(each.turn, each.start, each.end) for each in proofs)
    return Candidate(answer.spelling, min(answer.probability, MAX_CONFIDENCE), tuple(evidence))
