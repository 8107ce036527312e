"""Add up the names that one voice is given in several recordings."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import attrs

from spkplug import Candidate, name_key
from spkplug_run.records import SURE
from spkplug_voices.name_forms import LIKELY, compatible, name_words

CERTAIN = 0.999  # No one recording counts for more, so that a conflict always shows.
DISCOUNT = 0.5  # Each further recording counts this much of the last, since a show repeats its mistakes.
MAX_NAMES, MAX_EVIDENCE = 20, 5

Hint = tuple[str, Candidate]  # A name, with the content hash of the recording that gives it.


def pooled(hints: Iterable[Hint]) -> list[Candidate]:
    """One candidate for each name, raised by recordings that agree and lowered by those that do not."""
    by_name: dict[str, dict[str, Candidate]] = defaultdict(dict)
    for content, hint in hints:
        hint = attrs.evolve(hint, confidence=min(hint.confidence, CERTAIN))
        held = by_name[name_key(hint.name)].setdefault(content, hint)  # A copy of a file adds nothing.
        if hint.confidence > held.confidence:
            by_name[name_key(hint.name)][content] = hint
    ranked = [sorted(each.items(), key=lambda item: -item[1].confidence) for each in by_name.values()]
    ranked = sorted(ranked, key=lambda each: -each[0][1].confidence)[:MAX_NAMES]
    supports = [(*own[0], _support(own, ranked)) for own in ranked]
    candidates: list[Candidate] = []
    for content, best, support in supports:
        if _is_full(best) and any(_is_full(each) and compatible(each.name, best.name) for each in candidates):
            continue  # One voice keeps one spelling, the best attested.
        # Rivals within one recording are already in the resolver's confidence, and faint ones are noise.
        rivals = [
            _odds(its_support)
            for its_content, other, its_support in supports
            if its_content != content
            and other.confidence > min(LIKELY, best.confidence / 2)
            and not compatible(best.name, other.name)
        ]
        confidence = _odds(support) / (1 + _odds(support) + max(rivals, default=0))
        evidence = dict.fromkeys(each for hint in support for each in hint.evidence[:2])
        candidates.append(Candidate(best.name, confidence, tuple(evidence)[:MAX_EVIDENCE]))
    sure = [each.name for each in candidates if each.confidence >= SURE and _is_full(each)]
    return [c for c in candidates if _is_full(c) or not any(compatible(c.name, name) for name in sure)]


def _is_full(candidate: Candidate) -> bool:
    return len(name_words(candidate.name)) > 1


def _support(own: list[Hint], ranked: list[list[Hint]]) -> list[Candidate]:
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
    return math.expm1(
        sum(DISCOUNT**rank * -math.log1p(-each.confidence) for rank, each in enumerate(support))
    )
