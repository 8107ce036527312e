"""Cohort score normalization, with the other voices of this run as the cohort.

An extractor's scores are calibrated for any audio. So they are too low in an archive of studio voices, and
too high for a voice that resembles many others.
"""

import math
from collections.abc import Sequence

import numpy as np

from spkplug import Extractor, Floats, Voiceprint

MIN_COHORT, MAX_COHORT = 30, 2048  # People. Fewer are too noisy, and more only cost time.
# Impostor scores come from these ranks of a voice's neighbours. The nearest two may be the same person.
RANKS = np.arange(3, 9)
SAMPLED = 300
# Impostor scores get e times rarer with each step of this many log odds: 1 at most, for calibrated scores.
STEPS = (0.5, 1.0)
RANGE = 10.0  # One person's scores lie anywhere in a range this wide.
MAX_SCORE_OFFSET = 2.5  # Log odds. A sample says little about the rarest false matches.
MIN_PAIRS = 400


class Cohort:
    """One voice for each person. `people` numbers them, as the `besides` of each method does."""

    def __init__(self, voices: Sequence[Voiceprint], people: Sequence[int], extractor: Extractor) -> None:
        every = len(voices) // MAX_COHORT + 1
        self.size, self._extractor = len(voices), extractor
        self._voices, self._people = list(voices[::every]), np.array(people[::every])
        self._vectors = np.array([voice.vector for voice in self._voices], np.float32)
        self._step, self._levels = STEPS[1], dict[tuple[int, ...], float]()
        if self.is_large_enough:
            sample = range(0, len(self._voices), len(self._voices) // SAMPLED + 1)
            scores = np.array([self._impostor_scores(self._voices[at], [self._people[at]]) for at in sample])
            gaps = -np.diff(scores) @ RANKS[:-1] / (len(RANKS) - 1)
            self._step = float(np.clip(gaps.mean(), *STEPS))

    @property
    def is_large_enough(self) -> bool:
        return self.size >= MIN_COHORT

    def level(self, members: Sequence[int], voice: Voiceprint, besides: Sequence[int]) -> float:
        """The score that a few strangers reach against the voice of these `members`, worked out once."""
        if (key := tuple(members)) not in self._levels:
            self._levels[key] = float(self._impostor_scores(voice, besides).mean())
        return self._levels[key]

    def normalized(self, score: float, level: float) -> float:
        """The log ratio of a true match at this score to any stranger's, where strangers reach `level`."""
        reaching = math.exp(np.log(RANKS - 0.5).mean()) * self.size / len(self._voices)
        return (score - level) / self._step - math.log(reaching / self._step * RANGE)

    def _impostor_scores(self, voice: Voiceprint, besides: Sequence[int]) -> Floats:
        cosines = self._vectors @ voice.vector.astype(np.float32)
        for person in besides:
            cosines[self._people == person] = -np.inf
        nearest = np.argpartition(-cosines, RANKS[-1] + 4)[: RANKS[-1] + 4]
        scores = self._extractor.compare([voice], [self._voices[at] for at in nearest.tolist()])[0]
        return np.sort(scores)[::-1][RANKS - 1]


def score_offset(
    voices: Sequence[Voiceprint], recordings: Sequence[int], extractor: Extractor, good: float
) -> float:
    """What to add to a `good` score in this run, before any voices are linked.

    Most pairs are strangers, so their spread says how often chance gives that score. A shared
    channel or many regulars widen that spread, and then the offset is zero.
    """
    step = len(voices) // SAMPLED + 1
    sample, owners = list(voices[::step]), np.array(recordings[::step])
    apart = owners[:, None] < owners
    if apart.sum() < MIN_PAIRS:
        return 0.0
    middle, high = np.percentile(extractor.compare(sample, sample)[apart], [50, 95])
    spread = max(high - middle, 1.0) / 1.4  # 1.645 for a normal curve; real tails are heavier.
    log_ratio = (max(good - middle, 0) / spread) ** 2 / 2 + math.log(spread * math.sqrt(2 * math.pi) / RANGE)
    return float(np.clip(log_ratio - good, 0, MAX_SCORE_OFFSET))
