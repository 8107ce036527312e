"""A scene with the right answers, for training."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import attrs
import numpy as np

from spkplug import Array, Ints
from spkplug_names.lists import name_lists
from spkplug_names.matching import name_parts, same_first_name
from spkplug_names.roster import Roster, respelt
from spkplug_names.scene import Scene

FOLDS = 3


@attrs.frozen(slots=False)
class LabelledScene:
    """`truth` has the true names by speaker id. `source` numbers the recording that this is a variant of."""

    scene: Scene
    truth: Mapping[str, str]
    source: int

    @property
    def fold(self) -> int:
        """Folds of whole genres do worse, even on genres that neither model has seen."""
        return self.source % FOLDS

    @cached_property
    def bearers(self) -> list[list[int]]:
        """Each speaker's names."""
        scene = self.scene
        bearers = scene.bearers(self.truth)
        # A recogniser's "Shors" is right for a speaker who is labelled Sjors.
        heard = respelt(scene.mentions, scene.words, Roster(self.truth.values()), is_cast=True)
        forms: dict[str | None, set[int]] = defaultdict(set)
        for mention, name in zip(heard, scene.name_of.tolist(), strict=True):
            forms[mention.member].add(name)
        return [
            sorted({*own, *forms[self.truth.get(id or "", "")]})
            for id, own in zip(scene.speakers, bearers, strict=True)
        ]

    def is_answer(self, speaker: Ints, name: Ints) -> Array:
        """Whether each pair has the speaker's best name: a full one if any is said, then the most said."""
        names = self.scene.names
        best = [
            max(own, key=lambda name: (names[name].is_full, len(names[name].mentions)), default=-1)
            for own in self.bearers
        ]
        return np.asarray(name == np.take(best, speaker))

    def is_doubtful(self, speaker: Ints, name: Ints) -> Array:
        """Whether each pair has a lone word that may be the speaker's, though their label cannot say.

        The label may be missing, a surname alone, or "Christopher" for someone only ever called Chris.
        """
        names, size = self.scene.names, len(self.scene.names)
        owned = {name for own in self.bearers for name in own}
        labels = [name_parts(self.truth.get(each or "", "")) for each in self.scene.speakers]

        def doubtful(speaker: int, name: int) -> bool:
            if speaker < 0 or names[name].is_full or name in owned or owned & {*names[name].longer}:
                return False
            label, word = labels[speaker], names[name].parts[0]
            if any(names[own].is_full or names[own].parts != label[-1:] for own in self.bearers[speaker]):
                return False
            if not label or (len(label) == 1 and label[0] not in name_lists().given):
                return word in name_lists().given
            return same_first_name(word, label[0])

        keys, index = np.unique(speaker * size + name, return_inverse=True)
        return np.array([doubtful(*divmod(key, size)) for key in keys.tolist()], bool)[index]
