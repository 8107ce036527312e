"""Features for the second network: what all the mentions of a name say about each speaker."""

from itertools import product

import attrs
import numpy as np

from spkplug import Array, Floats, Ints
from spkplug_names.mention_features import ELSEWHERE, Links, expanded
from spkplug_names.network import largest, log_odds, normalised, summed
from spkplug_names.role_features import (
    casting,
    dealings,
    entrances,
    introductions,
    invitations,
    manners,
    standing,
)
from spkplug_names.scene import Scene
from spkplug_names.table import Table
from spkplug_names.vocabulary import Use

# A speaker keeps a name as a candidate if one mention means them with this probability.
MIN_LINK = 0.015
# The main speakers are also paired with the names most likely present, for elimination to decide.
MAIN_SPEAKERS, MAIN_NAMES, MIN_PRESENCE = 7, 8, 0.2
# Keeps one mention from ruling a speaker out.
FLOOR = 0.02
# A mention says a name itself, a shorter form of it, or a longer one.
EXACT, SHORT, LONG = range(3)
FORMS = {"exact": EXACT, "short": SHORT, "long": LONG}


@attrs.frozen
class PairFeatures:
    """Pairs of a speaker and a name, sorted by speaker.

    roles     more features, from the shape of the conversation
    proof     the mention that best supports each pair
    support   the log-likelihood of the name's mentions if they all mean this speaker
    """

    speaker: Ints
    name: Ints
    features: Table
    roles: Table
    proof: Ints
    support: Floats


