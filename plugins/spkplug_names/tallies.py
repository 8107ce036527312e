"""Second question: what do all the mentions of a name, taken together, say about each speaker?"""

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug_names.network import largest, log_odds, normalised, table
from spkplug_names.referents import ELSEWHERE, Links, expanded
from spkplug_names.scene import Scene
from spkplug_names.vocabulary import Use

# A speaker keeps a name as a candidate if one mention means them with this probability.
MIN_LINK = 0.015
# The main speakers are also paired with the names most likely present, for elimination to decide.
MAIN_SPEAKERS, MAIN_NAMES = 7, 8
# Keeps one mention from ruling a speaker out.
FLOOR = 0.02
EXACT, SHORT, LONG = range(3)


@attrs.frozen
class Tally:
    """Pairs of a speaker and a name, sorted by speaker.

    proof     the mention that best supports each pair
    support   the log-likelihood of the name's mentions if they all mean this speaker
    """

    speaker: Ints
    name: Ints
    measures: Floats
    proof: Ints
    support: Floats


def tally(scene: Scene, links: Links, scores: Floats) -> Tally:
    mention, size = links.options.question, len(scene.names)
    chance, absent = normalised(scores, mention, len(scene.mentions))
    present = 1 - absent
    said, name_said, kind_said = _sayings(scene)
    sizes = np.bincount(mention)
    saying, link = expanded((np.cumsum(sizes) - sizes)[said], sizes[said])
    near = links.speaker[link] != ELSEWHERE
    saying, link = saying[near], link[near]
    keys = links.speaker[link] * size + name_said[saying]

    presence = np.bincount(name_said, present[said], size)
    main_names = np.argsort(-presence, kind="stable")[:MAIN_NAMES]
    main_speakers = np.argsort(-scene.shares, kind="stable")[:MAIN_SPEAKERS]
    main = (main_speakers[:, None] * size + main_names[presence[main_names] > 0.2]).ravel()
    pairs = np.union1d(keys[chance[link] >= MIN_LINK], main)
    kept = np.isin(keys, pairs)
    saying, link, pair = saying[kept], link[kept], np.searchsorted(pairs, keys[kept])
    speaker, name = np.divmod(pairs, size)

    def total(values: Array) -> Floats:
        return np.bincount(pair, values, len(pairs))

    def most(values: Array) -> Floats:
        return largest(pair, values, len(pairs))

    turns = np.array([each.turn for each in scene.mentions])
    sayers = np.array(scene.voices)[turns]
    p, there, kind = chance[link], present[mention[link]], kind_said[saying]
    own = sayers[mention[link]] == links.speaker[link]
    before, after = links.earlier[link] == 1, links.later[link] == 1
    # What a mention gives to each speaker who is not near it, against which the near ones are measured.
    remote = links.speaker == ELSEWHERE
    far = np.bincount(mention, chance * remote) / np.maximum(1, len(scene.speakers) - sizes + 1)
    gain = np.log((p + FLOOR) / (far[mention[link]] + FLOOR))
    support = total(gain)
    count = np.bincount(name_said, minlength=size)

    columns = [log_odds(most(p * (kind == each))) for each in (EXACT, SHORT, LONG)]
    columns += [np.log1p(total(p * (kind == each))) for each in (EXACT, SHORT, LONG)]
    columns += [np.log1p(total(own & (kind == each))) for each in (EXACT, SHORT, LONG)]
    columns += [log_odds(most(p * role)) for role in (own, before, after, ~(own | before | after))]
    columns += [np.log1p(total(p * role)) for role in (own, before, after)]
    columns += [np.log1p(total(there * role)) for role in (before, after, before & after)]
    columns += [total(there * role) / (presence[name] + 0.5) for role in (before, after, before | after, own)]
    called = scene.addresses[mention[link]]
    calls = np.bincount(name_said, scene.addresses[said], size)[name]
    answered = total(called * p / (there + 0.02))
    columns += [
        np.log1p(total(called & role)) for role in (own, before, after, before & after, before | after)
    ]
    columns += [
        np.log1p(calls),
        np.log1p(answered),
        log_odds((answered + 0.1) / (calls + 0.5)),
        np.log1p(calls - total(called)),
        np.log1p(calls - total(called & (before | after))),
        log_odds(normalised(total(called * gain), name, size, -np.inf)[0]),
        np.log1p(total(own & ~called)),
        log_odds(most(p)),
        log_odds(most(p / (there + 0.02))),
        np.log1p(total(-np.log1p(-0.999 * p))),
        np.log1p(total(p > 0.5)),
        np.log1p(total(p) - most(p)),
        log_odds(total(p) / (presence[name] + 0.1)),
        np.log1p(total(own * (there - p))),
        log_odds(most(own * (there - p))),
        np.log1p(total(own * (1 - there))),
        total(own) / count[name],
        total(np.ones(len(pair))) / count[name],
        most(there - p),
        log_odds(normalised(support, name, size, -np.inf)[0]),
        np.arcsinh(support),
        np.arcsinh(support - largest(name, support, size, -np.inf)[name]),
    ]
    about_names = _name_measures(scene, present, said, name_said, kind_said, sayers)
    places = _places(scene, speaker, name, turns[said], name_said, turns[mention[link]], pair, p)
    measures = table(*columns, about_names[name], _speaker_measures(scene, sayers, present)[speaker], places)

    proof = np.array([scene.names[each].mentions[0] for each in name.tolist()], int)
    order = np.argsort(p * np.where(kind == EXACT, 1, 0.5), kind="stable")
    proof[pair[order]] = mention[link][order]
    return Tally(speaker, name, measures, proof, support)


