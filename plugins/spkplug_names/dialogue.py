"""The networks in order: one scores mentions, one scores pairs, and two rescore the pairs jointly."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import attrs
import numpy as np

from spkplug import Array, Floats
from spkplug_names.joint_features import JointFeatures
from spkplug_names.labelled import LabelledScene
from spkplug_names.learning import Schedule, TrainingExample, cross_fit
from spkplug_names.mention_features import ELSEWHERE, Links, links_of
from spkplug_names.network import LAYERS, LIMITS, Layers, Options, scores_of
from spkplug_names.pair_features import PairFeatures, pair_features
from spkplug_names.scene import Scene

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
    """`stages` has the ensemble for mentions, then one for each round over pairs.

    `feature_names` has each stage's inputs. It is None for a model from release 0.1, which recorded none.
    """

    patterns: Mapping[str, int]
    stages: Sequence[Sequence[Layers]]
    feature_names: Sequence[Sequence[str]] | None

    def weigh(self, scene: Scene) -> tuple[PairFeatures, Floats]:
        """Pairs of a speaker and a name, with the log odds of each against no name."""
        links = links_of(scene, self.patterns.get)
        known = [at for at, id in enumerate(scene.speakers) if id in scene.conversation.known]
        odds = self._scores(0, links.options)
        pairs = pair_features(scene, links, odds - NOT_THEIRS * _misses_known(scene, links, known))
        joint = JointFeatures(scene, pairs)
        scores = self._scores(1, joint.alone())
        settled = np.isin(pairs.speaker, known)
        facts = np.where(_is_right(pairs, scene.bearers(scene.conversation.known)), SETTLED, -SETTLED)
        for stage in range(2, len(self.stages)):
            scores = self._scores(stage, joint.given(np.where(settled, facts, scores)))
        return pairs, scores

    def _scores(self, stage: int, options: Options) -> Floats:
        members, names = self.stages[stage], options.features.names
        if self.feature_names is None:
            # Release 0.1's features come first, so a new feature must go just before the bias.
            embedded = options.uses.shape[1] * members[0]["patterns"].shape[1]
            features = options.features.select(
                [*names[: len(members[0]["direct"]) - embedded - 1], names[-1]]
            )
        else:
            features = options.features.select(self.feature_names[stage])
        return scores_of(members, attrs.evolve(options, features=features))

    @classmethod
    def learn(
        cls, transcripts: Sequence[LabelledScene], seed: int
    ) -> tuple["Dialogue", list[PairFeatures], list[Floats]]:
        """Also gives each transcript's pairs, scored by networks that never saw its fold."""
        patterns, links = _shared_patterns(transcripts)
        examples = [
            _mention_example(labelled, each) for labelled, each in zip(transcripts, links, strict=True)
        ]
        members, scores = cross_fit(examples, MENTION_SCHEDULE, len(patterns) + 1, seed)
        pair_sets = [
            pair_features(labelled.scene, each, odds)
            for labelled, each, odds in zip(transcripts, links, scores, strict=True)
        ]
        stages, scores = learn_rounds(transcripts, pair_sets, seed)
        joint = JointFeatures(transcripts[0].scene, pair_sets[0])
        inputs = [links[0].options, joint.alone(), *[joint.given(scores[0])] * (ROUNDS - 1)]
        return cls(patterns, [members, *stages], [each.features.names for each in inputs]), pair_sets, scores

    def weights(self) -> dict[str, Any]:
        arrays = {
            f"dialogue.{number}.{key}": np.stack([layers[key] for layers in members])
            for number, members in enumerate(self.stages)
            for key in members[0]
        }
        # Rounding makes the largest array compress to a third.
        arrays["dialogue.0.patterns"] = (np.round(arrays["dialogue.0.patterns"] * 64) / 64).astype(np.float16)
        return {
            "dialogue.patterns": list(self.patterns),
            "dialogue.stages": len(self.stages),
            "dialogue.features": self.feature_names,
            **arrays,
        }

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
        return cls(
            dict(zip(weights["dialogue.patterns"], count(1))), stages, weights.get("dialogue.features")
        )


def learn_rounds(
    transcripts: Sequence[LabelledScene], pair_sets: Sequence[PairFeatures], seed: int
) -> tuple[list[list[Layers]], list[Floats]]:
    joints = [
        JointFeatures(labelled.scene, pairs) for labelled, pairs in zip(transcripts, pair_sets, strict=True)
    ]
    examples = [
        TrainingExample(
            joint.alone(),
            labelled.is_answer(joint.pairs.speaker, joint.pairs.name),
            labelled.is_doubtful(joint.pairs.speaker, joint.pairs.name),
            # Those who say more matter more, but a passer-by must not be misnamed either.
            0.3 + 3 * labelled.scene.shares,
            labelled.fold,
        )
        for labelled, joint in zip(transcripts, joints, strict=True)
    ]
    members, scores = cross_fit(examples, PAIR_SCHEDULE, 1, seed)
    stages = [members]
    while len(stages) < ROUNDS:
        examples = [
            attrs.evolve(example, options=joint.given(each))
            for example, joint, each in zip(examples, joints, scores, strict=True)
        ]
        members, scores = cross_fit(examples, PAIR_SCHEDULE, 1, seed + len(stages))
        stages.append(members)
    return stages, scores


def _shared_patterns(transcripts: Sequence[LabelledScene]) -> tuple[dict[str, int], list[Links]]:
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    links = [links_of(labelled.scene, numbers.__getitem__) for labelled in transcripts]
    by_source = defaultdict(list)
    for labelled, each in zip(transcripts, links, strict=True):
        by_source[labelled.source].append(each.options.bags.ravel())
    recordings = np.bincount(np.concatenate([np.unique(np.concatenate(bags)) for bags in by_source.values()]))
    shared = recordings >= min(MIN_RECORDINGS, 1 + len(by_source) // 4)
    shared[0] = False
    renumbered = (np.cumsum(shared) * shared).astype(np.int32)
    for each in links:
        each.options.bags[:] = renumbered[each.options.bags]
    kept = [pattern for pattern, number in numbers.items() if number < len(shared) and shared[number]]
    return dict(zip(kept, count(1))), links


def _mention_example(labelled: LabelledScene, links: Links) -> TrainingExample:
    scene, mention = labelled.scene, links.options.question
    owners = defaultdict(set)
    for speaker, names in enumerate(labelled.bearers):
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
    doubtful = labelled.is_doubtful(links.speaker, scene.name_of[mention])
    return TrainingExample(links.options, right, doubtful, weights, labelled.fold)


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


def _is_right(pairs: PairFeatures, bearers: list[list[int]]) -> Array:
    each = zip(pairs.speaker.tolist(), pairs.name.tolist(), strict=True)
    return np.array([name in bearers[speaker] for speaker, name in each], bool)
