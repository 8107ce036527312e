"""How many voices there are in each frame, which depends on the kind of recording.

The segmenter learned from real conversation, and nothing trained on simulations beats it there. But it takes
an audience for speech, and runs on past the end of a turn. The refiner counts the voices for such shows, once
for lines that are spoken out and once for lines that an editor has cut tight, and says which kind it hears.
"""

import attrs
import numpy as np

from spkplug import Floats
from spkplug.arrays import softmax
from spkplug_media.filterbank import log_mel
from spkplug_neural.runtime import Network

HOP = 270
RECEPTIVE_FIELD = 991
BANDS = 48
KINDS = ("conversation", "show", "cut")
# In log-odds. Mistaking a real conversation for a simulation's kind costs far more than the reverse.
KIND_PRIORS = np.array([3.0, 2.3, 0])
# One window says little about the kind, so this much speech is remembered, and their mean is sharpened.
MEMORY_FRAMES, SHARPNESS = 6000, 2.0
# The share of the refiner's changes to the scores of 0, 1 and 2 voices that is used, and their bounds.
# On audio unlike its training, it is confidently wrong.
TRUST, LEAST_CHANGE, MOST_CHANGE = 0.75, np.array([-2, 0, -1.5]), np.array([3.5, 0, 1.5])
# In a conversation, listeners mark a second voice for longer than it can be heard.
CONVERSATION_CHANGE = np.array([0, 0, 0.8])
# Real lines under a real audience get lost. The labeler, which hears the voice, can still reject laughter.
SHOW_CHANGE = np.array([-1.0, 0, 0])

# The segmenter's classes: nobody, a, b, c, ab, ac, bc.
POWERSET_TO_MULTILABEL = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
_COUNTS = np.eye(3, dtype=np.float32)[POWERSET_TO_MULTILABEL.sum(axis=1).astype(int)]


def refiner_inputs(classes: Floats, samples: Floats) -> Floats:
    """[frames, 6 + BANDS]: the odds of 0, 1 and 2 voices and of each channel, and the spectrum."""
    counts = classes @ _COUNTS
    spectrum = log_mel(samples[(RECEPTIVE_FIELD - 400) // 2 :], 400, HOP, BANDS)[: len(counts)]
    spectrum -= np.average(spectrum, axis=0, weights=counts[:, 1] + 1e-3)
    odds = np.log(np.hstack([counts, np.sort(classes @ POWERSET_TO_MULTILABEL)]) + 1e-3)
    return np.hstack([odds, spectrum.clip(-9, 5)], dtype=np.float32)


def posteriors(refiner: Network, classes: Floats, states: Floats, samples: Floats) -> Floats:
    """[frames, 3 * kinds]: each kind's probability of speech and of overlap, and its log-probability."""
    inputs = refiner_inputs(classes, samples)
    changes, kinds = (each[0] for each in refiner.outputs(inputs[None], states[None]))
    changes = (TRUST * (changes - changes[..., 1:2])).clip(LEAST_CHANGE, MOST_CHANGE)
    changes[:, KINDS.index("conversation")] = CONVERSATION_CHANGE
    changes[:, KINDS.index("show")] += SHOW_CHANGE
    counts = softmax(inputs[:, None, :3] + changes)
    columns = np.broadcast_arrays(1 - counts[..., 0], counts[..., 2], kinds)
    return np.stack(columns, axis=2).reshape(len(counts), -1)


@attrs.define
class KindTracker:
    """Follows the kind of a recording from one stretch to the next."""

    evidence: Floats = attrs.field(factory=lambda: np.zeros(len(KINDS)))
    frames: float = 1e-6

    def fusion(self, heard: Floats) -> Floats:
        """[frames, 3]: the probability of speech, of overlap and of cut lines, from the next `posteriors`."""
        heard = heard.reshape(len(heard), len(KINDS), 3)
        speech = heard[:, 0, 0]
        kept = min(MEMORY_FRAMES / self.frames, 1)
        self.evidence = kept * self.evidence + speech @ heard[..., 2]
        self.frames = kept * self.frames + float(speech.sum())
        shares = softmax(SHARPNESS * (self.evidence / self.frames + KIND_PRIORS))
        cut = np.full((len(heard), 1), shares[KINDS.index("cut")])
        return np.hstack([shares @ heard[..., :2], cut], dtype=np.float32)
