"""Features for the first network, which says whom each mention refers to."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence

import attrs
import numpy as np

from spkplug import Array, Ints
from spkplug_names.lexical_cues import LexicalCue
from spkplug_names.network import Options
from spkplug_names.scene import Scene
from spkplug_names.table import Table
from spkplug_names.text import SENTENCE_ENDS
from spkplug_names.vocabulary import Use

ELSEWHERE = -1
# How many speakers each way a mention may point to, and within how many turns.
EARLIER, LATER, WINDOW = 3, 3, 16
NEWCOMERS, NEWCOMER_WINDOW = 4, 60
NEARBY = 6
FAR = 200
BAG_SIZE = 56


@attrs.frozen
class Links:
    """Each mention with each speaker whom it may mean, then with `ELSEWHERE` for all the rest.

    `options.question` is the mention. `earlier` and `later` rank the other speakers by how
    lately they spoke and how soon they speak, from 1; they are 0 where that is too far.
    """

    options: Options
    speaker: Ints
    earlier: Ints
    later: Ints


def links_of(scene: Scene, number_of: Callable[[str], int | None]) -> Links:
    """`number_of` gives each word pattern's index, or None for one that was not learned."""
    turns, turn_index = np.unique(scene.turn_of, return_inverse=True)
    rows = [_neighbours(scene, turn) for turn in turns.tolist()]
    sizes = np.array([len(each) for each in rows])
    mention, row = expanded(np.cumsum(sizes)[turn_index] - sizes[turn_index], sizes[turn_index])
    speaker, earlier, later, newcomer, last, following = np.array([r for each in rows for r in each])[row].T
    turn = scene.turn_of[mention]

    wording = scene.wording
    replies, reply_index = np.unique(following, return_inverse=True)
    patterns = [wording.context(each) for each in scene.mentions]
    patterns += [wording.closing(each) for each in turns.tolist()]
    patterns += [wording.opening(each) if each >= 0 else [] for each in replies.tolist()]
    first_closing, first_reply = len(scene.mentions), len(scene.mentions) + len(turns)
    uses = np.column_stack([mention, first_closing + turn_index[mention], first_reply + reply_index])

    about_mentions, place_in_list = _mention_features(scene)
    features = Table.joined(
        about_mentions[mention],
        {
            "address": scene.addresses[mention],
            "elsewhere": speaker == ELSEWHERE,
            "own turn": speaker == scene.sayers[mention],
            **{f"earlier speaker {rank}": earlier == rank for rank in range(1, EARLIER + 1)},
            **{f"later speaker {rank}": later == rank for rank in range(1, LATER + 1)},
            **{f"new voice {rank}": newcomer == rank for rank in range(1, NEWCOMERS + 1)},
            "enters in listed order": (newcomer > 0) & (newcomer == place_in_list[mention]),
            **_distances(scene, turn, speaker, last, following),
            **_sayings(scene, mention, speaker, last, following),
            **{f"cue {cue.name}": scene.signs[mention, cue] for cue in LexicalCue},
            "courteous reply": (following >= 0) & scene.courtesies[following],
            "invitation": scene.invitations[mention],
            "invitation of next new voice": scene.invitations[mention] & (newcomer == 1),
            "own claim": scene.claims[mention] & (speaker == scene.sayers[mention]),
            "glossed": np.full(len(mention), scene.language is not None),
            "in cast": scene.listed[scene.name_of[mention]],
            "not in cast": ~scene.listed[scene.name_of[mention]] & bool(scene.conversation.cast),
            "bias": np.ones(len(mention)),
        },
    )
    options = Options(mention, features, _bags(patterns, number_of), uses)
    return Links(options, speaker, earlier, later)


