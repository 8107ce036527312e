"""Find the same voice in different recordings, and say how sure that is."""

import math
from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from spkplug import Candidate, Extractor, Floats, Ints, Voiceprint
from spkplug.arrays import sigmoid
from spkplug_voices.cohort import MAX_SCORE_OFFSET, MIN_COHORT, Cohort, score_offset
from spkplug_voices.name_forms import LIKELY, compatible, name_words
from spkplug_voices.neighbours import likely_pairs

LINK_LOG_ODDS = 3.0  # A link must be 95% likely.
SAME_VOICE_LOG_ODDS = (
    3.0  # From here `enroll` and `--learn` take two voices for one, and so refuse two names.
)
OTHER_VOICE_LLR = -3.0  # A log-likelihood ratio this low means two people.
COMPETING = 8  # While groups form, the prior assumes that a voice has at most this many competitors.
SPLIT_PENALTY = 5.0  # The log odds against one person being two speakers of one recording.
MIN_RELIABLE_SECONDS = 3.0  # With this much speech on both sides, one low score prevents a link.
MIN_NORMALIZED_SECONDS = 1.5  # Shorter speech matches strangers too often to gain from score normalization.
VETO_LLR = -3.5  # That low score, for two groups whose centroids match.
EXEMPLARS = 6  # A group is represented by this many of its longest members.
ONE_OFF = 0.85  # Someone who appeared n times is expected to appear n - ONE_OFF times more.
MOST_EXPECTED = 5  # A cap on that prior, so that a daily host does not attract every similar voice.
# Strangers who match as well as one person does: about one pair in 10,000, and one person in 50 at most.
FALSE_MATCH_RATE, MAX_FALSE_MATCH_RATE = 1e-4, 0.02
LEAST_FIT = 0.8  # The probability that a link needs after allowing for false matches.
# How much likelier one person is than two, when the words give both the same first name or full name.
SAME_FIRST_NAME, SAME_FULL_NAME = 10, 1000
# Conflicting names prevent a weak link, but not a strong one, whose confidence they lower instead.
NAME_TRUST_FOR_LINKS, NAME_TRUST_FOR_CONFIDENCE = 0.9, 0.99
# Someone who talks for this many seconds and is never named is likelier a regular, by at most this log ratio.
TALKATIVE, MAX_UNNAMED_LLR = 10.0, 1.5


@attrs.frozen(eq=False)
class Links:
    """`groups` [voices] is equal for one person. `fits` [voices] is the probability that each belongs."""

    groups: Ints
    fits: Floats


@attrs.frozen
class _Group:
    """`named` has the members with the surest names."""

    size: int
    exemplars: list[int]
    named: list[int]
    recordings: set[int]


def link(
    voices: Sequence[Voiceprint],
    recordings: Sequence[int],
    extractor: Extractor,
    names: Sequence[Candidate | None] = (),
) -> Links:
    """Cluster voices across recordings. `names` has the name that each voice's own recording gives it.

    Clear matches are clustered first, and other voices are then attached to the clusters' centroids. The
    clusters also serve as the cohort, so each link is verified with score normalization at the end.
    """
    if not voices:
        return Links(np.zeros(0, int), np.zeros(0))
    linker = _Linker(voices, recordings, extractor, names or [None] * len(voices))
    pairs = sorted(likely_pairs(voices, recordings, extractor, -MAX_SCORE_OFFSET), reverse=True)
    offset = score_offset(voices, recordings, extractor, LINK_LOG_ODDS)
    linker.agglomerate(
        ((i, j) for score, i, j in pairs if score + linker.name_llr([i], [j]) >= LINK_LOG_ODDS - offset),
        offset,
    )
    linker.attach((i, j) for _, i, j in pairs)
    return linker.verified()


