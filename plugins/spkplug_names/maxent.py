"""The conditional maximum entropy model over each speaker's candidate names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import attrs
import numpy as np

from spkplug import Array, Floats, Ints, NamedConversation, NameResolver, UsageError, option
from spkplug.arrays import sigmoid
from spkplug_names.base import TextResolver, nothing_to_learn
from spkplug_names.groups import Clr, FeatureGroup, Gender, InCast, Positions, Taken, Triggers, rules_of
from spkplug_names.ngram import Ngram

if TYPE_CHECKING:
    from spkplug_names.answers import Belief
    from spkplug_names.dialogue import Dialogue
    from spkplug_names.finder import Mention
    from spkplug_names.labelled import LabelledScene
    from spkplug_names.loglinear import Choices
    from spkplug_names.scene import Scene


class _Pairs(NamedTuple):
    """Candidates, with the dialogue networks' log odds and best mentions where those are used."""

    speaker: Ints
    name: Ints
    scores: Floats | None = None
    proof: Ints | None = None

    def only(self, kept: Array) -> _Pairs:
        scores = None if self.scores is None else self.scores[kept]
        return _Pairs(
            self.speaker[kept], self.name[kept], scores, None if self.proof is None else self.proof[kept]
        )


@attrs.frozen(kw_only=True, slots=False)
class Maxent(TextResolver):
    """Maximum entropy over each speaker's candidate names, with calibrated confidence.

    To add a feature group, extend `feature_groups` in a subclass and name it in `groups`. A group
    replaces an earlier one of the same name.
    """

    name = "maxent"
    role = "default"
    feature_groups: ClassVar[tuple[FeatureGroup, ...]] = (
        *(Triggers(), Positions(), Gender(), Clr()),
        *(InCast(), Taken()),
    )

    groups: tuple[str, ...] = option(("gender", "clr", "cast", "taken"), "the feature groups to use")
    dialogue: bool = option(
        True, "add the networks that follow the dialogue, and decide all speakers together"
    )
    partial_names: bool = option(True, "allow a first name or surname alone")
    no_name: bool = option(True, 'let "no name" compete as a candidate')
    augment: bool = option(True, "also train on damaged copies, excerpts and simulated voice evidence")
    variance: float = option(1.5, "of the Gaussian prior on weights", validator=attrs.validators.gt(0))
    min_count: int = option(
        5, "times that a feature must occur in training", validator=attrs.validators.ge(1)
    )

    def __attrs_post_init__(self) -> None:
        available = dict.fromkeys(group.name for group in self.feature_groups)
        if unknown := [name for name in self.groups if name not in available]:
            raise ValueError(f"there is no feature group {unknown[0]!r}. There are: {', '.join(available)}")

    def paper(self, *groups: str) -> Self:
        """The naming paper's configuration, untrained, with the groups given or else all four of its own."""
        return attrs.evolve(
            self,
            groups=groups or ("triggers", "positions", "gender", "clr"),
            dialogue=False,
            partial_names=False,
            no_name=False,
            augment=False,
            weights={},
        )

    def ablation(self) -> Mapping[str, NameResolver]:
        """The rows of the naming paper's Table 1, then this resolver."""
        return {
            "ngram": Ngram(),
            "maxent-triggers": self.paper("triggers"),
            "maxent-position": self.paper("triggers", "positions"),
            "maxent-position-clr": self.paper("triggers", "positions", "clr"),
            "maxent-position-clr-gender": self.paper(),
            self.name: attrs.evolve(self, weights={}),
        }

    def beliefs(self, scene: Scene) -> Iterator[Belief]:
        from spkplug_names.answers import Belief
        from spkplug_names.calibration import talk_offsets
        from spkplug_names.network import normalised

        if self._networks is None:
            pairs = self._allowed(scene, _adjacent(scene))
        else:
            found, odds = self._networks.weigh(scene)
            pairs = self._allowed(scene, _Pairs(found.speaker, found.name, odds, found.proof))
        weights = self.weights["features"]
        rows = self._rows(scene, pairs)
        scores = np.array([sum(weights.get(f, 0) * value for f, value in row.items()) for row in rows], float)
        if self.augment and "dialogue.features" in self.weights:
            scores += talk_offsets(scene)[pairs.speaker]
        chances, _ = normalised(scores, pairs.speaker, len(scene.speakers), self._none)
        # Equation 2 would make a lone candidate certain, so it faces a rival for which no feature fires.
        chances = np.where(np.bincount(pairs.speaker)[pairs.speaker] == 1, sigmoid(scores), chances)
        for at, (speaker, name) in enumerate(zip(pairs.speaker.tolist(), pairs.name.tolist(), strict=True)):
            proof = (
                self._proof(scene, speaker, name) if pairs.proof is None else scene.mentions[pairs.proof[at]]
            )
            yield Belief(speaker, name, float(chances[at]), proof)

    def fit(self, examples: Sequence[NamedConversation], seed: int = 0) -> Self:
        from spkplug_names.augmentation import augmented
        from spkplug_names.dialogue import Dialogue
        from spkplug_names.labelled import LabelledScene
        from spkplug_names.loglinear import fit_weights
        from spkplug_names.scene import Scene

        untrained, random = self.with_vocabulary(examples), Random(seed)
        people = sorted({name for example in examples for name in example.names.values()})
        transcripts = [
            LabelledScene(scene, variant.names, source)
            for source, example in enumerate(examples)
            for variant, mask in (augmented(example, people, random) if self.augment else [(example, None)])
            if (scene := Scene.read(variant.conversation, untrained.vocabulary, mask)).mentions
        ]
        if not any(any(labelled.bearers) for labelled in transcripts):
            raise nothing_to_learn()
        weights = {**untrained.weights, "groups": list(self.groups)}
        if self.dialogue:
            networks, pair_sets, scores = Dialogue.learn(transcripts, seed)
            weights |= networks.weights()
            pairs = [
                _Pairs(each.speaker, each.name, odds) for each, odds in zip(pair_sets, scores, strict=True)
            ]
        else:
            pairs = [_adjacent(labelled.scene) for labelled in transcripts]
        choices = [
            self._choices(labelled, each, random) for labelled, each in zip(transcripts, pairs, strict=True)
        ]
        weights["features"] = fit_weights(choices, self.variance, self.min_count, self._none)
        return attrs.evolve(self, weights=weights)

    @property
    def _none(self) -> float:
        return 0.0 if self.no_name else -np.inf

    @cached_property
    def _networks(self) -> Dialogue | None:
        from spkplug_names.dialogue import Dialogue

        untrained = [name for name in self.groups if name not in self.weights["groups"]]
        if untrained or self.dialogue != ("dialogue.stages" in self.weights):
            setting = f"the group {untrained[0]}" if untrained else f"dialogue={str(self.dialogue).lower()}"
            raise UsageError(
                f"This {self.name} model was not trained with {setting}. `spkplug train` makes one."
            )
        return Dialogue.from_weights(self.weights) if self.dialogue else None

    def _allowed(self, scene: Scene, pairs: _Pairs) -> _Pairs:
        kept = np.array(
            [
                scene.speakers[speaker] not in scene.conversation.known
                and (self.partial_names or scene.names[name].is_full)
                for speaker, name in zip(pairs.speaker.tolist(), pairs.name.tolist(), strict=True)
            ],
            bool,
        )
        return pairs.only(kept)

    def _rows(self, scene: Scene, pairs: _Pairs) -> list[dict[str, float]]:
        groups = {group.name: group for group in self.feature_groups if group.name in self.groups}.values()
        rows = [
            {
                f"{group.name} {feature}": 1.0
                for group in groups
                for feature in group.features(scene, speaker, name)
            }
            for speaker, name in zip(pairs.speaker.tolist(), pairs.name.tolist(), strict=True)
        ]
        for at, row in enumerate(rows):
            row["any name"] = 1.0
            if pairs.scores is not None:
                row["dialogue"] = float(pairs.scores[at])
        return rows

    def _choices(self, labelled: LabelledScene, pairs: _Pairs, random: Random) -> Choices:
        from spkplug_names.loglinear import Choices
        from spkplug_names.simulated_evidence import with_simulated_evidence

        scene = (
            with_simulated_evidence(labelled.scene, labelled.truth, random)
            if self.augment
            else labelled.scene
        )
        pairs = self._allowed(scene, pairs.only(~labelled.is_doubtful(pairs.speaker, pairs.name)))
        return Choices(pairs.speaker, self._rows(scene, pairs), labelled.is_answer(pairs.speaker, pairs.name))

    def _proof(self, scene: Scene, speaker: int, name: int) -> Mention:
        def weight(near: tuple[Mention, int]) -> float:
            rules = rules_of(scene, *near).values()
            return float(sum(self.weights["features"].get(f"{Triggers.name} {rule}", 0) for rule in rules))

        return max(scene.mentions_near(speaker, name), key=weight)[0]


def _adjacent(scene: Scene) -> _Pairs:
    speaker, name = np.array(scene.adjacent_pairs(), int).T
    return _Pairs(speaker, name)
