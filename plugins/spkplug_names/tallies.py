"""Second question: what do all the mentions of a name, taken together, say about each speaker?"""

from collections.abc import Iterator
from itertools import product

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug_names.network import largest, log_odds, normalised, summed, table
from spkplug_names.referents import ELSEWHERE, Links, expanded
from spkplug_names.roles import entrances, introductions, manners, standing
from spkplug_names.scene import Scene
from spkplug_names.vocabulary import Use

# A speaker keeps a name as a candidate if one mention means them with this probability.
MIN_LINK = 0.015
# The main speakers are also paired with the names most likely present, for elimination to decide.
MAIN_SPEAKERS, MAIN_NAMES, MIN_PRESENCE = 7, 8, 0.2
# Keeps one mention from ruling a speaker out.
FLOOR = 0.02
# A mention says a name itself, a shorter form of it, or a longer one.
EXACT, SHORT, LONG = range(3)


@attrs.frozen
class Tally:
    """Pairs of a speaker and a name, sorted by speaker.

    roles     more measures, from the shape of the conversation
    proof     the mention that best supports each pair
    support   the log-likelihood of the name's mentions if they all mean this speaker
    """

    speaker: Ints
    name: Ints
    measures: Floats
    roles: Floats
    proof: Ints
    support: Floats


def tally(scene: Scene, links: Links, scores: Floats) -> Tally:
    """`scores` has the log odds of each link."""
    votes = _Votes(scene, links, scores)
    support = votes.total(votes.gain)
    measures = table(
        *votes.by_role(),
        *votes.as_calls(),
        *votes.agreement(),
        log_odds(votes.share_of_name(support)),
        np.arcsinh(support),
        np.arcsinh(support - largest(votes.name, support, len(scene.names), -np.inf)[votes.name]),
        _name_measures(scene, votes)[votes.name],
        _speaker_measures(scene, votes.present)[votes.speaker],
        *votes.places(),
    )
    by_vote = votes.pair, votes.mention, votes.speaker[votes.pair], len(votes.name)
    roles = table(
        *entrances(scene, *by_vote),
        table(*standing(scene, votes.name_said, votes.said, votes.present))[votes.name],
        table(*manners(scene))[votes.speaker],
        *introductions(scene, *by_vote),
    )
    return Tally(votes.speaker, votes.name, measures, roles, votes.proofs(), support)