def pair_features(scene: Scene, links: Links, scores: Floats) -> PairFeatures:
    """`scores` has the log odds of each link."""
    votes = _Votes(scene, links, scores)
    support = votes.total(votes.gain)
    lead = support - largest(votes.name, support, len(scene.names), -np.inf)[votes.name]
    features = Table.joined(
        votes.by_role() | votes.as_calls() | votes.agreement(),
        {
            "share of support": log_odds(votes.share_of_name(support)),
            "support": np.arcsinh(support),
            "support against best": np.arcsinh(lead),
        },
        _name_features(scene, votes)[votes.name],
        _speaker_features(scene, votes.present)[votes.speaker],
        votes.places(),
    )
    by_vote = votes.pair, votes.mention, votes.speaker[votes.pair], len(votes.name)
    roles = Table.joined(
        entrances(scene, *by_vote),
        Table.of(standing(scene, votes.name_said, votes.said, votes.present))[votes.name],
        Table.of(manners(scene))[votes.speaker],
        introductions(scene, *by_vote),
        invitations(scene, *by_vote),
        Table.of(casting(scene))[votes.name],
        dealings(scene, votes.speaker, votes.name, votes.name_said, votes.said),
    )
    return PairFeatures(votes.speaker, votes.name, features, roles, votes.proofs(), support)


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
        presence = self.presence + self.scene.listed
        names = np.argsort(-presence, kind="stable")[:MAIN_NAMES]
        speakers = np.argsort(-self.scene.shares, kind="stable")[:MAIN_SPEAKERS]
        return (speakers[:, None] * len(presence) + names[presence[names] > MIN_PRESENCE]).ravel()

    def total(self, values: Array) -> Floats:
        return summed(self.pair, values, len(self.name))

    def most(self, values: Array) -> Floats:
        return largest(self.pair, values, len(self.name))

    def share_of_name(self, scores: Floats) -> Floats:
        return normalised(scores, self.name, len(self.presence), -np.inf)[0]

    def by_role(self) -> dict[str, Array]:
        """Votes by the form of the name, and whether the speaker says it or speaks just before or after."""
        chance, own, before, after = self.chance, self.own, self.before, self.after
        forms = {form: self.kind == kind for form, kind in FORMS.items()}
        roles = {"own": own, "before": before, "after": after, "far": ~(own | before | after)}
        roles |= {"around": before & after, "beside": before | after}
        presence = self.presence[self.name] + 0.5
        return {
            **{f"best {form} vote": log_odds(self.most(chance * is_it)) for form, is_it in forms.items()},
            **{f"{form} votes": np.log1p(self.total(chance * is_it)) for form, is_it in forms.items()},
            **{f"says {form} form": np.log1p(self.total(own & is_it)) for form, is_it in forms.items()},
            **{
                f"best {r} vote": log_odds(self.most(chance * roles[r]))
                for r in ("own", "before", "after", "far")
            },
            **{f"{r} votes": np.log1p(self.total(chance * roles[r])) for r in ("own", "before", "after")},
            **{
                f"{r} presence": np.log1p(self.total(self.there * roles[r]))
                for r in ("before", "after", "around")
            },
            **{
                f"{r} share": self.total(self.there * roles[r]) / presence
                for r in ("before", "after", "beside", "own")
            },
        }

    def as_calls(self) -> dict[str, Array]:
        """Whether the speaker is the one at hand whenever the name is called."""
        called, before, after = self.scene.addresses[self.mention], self.before, self.after
        calls = summed(self.name_said, self.scene.addresses[self.said], len(self.presence))[self.name]
        answered = self.total(called * self.chance / (self.there + FLOOR))
        roles = {"own": self.own, "before": before, "after": after}
        roles |= {"around": before & after, "beside": before | after}
        return {
            **{f"{role} calls": np.log1p(self.total(called & is_it)) for role, is_it in roles.items()},
            "calls": np.log1p(calls),
            "calls answered": np.log1p(answered),
            "share of calls answered": log_odds((answered + 0.1) / (calls + 0.5)),
            "calls when far": np.log1p(calls - self.total(called)),
            "calls when not beside": np.log1p(calls - self.total(called & (before | after))),
            "share of call support": log_odds(self.share_of_name(self.total(called * self.gain))),
            "speaks of the name": np.log1p(self.total(self.own & ~called)),
        }

    def agreement(self) -> dict[str, Array]:
        """How strong the best vote is, how many back it, and how many point to someone else."""
        chance, elsewhere = self.chance, self.there - self.chance
        sayings = np.bincount(self.name_said)[self.name]
        return {
            "best vote": log_odds(self.most(chance)),
            "best vote if present": log_odds(self.most(chance / (self.there + FLOOR))),
            "noisy-or of votes": np.log1p(self.total(-np.log1p(-0.999 * chance))),
            "strong votes": np.log1p(self.total(chance > 0.5)),
            "votes beside the best": np.log1p(self.total(chance) - self.most(chance)),
            "share of votes": log_odds(self.total(chance) / (self.presence[self.name] + 0.1)),
            "says it of others": np.log1p(self.total(self.own * elsewhere)),
            "best saying of others": log_odds(self.most(self.own * elsewhere)),
            "says it of the absent": np.log1p(self.total(self.own * (1 - self.there))),
            "share said": self.total(self.own) / sayings,
            "share nearby": self.total(np.ones(len(chance))) / sayings,
            "best vote for another": self.most(elsewhere),
        }

    def places(self) -> dict[str, Array]:
        """Where the name is said, against the speaker's first and last turns."""
        first, last = np.array([(each[0], each[-1]) for each in self.scene.turns_by]).T[:, self.speaker]
        turns, size = self.scene.turn_of, len(self.presence)
        first_said = -largest(self.name_said, -turns[self.said], size, -np.inf)[self.name]
        last_said = largest(self.name_said, turns[self.said], size)[self.name]
        return {
            **{
                f"vote at {end} turn {step:+}": self.most(
                    self.chance * (turns[self.mention] == edge[self.pair] + step)
                )
                for (end, edge), step in product((("first", first), ("last", last)), (-1, 0, 1))
            },
            "said before entering": first_said < first,
            "first said on entering": first_said == first - 1,
            "first said against entering": np.arcsinh(np.clip(first_said - first, -30, 30)),
            "last said against leaving": np.arcsinh(np.clip(last_said - last, -30, 30)),
        }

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


