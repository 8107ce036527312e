"""What a match is worth among the voices of this run, which show how often chance gives one as good.

An extractor's scores must fear any audio. In an archive of studio voices they say too little, and for a
voice that resembles many others they say too much.
"""

import math
from collections.abc import Sequence

import numpy as np

from spkplug import Extractor, Floats, Voiceprint

FEWEST, MOST = 30, 2048  # People. Fewer say nothing of chance, and more add only time.
# Chance is measured on these ranks of a voice's neighbours. The nearest two may be the same person.
RANKS = np.arange(3, 9)
SAMPLED = 300
# Chance matches get e times rarer with each step of this many log odds: 1 at most, for calibrated scores.
STEPS = (0.5, 1.0)
RANGE = 10.0  # One person's scores lie anywhere in a range this wide.
MOST_CREDIT = 2.5  # Log odds. It is bounded, since a sample says little of the rarest lookalikes.
FEWEST_PAIRS = 400


class Crowd:
    """One voice for each person. `people` numbers them, as the `besides` of each method does."""

    def __init__(self, voices: Sequence[Voiceprint], people: Sequence[int], extractor: Extractor) -> None:
        every = len(voices) // MOST + 1
        self.size, self._extractor = len(voices), extractor
        self._voices, self._people = list(voices[::every]), np.array(people[::every])
        self._vectors = np.array([voice.vector for voice in self._voices], np.float32)
        self._step, self._levels = STEPS[1], dict[tuple[int, ...], float]()
        if self.is_telling:
            sample = range(0, len(self._voices), len(self._voices) // SAMPLED + 1)
            scores = np.array([self._rivals(self._voices[at], [self._people[at]]) for at in sample])
            gaps = -np.diff(scores) @ RANKS[:-1] / (len(RANKS) - 1)
            self._step = float(np.clip(gaps.mean(), *STEPS))

    @property
    def is_telling(self) -> bool:
        return self.size >= FEWEST

    def level(self, members: Sequence[int], voice: Voiceprint, besides: Sequence[int]) -> float:
        """The score that a few strangers reach against the voice of these `members`, worked out once."""
        if (key := tuple(members)) not in self._levels:
            self._levels[key] = float(self._rivals(voice, besides).mean())
        return self._levels[key]

    def against_chance(self, score: float, level: float) -> float:
        """The log ratio of a true match at this score to any stranger's, where strangers reach `level`."""
        reaching = math.exp(np.log(RANKS - 0.5).mean()) * self.size / len(self._voices)
        return (score - level) / self._step - math.log(reaching / self._step * RANGE)

    def _rivals(self, voice: Voiceprint, besides: Sequence[int]) -> Floats:
        cosines = self._vectors @ voice.vector.astype(np.float32)
        for person in besides:
            cosines[self._people == person] = -np.inf
        nearest = np.argpartition(-cosines, RANKS[-1] + 4)[: RANKS[-1] + 4]
        scores = self._extractor.compare([voice], [self._voices[at] for at in nearest.tolist()])[0]
        return np.sort(scores)[::-1][RANKS - 1]


def credit(
    voices: Sequence[Voiceprint], recordings: Sequence[int], extractor: Extractor, good: float
) -> float:
    """How much more a `good` score means in this run than it says, before anyone is known to recur.

    Most pairs are strangers, so their spread says how often chance gives that score. A shared
    channel or many regulars widen that spread, and then there is no credit.
    """
    step = len(voices) // SAMPLED + 1
    sample, owners = list(voices[::step]), np.array(recordings[::step])
    apart = owners[:, None] < owners
    if apart.sum() < FEWEST_PAIRS:
        return 0.0
    middle, high = np.percentile(extractor.compare(sample, sample)[apart], [50, 95])
    spread = max(high - middle, 1.0) / 1.4  # 1.645 for a normal curve; real tails are heavier.
    log_ratio = (max(good - middle, 0) / spread) ** 2 / 2 + math.log(spread * math.sqrt(2 * math.pi) / RANGE)
    return float(np.clip(log_ratio - good, 0, MOST_CREDIT))
