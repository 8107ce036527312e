"""Find the same voice in different recordings, and say how sure that is."""

import math
from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from spkplug import Candidate, Extractor, Floats, Ints, Voiceprint
from spkplug.arrays import sigmoid
from spkplug_voices.cohort import FEWEST, MOST_CREDIT, Crowd, credit
from spkplug_voices.name_forms import LIKELY, compatible, name_words
from spkplug_voices.neighbours import likely_pairs

MARGIN = 3.0  # The log odds that a link needs: 95%.
COMPETING = 8  # While groups form, no voice is taken to compete with more than this many others.
SPLIT_PENALTY = 5.0  # The log odds against one person being two speakers of one recording.
TELLING = 3.0  # Seconds. With this much speech on both sides, one poor score rules a link out.
BRIEF = 1.5  # Seconds. So little speech resembles anyone now and then, however far off the rest are.
UNLIKE = -3.5  # The poor score, once the voices are known to match as a whole.
DELEGATES = 6  # The longest members of a group, which speak for it.
ONE_OFF = 0.85  # Someone heard n times is expected n - ONE_OFF times more.
MOST_EXPECTED = 5  # Few of those are in doubt, or a daily host would draw in every lookalike.
# Strangers who match as well as one person does: about one pair in 10,000, and one person in 50 at most.
DOUBLES, MOST_DOUBLES = 1e-4, 0.02
LEAST_FIT = 0.8  # With those counted. Such a link joins two voices, but carries no sure name.
# How much likelier one person is than two, when the words give both the same first name or full name.
SAME_FIRST_NAME, SAME_FULL_NAME = 10, 1000
# The most trust in two names. A plain match outlasts their conflict, so that it shows, but is then in doubt.
TRUST_TO_PART, TRUST_TO_DOUBT = 0.9, 0.99
TALKATIVE, MOST_UNSAID = 10.0, 1.5  # Seconds of speech, and the log odds that going unnamed may be worth.


@attrs.frozen(eq=False)
class Links:
    """`groups` [voices] is equal for one person. `fits` [voices] is the probability that each belongs."""

    groups: Ints
    fits: Floats


@attrs.frozen
class _Group:
    """`named` has the members with the surest names."""

    size: int
    delegates: list[int]
    named: list[int]
    recordings: set[int]


def link(
    voices: Sequence[Voiceprint],
    recordings: Sequence[int],
    extractor: Extractor,
    names: Sequence[Candidate | None] = (),
) -> Links:
    """`names` has what the words of each voice's own recording call it.

    Groups form from clear matches, and then gather the voices that match them as a whole. Only then is
    it known who the strangers are, so each link is weighed against chance at the end.
    """
    if not voices:
        return Links(np.zeros(0, int), np.zeros(0))
    linker = _Linker(voices, recordings, extractor, names or [None] * len(voices))
    pairs = sorted(likely_pairs(voices, recordings, extractor, -MOST_CREDIT), reverse=True)
    extra = credit(voices, recordings, extractor, MARGIN)
    linker.form(
        ((i, j) for score, i, j in pairs if score + linker.by_words([i], [j]) >= MARGIN - extra), extra
    )
    linker.gather((i, j) for _, i, j in pairs)
    return linker.checked()


def alike(voices: int) -> float:
    """The `Extractor.compare` score at which two voices are one, when so many might match by chance."""
    return MARGIN + math.log(voices or 1)


