"""The three questions in turn: who each mention means, what that adds up to, and who is left."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import attrs
import numpy as np

from spkplug import Array, Floats
from spkplug_names.learning import Lesson, Schedule, cross_fit
from spkplug_names.network import LAYERS, LIMITS, Layers, scores_of
from spkplug_names.referents import ELSEWHERE, Links, links_of
from spkplug_names.rivals import Rivalry
from spkplug_names.scene import Scene
from spkplug_names.study import Study
from spkplug_names.tallies import Tally, tally

ROUNDS = 3
MENTION_SCHEDULE = Schedule(epochs=4, batch=2048, decay=0.3)
PAIR_SCHEDULE = Schedule(epochs=12, batch=3000, decay=1.0)
# A pattern is kept only if this many recordings have it, so that the model holds no passage.
MIN_RECORDINGS = 12
SETTLED = 12.0
# The log odds against a mention meaning someone who is known by another name. They may have a nickname.
NOT_THEIRS = 3.0


@attrs.frozen
class Dialogue:
    """`stages` has the ensemble for mentions, then one for each round over pairs."""

    patterns: Mapping[str, int]
    stages: Sequence[Sequence[Layers]]

    def weigh(self, scene: Scene) -> tuple[Tally, Floats]:
        """Pairs of a speaker and a name, with the log odds of each against no name."""
        links = links_of(scene, self.patterns.get)
        known = [at for at, id in enumerate(scene.speakers) if id in scene.conversation.known]
        odds = scores_of(self.stages[0], links.options)
        pairs = tally(scene, links, odds - NOT_THEIRS * _misses_known(scene, links, known))
        rivalry = Rivalry(scene, pairs)
        scores = scores_of(self.stages[1], rivalry.alone())
        settled = np.isin(pairs.speaker, known)
        facts = np.where(_is_right(pairs, scene.bearers(scene.conversation.known)), SETTLED, -SETTLED)
        for members in self.stages[2:]:
            scores = scores_of(members, rivalry.given(np.where(settled, facts, scores)))
        return pairs, scores

    @classmethod
    def learn(cls, studies: Sequence[Study], seed: int) -> tuple["Dialogue", list[Tally], list[Floats]]:
        """Also gives each study's pairs, scored by networks that never saw its fold."""
        patterns, links = _shared_patterns(studies)
        lessons = [_mention_lesson(study, each) for study, each in zip(studies, links, strict=True)]
        members, scores = cross_fit(lessons, MENTION_SCHEDULE, len(patterns) + 1, seed)
        tallies = [
            tally(study.scene, each, odds) for study, each, odds in zip(studies, links, scores, strict=True)
        ]
        stages, scores = learn_rounds(studies, tallies, seed)
        return cls(patterns, [members, *stages]), tallies, scores

    def weights(self) -> dict[str, Any]:
        arrays = {
            f"dialogue.{number}.{key}": np.stack([layers[key] for layers in members])
            for number, members in enumerate(self.stages)
            for key in members[0]
        }
        # Rounding makes the largest array compress to a third.
        arrays["dialogue.0.patterns"] = (np.round(arrays["dialogue.0.patterns"] * 64) / 64).astype(np.float16)
        return {"dialogue.patterns": list(self.patterns), "dialogue.stages": len(self.stages), **arrays}

    @classmethod
    def from_weights(cls, weights: Mapping[str, Any]) -> "Dialogue":
        keys = [key for key in (*LAYERS, LIMITS) if key in LAYERS or f"dialogue.0.{key}" in weights]
        stages = [
            [
                dict(zip(keys, member, strict=True))
                for member in zip(
                    *(weights[f"dialogue.{number}.{key}"].astype(np.float32) for key in keys), strict=True
                )
            ]
            for number in range(weights["dialogue.stages"])
        ]
        return cls(dict(zip(weights["dialogue.patterns"], count(1))), stages)