def _sayings(scene: Scene) -> tuple[Ints, Ints, Ints]:
    """Each mention with each name that it bears on, and how its own name stands to that one."""
    rows = [
        (mention, number, kind)
        for number, name in enumerate(scene.names)
        for kind, related in ((EXACT, [number]), (SHORT, scene.shorter[number]), (LONG, name.longer))
        for other in related
        for mention in scene.names[other].mentions
    ]
    mention, name, kind = np.array(rows).T
    return mention, name, kind


def _name_measures(scene: Scene, present: Floats, said: Ints, name: Ints, kind: Ints, sayers: Ints) -> Floats:
    size, speakers = len(scene.names), len(scene.speakers)
    shapes = []
    for number, each in enumerate(scene.names):
        mention = scene.mentions[each.mentions[0]]
        first, last = (scene.words[mention.turn][at] for at in (mention.start, mention.end - 1))
        shorter = [scene.names[other] for other in scene.shorter[number]]
        longer = [scene.names[other] for other in each.longer]
        shapes.append(
            (
                *(each.is_full, len(each.parts) > 2, mention.cased, first.given, last.family, last.given),
                *(first.use is Use.UNSEEN, last.use is Use.UNSEEN, last.use <= Use.LOWER),
                sum(scene.mentions[at].title is not None for at in each.mentions) / len(each.mentions),
                any(other.parts[0] == each.parts[0] for other in shorter),
                each.is_full and any(other.parts[0] == each.parts[-1] for other in shorter),
                any(len(other.longer) > 1 for other in shorter),
                any(other.mentions[0] < each.mentions[0] for other in shorter),
                sum(other.is_full for other in longer),
                any(other.parts[0] != each.parts[0] for other in longer),
                any(not other.is_full for other in longer),
            )
        )
    columns = []
    for each_kind in (EXACT, SHORT, LONG):
        chosen = kind == each_kind
        count = np.bincount(name, chosen, size)
        there = present[said] * chosen
        columns += [
            np.log1p(count),
            log_odds(largest(name, there, size)),
            np.bincount(name, there) / (count + 0.1),
        ]
    who, saying = np.divmod(np.unique(sayers[said] * size + name), size)
    turn_shares = np.bincount(scene.voices, minlength=speakers) / len(scene.turns)
    return table(
        np.array(shapes),
        *columns,
        np.log1p(np.bincount(name, present[said])),
        np.log(np.bincount(saying)),
        np.bincount(saying, turn_shares[who]),
    )


def _speaker_measures(scene: Scene, sayers: Ints, present: Floats) -> Floats:
    speakers, turns = len(scene.speakers), len(scene.turns)
    first, last, counts = np.array([(each[0], each[-1], len(each)) for each in scene.turns_by]).T
    words = np.bincount(scene.voices, scene.lengths)
    questions = np.bincount(scene.voices, ["?" in turn.tokens[-12:] for turn in scene.turns])
    return table(
        np.sqrt(scene.shares),
        np.sqrt(counts / turns),
        np.log(np.minimum(counts, 60)),
        np.log1p(np.minimum(words, 3000)),
        np.log1p(words / counts),
        questions / (counts + 1),
        first == 0,
        last == turns - 1,
        (last - first) / turns,
        np.log1p(np.bincount(sayers, present, speakers)),
        np.full(speakers, np.log(min(np.exp(-scene.shares @ np.log(scene.shares + 1e-9)), 10))),
        np.full(speakers, np.log(min(speakers, 15))),
    )


def _places(
    scene: Scene,
    speaker: Ints,
    name: Ints,
    turn_said: Ints,
    name_said: Ints,
    turn: Ints,
    pair: Ints,
    chance: Floats,
) -> Floats:
    """Where the name is said, against the speaker's first and last turns."""
    first, last = np.array([(each[0], each[-1]) for each in scene.turns_by]).T[:, speaker]
    first_said = -largest(name_said, -turn_said, len(scene.names), -np.inf)[name]
    last_said = largest(name_said, turn_said, len(scene.names))[name]
    return table(
        *(
            largest(pair, chance * (turn == edge[pair] + step), len(name))
            for edge in (first, last)
            for step in (-1, 0, 1)
        ),
        first_said < first,
        first_said == first - 1,
        np.arcsinh(np.clip(first_said - first, -30, 30)),
        np.arcsinh(np.clip(last_said - last, -30, 30)),
    )
