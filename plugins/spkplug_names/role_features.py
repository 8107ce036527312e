"""What the shape of a conversation says of a speaker and a name: who is introduced, and who is seen off."""

import numpy as np

from spkplug import Array, Floats, Ints
from spkplug_names.lexical_cues import LexicalCue, is_plain_introduction
from spkplug_names.network import largest, log_odds, summed
from spkplug_names.scene import Scene

# The cues that tell of whoever speaks next to the mention.
POINTING = [cue for cue in LexicalCue if cue <= LexicalCue.REPORTS]


def entrances(scene: Scene, pair: Ints, mention: Ints, speaker: Ints, pairs: int) -> dict[str, Array]:
    """For each pair, the cues said by others as the speaker enters, takes a turn, and leaves.

    `pair`, `mention` and `speaker` are by vote.
    """
    first, last = np.array([(each[0], each[-1]) for each in scene.turns_by]).T[:, speaker]
    turn, others = scene.turn_of[mention], scene.sayers[mention] != speaker
    following = np.append(scene.voices, -1)[turn + 1] == speaker
    entering, leaving = others & (abs(turn - first) == 1), others & (abs(turn - last) == 1)
    places = {"entering": entering, "leaving": leaving, "before a turn": following}
    courteous = following & np.append(scene.courtesies, False)[turn + 1]
    return {
        **{
            f"{cue.name} {place}": summed(pair, there & scene.signs[mention, cue], pairs) > 0
            for place, there in places.items()
            for cue in POINTING
        },
        "said at both ends": (summed(pair, entering, pairs) > 0)
        & (summed(pair, leaving & (last > first), pairs) > 0),
        "courteous replies": np.log1p(summed(pair, courteous, pairs)),
    }


def introductions(scene: Scene, pair: Ints, mention: Ints, speaker: Ints, pairs: int) -> dict[str, Array]:
    """For each pair, whether the speaker says "I'm" and the name: at all, in full, and as a host does."""
    said = np.array([scene.wording.is_self_introduction(each) for each in scene.mentions])
    full = np.array([len(each.parts) > 1 and not each.title for each in scene.mentions])
    plain = np.array([is_plain_introduction(scene.words[each.turn], each) for each in scene.mentions])
    first = np.array([turns[0] for turns in scene.turns_by])[scene.sayers] == scene.turn_of
    own = scene.sayers[mention] == speaker
    kinds = {
        "self-introduction": said,
        "full self-introduction": said & full,
        "plain self-introduction": plain,
        "plain full self-introduction": plain & full,
        "self-introduction on entering": plain & full & first,
        "self-introduction at the start": plain & full & (scene.turn_of < 2),
    }
    return {kind: summed(pair, own & is_it[mention], pairs) > 0 for kind, is_it in kinds.items()}


