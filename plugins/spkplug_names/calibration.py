"""Corrections to the log odds of a name. Training on damaged copies leaves the model too unsure.

The offsets are those that best fit transcripts which were held out of training.
"""

import numpy as np

from spkplug import Floats
from spkplug_names.scene import Scene

LONG_TALK_TOKENS, FEW_SPEAKERS = 600, 4
# Someone who talks at length among many speakers needs none.
SHORT_TALK_OFFSET, LONG_TALK_OFFSET = 0.85, 1.0
# No held-out recording was this short, so the offsets fade out below it.
MIN_TOKENS = 200


def talk_offsets(scene: Scene) -> Floats:
    """For each speaker. In a gloss short talk gets none: it hides whether a person is only discussed."""
    tokens = np.bincount(scene.voices, scene.lengths)
    short = 0.0 if scene.language else SHORT_TALK_OFFSET
    long = LONG_TALK_OFFSET if len(scene.speakers) <= FEW_SPEAKERS else 0.0
    weight = min(1.0, float(tokens.sum()) / MIN_TOKENS)
    return weight * np.where(tokens < LONG_TALK_TOKENS, short, long)
