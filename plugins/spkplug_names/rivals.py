"""Third question: given what everyone else is probably called, which name is left for this speaker?

One name for one speaker is evidence here, never a rule, because a diarizer may split a person in two.
"""

import numpy as np

from spkplug import Floats, Ints
from spkplug_names.network import Options, largest, log_odds, normalised, summed, table
from spkplug_names.scene import Scene
from spkplug_names.tallies import Tally


class Rivalry:
    """Measures each pair of a tally against the current beliefs about the other pairs."""

    def __init__(self, scene: Scene, tally: Tally) -> None:
        self.scene, self.tally = scene, tally
        pairs = list(zip(tally.speaker.tolist(), tally.name.tolist(), strict=True))
        numbers = {pair: number for number, pair in enumerate(pairs)}
        related = [
            (number, numbers[speaker, other])
            for number, (speaker, name) in enumerate(pairs)
            for other in (name, *scene.names[name].longer, *scene.shorter[name])
            if (speaker, other) in numbers
        ]
        self.pair, self.related = np.array(related, int).reshape(-1, 2).T

    def alone(self) -> Options:
        """The pairs before anything is believed."""
        tally = self.tally
        return Options(tally.speaker, table(tally.measures, tally.roles, np.ones(len(tally.name))))

    def given(self, scores: Floats) -> Options:
        speaker, name = self.tally.speaker, self.tally.name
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
        return Options(
            speaker,
            table(
                self.tally.measures,
                log_odds(belief),
                log_odds(loosely),
                log_odds(otherwise),
                log_odds(nameless[speaker]),
                log_odds(claim),
                log_odds(contested),
                log_odds(summed(self.pair, contested[self.related], len(name))),
                np.log1p(demand),
                summed(name, loosely, names)[name] - loosely,
                summed(name, belief, names)[name] - belief,
                claim * np.log1p(exchanges),
                claim * exchanges / fewest,
                claim * (exchanges == 0),
                claim * np.sqrt(self.scene.shares[speaker[rival]]),
                (rival >= 0) * np.arcsinh(self.tally.support - self.tally.support[rival]),
                log_odds(normalised(self.tally.support + free, name, names, -np.inf)[0]),
                log_odds(normalised(scores + free, name, names, -np.inf)[0]),
                largest(speaker, belief * (1 - claim), speakers)[speaker] - belief * (1 - claim),
                named - (1 - nameless[speaker]) * self.scene.shares[speaker],
                self.tally.roles,
                np.ones(len(name)),
            ),
        )


def _best_other(group: Ints, values: Floats) -> Ints:
    """For each item, the index of the greatest other item in its group, or -1."""
    order = np.lexsort((-values, group))
    first = np.searchsorted(group[order], group)
    place = first + (order[first] == np.arange(len(group)))
    other = order[np.minimum(place, len(group) - 1)]
    return np.where((place < len(group)) & (group[other] == group), other, -1)