def invitations(scene: Scene, pair: Ints, mention: Ints, speaker: Ints, pairs: int) -> dict[str, Array]:
    """For each pair, whether the name is presented just before the speaker is first heard."""
    entries = np.array([turns[0] for turns in scene.turns_by])
    turn, invited = scene.turn_of[mention], scene.invitations[mention] & (scene.sayers[mention] != speaker)
    is_next = invited & (np.searchsorted(entries, turn, "right") == speaker)
    people = np.unique((scene.turn_of * len(scene.names) + scene.person_of)[scene.invitations])
    alone = np.bincount(people // len(scene.names), minlength=len(scene.turns))[turn] == 1
    by_host = np.bincount(scene.turn_of, scene.claims, len(scene.turns))[turn] > 0
    kinds = {
        "invited": invited,
        "invited as next new voice": is_next,
        "invited alone as next new voice": is_next & alone,
        "invited with a self-introduction": is_next & alone & by_host,
        "invited as the only other voice": invited & alone & (len(scene.speakers) == 2),
    }
    return {kind: summed(pair, is_it, pairs) > 0 for kind, is_it in kinds.items()}


def standing(scene: Scene, name: Ints, said: Ints, present: Floats) -> dict[str, Array]:
    """For each name, its cues and its place among the recording's people. `name` and `said` go by saying."""
    size = len(scene.names)
    discussed = scene.signs[said, LexicalCue.IN_OFFICE] | scene.signs[said, LexicalCue.OBJECT]
    likeliest = largest(scene.person_of, present, size)
    own = largest(name, present[said], size)
    ranked = np.sort(likeliest)
    return {
        **{f"cue {cue.name}": summed(name, scene.signs[said, cue], size) > 0 for cue in LexicalCue},
        "share discussed": summed(name, discussed, size) / np.bincount(name),
        "likelier people": np.log1p(np.minimum(size - np.searchsorted(ranked, own, "right"), 20)),
        "other people present": np.log1p(np.clip(likeliest.sum() - own, 0, 20)),
        "people for each voice": np.full(size, np.log((likeliest.sum() + 0.5) / len(scene.speakers))),
        "said at the end": summed(name, scene.turn_of[said] >= len(scene.turns) - 3, size) > 0,
        "said at the start": summed(name, scene.turn_of[said] == 0, size) > 0,
        "best presence": log_odds(own),
    }


def casting(scene: Scene) -> dict[str, Array]:
    """For each name, how it stands to the cast, and how well the cast fits the recording."""
    cast, size = scene.conversation.cast, len(scene.names)
    members = [scene.in_cast(name) for name in range(size)]
    mentioned = len({member for each in members for member in each})
    outsider = np.array([any(not scene.listed[other] for other in name.longer) for name in scene.names], bool)
    whole = {
        "glossed": scene.language is not None,
        "cast given": bool(cast),
        "cast for each voice": np.log(len(cast) / len(scene.speakers)) if cast else 0,
        "cast as large as the voices": len(cast) == len(scene.speakers),
        "share of cast never mentioned": 1 - mentioned / len(cast) if cast else 0,
    }
    return {
        "in cast": scene.listed,
        "not in cast": ~scene.listed & bool(cast),
        "fits several in cast": np.array([len(each) > 1 for each in members]),
        "also short for an outsider": scene.listed & outsider,
        **{name: np.full(size, value) for name, value in whole.items()},
    }


def dealings(scene: Scene, speaker: Ints, name: Ints, name_said: Ints, said: Ints) -> dict[str, Array]:
    """For each pair, who says the name. People seldom say their own, so it is likeliest the silent one's."""
    size, sayers = len(scene.names), scene.sayers[said]
    claims = scene.claims[said]

    def sayings(chosen: Array) -> Array:
        """By each pair's speaker."""
        keys = np.sort((sayers * size + name_said)[chosen])
        return np.searchsorted(keys, speaker * size + name, "right") - np.searchsorted(
            keys, speaker * size + name
        )

    own, everyone = sayings(~claims), summed(name_said, ~claims, size)[name]
    who, saying = np.divmod(np.unique((sayers * size + name_said)[~claims]), size)
    silent = 1 - summed(saying, scene.shares[who], size)[name] + (own > 0) * scene.shares[speaker]
    return {
        "said by others": np.log1p(everyone - own),
        "said less than talk predicts": np.arcsinh(everyone * scene.shares[speaker] - own),
        "share of those who never say it": scene.shares[speaker] / np.maximum(silent, 1e-6),
        "claims it": sayings(claims) > 0,
        "claimed by another": summed(name_said, claims, size)[name] > sayings(claims),
    }


def manners(scene: Scene) -> dict[str, Array]:
    """For each speaker, whether they come and go as a guest does, and how far they only answer."""
    first, last, counts = np.array([(each[0], each[-1], len(each)) for each in scene.turns_by]).T
    asked = [False, *("?" in turn.tokens[-25:] for turn in scene.turns[:-1])]
    return {
        "enters courteously": scene.courtesies[first] & (first > 0),
        "leaves courteously": scene.courtesies[last] & (scene.lengths[last] < 15),
        "is asked": np.bincount(scene.voices, asked) / (counts + 1),
        "turns before entering": np.log1p(np.minimum(first, 30)),
        "turns after leaving": np.log1p(np.minimum(len(scene.turns) - 1 - last, 30)),
        "length of recording": np.full(len(first), np.log(min(len(scene.turns), 60))),
    }
