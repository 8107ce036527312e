"""First question: whom does each mention mean? A speaker near it, another speaker, or nobody present."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence

import attrs
import numpy as np

from spkplug import Floats, Ints
from spkplug_names.network import Options, table
from spkplug_names.scene import Scene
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

    about_mentions, place_in_list = _mention_measures(scene)
    measures = table(
        about_mentions[mention],
        scene.addresses[mention],
        speaker == ELSEWHERE,
        speaker == scene.sayers[mention],
        earlier[:, None] == np.arange(1, EARLIER + 1),
        later[:, None] == np.arange(1, LATER + 1),
        newcomer[:, None] == np.arange(1, NEWCOMERS + 1),
        (newcomer > 0) & (newcomer == place_in_list[mention]),
        _distances(scene, turn, speaker, last, following),
        _sayings(scene, mention, speaker, last, following),
        scene.signs[mention],
        (following >= 0) & scene.courtesies[following],
        np.ones(len(mention)),
    )
    options = Options(mention, measures, _bags(patterns, number_of), uses)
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


def _mention_measures(scene: Scene) -> tuple[Floats, Ints]:
    """Each mention's shape and place, and its rank among the names that its turn is the first to say."""
    rows, places = [], []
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
        form = (full, len(mention.parts) > 2, mention.title is not None, mention.cased, last.possessive)
        listed = (first.given, last.family, first.use is Use.UNSEEN, last.use is Use.UNSEEN)
        kin = (bool(longer), bool(longer) and scene.names[longer[0]].parts[0] != mention.parts[0])
        repeats = (so_far[person] == 1, so_far[person] == totals[person], last_said[turn, person] is mention)
        within = (last_in_turn[turn] == person, ends_after <= 1, ends_before == 0, words[-1].mark)
        own_turns = scene.turns_by[scene.voices[turn]]
        edges = (turn == 0, turn == len(scene.turns) - 1, own_turns[0] == turn, own_turns[-1] == turn)
        introduces = scene.wording.is_self_introduction(mention)
        flags = (*form, *listed, last.use <= Use.LOWER, *kin, *repeats, *within, introduces, *edges)
        counts = (
            *(mention.start, len(words) - mention.end, ends_after, totals[person], places[-1]),
            *(seen[turn] - 1, in_turn[turn] - seen[turn], full_in_turn[turn] - full_seen[turn]),
            *(min(turn, 30), min(len(scene.turns) - 1 - turn, 30), min(len(scene.speakers), 12)),
        )
        rows.append((*flags, *counts))
    measures = np.array(rows, np.float32)
    measures[:, len(flags) :] = np.log1p(np.minimum(measures[:, len(flags) :], FAR))
    return measures, np.array(places)


def _distances(scene: Scene, turn: Ints, speaker: Ints, last: Ints, following: Ints) -> Floats:
    """How far the speaker's turns are from the mention, and what part the speaker and the sayer play."""
    spoke, speaks, near = last >= 0, following >= 0, speaker != ELSEWHERE
    ends = np.cumsum(scene.lengths)
    first_turns, last_turns, counts = np.array([(t[0], t[-1], len(t)) for t in scene.turns_by]).T
    sayer = np.array(scene.voices)[turn]
    around = np.pad(scene.voices, NEARBY, constant_values=-2)[turn[:, None] + np.arange(2 * NEARBY + 1)]
    own, sayers = around == speaker[:, None], around == sayer[:, None]
    return table(
        own[:, :NEARBY].mean(axis=1) * 2,
        own[:, -NEARBY:].mean(axis=1) * 2,
        sayers[:, [NEARBY - 2, NEARBY + 2]],
        (around[:, NEARBY - 1] == around[:, NEARBY + 1]),
        spoke,
        speaks,
        spoke & (last == first_turns[speaker]),
        speaks & (following == last_turns[speaker]),
        np.log(np.where(spoke, np.minimum(turn - last, 30), 30)),
        np.log(np.where(speaks, np.minimum(following - turn, 30), 30)),
        np.log1p(np.where(speaks, np.minimum((ends - scene.lengths)[following] - ends[turn], 1000), 1000)),
        spoke * np.log1p(scene.lengths[last]),
        speaks * np.log1p(scene.lengths[following]),
        near * np.sqrt(scene.shares[speaker]),
        near * np.sqrt(counts[speaker] / len(scene.turns)),
        near & (counts[speaker] == 1),
        np.sqrt(counts[sayer] / len(scene.turns)),
    )


def _sayings(scene: Scene, mention: Ints, speaker: Ints, last: Ints, following: Ints) -> Floats:
    """Whether the speaker says this name too, which people seldom do with their own."""
    person, size = scene.person_of, len(scene.names)
    in_turns = scene.turn_of * size + person
    by_speakers = np.sort(scene.sayers * size + person)
    key = speaker * size + person[mention]
    said = np.searchsorted(by_speakers, key, "right") - np.searchsorted(by_speakers, key)
    others = said - (speaker == scene.sayers[mention])
    return table(
        others > 0,
        np.log1p(others),
        others / np.bincount(person)[person[mention]],
        np.isin(following * size + person[mention], in_turns),
        np.isin(last * size + person[mention], in_turns),
    )