def _name_features(scene: Scene, votes: _Votes) -> Table:
    """Each name's shape, its relatives, and how much and by whom it is said."""
    present, said, name, kind = votes.present, votes.said, votes.name_said, votes.kind_said
    size, speakers = len(scene.names), len(scene.speakers)
    shapes = []
    for number, each in enumerate(scene.names):
        mention = scene.mentions[each.mentions[0]]
        first, last = (scene.words[mention.turn][at] for at in (mention.start, mention.end - 1))
        shorter = [scene.names[other] for other in scene.shorter[number]]
        longer = [scene.names[other] for other in each.longer]
        titled = sum(scene.mentions[at].title is not None for at in each.mentions)
        shapes.append(
            {
                "full": each.is_full,
                "three words": len(each.parts) > 2,
                "cased": mention.cased,
                "listed first name": first.given,
                "listed surname": last.family,
                "ends in a first name": last.given,
                "unseen first word": first.use is Use.UNSEEN,
                "unseen last word": last.use is Use.UNSEEN,
                "ordinary last word": last.use <= Use.LOWER,
                "share titled": titled / len(each.mentions),
                "first name said alone": any(other.parts[0] == each.parts[0] for other in shorter),
                "surname said alone": each.is_full
                and any(other.parts[0] == each.parts[-1] for other in shorter),
                "shares a short form": any(len(other.longer) > 1 for other in shorter),
                "short form said first": any(other.mentions[0] < each.mentions[0] for other in shorter),
                "full forms": sum(other.is_full for other in longer),
                "surname or nickname": any(other.parts[0] != each.parts[0] for other in longer),
                "pet form of a word": any(not other.is_full for other in longer),
            }
        )
    columns: dict[str, Array] = {}
    for form, each_kind in FORMS.items():
        chosen = kind == each_kind
        count = np.bincount(name, chosen, size)
        there = present[said] * chosen
        columns[f"{form} mentions"] = np.log1p(count)
        columns[f"best {form} presence"] = log_odds(largest(name, there, size))
        columns[f"mean {form} presence"] = np.bincount(name, there) / (count + 0.1)
    who, saying = np.divmod(np.unique(scene.sayers[said] * size + name), size)
    turn_shares = np.bincount(scene.voices, minlength=speakers) / len(scene.turns)
    columns["presence"] = np.log1p(np.bincount(name, present[said]))
    columns["sayers"] = np.log(np.bincount(saying))
    columns["sayers' share of turns"] = np.bincount(saying, turn_shares[who])
    return Table.joined(Table.of_rows(shapes), columns)


def _speaker_features(scene: Scene, present: Floats) -> Table:
    """What part each speaker plays, and how many share the floor."""
    speakers, turns = len(scene.speakers), len(scene.turns)
    first, last, counts = np.array([(each[0], each[-1], len(each)) for each in scene.turns_by]).T
    words = np.bincount(scene.voices, scene.lengths)
    questions = np.bincount(scene.voices, ["?" in turn.tokens[-12:] for turn in scene.turns])
    perplexity = np.exp(-scene.shares @ np.log(scene.shares + 1e-9))
    return Table.of(
        {
            "share of tokens": np.sqrt(scene.shares),
            "share of turns": np.sqrt(counts / turns),
            "turns": np.log(np.minimum(counts, 60)),
            "tokens": np.log1p(np.minimum(words, 3000)),
            "tokens a turn": np.log1p(words / counts),
            "asks": questions / (counts + 1),
            "opens": first == 0,
            "closes": last == turns - 1,
            "span": (last - first) / turns,
            "names others": np.log1p(np.bincount(scene.sayers, present, speakers)),
            "effective speakers": np.full(speakers, np.log(min(perplexity, 10))),
            "speakers": np.full(speakers, np.log(min(speakers, 15))),
        }
    )