class _Linker:
    def __init__(
        self,
        voices: Sequence[Voiceprint],
        recordings: Sequence[int],
        extractor: Extractor,
        names: Sequence[Candidate | None],
    ) -> None:
        self.voices, self.recordings, self.extractor, self.names = voices, recordings, extractor, names
        self.seconds = np.array([voice.seconds for voice in voices])
        self.parents = list(range(len(voices)))
        self.groups = {at: _Group(1, [at], [at], {recording}) for at, recording in enumerate(recordings)}

    def form(self, pairs: Iterable[tuple[int, int]], extra: float) -> None:
        """Join groups, best match first, while all their delegates agree. So chains do not form."""
        for small, large, one, other in self._meetings(pairs):
            odds = self._score(one.delegates, other.delegates) + extra + self.by_words(one.named, other.named)
            odds -= math.log(min(len(self.voices) / other.size, COMPETING))
            if odds >= _needed(one, other) and not self._disagree(one.delegates, other.delegates, 0):
                self._join(small, large)

    def gather(self, pairs: Iterable[tuple[int, int]]) -> None:
        """A regular in another room may be unlike one recording of theirs, but like all of them together."""
        crowd, unsaid = self._crowd(), self._unsaid()
        for small, large, one, other in self._meetings(pairs if crowd.is_telling else ()):
            if other.size < 2:
                continue
            needed = _needed(one, other) - self.by_words(one.named, other.named) - unsaid[one.named[0]]
            odds = self._odds(crowd, one.delegates, other.delegates, other.size, [small, large], needed)
            if odds >= needed and not self._disagree(one.delegates, other.delegates, UNLIKE):
                self._join(small, large)

    def checked(self) -> Links:
        roots = np.array([self._root(index) for index in range(len(self.voices))], int)
        crowd, odds, doubts = self._crowd(), np.full(len(roots), np.inf), np.zeros(len(roots))
        disputes = np.zeros(len(roots))
        doubles, unsaid = min(DOUBLES * crowd.size, MOST_DOUBLES), self._unsaid()
        for index, root in enumerate(roots.tolist()):
            if (group := self.groups[root]).size > 1:
                others = [each for each in group.delegates if each != index]
                named = [each for each in group.named if each != index]
                words = self.by_words([index], named)
                disputes[index] = min(self.by_words([index], named, TRUST_TO_DOUBT) - words, 0)
                words += unsaid[index] * (group.size > 2)
                odds[index] = (
                    self._odds(crowd, [index], others, group.size - 1, [root], MARGIN - words) + words
                )
                doubts[index] = doubles / (group.size - 1 - ONE_OFF) * math.exp(-words)
        fits = sigmoid(odds) / (1 + doubts)
        roots = np.where((odds >= MARGIN) & (fits >= LEAST_FIT), roots, len(roots) + np.arange(len(roots)))
        fits /= fits + (1 - fits) * np.exp(-disputes)
        return Links(roots, np.where(np.bincount(roots)[roots] > 1, fits, 1.0))

    def by_words(self, first: Sequence[int], second: Sequence[int], trust: float = TRUST_TO_PART) -> float:
        """The log ratio of one person to two, from the surest name on each side."""
        one, other = self.names[first[0]], self.names[second[0]]
        if not (one and other):
            return 0.0
        both = min(one.confidence * other.confidence, trust)
        full = min(len(name_words(one.name)), len(name_words(other.name))) > 1
        ratio = compatible(one.name, other.name) * (SAME_FULL_NAME if full else SAME_FIRST_NAME)
        return math.log(1 - both + both * ratio)

    def _unsaid(self) -> Floats:
        """[voices]: the log ratio of a regular to a guest. In many shows, only regulars go unintroduced."""
        sizes = np.array([self.groups[self._root(index)].size for index in range(len(self.voices))])
        talkative = self.seconds >= TALKATIVE
        nameless = talkative & [not name or name.confidence < LIKELY for name in self.names]
        regulars, guests = (
            ((nameless & who).sum() + 1) / ((talkative & who).sum() + 2) for who in (sizes > 2, sizes == 1)
        )
        return np.asarray(
            nameless * np.clip(np.log(regulars / guests), 0, MOST_UNSAID) * (len(self.groups) >= FEWEST)
        )

    def _odds(
        self, crowd: Crowd, first: list[int], second: list[int], size: int, roots: list[int], needed: float
    ) -> float:
        """The log odds that `first` belongs with the `size` voices for which `second` speaks.

        Odds that cannot reach `needed` are not worked out in full.
        """
        score = self._score(first, second)
        brief = min(self.seconds[first].sum(), self.seconds[second].sum()) < BRIEF
        if brief or not crowd.is_telling or score + MOST_CREDIT < needed:
            return score - math.log(len(self.voices) / size)
        level = max(crowd.level(side, self._pooled(side), roots) for side in (first, second))
        # However far off the strangers are, the extractor must find the two alike.
        expected = min(size - ONE_OFF, MOST_EXPECTED)
        return min(crowd.against_chance(score, level) + math.log(expected), score + MOST_CREDIT)

    def _meetings(self, pairs: Iterable[tuple[int, int]]) -> Iterable[tuple[int, int, _Group, _Group]]:
        """The smaller and the larger group of each pair, as they are by then, unless they have met so."""
        met = set()
        for pair in pairs:
            small, large = sorted(map(self._root, pair), key=lambda root: (self.groups[root].size, root))
            one, other = self.groups[small], self.groups[large]
            if small != large and (meeting := (small, one.size, large, other.size)) not in met:
                met.add(meeting)
                yield small, large, one, other

    def _disagree(self, first: list[int], second: list[int], least: float) -> bool:
        scores = self.extractor.compare([self.voices[i] for i in first], [self.voices[j] for j in second])
        return bool(
            (scores[np.minimum.outer(self.seconds[first], self.seconds[second]) >= TELLING] < least).any()
        )

    def _score(self, first: list[int], second: list[int]) -> float:
        if len({self.recordings[index] for index in first + second}) == 1:  # No score is calibrated for this.
            return -math.inf
        return float(self.extractor.compare([self._pooled(first)], [self._pooled(second)])[0, 0])

    def _pooled(self, members: list[int]) -> Voiceprint:
        if len(members) == 1:
            return self.voices[members[0]]
        return self.extractor.pool([self.voices[index] for index in members])

    def _crowd(self) -> Crowd:
        leaders = [self.voices[group.delegates[0]] for group in self.groups.values()]
        return Crowd(leaders, list(self.groups), self.extractor)

    def _root(self, index: int) -> int:
        while self.parents[index] != index:
            index = self.parents[index]
        return index

    def _join(self, small: int, large: int) -> None:
        def sureness(index: int) -> tuple[float, int]:
            return (-name.confidence if (name := self.names[index]) else 0, index)

        one, other = self.groups.pop(small), self.groups[large]
        longest = sorted(one.delegates + other.delegates, key=lambda index: (-self.seconds[index], index))
        named = sorted(one.named + other.named, key=sureness)
        other.recordings.update(one.recordings)
        self.groups[large] = _Group(one.size + other.size, longest[:DELEGATES], named[:2], other.recordings)
        self.parents[small] = large


def _needed(one: _Group, other: _Group) -> float:
    return MARGIN + SPLIT_PENALTY * (not one.recordings.isdisjoint(other.recordings))
