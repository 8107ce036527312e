"""Features for the later networks: each pair of a speaker and a name, given the beliefs about the others.

One name for one speaker is evidence here, never a rule, because a diarizer may split a person in two.
"""

import numpy as np

from spkplug import Floats, Ints
from spkplug_names.network import Options, largest, log_odds, normalised, summed
from spkplug_names.pair_features import PairFeatures
from spkplug_names.scene import Scene
from spkplug_names.table import Table


class JointFeatures:
    """Compares each pair with the current beliefs about the other pairs."""

    def __init__(self, scene: Scene, pairs: PairFeatures) -> None:
        self.scene, self.pairs = scene, pairs
        keys = list(zip(pairs.speaker.tolist(), pairs.name.tolist(), strict=True))
        numbers = {pair: number for number, pair in enumerate(keys)}
        related = [
            (number, numbers[speaker, other])
            for number, (speaker, name) in enumerate(keys)
            for other in (name, *scene.names[name].longer, *scene.shorter[name])
            if (speaker, other) in numbers
        ]
        self.pair, self.related = np.array(related, int).reshape(-1, 2).T

    def alone(self) -> Options:
        """The pairs before anything is believed."""
        pairs = self.pairs
        return Options(
            pairs.speaker, Table.joined(pairs.features, pairs.roles, {"bias": np.ones(len(pairs.name))})
        )

    def given(self, scores: Floats) -> Options:
        speaker, name = self.pairs.speaker, self.pairs.name
        speakers, names = len(self.scene.speakers), len(self.scene.names)
        belief, nameless = normalised(scores, speaker, speakers)
        # "Ada" and "Ada Lovelace" are rivals for nobody.
        loosely = summed(self.pair, belief[self.related], len(name))
        otherwise = np.clip(1 - nameless[speaker] - loosely, 0, 1)
        rival = _best_other(name, loosely)
        claim = np.where(rival >= 0, loosely[rival], 0)
        counts = [len(turns) for turns in self.scene.turns_by]
        exchanges = np.array(
            [
                self.scene.exchanges[pair]
                for pair in zip(speaker.tolist(), speaker[rival].tolist(), strict=True)
            ]
        )
        fewest = np.minimum(np.take(counts, speaker), np.take(counts, speaker[rival]))
        free = np.log(1.02 - otherwise)
        # One step of belief propagation over matchings: a claim counts as far as its speaker needs it.
        needs = np.minimum(loosely / (1.001 - np.minimum(loosely, 1)), 1000)
        demand = np.maximum(summed(name, needs, names)[name] - needs, 0)
        contested, _ = normalised(scores - np.log1p(demand), speaker, speakers)
        named = summed(speaker, belief, speakers) @ self.scene.shares
        unclaimed, support = belief * (1 - claim), self.pairs.support
        joint = {
            "belief": log_odds(belief),
            "belief in any form": log_odds(loosely),
            "belief in another name": log_odds(otherwise),
            "belief in no name": log_odds(nameless[speaker]),
            "rival's claim": log_odds(claim),
            "contested belief": log_odds(contested),
            "contested belief in any form": log_odds(summed(self.pair, contested[self.related], len(name))),
            "demand": np.log1p(demand),
            "all claims in any form": summed(name, loosely, names)[name] - loosely,
            "all claims": summed(name, belief, names)[name] - belief,
            "exchanges with rival": claim * np.log1p(exchanges),
            "share of exchanges with rival": claim * exchanges / fewest,
            "never beside rival": claim * (exchanges == 0),
            "rival's share of tokens": claim * np.sqrt(self.scene.shares[speaker[rival]]),
            "support against rival": (rival >= 0) * np.arcsinh(support - support[rival]),
            "support among the free": log_odds(normalised(support + free, name, names, -np.inf)[0]),
            "belief among the free": log_odds(normalised(scores + free, name, names, -np.inf)[0]),
            "better unclaimed name": largest(speaker, unclaimed, speakers)[speaker] - unclaimed,
            "others named": named - (1 - nameless[speaker]) * self.scene.shares[speaker],
        }
        bias = {"bias": np.ones(len(name))}
        return Options(speaker, Table.joined(self.pairs.features, joint, self.pairs.roles, bias))


def _best_other(group: Ints, values: Floats) -> Ints:
    """For each item, the index of the greatest other item in its group, or -1."""
    order = np.lexsort((-values, group))
    first = np.searchsorted(group[order], group)
    place = first + (order[first] == np.arange(len(group)))
    other = order[np.minimum(place, len(group) - 1)]
    return np.where((place < len(group)) & (group[other] == group), other, -1)