class _Votes:
    """A vote is one mention's link to one speaker, counted for one name that the mention bears on.

    By mention: `present`, the probability that it means any speaker.
    By saying (a mention with such a name): `said`, `name_said`, `kind_said`.
    By pair: `speaker`, `name`. By name: `presence`. Everything else is by vote.
    """

    def __init__(self, scene: Scene, links: Links, scores: Floats) -> None:
        self.scene, size, mention = scene, len(scene.names), links.options.question
        chance, absent = normalised(scores, mention, len(scene.mentions))
        self.present = 1 - absent
        self.said, self.name_said, self.kind_said = _sayings(scene)
        self.presence = summed(self.name_said, self.present[self.said], size)

        sizes = np.bincount(mention)
        saying, link = expanded((np.cumsum(sizes) - sizes)[self.said], sizes[self.said])
        keys, near = links.speaker[link] * size + self.name_said[saying], links.speaker[link] != ELSEWHERE
        pairs = np.union1d(keys[near & (chance[link] >= MIN_LINK)], self._main_pairs())
        kept = near & np.isin(keys, pairs)
        saying, link, self.pair = saying[kept], link[kept], np.searchsorted(pairs, keys[kept])
        self.speaker, self.name = np.divmod(pairs, size)

        self.mention, self.kind = mention[link], self.kind_said[saying]
        self.chance, self.there = chance[link], self.present[self.mention]
        self.own = scene.sayers[self.mention] == links.speaker[link]
        self.before, self.after = links.earlier[link] == 1, links.later[link] == 1
        # What a mention gives to each speaker who is not near it, against which the near ones are measured.
        remote = np.bincount(mention, chance * (links.speaker == ELSEWHERE))
        far = remote / np.maximum(1, len(scene.speakers) - sizes + 1)
        self.gain = np.log((self.chance + FLOOR) / (far[self.mention] + FLOOR))

    def _main_pairs(self) -> Ints:
        names = np.argsort(-self.presence, kind="stable")[:MAIN_NAMES]
        speakers = np.argsort(-self.scene.shares, kind="stable")[:MAIN_SPEAKERS]
        return (speakers[:, None] * len(self.presence) + names[self.presence[names] > MIN_PRESENCE]).ravel()

    def total(self, values: Array) -> Floats:
        return summed(self.pair, values, len(self.name))

    def most(self, values: Array) -> Floats:
        return largest(self.pair, values, len(self.name))

    def share_of_name(self, scores: Floats) -> Floats:
        return normalised(scores, self.name, len(self.presence), -np.inf)[0]

    def by_role(self) -> Iterator[Floats]:
        """Votes by the form of the name, and whether the speaker says it or speaks just before or after."""
        chance, own, before, after = self.chance, self.own, self.before, self.after
        kinds = [self.kind == each for each in (EXACT, SHORT, LONG)]
        yield from (log_odds(self.most(chance * kind)) for kind in kinds)
        yield from (np.log1p(self.total(chance * kind)) for kind in kinds)
        yield from (np.log1p(self.total(own & kind)) for kind in kinds)
        yield from (
            log_odds(self.most(chance * role)) for role in (own, before, after, ~(own | before | after))
        )
        yield from (np.log1p(self.total(chance * role)) for role in (own, before, after))
        yield from (np.log1p(self.total(self.there * role)) for role in (before, after, before & after))
        for role in (before, after, before | after, own):
            yield self.total(self.there * role) / (self.presence[self.name] + 0.5)

    def as_calls(self) -> Iterator[Floats]:
        """Whether the speaker is the one at hand whenever the name is called."""
        called, before, after = self.scene.addresses[self.mention], self.before, self.after
        calls = summed(self.name_said, self.scene.addresses[self.said], len(self.presence))[self.name]
        answered = self.total(called * self.chance / (self.there + FLOOR))
        for role in (self.own, before, after, before & after, before | after):
            yield np.log1p(self.total(called & role))
        yield np.log1p(calls)
        yield np.log1p(answered)
        yield log_odds((answered + 0.1) / (calls + 0.5))
        yield np.log1p(calls - self.total(called))
        yield np.log1p(calls - self.total(called & (before | after)))
        yield log_odds(self.share_of_name(self.total(called * self.gain)))
        yield np.log1p(self.total(self.own & ~called))

    def agreement(self) -> Iterator[Floats]:
        """How strong the best vote is, how many back it, and how many point to someone else."""
        chance, elsewhere = self.chance, self.there - self.chance
        sayings = np.bincount(self.name_said)[self.name]
        yield log_odds(self.most(chance))
        yield log_odds(self.most(chance / (self.there + FLOOR)))
        yield np.log1p(self.total(-np.log1p(-0.999 * chance)))
        yield np.log1p(self.total(chance > 0.5))
        yield np.log1p(self.total(chance) - self.most(chance))
        yield log_odds(self.total(chance) / (self.presence[self.name] + 0.1))
        yield np.log1p(self.total(self.own * elsewhere))
        yield log_odds(self.most(self.own * elsewhere))
        yield np.log1p(self.total(self.own * (1 - self.there)))
        yield self.total(self.own) / sayings
        yield self.total(np.ones(len(chance))) / sayings
        yield self.most(elsewhere)

    def places(self) -> Iterator[Array]:
        """Where the name is said, against the speaker's first and last turns."""
        first, last = np.array([(each[0], each[-1]) for each in self.scene.turns_by]).T[:, self.speaker]
        turns, size = self.scene.turn_of, len(self.presence)
        first_said = -largest(self.name_said, -turns[self.said], size, -np.inf)[self.name]
        last_said = largest(self.name_said, turns[self.said], size)[self.name]
        for edge, step in product((first, last), (-1, 0, 1)):
            yield self.most(self.chance * (turns[self.mention] == edge[self.pair] + step))
        yield first_said < first
        yield first_said == first - 1
        yield np.arcsinh(np.clip(first_said - first, -30, 30))
        yield np.arcsinh(np.clip(last_said - last, -30, 30))

    def proofs(self) -> Ints:
        """Each pair's best mention, preferring one that says the very name."""
        proof = np.array([self.scene.names[each].mentions[0] for each in self.name.tolist()], int)
        order = np.argsort(self.chance * np.where(self.kind == EXACT, 1, 0.5), kind="stable")
        proof[self.pair[order]] = self.mention[order]
        return proof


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


def _name_measures(scene: Scene, votes: _Votes) -> Floats:
    """Each name's shape, its relatives, and how much and by whom it is said."""
    present, said, name, kind = votes.present, votes.said, votes.name_said, votes.kind_said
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
    who, saying = np.divmod(np.unique(scene.sayers[said] * size + name), size)
    turn_shares = np.bincount(scene.voices, minlength=speakers) / len(scene.turns)
    return table(
        np.array(shapes),
        *columns,
        np.log1p(np.bincount(name, present[said])),
        np.log(np.bincount(saying)),
        np.bincount(saying, turn_shares[who]),
    )


def _speaker_measures(scene: Scene, present: Floats) -> Floats:
    """What part each speaker plays, and how many share the floor."""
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
        np.log1p(np.bincount(scene.sayers, present, speakers)),
        np.full(speakers, np.log(min(np.exp(-scene.shares @ np.log(scene.shares + 1e-9)), 10))),
        np.full(speakers, np.log(min(speakers, 15))),
    )
