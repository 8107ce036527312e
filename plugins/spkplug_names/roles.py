"""What the shape of a conversation says of a speaker and a name: who is introduced, and who is seen off."""

from collections.abc import Iterator

import numpy as np

from spkplug import Array, Floats, Ints
from spkplug_names.network import largest, log_odds, summed
from spkplug_names.scene import Scene
from spkplug_names.signs import Sign, is_plain_introduction

# The signs that tell of whoever speaks next to the mention.
POINTING = [sign for sign in Sign if sign <= Sign.REPORTS]


def entrances(scene: Scene, pair: Ints, mention: Ints, speaker: Ints, pairs: int) -> Iterator[Array]:
    """For each pair, the signs said by others as the speaker enters, takes a turn, and leaves.

    `pair`, `mention` and `speaker` are by vote.
    """
    first, last = np.array([(each[0], each[-1]) for each in scene.turns_by]).T[:, speaker]
    turn, others = scene.turn_of[mention], scene.sayers[mention] != speaker
    following = np.append(scene.voices, -1)[turn + 1] == speaker
    entering, leaving = others & (abs(turn - first) == 1), others & (abs(turn - last) == 1)
    for place in (entering, leaving, following):
        for sign in POINTING:
            yield summed(pair, place & scene.signs[mention, sign], pairs) > 0
    yield (summed(pair, entering, pairs) > 0) & (summed(pair, leaving & (last > first), pairs) > 0)
    yield np.log1p(summed(pair, following & np.append(scene.courtesies, False)[turn + 1], pairs))


def introductions(scene: Scene, pair: Ints, mention: Ints, speaker: Ints, pairs: int) -> Iterator[Array]:
    """For each pair, whether the speaker says "I'm" and the name: at all, in full, and as a host does."""
    said = np.array([scene.wording.is_self_introduction(each) for each in scene.mentions])
    full = np.array([len(each.parts) > 1 and not each.title for each in scene.mentions])
    plain = np.array([is_plain_introduction(scene.words[each.turn], each) for each in scene.mentions])
    first = np.array([turns[0] for turns in scene.turns_by])[scene.sayers] == scene.turn_of
    own = scene.sayers[mention] == speaker
    for kind in (
        said,
        said & full,
        plain,
        plain & full,
        plain & full & first,
        plain & full & (scene.turn_of < 2),
    ):
        yield summed(pair, own & kind[mention], pairs) > 0


def standing(scene: Scene, name: Ints, said: Ints, present: Floats) -> Iterator[Array]:
    """For each name, its signs and its place among the recording's people. `name` and `said` go by saying."""
    size = len(scene.names)
    for sign in Sign:
        yield summed(name, scene.signs[said, sign], size) > 0
    yield summed(
        name, scene.signs[said, Sign.IN_OFFICE] | scene.signs[said, Sign.OBJECT], size
    ) / np.bincount(name)
    likeliest = largest(scene.person_of, present, size)
    own = largest(name, present[said], size)
    ranked = np.sort(likeliest)
    yield np.log1p(np.minimum(size - np.searchsorted(ranked, own, "right"), 20))
    yield np.log1p(np.clip(likeliest.sum() - own, 0, 20))
    yield np.full(size, np.log((likeliest.sum() + 0.5) / len(scene.speakers)))
    yield summed(name, scene.turn_of[said] >= len(scene.turns) - 3, size) > 0
    yield summed(name, scene.turn_of[said] == 0, size) > 0
    yield log_odds(own)


def manners(scene: Scene) -> Iterator[Array]:
    """For each speaker, whether they come and go as a guest does, and how far they only answer."""
    first, last, counts = np.array([(each[0], each[-1], len(each)) for each in scene.turns_by]).T
    asked = [False, *("?" in turn.tokens[-25:] for turn in scene.turns[:-1])]
    yield scene.courtesies[first] & (first > 0)
    yield scene.courtesies[last] & (scene.lengths[last] < 15)
    yield np.bincount(scene.voices, asked) / (counts + 1)
    yield np.log1p(np.minimum(first, 30))
    yield np.log1p(np.minimum(len(scene.turns) - 1 - last, 30))
    yield np.full(len(first), np.log(min(len(scene.turns), 60)))
