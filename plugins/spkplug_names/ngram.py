"""The paper's baseline (section 3), after Tranter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod
from typing import TYPE_CHECKING, Self

import attrs

from spkplug import NamedConversation, option
from spkplug_names.base import TextResolver, nothing_to_learn
from spkplug_names.groups import rules_of

if TYPE_CHECKING:
    from spkplug_names.answers import Belief
    from spkplug_names.scene import Scene


@attrs.frozen(kw_only=True, slots=False)
class Ngram(TextResolver):
    """Rules such as "current speaker: this is [name]". Full names only; the baseline, not calibrated."""

    name = "ngram"

    min_count: int = option(5, "times that a rule must occur in training", validator=attrs.validators.ge(1))

    def fit(self, examples: Sequence[NamedConversation], seed: int = 0) -> Self:
        from spkplug_names.scene import Scene

        untrained = self.with_vocabulary(examples)
        seen, right = Counter[str](), Counter[str]()
        for example in examples:
            scene = Scene.read(example.conversation, untrained.vocabulary)
            bearers = scene.bearers(example.names)
            for speaker, name in _full_pairs(scene):
                for mention, side in scene.mentions_near(speaker, name):
                    fired = rules_of(scene, mention, side).values()
                    seen.update(fired)
                    right.update(fired if name in bearers[speaker] else ())
        if not right:
            raise nothing_to_learn()
        rules = {
            rule: round(right[rule] / count, 4) for rule, count in seen.items() if count >= self.min_count
        }
        return attrs.evolve(self, weights={**untrained.weights, "rules": rules})

    def beliefs(self, scene: Scene) -> Iterator[Belief]:
        """Equation 1 as it stands. Made to sum to 1, the many weak candidates would drown the good one."""
        from spkplug_names.answers import Belief

        rules = self.weights["rules"]
        for speaker, name in _full_pairs(scene):
            near = scene.mentions_near(speaker, name)
            fired = [backed_off(rules_of(scene, mention, side), rules) for mention, side in near]
            score = combined({rule: p for each in fired for rule, p in each.items()}.values())
            proof = max(range(len(near)), key=lambda at: combined(fired[at].values()))
            yield Belief(speaker, name, score, near[proof][0])


def backed_off(fired: Mapping[tuple[int, int], str], rules: Mapping[str, float]) -> dict[str, float]:
    """Section 3.2: the learned rules that fire, less those that a larger one contains."""
    sizes = [size for size, rule in fired.items() if rule in rules]
    return {
        fired[size]: rules[fired[size]]
        for size in sizes
        if not any(other != size and other[0] >= size[0] and other[1] >= size[1] for other in sizes)
    }


def combined(probabilities: Iterable[float]) -> float:
    """Equation 1."""
    return 1 - prod(1 - probability for probability in probabilities)


def _full_pairs(scene: Scene) -> list[tuple[int, int]]:
    return [(speaker, name) for speaker, name in scene.adjacent_pairs() if scene.names[name].is_full]