def alike(voices: int) -> float:
    """The `Extractor.compare` score that shows one person, where this many voices might match by chance."""
    return SAME_VOICE_LOG_ODDS + math.log(voices or 1)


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

    def agglomerate(self, pairs: Iterable[tuple[int, int]], offset: float) -> None:
        """Merge groups, best match first, if all their exemplars match. That prevents chaining."""
        for small, large, one, other in self._group_pairs(pairs):
            odds = (
                self._score(one.exemplars, other.exemplars) + offset + self.name_llr(one.named, other.named)
            )
            odds -= math.log(min(len(self.voices) / other.size, COMPETING))
            if odds >= _needed(one, other) and not self._vetoed(one.exemplars, other.exemplars, 0):
                self._join(small, large)

    def attach(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Attach voices to centroids, which match a regular in another room better than one recording."""
        cohort, unnamed_llr = self._cohort(), self._unnamed_llr()
        for small, large, one, other in self._group_pairs(pairs if cohort.is_large_enough else ()):
            if other.size < 2:
                continue
            needed = _needed(one, other) - self.name_llr(one.named, other.named) - unnamed_llr[one.named[0]]
            odds = self._odds(cohort, one.exemplars, other.exemplars, other.size, [small, large], needed)
            if odds >= needed and not self._vetoed(one.exemplars, other.exemplars, VETO_LLR):
                self._join(small, large)

    def verified(self) -> Links:
        roots = np.array([self._root(index) for index in range(len(self.voices))], int)
        cohort, odds, doubts = self._cohort(), np.full(len(roots), np.inf), np.zeros(len(roots))
        disputes = np.zeros(len(roots))
        false_matches, unnamed_llr = (
            min(FALSE_MATCH_RATE * cohort.size, MAX_FALSE_MATCH_RATE),
            self._unnamed_llr(),
        )
        for index, root in enumerate(roots.tolist()):
            if (group := self.groups[root]).size > 1:
                others = [each for each in group.exemplars if each != index]
                named = [each for each in group.named if each != index]
                words = self.name_llr([index], named)
                disputes[index] = min(self.name_llr([index], named, NAME_TRUST_FOR_CONFIDENCE) - words, 0)
                words += unnamed_llr[index] * (group.size > 2)
                odds[index] = (
                    self._odds(cohort, [index], others, group.size - 1, [root], LINK_LOG_ODDS - words) + words
                )
                doubts[index] = false_matches / (group.size - 1 - ONE_OFF) * math.exp(-words)
        fits = sigmoid(odds) / (1 + doubts)
        roots = np.where(
            (odds >= LINK_LOG_ODDS) & (fits >= LEAST_FIT), roots, len(roots) + np.arange(len(roots))
        )
        fits /= fits + (1 - fits) * np.exp(-disputes)
        return Links(roots, np.where(np.bincount(roots)[roots] > 1, fits, 1.0))

    def name_llr(
        self, first: Sequence[int], second: Sequence[int], trust: float = NAME_TRUST_FOR_LINKS
    ) -> float:
        """The log ratio of one person to two, from the surest name on each side."""
        one, other = self.names[first[0]], self.names[second[0]]
        if not (one and other):
            return 0.0
        both = min(one.confidence * other.confidence, trust)
        full = min(len(name_words(one.name)), len(name_words(other.name))) > 1
        ratio = compatible(one.name, other.name) * (SAME_FULL_NAME if full else SAME_FIRST_NAME)
        return math.log(1 - both + both * ratio)

    def _unnamed_llr(self) -> Floats:
        """[voices]: the log ratio of a regular to a guest. In many shows, only regulars go unintroduced."""
        sizes = np.array([self.groups[self._root(index)].size for index in range(len(self.voices))])
        talkative = self.seconds >= TALKATIVE
        nameless = talkative & [not name or name.confidence < LIKELY for name in self.names]
        regulars, guests = (
            ((nameless & who).sum() + 1) / ((talkative & who).sum() + 2) for who in (sizes > 2, sizes == 1)
        )
        return np.asarray(
            nameless
            * np.clip(np.log(regulars / guests), 0, MAX_UNNAMED_LLR)
            * (len(self.groups) >= MIN_COHORT)
        )

    def _odds(
        self, cohort: Cohort, first: list[int], second: list[int], size: int, roots: list[int], needed: float
    ) -> float:
        """The log odds that `first` belongs with the `size` voices whose exemplars are `second`.

        Odds that cannot reach `needed` are not worked out in full.
        """
        score = self._score(first, second)
        brief = min(self.seconds[first].sum(), self.seconds[second].sum()) < MIN_NORMALIZED_SECONDS
        if brief or not cohort.is_large_enough or score + MAX_SCORE_OFFSET < needed:
            return score - math.log(len(self.voices) / size)
        level = max(cohort.level(side, self._pooled(side), roots) for side in (first, second))
        # Normalization may add only so much to the raw score.
        expected = min(size - ONE_OFF, MOST_EXPECTED)
        return min(cohort.normalized(score, level) + math.log(expected), score + MAX_SCORE_OFFSET)

    def _group_pairs(self, pairs: Iterable[tuple[int, int]]) -> Iterable[tuple[int, int, _Group, _Group]]:
        """The current smaller and larger group of each pair, unless those two were compared already."""
        met = set()
        for pair in pairs:
            small, large = sorted(map(self._root, pair), key=lambda root: (self.groups[root].size, root))
            one, other = self.groups[small], self.groups[large]
            if small != large and (key := (small, one.size, large, other.size)) not in met:
                met.add(key)
                yield small, large, one, other

    def _vetoed(self, first: list[int], second: list[int], least: float) -> bool:
        scores = self.extractor.compare([self.voices[i] for i in first], [self.voices[j] for j in second])
        return bool(
            (
                scores[np.minimum.outer(self.seconds[first], self.seconds[second]) >= MIN_RELIABLE_SECONDS]
                < least
            ).any()
        )

    def _score(self, first: list[int], second: list[int]) -> float:
        if len({self.recordings[index] for index in first + second}) == 1:  # No score is calibrated for this.
            return -math.inf
        return float(self.extractor.compare([self._pooled(first)], [self._pooled(second)])[0, 0])

    def _pooled(self, members: list[int]) -> Voiceprint:
        if len(members) == 1:
            return self.voices[members[0]]
        return self.extractor.pool([self.voices[index] for index in members])

    def _cohort(self) -> Cohort:
        longest = [self.voices[group.exemplars[0]] for group in self.groups.values()]
        return Cohort(longest, list(self.groups), self.extractor)

    def _root(self, index: int) -> int:
        while self.parents[index] != index:
            index = self.parents[index]
        return index

    def _join(self, small: int, large: int) -> None:
        def name_rank(index: int) -> tuple[float, int]:
            return (-name.confidence if (name := self.names[index]) else 0, index)

        one, other = self.groups.pop(small), self.groups[large]
        longest = sorted(one.exemplars + other.exemplars, key=lambda index: (-self.seconds[index], index))
        named = sorted(one.named + other.named, key=name_rank)
        other.recordings.update(one.recordings)
        self.groups[large] = _Group(one.size + other.size, longest[:EXEMPLARS], named[:2], other.recordings)
        self.parents[small] = large


def _needed(one: _Group, other: _Group) -> float:
    return LINK_LOG_ODDS + SPLIT_PENALTY * (not one.recordings.isdisjoint(other.recordings))