def learn_rounds(
    studies: Sequence[Study], tallies: Sequence[Tally], seed: int
) -> tuple[list[list[Layers]], list[Floats]]:
    rivalries = [Rivalry(study.scene, pairs) for study, pairs in zip(studies, tallies, strict=True)]
    lessons = [
        Lesson(
            rivalry.alone(),
            study.is_answer(rivalry.tally.speaker, rivalry.tally.name),
            study.is_doubtful(rivalry.tally.speaker, rivalry.tally.name),
            # Those who say more matter more, but a passer-by must not be misnamed either.
            0.3 + 3 * study.scene.shares,
            study.fold,
        )
        for study, rivalry in zip(studies, rivalries, strict=True)
    ]
    members, scores = cross_fit(lessons, PAIR_SCHEDULE, 1, seed)
    stages = [members]
    while len(stages) < ROUNDS:
        lessons = [
            attrs.evolve(lesson, options=rivalry.given(each))
            for lesson, rivalry, each in zip(lessons, rivalries, scores, strict=True)
        ]
        members, scores = cross_fit(lessons, PAIR_SCHEDULE, 1, seed + len(stages))
        stages.append(members)
    return stages, scores


def _shared_patterns(studies: Sequence[Study]) -> tuple[dict[str, int], list[Links]]:
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    links = [links_of(study.scene, numbers.__getitem__) for study in studies]
    by_source = defaultdict(list)
    for study, each in zip(studies, links, strict=True):
        by_source[study.source].append(each.options.bags.ravel())
    recordings = np.bincount(np.concatenate([np.unique(np.concatenate(bags)) for bags in by_source.values()]))
    shared = recordings >= min(MIN_RECORDINGS, 1 + len(by_source) // 4)
    shared[0] = False
    renumbered = (np.cumsum(shared) * shared).astype(np.int32)
    for each in links:
        each.options.bags[:] = renumbered[each.options.bags]
    kept = [pattern for pattern, number in numbers.items() if number < len(shared) and shared[number]]
    return dict(zip(kept, count(1))), links


def _mention_lesson(study: Study, links: Links) -> Lesson:
    scene, mention = study.scene, links.options.question
    owners = defaultdict(set)
    for speaker, names in enumerate(study.bearers):
        for name in names:
            owners[name].add(speaker)
    for name, said in enumerate(scene.names):
        if not owners[name] and said.longer:
            owners[name] = owners[said.longer[0]]
    meant = [owners[name] for name in scene.name_of.tolist()]
    right = np.array([s in meant[m] for m, s in zip(mention.tolist(), links.speaker.tolist(), strict=True)])
    unmet = np.array([bool(each) for each in meant]) & (np.bincount(mention, right) == 0)
    # A name said fifty times teaches less with each saying than one said once.
    sayings = Counter(scene.name_of.tolist())
    weights = np.array([sayings[name] ** -0.5 for name in scene.name_of.tolist()])
    right |= (links.speaker == ELSEWHERE) & unmet[mention]
    doubtful = study.is_doubtful(links.speaker, scene.name_of[mention])
    return Lesson(links.options, right, doubtful, weights, study.fold)


def _misses_known(scene: Scene, links: Links, known: Sequence[int]) -> Array:
    """Whether each link leads to a speaker who is known by another name, which frees it for the others."""
    size = len(scene.names)
    own = [
        speaker * size + form
        for speaker, names in enumerate(scene.bearers(scene.conversation.known))
        for name in names
        for form in (name, *scene.shorter[name])
    ]
    keys = links.speaker * size + scene.name_of[links.options.question]
    return np.isin(links.speaker, known) & ~np.isin(keys, own)


def _is_right(pairs: Tally, bearers: list[list[int]]) -> Array:
    each = zip(pairs.speaker.tolist(), pairs.name.tolist(), strict=True)
    return np.array([name in bearers[speaker] for speaker, name in each], bool)
