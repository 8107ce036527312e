"""The feature groups of `maxent`. Each turns a speaker and a candidate name into indicator features."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from spkplug_names.finder import Mention
    from spkplug_names.scene import Scene

SIDES = {-1: "previous", 0: "current", 1: "next"}


class FeatureGroup(ABC):
    """Subclasses set `name`, by which the group is switched on, and override `features`."""

    name: ClassVar[str]

    @abstractmethod
    def features(self, scene: Scene, speaker: int, name: int) -> Iterable[str]:
        """The features that hold for `scene.speakers[speaker]` and `scene.names[name]`.

        Training gives a weight to each distinct string. None may contain the name itself.
        """


class Triggers(FeatureGroup):
    """Section 3.3: the words around the name, and whether the speaker is the previous, current or next."""

    name = "triggers"

    def features(self, scene: Scene, speaker: int, name: int) -> Iterator[str]:
        for mention, side in scene.mentions_near(speaker, name):
            yield from rules_of(scene, mention, side).values()


class Positions(FeatureGroup):
    """Section 5.1: the seven places where a name may be said, against the speaker's first and last turn."""

    name = "positions"

    def features(self, scene: Scene, speaker: int, name: int) -> Iterator[str]:
        edges = {"first": scene.turns_by[speaker][0], "last": scene.turns_by[speaker][-1]}
        steps = {-1: "before", 0: "in", 1: "after"}
        for mention, _ in scene.mentions_near(speaker, name):
            offsets = {edge: mention.turn - turn for edge, turn in edges.items()}
            places = [f"{steps[offset]} {edge}" for edge, offset in offsets.items() if offset in steps]
            yield from places or ["elsewhere"]


class Gender(FeatureGroup):
    """Section 5.2: whether the voice and the name suggest the same gender. It never disputes "I'm Ada"."""

    name = "gender"
    SURE = 0.8

    def features(self, scene: Scene, speaker: int, name: int) -> Iterator[str]:
        voice = scene.conversation.female.get(scene.speakers[speaker] or "")
        if voice is None or max(voice, 1 - voice) < self.SURE or scene.female_names[name] is None:
            return
        if (voice > 0.5) == scene.female_names[name]:
            yield "match"
        elif not any(
            side == 0 and scene.wording.is_self_introduction(mention)
            for form in (name, *scene.shorter[name], *scene.names[name].longer)
            for mention, side in scene.mentions_near(speaker, form)
        ):
            yield "mismatch"


class Clr(FeatureGroup):
    """Section 5.3: how like the known voice of that name the speaker sounds, in four buckets."""

    name = "clr"
    # Log-likelihood ratios: clearly another, leaning against, leaning for, clearly the same.
    EDGES = (-3.0, 0.0, 3.0)

    def features(self, scene: Scene, speaker: int, name: int) -> Iterator[str]:
        scores = scene.conversation.voice_scores.get(scene.speakers[speaker] or "", {})
        if voices := [scores[each] for each in scene.known_voices[name] if each in scores]:
            yield f"bucket {bisect_right(self.EDGES, max(voices))}"


class InCast(FeatureGroup):
    """Whether the name is in the cast, where the user gives one."""

    name = "cast"

    def features(self, scene: Scene, speaker: int, name: int) -> Iterator[str]:
        if scene.conversation.cast:
            yield "listed" if scene.in_cast(name) else "unlisted"


class Taken(FeatureGroup):
    """Whether another speaker is known to bear the name. One who talks with this speaker is someone else."""

    name = "taken"

    def features(self, scene: Scene, speaker: int, name: int) -> Iterator[str]:
        for other in scene.known_bearers.get(name, ()):
            if other != speaker:
                talk = "partner" if scene.exchanges[speaker, other] > 1 else "stranger"
                yield f"{'full' if scene.names[name].is_full else 'short'} name of a {talk}"


def rules_of(scene: Scene, mention: Mention, side: int) -> dict[tuple[int, int], str]:
    """The paper's rules that fire, by their numbers of tokens to the left and right of the name."""
    return {size: f"{SIDES[side]}: {words}" for size, words in scene.wording.triggers(mention).items()}