def expanded(starts: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """For ranges of indexes, the number of the range that each index is in, and all those indexes."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(sizes) + sizes)[owner]


def _neighbours(scene: Scene, turn: int) -> list[tuple[int, int, int, int, int, int]]:
    """Speaker; rank before, after and among new voices; and their last and next turn, or -1."""
    voices, own = scene.voices, scene.voices[turn]

    def ranked(speakers: Sequence[int], most: int) -> dict[int, int]:
        others = [speaker for speaker in dict.fromkeys(speakers) if speaker != own]
        return {speaker: rank for rank, speaker in enumerate(others[:most], 1)}

    earlier = ranked(voices[max(0, turn - WINDOW) : turn][::-1], EARLIER)
    later = ranked(voices[turn + 1 : turn + 1 + WINDOW], LATER)
    heard = bisect_right(scene.turns_by, turn, key=lambda turns: turns[0])
    coming = range(heard, min(heard + NEWCOMERS, len(scene.speakers)))
    new = ranked([each for each in coming if scene.turns_by[each][0] <= turn + NEWCOMER_WINDOW], NEWCOMERS)
    rows = []
    for speaker in {own: 0} | earlier | later | new:
        turns = scene.turns_by[speaker]
        before, after = bisect_left(turns, turn), bisect_right(turns, turn)
        ranks = earlier.get(speaker, 0), later.get(speaker, 0), new.get(speaker, 0)
        rows.append(
            (speaker, *ranks, turns[before - 1] if before else -1, turns[after] if after < len(turns) else -1)
        )
    if len(rows) < len(scene.speakers):
        rows.append((ELSEWHERE, 0, 0, 0, -1, -1))
    return rows


def _bags(patterns: Sequence[Sequence[str]], number_of: Callable[[str], int | None]) -> Ints:
    bags = np.zeros((len(patterns), BAG_SIZE), np.int32)
    for bag, each in zip(bags, patterns, strict=True):
        numbers = [*filter(None, map(number_of, dict.fromkeys(each)))][:BAG_SIZE]
        bag[: len(numbers)] = numbers
    return bags


def _mention_features(scene: Scene) -> tuple[Table, Ints]:
    """Each mention's shape and place, and its rank among the names that its turn is the first to say."""
    flags, counts, places = [], [], []
    in_turn = Counter(mention.turn for mention in scene.mentions)
    full_in_turn = Counter(mention.turn for mention in scene.mentions if len(mention.parts) > 1)
    people = scene.person_of.tolist()
    last_said = {
        (mention.turn, person): mention for mention, person in zip(scene.mentions, people, strict=True)
    }
    last_in_turn = {mention.turn: person for mention, person in zip(scene.mentions, people, strict=True)}
    totals, so_far = Counter(people), Counter[int]()
    seen, full_seen, new_seen = Counter[int](), Counter[int](), Counter[int]()
    for mention, person, name in zip(scene.mentions, people, scene.name_of.tolist(), strict=True):
        turn, words, tokens = mention.turn, scene.words[mention.turn], scene.turns[mention.turn].tokens
        first, last, full = words[mention.start], words[mention.end - 1], len(mention.parts) > 1
        longer = scene.names[name].longer
        seen[turn] += 1
        full_seen[turn] += full
        so_far[person] += 1
        new_seen[turn] += (new := so_far[person] == 1 and (full or first.given))
        places.append(new_seen[turn] * new)
        ends_after = sum(map(SENTENCE_ENDS.__contains__, tokens[mention.end : mention.end + 80]))
        ends_before = sum(map(SENTENCE_ENDS.__contains__, tokens[max(0, mention.start - 40) : mention.start]))
        own_turns = scene.turns_by[scene.voices[turn]]
        flags.append(
            {
                "full": full,
                "three words": len(mention.parts) > 2,
                "titled": mention.title is not None,
                "cased": mention.cased,
                "possessive": last.possessive,
                "listed first name": first.given,
                "listed surname": last.family,
                "unseen first word": first.use is Use.UNSEEN,
                "unseen last word": last.use is Use.UNSEEN,
                "ordinary last word": last.use <= Use.LOWER,
                "has longer form": bool(longer),
                "surname or nickname": bool(longer) and scene.names[longer[0]].parts[0] != mention.parts[0],
                "first mention": so_far[person] == 1,
                "last mention": so_far[person] == totals[person],
                "last mention in turn": last_said[turn, person] is mention,
                "last person in turn": last_in_turn[turn] == person,
                "last sentence": ends_after <= 1,
                "first sentence": ends_before == 0,
                "turn ends with a mark": words[-1].mark,
                "self-introduction": scene.wording.is_self_introduction(mention),
                "first turn": turn == 0,
                "last turn": turn == len(scene.turns) - 1,
                "sayer's first turn": own_turns[0] == turn,
                "sayer's last turn": own_turns[-1] == turn,
            }
        )
        counts.append(
            {
                "tokens before": mention.start,
                "tokens after": len(words) - mention.end,
                "sentences after": ends_after,
                "mentions of person": totals[person],
                "place in list": places[-1],
                "mentions before": seen[turn] - 1,
                "mentions after": in_turn[turn] - seen[turn],
                "full names after": full_in_turn[turn] - full_seen[turn],
                "turns before": min(turn, 30),
                "turns after": min(len(scene.turns) - 1 - turn, 30),
                "speakers": min(len(scene.speakers), 12),
            }
        )
    raw = Table.of_rows(counts)
    logs = Table(raw.names, np.log1p(np.minimum(raw.values, FAR)))
    return Table.joined(Table.of_rows(flags), logs), np.array(places)


def _distances(scene: Scene, turn: Ints, speaker: Ints, last: Ints, following: Ints) -> dict[str, Array]:
    """How far the speaker's turns are from the mention, and what part the speaker and the sayer play."""
    spoke, speaks, near = last >= 0, following >= 0, speaker != ELSEWHERE
    ends = np.cumsum(scene.lengths)
    first_turns, last_turns, counts = np.array([(t[0], t[-1], len(t)) for t in scene.turns_by]).T
    sayer = np.array(scene.voices)[turn]
    around = np.pad(scene.voices, NEARBY, constant_values=-2)[turn[:, None] + np.arange(2 * NEARBY + 1)]
    own, sayers = around == speaker[:, None], around == sayer[:, None]
    between = (ends - scene.lengths)[following] - ends[turn]
    return {
        "share of turns before": own[:, :NEARBY].mean(axis=1) * 2,
        "share of turns after": own[:, -NEARBY:].mean(axis=1) * 2,
        "sayer two turns before": sayers[:, NEARBY - 2],
        "sayer two turns after": sayers[:, NEARBY + 2],
        "same voice on both sides": around[:, NEARBY - 1] == around[:, NEARBY + 1],
        "has spoken": spoke,
        "will speak": speaks,
        "has spoken once": spoke & (last == first_turns[speaker]),
        "will speak once": speaks & (following == last_turns[speaker]),
        "turns since": np.log(np.where(spoke, np.minimum(turn - last, 30), 30)),
        "turns until": np.log(np.where(speaks, np.minimum(following - turn, 30), 30)),
        "tokens until": np.log1p(np.where(speaks, np.minimum(between, 1000), 1000)),
        "length of last turn": spoke * np.log1p(scene.lengths[last]),
        "length of next turn": speaks * np.log1p(scene.lengths[following]),
        "share of tokens": near * np.sqrt(scene.shares[speaker]),
        "share of turns": near * np.sqrt(counts[speaker] / len(scene.turns)),
        "single turn": near & (counts[speaker] == 1),
        "sayer's share of turns": np.sqrt(counts[sayer] / len(scene.turns)),
    }


def _sayings(scene: Scene, mention: Ints, speaker: Ints, last: Ints, following: Ints) -> dict[str, Array]:
    """Whether the speaker says this name too, which people seldom do with their own."""
    person, size = scene.person_of, len(scene.names)
    in_turns = scene.turn_of * size + person
    by_speakers = np.sort(scene.sayers * size + person)
    key = speaker * size + person[mention]
    said = np.searchsorted(by_speakers, key, "right") - np.searchsorted(by_speakers, key)
    others = said - (speaker == scene.sayers[mention])
    return {
        "says it too": others > 0,
        "times they say it": np.log1p(others),
        "share that they say": others / np.bincount(person)[person[mention]],
        "says it next": np.isin(following * size + person[mention], in_turns),
        "said it last": np.isin(last * size + person[mention], in_turns),
    }
